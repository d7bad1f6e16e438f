"""`init`, `uninstall` and `doctor`: our hooks in git and in agents' settings."""
