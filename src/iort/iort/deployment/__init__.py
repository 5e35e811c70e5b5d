"""What real robots need: their keys, their poses, their limits, and a station that waits."""
