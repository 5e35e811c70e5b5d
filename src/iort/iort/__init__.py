"""Robot fleets that depend on a radio network: models, allocators and figures, without ROS."""

__version__ = "0.1.0"
