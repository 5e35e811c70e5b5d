"""Chooses the scenario and the role in which a policy is checked, from its name or its class."""

import pkgutil
from collections.abc import Callable, Mapping
from typing import Any

from iort.errors import InputError
from iort.runtime.allocators import allocator_class, declared_types, roles
from iort.runtime.setting import Role, every_access, policies_of, setting_named
from iort.scenario.keys import Scenario
from iort.scenario.loading import load_scenario
from iort.scenario.settings import SETTING_NAMES
from iort.studies.check.child import START_TIMEOUTS, NoReplyError, in_child


def scenario_and_role(
    name: str,
    source: str | None,
    changes: Mapping[str, Any],
    *,
    weights: str | None,
    is_planner: bool,
    timeout_s: float,
) -> tuple[Scenario, Role]:
    """Without a `source`, the scenario is the preset that suits the policy."""
    source = source or (_preset_with_planner() if is_planner else _preset_for(name, timeout_s))

    def with_policy(role: Role) -> Scenario:
        policy = {f"{role}.name": name} | ({f"{role}.weights": weights} if weights else {})
        return load_scenario(source, {**changes, **policy})

    scenario = with_policy("allocator")
    role = roles(scenario)[-1] if is_planner else _role_of(name, scenario, timeout_s)
    return scenario if role == "allocator" else with_policy(role), role


def _preset_for(name: str, timeout_s: float) -> str:
    """That of the access which ships it, or whose observation its class names, or the first."""
    accesses = every_access()
    for access in accesses:
        if name.lower() in access.policies.allocators:
            return access.preset
    scenario = load_scenario(accesses[0].preset, {"allocator.name": name})
    modules = _typed_modules(name, scenario, timeout_s)
    named = (each for each in accesses if each.policies.observation.__module__ in modules)
    return next(named, accesses[0]).preset


def _preset_with_planner() -> str:
    """That of the first access on which a planner works beside the allocator."""
    settings = map(setting_named, SETTING_NAMES)
    return next(pkgutil.resolve_name(s.access[a]).preset for s in settings for a in s.planners)


def _role_of(name: str, scenario: Scenario, timeout_s: float) -> Role:
    """Planner, if `scenario` has both roles and ships it as one, or its class names a `Floor`."""
    if not scenario.planner_choice or name.lower() in policies_of(scenario).allocators:
        return "allocator"
    planners = policies_of(scenario, "planner")
    if name.lower() in planners.allocators:
        return "planner"
    typed = planners.observation.__module__ in _typed_modules(name, scenario, timeout_s)
    return "planner" if typed else "allocator"


def _typed_modules(name: str, scenario: Scenario, timeout_s: float) -> list[str]:
    """The modules of the observation and the action that the scenario's allocator names."""
    with in_child(_send_modules, scenario) as receive:
        try:
            return receive(timeout_s * START_TIMEOUTS)
        except NoReplyError as silence:
            raise InputError(f"{name} cannot be loaded: {silence}.") from None


def _send_modules(send: Callable[[list[str]], None], scenario: Scenario) -> None:
    send([getattr(each, "__module__", "") for each in declared_types(allocator_class(scenario))])
