"""Converts between iort's dataclasses of arrays and the flat messages with the same fields."""

import array
import dataclasses
import typing
from typing import Any, TypeVar

import numpy as np

T = TypeVar("T")


def to_message(value: Any, message_type: Any, **more: Any) -> Any:
    message = message_type(**more)
    for field in dataclasses.fields(value):
        item, empty = getattr(value, field.name), getattr(message, field.name)
        if item is None:
            continue
        if isinstance(empty, array.array):
            flat = np.asarray(item).astype(empty.typecode, casting="same_kind", copy=False)
            empty.frombytes(flat.tobytes())
        elif isinstance(empty, list):
            empty.extend(item.ravel().tolist() if isinstance(item, np.ndarray) else item)
        else:
            setattr(message, field.name, type(empty)(item))
    return message


def from_message(message: Any, kind: type[T]) -> T:
    values: dict[str, Any] = {}
    for field in dataclasses.fields(kind):  # type: ignore[arg-type]
        item = getattr(message, field.name)
        if typing.get_origin(field.type) is tuple:
            values[field.name] = tuple(item)
        elif not isinstance(item, array.array | list):
            values[field.name] = item
        elif item or field.default is not None:
            values[field.name] = _shaped(field.name, np.array(item), values)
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
    return flat.reshape(shape) if flat.size % abs(np.prod(shape)) == 0 else flat
