"""Robot fleets that depend on a radio network: models, allocators and metrics, without ROS.

`iort.simulate`, `evaluate`, `train`, `calibrate` and `coverage` do what the commands do.

To read the source, start at `runtime/loop.py`. A `site` says what is where, a `channel` gives the
gains there, an `access` scheme turns gains and a decision into rates, and `mobility` moves the
robots. `disaster` and `warehouse` each put these four together, with the access and the policies of
their papers. `roaming` adds Wi-Fi and cellular to either.
"""

import importlib
from typing import TYPE_CHECKING, Any

from iort.core.version import __version__

if TYPE_CHECKING:
    from iort.api.calibrate import calibrate
    from iort.api.coverage import coverage
    from iort.api.evaluate import evaluate
    from iort.api.simulate import simulate
    from iort.api.train import train

__all__ = ["__version__", "calibrate", "coverage", "evaluate", "simulate", "train"]


def __getattr__(name: str) -> Any:
    """Each function is imported on first use, so that a robot's node loads none of them."""
    if name not in __all__:
        raise AttributeError(f"module 'iort' has no attribute '{name}'")
    return getattr(importlib.import_module(f"iort.api.{name}"), name)
