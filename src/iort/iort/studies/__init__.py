"""Offline runs, evaluation, training, reproduction, calibration and checking."""
