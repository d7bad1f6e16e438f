"""What the reading commands know, before it is put into words."""
