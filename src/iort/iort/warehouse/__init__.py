"""Carriers that cross a racked floor: their tasks, their planners, and the paper's NOMA uplink."""
