"""What `review` and `audit` know about a range of commits."""
