"""Removes secrets, home directories and e-mail addresses from text. scrubber.py is the way in."""
