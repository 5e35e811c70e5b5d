"""`iort calibrate`."""

import json
from pathlib import Path
from typing import Any

import click

import iort
from iort.cli import options


def _by_role(assignments: tuple[str, ...]) -> dict[str, list[str]]:
    named: dict[str, list[str]] = {}
    for role, equals, heading in (each.partition("=") for each in assignments):
        if not equals:
            raise click.BadParameter(f"write '{role}' as ROLE=HEADING, such as level=RSSI.")
        named.setdefault(role.strip().lower(), []).append(heading.strip())
    return named


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="[SCENARIO] SURVEY")
@click.option(
    "--column",
    "columns",
    multiple=True,
    callback=lambda context, option, assignments: _by_role(assignments),
    metavar="ROLE=HEADING",
    help="The column or message field of a role, such as x, y, z, latitude, cell or level.",
)
@click.option("--new-cells", is_flag=True, help="Add the survey's cells that SCENARIO lacks.")
@click.option("--pose-topic", metavar="TOPIC", help="A bag's topic of poses, if it has several.")
@click.option("--signal-topic", metavar="TOPIC", help="A bag's topic of levels, if it has several.")
@options.shortcuts("map", "seed")
@options.set_keys
@options.out_folder
@options.as_json
def calibrate(files: tuple[str, ...], out: Path | None, as_json: bool, **given: Any) -> None:
    """Fit a radio map to a survey, and write a scenario that uses it.

    SURVEY is a CSV file of places and levels, or a bag with a pose and a signal topic. Without
    SCENARIO, the cells and their places come from the survey.
    """
    from iort.studies.calibration.folder import in_words

    if len(files) > 2:
        raise click.UsageError("Give one survey, after any scenario. Join several into one file.")
    calibration = iort.calibrate(*files, out=out or True, **given)
    fit = calibration.metrics
    click.echo(json.dumps(fit, indent=2) if as_json else in_words(fit))
    click.echo(f"The calibrated scenario is {calibration.folder}/scenario.yaml", err=True)
