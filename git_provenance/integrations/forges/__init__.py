"""GitHub and GitLab, as a CI job sees them."""
