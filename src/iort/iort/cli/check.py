"""`iort check`."""

import json
import math
import sys
from typing import Any

import click

from iort.api.arguments import changes
from iort.cli import options
from iort.errors import InputError

_COLOURS = {"ok": "green", "note": "yellow", "fault": "red"}


@click.command()
@click.argument("allocator")
@click.option(
    "--scenario",
    "source",
    metavar="SCENARIO",
    help="The scenario that the cases vary. By default, a preset that suits the allocator.",
)
@click.option("--planner", is_flag=True, help="ALLOCATOR is a planner for Wi-Fi or cellular.")
@options.shortcuts("weights", "robots", "seed")
@options.set_keys
@click.option(
    "--timeout",
    "timeout_s",
    type=click.FloatRange(0, 3600, min_open=True),
    default=10.0,
    metavar="SECONDS",
    help="A decision that takes longer counts as a hang. By default, 10.",
)
@options.as_json
def check(
    allocator: str,
    source: str | None,
    planner: bool,
    weights: str | None,
    overrides: dict[str, Any],
    timeout_s: float,
    as_json: bool,
    **shortcuts: int | None,
) -> None:
    """Try an allocator or a planner on edge cases, and say what is wrong.

    ALLOCATOR is a name, or FILE.py:CLASS. It exits with 1 if there is a fault.
    """
    from iort.studies.check.choice import scenario_and_role
    from iort.studies.check.supervision import findings

    if math.isnan(timeout_s):
        raise InputError("--timeout must be a number of seconds.")
    changed = changes(overrides, shortcuts)
    scenario, role = scenario_and_role(
        allocator, source, changed, weights=weights, is_planner=planner, timeout_s=timeout_s
    )
    found = []
    for finding in findings(scenario, role, timeout_s):
        found.append(finding)
        if not as_json:
            label = click.style(f"{finding.verdict:6}", fg=_COLOURS[finding.verdict])
            click.echo(f"{label}{finding.case}{': ' * bool(finding.detail)}{finding.detail}")
    faults = sum(finding.verdict == "fault" for finding in found)
    if as_json:
        rows = [vars(finding) for finding in found]
        result = {
            "allocator": allocator,
            "scenario": scenario.name,
            "faults": faults,
            "findings": rows,
        }
        click.echo(json.dumps(result, indent=2))
    else:
        count = "1 fault" if faults == 1 else f"{faults or 'no'} faults"
        click.echo(f"{allocator} has {count} on {scenario.name}.")
    sys.exit(1 if faults else 0)
