"""Tries the cases in a child process, so that a hang or a crash is a finding like any other."""

import pkgutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from iort.runtime.allocators import allocator_class
from iort.runtime.cases import AS_GIVEN, ONE_ROBOT, Case
from iort.runtime.setting import Role, policies_of
from iort.scenario.keys import Scenario
from iort.studies.check.child import START_TIMEOUTS, NoReplyError, in_child
from iort.studies.check.trial import Finding, failure, try_case


def findings(scenario: Scenario, role: Role, timeout_s: float) -> Iterator[Finding]:
    """Yields each case's findings. A fault in the first ends it, as the rest would repeat it."""
    waiting = _cases(scenario, role)
    while waiting:
        with in_child(_try_cases, scenario, role, tuple(waiting)) as receive:
            alive = True
            while waiting and alive:
                case = waiting.pop(0)
                found, alive = _await_case(case, receive, timeout_s)
                yield from found
                if case is AS_GIVEN and found[0].verdict == "fault":
                    return


def _cases(scenario: Scenario, role: Role) -> list[Case]:
    """A planner also meets the allocator's cases, such as a dead cell, without their hints."""
    cases = list(pkgutil.resolve_name(policies_of(scenario, role).checks))
    if role == "planner":
        networks = pkgutil.resolve_name(policies_of(scenario).checks)
        cases += [replace(c, hint="") for c in networks if c.needed and c not in cases]
    return cases


def _await_case(
    case: Case, receive: Callable[[float], Any], timeout_s: float
) -> tuple[list[Finding], bool]:
    """Returns the findings, and whether the child can go on. Until then it sends each slot."""
    slot = None
    try:
        while True:
            reply = receive(timeout_s * (START_TIMEOUTS if slot is None else 1))
            if isinstance(reply, list):
                return reply, True
            slot = reply
    except NoReplyError as silence:
        when = "While it was being made" if slot is None else f"In slot {slot}"
        return [failure(case, f"{when} {silence}")], False


def _try_cases(
    send: Callable[[Any], None], scenario: Scenario, role: Role, cases: Sequence[Case]
) -> None:
    allocator_class(scenario, role)  # a file that cannot be loaded is bad input, not a finding
    fixed_size = False  # if it seems so, a resized case's own hint would mislead
    for case in cases:
        found = try_case(
            scenario, role, replace(case, hint="") if fixed_size and case.resizes else case, send
        )
        fixed_size |= case is ONE_ROBOT and found[0].verdict == "fault"
        send(found)
