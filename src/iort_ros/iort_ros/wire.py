"""Converts between iort's dataclasses of arrays and the flat messages with the same fields."""

import array
import dataclasses
import functools
import math
import typing
from typing import Any, TypeVar

import numpy as np

T = TypeVar("T")


@functools.cache
def _fields(kind: Any) -> list[tuple[str, bool, bool]]:
    """Each field's name, whether it is a tuple, and whether None may stand for an empty array."""
    fields = dataclasses.fields(kind)
    return [(f.name, typing.get_origin(f.type) is tuple, f.default is None) for f in fields]


def to_message(value: Any, message_type: Any, **more: Any) -> Any:
    message = message_type(**more)
    for name, _, _ in _fields(value.__class__):
        item, empty = getattr(value, name), getattr(message, name)
        if item is None:
            continue
        if isinstance(empty, array.array):
            flat = np.asarray(item).astype(empty.typecode, casting="same_kind", copy=False)
            empty.frombytes(flat.tobytes())
        elif isinstance(empty, list):
            empty.extend(item.ravel().tolist() if isinstance(item, np.ndarray) else item)
        else:
            setattr(message, name, type(empty)(item))
    return message


def from_message(message: Any, kind: type[T]) -> T:
    values: dict[str, Any] = {}
    for name, is_tuple, optional in _fields(typing.cast(Any, kind)):
        item = getattr(message, name)
        if is_tuple:
            values[name] = tuple(item)
        elif not isinstance(item, (array.array, list)):
            values[name] = item
        elif item or not optional:
            values[name] = _shaped(name, np.array(item), values)
    return kind(**values)


def _shaped(name: str, flat: np.ndarray, earlier: dict[str, Any]) -> np.ndarray:
    """An array of the wrong size stays flat, for the receiver's check to name."""
    if name.endswith(("position_m", "velocity_mps", "target_m", "goal_m")):
        shape: tuple[int, ...] = (-1, 3)
    elif name in ("steps_to_go", "ranking"):
        shape = (-1, 5)
    elif name == "heard_cell":
        shape = (len(earlier["robot"]), -1)
    elif name == "heard_gain":
        shape = (*earlier["heard_cell"].shape, -1)
    else:
        return flat
    return flat.reshape(shape) if flat.size % abs(math.prod(shape)) == 0 else flat
