"""Reads a scenario's `allocator.settings` into an allocator's or a learner's own dataclass."""

from typing import TypeVar

from iort.errors import InputError
from iort.scenario.checking import checked
from iort.scenario.keys import Scenario
from iort.scenario.schema import ImpossibleValueError, build, schema_of

Settings = TypeVar("Settings")


def allocator_settings(scenario: Scenario, kind: type[Settings]) -> Settings:
    """`kind` declares its fields with `key(...)`. A misspelt or impossible one is refused."""
    given = scenario.allocator.settings
    try:
        return build(kind, checked(given, schema_of(kind))) if given else kind()
    except ImpossibleValueError as error:
        raise InputError(f"{scenario.name}: allocator.settings.{error}") from None
