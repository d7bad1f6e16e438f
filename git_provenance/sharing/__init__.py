"""Records between clones: fetching, publishing and purging."""
