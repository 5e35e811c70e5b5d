"""Lets `copy.deepcopy` and `pickle` take compiled objects that hold arrays."""

import copyreg
from typing import Any

import numpy as np


def allow_typed_views() -> None:
    """Cython cannot pickle its typed views, so each is replaced by the whole array that it shows.

    Two views of one array then still share it. Each compiled module has its own type of view.
    """
    for view in object.__subclasses__():
        if view.__name__ == "memoryview" and view.__module__.startswith("iort."):
            for kind in view.__subclasses__():
                copyreg.pickle(kind, _as_array)


def _as_array(view: Any) -> tuple[Any, ...]:
    return np.asarray, (view.base,)
