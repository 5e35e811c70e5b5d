"""`iort coverage`."""

import json
from pathlib import Path
from typing import Any

import click

import iort
from iort.cli import options


def _number(name: str, keyword: str, metavar: str, text: str) -> Any:
    return click.option(f"--{name}", keyword, type=float, metavar=metavar, help=text)


@click.command()
@options.takes_scenario("channel", "map", "seed")
@click.option(
    "--at",
    type=click.Path(path_type=Path),
    metavar="POINTS.csv",
    help="Only print each row of x_m, y_m and cell with its rx_dbm and sigma_db, as CSV.",
)
@_number("margin", "margin_db", "DB", "Count a place as dead if its margin is less than this.")
@_number(
    "confidence", "confidence", "SHARE", "On a radio map, the least chance that a place is good."
)
@_number("height", "height_m", "METRES", "The robot's height. By default it is on the ground.")
@_number("time", "time_s", "SECONDS", "Take the cells as the scenario's events leave them by then.")
@_number("step", "step_m", "METRES", "The distance between samples. By default it suits the site.")
@options.out_folder
@options.as_json
def coverage(at: Path | None, out: Path | None, as_json: bool, **given: Any) -> None:
    """Draw a site's coverage and dead zones, and write masks for Nav2."""
    from iort.results.coverage.folder import in_words
    from iort.results.tables import csv_text

    given = {name: value for name, value in given.items() if value is not None}
    if at and as_json:
        raise click.UsageError("--at prints CSV. Leave out --json.")
    if at:
        columns = iort.coverage(at=at, out=out, **given)
        columns |= {name: columns[name].round(2) for name in ("rx_dbm", "sigma_db")}
        rows = zip(*(column.tolist() for column in columns.values()), strict=True)
        click.echo(csv_text([list(columns), *rows], "\n"), nl=False)
        return
    result = iort.coverage(out=out or True, **given)
    click.echo(json.dumps(result.summary, indent=2) if as_json else in_words(result.summary))
    click.echo(f"The pictures and the masks are in {result.folder}", err=True)
