"""The checks that every allocator's action goes through, since none is trusted."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from iort.core.arrays import Bools, Floats


class InvalidActionError(ValueError):
    """The action breaks a rule, and will not be applied."""


def action_array(values: object, name: str, shape: tuple[int, ...], dtype: type) -> NDArray[Any]:
    """A copy of one field of an action, of that shape and type."""
    try:
        array: NDArray[Any] = np.asarray(values).astype(dtype, casting="same_kind")
    except (TypeError, ValueError):
        raise InvalidActionError(f"{name} is not an array of {dtype.__name__}") from None
    if array.shape != shape:
        raise InvalidActionError(f"{name} has shape {array.shape}, not {shape}")
    return array


def refuse_robots(invalid: Bools, names: tuple[str, ...], reason: str) -> None:
    """Raises `InvalidActionError` for the first robot that is `invalid` [robot], if any."""
    if np.count_nonzero(invalid):
        raise InvalidActionError(f"{names[invalid.argmax()]} {reason}")


def action_velocity(value: object, names: tuple[str, ...]) -> Floats | None:
    """An action's optional `velocity_mps` [robot, 3], in which NaN leaves a robot to itself."""
    if value is None:
        return None
    velocity_mps = action_array(value, "velocity_mps", (len(names), 3), np.float64)
    refuse_robots(np.isinf(velocity_mps).any(axis=1), names, "has an infinite velocity")
    return velocity_mps
