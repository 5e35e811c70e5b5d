"""The door that every allocator comes through, shipped or a user's."""

import pkgutil
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np

from iort.errors import InputError, likely_fix
from iort.scenario.keys import Scenario
from iort.seeds import Stream, generator
from iort.setting import setting_named

Question = TypeVar("Question")
Answer = TypeVar("Answer")


class Allocator(ABC, Generic[Question, Answer]):
    """Made anew for each run. It may keep state from slot to slot."""

    shipped_weights: ClassVar[Path | None] = None

    def __init__(self, scenario: Scenario, rng: np.random.Generator) -> None:
        """Raises `InputError` for a scenario that this allocator cannot serve."""
        self.scenario = scenario
        self.rng = rng

    @abstractmethod
    def allocate(self, observation: Question, /) -> Answer: ...

    @classmethod
    def weights_file(cls, scenario: Scenario) -> Path | None:
        """None for an allocator that has no weights."""
        chosen = scenario.allocator.weights
        return Path(chosen) if chosen and cls.shipped_weights else cls.shipped_weights


def allocator_name(scenario: Scenario) -> str:
    return scenario.allocator.name or next(iter(setting_named(scenario.setting).allocators))


def allocator_class(scenario: Scenario) -> type[Allocator[Any, Any]]:
    name, known = allocator_name(scenario), setting_named(scenario.setting).allocators
    if name.lower() not in known:
        fix = likely_fix(name, known)
        raise InputError(f"{scenario.name}: allocator.name: no allocator is called '{name}'. {fix}")
    return pkgutil.resolve_name(known[name.lower()])


def make_allocator(scenario: Scenario) -> Allocator[Any, Any]:
    return allocator_class(scenario)(scenario, generator(scenario.seed, Stream.POLICY))
