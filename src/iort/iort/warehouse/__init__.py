"""Carriers that cross a racked floor, on a NOMA uplink whose rings can fill."""
