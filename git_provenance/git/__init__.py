"""Everything that is asked of git: the repository, objects, diffs, the reflog, trailers and remotes."""
