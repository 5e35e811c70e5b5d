"""The libraries that only some commands need, and what to say when one is missing."""

from importlib.util import find_spec

from iort.errors import InputError


def missing(module: str, needed_by: str) -> str:
    """What to tell the user, or "" if it is installed. Each is on PyPI under its own name."""
    if find_spec(module):
        return ""
    return f"{needed_by} needs {module}. Install it with `pip install {module}`."


def require(module: str, needed_by: str) -> None:
    if message := missing(module, needed_by):
        raise InputError(message)
