"""What the installed launcher runs for an agent's own hooks."""
