"""`iort simulate`."""

import sys
from pathlib import Path
from typing import Any

import click

import iort
from iort.cli import options
from iort.core.interruption import Interruption


@click.command()
@options.takes_scenario()
@options.own_metrics
@options.out_folder
@options.as_json
def simulate(out: Path | None, as_json: bool, **given: Any) -> None:
    """Run a scenario without ROS, as fast as it goes.

    SCENARIO is a YAML file, or a preset such as disaster, warehouse, warehouse_wifi or
    disaster_lte. The run leaves a folder with its metrics and a report.html.
    """
    with Interruption(insistent=True) as interrupted:
        iort.simulate(
            out=out or True, show="json" if as_json else "table", interrupted=interrupted, **given
        )
    sys.exit(interrupted.exit_code)
