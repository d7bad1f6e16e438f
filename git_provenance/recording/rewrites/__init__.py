"""A record follows its change to the commits that amends, rebases, picks and squashes make of it."""
