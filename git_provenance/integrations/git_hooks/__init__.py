"""What the installed launcher runs for each of git's hooks."""
