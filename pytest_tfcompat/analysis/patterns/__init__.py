"""Whether a line is one that a recorded change concerns."""
