"""The files that a scenario names: a Nav2 map, a robot's SDF model, and a radio map."""
