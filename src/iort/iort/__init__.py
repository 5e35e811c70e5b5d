"""Robot fleets that depend on a radio network: models, allocators and figures, without ROS.

Start at `loop`. It passes the values of `slot` from the `fleet` through a `setting`'s radio, an
`allocator` and the setting's mobility. The two settings are `disaster/` and `warehouse/`.
`scenario/` reads what to run, `results/` and `report/` keep what came of it, and `cli/` has a
module for each command.
"""

__version__ = "0.1.0"
