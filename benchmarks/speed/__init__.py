"""What `make bench` runs. docs/measurements.md has the method and the current figures."""
