"""Gazebo's Python modules, whose names carry a version on Harmonic and none on Jetty."""

from importlib import import_module
from importlib.util import find_spec
from typing import Any

_TRANSPORT, _MESSAGES = (
    ("gz.transport13", "gz.msgs10") if find_spec("gz.transport13") else ("gz.transport", "gz.msgs")
)

transport: Any = import_module(_TRANSPORT)


def message_type(module: str, name: str) -> Any:
    return getattr(import_module(f"{_MESSAGES}.{module}_pb2"), name)
