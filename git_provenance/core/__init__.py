"""What every other package shares: the session and the record, settings, local state, text, time and the OS."""
