"""Our part in `git commit`: the trailers, the wrapper, and the quick test for a hand-made commit."""
