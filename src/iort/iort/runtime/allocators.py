"""Finds an allocator or a planner by its name: shipped, installed, or a user's.

The role "planner" is for a scenario with two policies. Where a planner is the only one, it has the
role "allocator".
"""

import pkgutil
import typing
from dataclasses import replace
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

from iort.allocator import Allocator
from iort.core import user_code
from iort.core.seeds import Stream, generator
from iort.errors import InputError
from iort.runtime.setting import Role, every_access, policies_of
from iort.scenario.keys import AllocatorChoice, Scenario

ENTRY_POINTS = "iort.allocators"
EXTERNAL = "external"  # any ROS node that speaks the topics


def roles(scenario: Scenario) -> tuple[Role, ...]:
    return ("allocator", "planner") if scenario.planner_choice else ("allocator",)


def choice_of(scenario: Scenario, role: Role) -> AllocatorChoice:
    return (scenario.planner_choice if role == "planner" else None) or scenario.allocator


def as_seen_by(scenario: Scenario, role: Role) -> Scenario:
    """Every policy reads its weights and settings from `allocator`, so a planner's go there."""
    return replace(scenario, allocator=choice_of(scenario, role)) if role == "planner" else scenario


def allocator_name(scenario: Scenario, role: Role = "allocator") -> str:
    return choice_of(scenario, role).name or next(iter(policies_of(scenario, role).allocators))


def with_names(scenario: Scenario) -> Scenario:
    """With each default policy named, so that a stored scenario outlives a change of default."""
    named: dict[str, Any] = {
        role: replace(choice_of(scenario, role), name=allocator_name(scenario, role))
        for role in roles(scenario)
    }
    return replace(scenario, **named)


def installed_allocators() -> dict[str, str]:
    return {entry.name: entry.value for entry in entry_points(group=ENTRY_POINTS)}


def allocator_class(scenario: Scenario, role: Role = "allocator") -> type[Allocator[Any, Any]]:
    """The scenario's allocator: shipped, installed under `ENTRY_POINTS`, or a user's own."""
    name, shipped = allocator_name(scenario, role), policies_of(scenario, role).allocators
    if name.lower() in shipped:
        return pkgutil.resolve_name(shipped[name.lower()])
    if name == EXTERNAL:
        raise InputError(f"'{EXTERNAL}' is a ROS node of your own, so it needs a run under ROS.")
    installed = {} if user_code.is_reference(name) else installed_allocators()
    if name not in installed:
        refuse_misplaced(scenario, role, name.lower())
    name = user_code.allow(installed[name]) if name in installed else name
    return user_code.load_class(name, Allocator, f"--{role}", [*shipped, *installed])


def refuse_misplaced(scenario: Scenario, role: Role, name: str) -> None:
    """For a shipped policy that has the other role, or that needs another access."""
    where = f"{scenario.name}: {role}.name: {name}"
    for other in roles(scenario):
        if name in policies_of(scenario, other).allocators:
            raise InputError(f"{where} is one of the {other}s here. Name it with --{other}.")
    if any(name in each.policies.allocators for each in every_access()):
        choices = ", ".join(policies_of(scenario, role).allocators)
        raise InputError(
            f"{where} does not work on radio.access: {scenario.radio.access}. These do: {choices}."
        )


def declared_types(kind: type) -> list[Any]:
    """The observation and the action that a class names, as in `Allocator[Floor, Moves]`."""
    bases = (base for each in kind.__mro__ for base in vars(each).get("__orig_bases__", ()))
    return [argument for base in bases for argument in typing.get_args(base)]


def _refuse_other_observation(scenario: Scenario, role: Role, name: str, kind: type) -> None:
    """For a user's class that names the observation of another role or access."""
    declared = declared_types(kind)
    if name.lower() in policies_of(scenario, role).allocators or not declared:
        return
    fitting = [
        each for each in roles(scenario) if policies_of(scenario, each).observation in declared
    ]
    if role in fitting:
        return
    if fitting:
        raise InputError(f"{name} is written as the {fitting[0]}. Name it with --{fitting[0]}.")
    for access in every_access():
        if (observation := access.policies.observation) in declared:
            raise InputError(
                f"{name} takes {observation.__module__}.{observation.__name__}, which "
                f"{scenario.name} on radio.access: {scenario.radio.access} does not give. "
                f"It suits a scenario such as {access.preset}."
            )


def make_allocator(scenario: Scenario, role: Role = "allocator") -> Allocator[Any, Any]:
    kind, name = allocator_class(scenario, role), allocator_name(scenario, role)
    _refuse_other_observation(scenario, role, name, kind)
    if choice_of(scenario, role).weights:
        if (weights := weights_in_use(scenario, role)) is None:
            raise InputError(f"{scenario.name}: {role}.weights: {name} takes no weights.")
        if not weights.is_file():
            raise InputError(f"{weights}: there is no such weights file.")
    rng = generator(scenario.seed, Stream.PLANNER if role == "planner" else Stream.POLICY)
    return user_code.construct(name, kind, as_seen_by(scenario, role), rng)


def make_planner(scenario: Scenario) -> Allocator[Any, Any] | None:
    """None for a scenario with one policy."""
    return make_allocator(scenario, "planner") if scenario.planner_choice else None


def weights_in_use(scenario: Scenario, role: Role = "allocator") -> Path | None:
    """The weights file that a run would load, if any. Finding it runs no user's code."""
    if allocator_name(scenario, role).lower() in policies_of(scenario, role).allocators:
        return allocator_class(scenario, role).weights_file(as_seen_by(scenario, role))
    chosen = choice_of(scenario, role).weights
    return Path(chosen) if chosen else None
