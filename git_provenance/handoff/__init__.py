"""Hands work over to the next session: checkpoints, and the brief that is derived from them and from records."""
