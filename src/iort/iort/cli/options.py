"""The options that several commands share. Nothing heavy is imported until one is used."""

from __future__ import annotations

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

Command = Callable[..., Any]

# Each option, and each launch argument of the same name, is short for one scenario key.
SCENARIO_KEYS = {
    "allocator": "allocator.name",
    "weights": "allocator.weights",
    "robots": "fleet.size",
    "seed": "seed",
    "duration": "duration_s",
}
_OPTIONS = {
    "allocator": click.option("--allocator", metavar="NAME", help="Who decides."),
    "weights": click.option("--weights", metavar="FILE", help="In place of the shipped weights."),
    "robots": click.option("--robots", type=int, metavar="N", help="The size of the fleet."),
    "seed": click.option("--seed", type=int, metavar="N", help="Decides all that is random."),
    "duration": click.option("--duration", type=float, metavar="SECONDS", help="Simulated time."),
}
_set = click.option(
    "--set", "assignments", multiple=True, metavar="KEY.PATH=VALUE", help="Change any scenario key."
)

out_folder = click.option(
    "--out",
    type=click.Path(path_type=Path),
    metavar="FOLDER",
    help="Where the results go. By default, a new folder in runs/.",
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print the result alone, as JSON.")


def takes_scenario(*names: str) -> Callable[[Command], Command]:
    """Adds SCENARIO, `--set` and the named options (by default all), and passes on `scenario`."""
    names = names or tuple(_OPTIONS)

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def with_scenario(scenario: str, assignments: tuple[str, ...], **options: Any) -> Any:
            from iort.scenario.loading import load_scenario, parse_override

            given = {SCENARIO_KEYS[name]: options.pop(name) for name in names}
            overrides = dict(map(parse_override, assignments))
            overrides.update({key: value for key, value in given.items() if value is not None})
            return command(scenario=load_scenario(scenario, overrides), **options)

        decorated = _set(with_scenario)
        for name in reversed(names):
            decorated = _OPTIONS[name](decorated)
        return click.argument("scenario")(decorated)

    return decorate
