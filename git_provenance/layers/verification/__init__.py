"""Verification: what the tools' own output says about the committed code. verdict.py is the way in."""
