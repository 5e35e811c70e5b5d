"""Finds the settings. Each is a package of iort with a `scenario` and a `setting` module."""

import pkgutil
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # it loads numpy, which `iort --help` does without
    from iort.scenario.keys import Scenario

SETTING_NAMES = tuple(
    sorted(f.parent.name for f in Path(__file__).parents[1].glob("*/scenario.py"))
)


def access_names(setting: str) -> tuple[str, ...]:
    """The choices of `radio.access`. The first is the default."""
    return tuple(_scenario_types(setting))


def scenario_type(setting: str, access: str) -> type["Scenario"]:
    """The scenario class of a setting on an access. It imports no other part of the setting."""
    return pkgutil.resolve_name(_scenario_types(setting)[access])


def _scenario_types(setting: str) -> dict[str, str]:
    return pkgutil.resolve_name(f"iort.{setting}.scenario:SCENARIO_TYPES")
