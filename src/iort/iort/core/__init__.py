"""Arrays, units, seeds, files and a slot's data. Nothing here knows of a scenario or a model."""
