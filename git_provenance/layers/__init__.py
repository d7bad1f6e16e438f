"""Pure functions from a slice to the layers of its record, a package for each layer.

Verification reads the raw slice and scrubs what it quotes. The other layers read the scrubbed slice.
"""
