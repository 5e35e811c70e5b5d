"""Robots on open ground after a disaster, and the paper's OFDMA downlink with its allocators."""
