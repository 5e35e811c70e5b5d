"""The options that several commands share. Nothing heavy is imported until one is used."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from iort.api.arguments import changes

if TYPE_CHECKING:
    from iort.scenario.keys import Scenario

Command = Callable[..., Any]

ENDLESS = {"duration_s": 1e7}  # the longest run there is: a station ends when told to
# The type, placeholder and help of each option that is short for a scenario key.
SHORTCUTS = {
    "allocator": (
        str,
        "NAME",
        "What picks each robot's cell and power: a name such as mpdqn, search or a3, or "
        "FILE.py:CLASS. Under ROS, `external` is a node of your own.",
    ),
    "planner": (
        str,
        "NAME",
        "What routes a warehouse's robots: a name such as dqn, heuristic or shortest, or "
        "FILE.py:CLASS. Under ROS, `external` is a node of your own.",
    ),
    "weights": (str, "FILE", "The allocator's weights file, in place of the shipped one."),
    "channel": (
        str,
        "NAME",
        "The channel model: log_distance, 3gpp_uma, 3gpp_umi, 3gpp_inf, radio_map or "
        "FILE.py:CLASS.",
    ),
    "mobility": (str, "FILE.py:CLASS", "A mobility model of your own."),
    "map": (str, "FILE", "The YAML file of a Nav2 map to use as the site."),
    "robots": (int, "N", "The number of robots."),
    "seed": (int, "N", "The seed of every random draw."),
    "duration": (float, "SECONDS", "The length of the run, in seconds."),
}


def overrides_in(assignments: Iterable[str]) -> dict[str, Any]:
    """Parses each `key.path=value`."""
    from iort.scenario.loading import parse_override

    return dict(map(parse_override, assignments))


set_keys = click.option(
    "--set",
    "overrides",
    multiple=True,
    callback=lambda context, option, assignments: overrides_in(assignments),
    metavar="KEY.PATH=VALUE",
    help="Change any scenario key, as in --set fleet.size=20. It may be repeated.",
)

out_folder = click.option(
    "--out",
    type=click.Path(path_type=Path),
    metavar="FOLDER",
    help="Where the results go. By default, a new folder in runs/.",
)
own_metrics = click.option(
    "--metric", "metrics", multiple=True, metavar="FILE.py:FUNCTION", help="A metric of your own."
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print only the result, as JSON.")


def shortcuts(*names: str) -> Callable[[Command], Command]:
    """Adds the named options of `SHORTCUTS` to a command."""

    def decorate(command: Command) -> Command:
        for name in reversed(names):
            kind, metavar, text = SHORTCUTS[name]
            command = click.option(f"--{name}", type=kind, metavar=metavar, help=text)(command)
        return command

    return decorate


def scenario_from(scenario: str, overrides: dict[str, Any], **given: Any) -> Scenario:
    """Loads the scenario that a command line asks for. `given` has the shortcuts' values."""
    from iort.scenario.loading import load_scenario

    return load_scenario(scenario, changes(overrides, given))


def takes_scenario(*names: str) -> Callable[[Command], Command]:
    """Adds SCENARIO, `--set` and the named shortcuts (by default all), as the API names them."""
    with_shortcuts = shortcuts(*names or SHORTCUTS)
    return lambda command: click.argument("scenario")(with_shortcuts(set_keys(command)))
