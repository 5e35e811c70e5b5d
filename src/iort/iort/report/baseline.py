"""The simplest allocator on a run's own seed and slots, kept in `baseline.json`."""

import itertools
import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from iort.allocator import allocator_name
from iort.loop import run_slots
from iort.results.summary import Summary
from iort.scenario.keys import AllocatorChoice, Scenario
from iort.setting import setting_named

BASELINE_FILE = "baseline.json"


def why_no_baseline(scenario: Any, *, real_robots: bool = False) -> str:
    """Empty where there is a fair one."""
    if real_robots:
        return "There is no baseline: no seed can repeat what real robots and radios did."
    if getattr(scenario.mobility, "tasks", "") == "given":
        return "There is no baseline: the goals came from outside, not from the seed."
    if allocator_name(scenario).lower() == setting_named(scenario.setting).baseline:
        return "This allocator is itself the baseline."
    return ""


def baseline_of(
    scenario: Scenario, slots: int, folder: Path, give_up: Callable[[], bool]
) -> dict[str, Any] | None:
    """Its summary, or None if `give_up` came first."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        kept = json.loads((folder / BASELINE_FILE).read_bytes())
        if kept["slots"] == slots:
            return kept
    choice = AllocatorChoice(name=setting_named(scenario.setting).baseline)
    simplest = replace(scenario, allocator=choice)
    summary = Summary(simplest)
    for outcome in itertools.islice(run_slots(simplest), slots):
        if give_up():
            return None
        summary.add(outcome)
    result = summary.result()
    (folder / BASELINE_FILE).write_text(json.dumps(result, indent=2) + "\n")
    return result
