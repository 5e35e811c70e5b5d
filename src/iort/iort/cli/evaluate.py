"""`iort evaluate`."""

import json
from pathlib import Path
from typing import Any

import click

import iort
from iort.cli import options
from iort.cli.train import device_option, reward_option
from iort.cli.workers import takes_workers
from iort.core import extras
from iort.errors import InputError


@click.command()
@click.argument("scenario")
@click.option(
    "--allocators",
    metavar="A,B,C",
    help="The allocators to compare. Each is a name, FILE.py:CLASS or NAME@WEIGHTS.",
)
@click.option("--planners", metavar="A,B,C", help="Compare a warehouse's planners instead.")
@click.option("--reference", metavar="NAME", help="The allocator that gaps are measured from.")
@click.option(
    "--seeds",
    type=click.IntRange(1),
    default=10,
    metavar="N",
    help="How many seeds to run. By default, 10.",
)
@click.option(
    "--sweep",
    "sweeps",
    multiple=True,
    metavar="KEY.PATH=A,B,C",
    help="Run at each of these values of a scenario key. It may be repeated.",
)
@click.option(
    "--train-seeds",
    type=click.IntRange(0),
    default=0,
    metavar="N",
    help="Train each learned allocator N times, so that intervals span training too.",
)
@reward_option
@device_option
@options.shortcuts("planner", "channel", "mobility", "map", "robots", "duration")
@click.option("--seed", type=int, metavar="N", help="The first of the seeds.")
@options.own_metrics
@options.set_keys
@options.out_folder
@options.as_json
@takes_workers
def evaluate(sweeps: tuple[str, ...], out: Path | None, as_json: bool, **asked: Any) -> None:
    """Compare policies on the same seeds, with 95 % intervals.

    Finished work is reused until the scenario, the code or the weights change. The default
    reference is optimum or search on ofdma, stock on wifi, a3 on cellular, and shortest among
    planners. If that is not listed, it is the first.
    """
    from iort.results.comparison import print_evaluation
    from iort.scenario.loading import parse_override

    sweep: dict[str, Any] = {}
    for option in sweeps:
        path, _, listed = (part.strip() for part in option.partition("="))
        if not (path and listed) or path in sweep:
            raise InputError(f"--sweep {option}: write it as key.path=a,b,c, once for each key.")
        sweep[path] = parse_override(f"{path}=[{listed}]")[1]
    evaluation = iort.evaluate(sweep=sweep, out=out or True, **asked)
    folder, reused = evaluation.pop("folder"), evaluation["jobs_reused"]
    if message := extras.missing("matplotlib", "A plot"):
        click.echo(message, err=True)
    if as_json:
        click.echo(json.dumps(evaluation, indent=2))
        return
    print_evaluation(evaluation)
    note = f" ({reused} of the jobs were reused from {asked['cache']})" if reused else ""
    click.echo(f"Results are in {folder}{note}")
