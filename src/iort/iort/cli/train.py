"""`iort train`."""

import json
import shlex
import signal
import sys
from pathlib import Path
from typing import Any

import click

import iort
from iort.cli import options

device_option = click.option(
    "--device", default="cpu", metavar="NAME", help="The torch device: cpu (the default) or cuda."
)
reward_option = click.option(
    "--reward", metavar="NAME", help="A shipped reward or, for a paper's learner, FILE.py:FUNCTION."
)


@click.command()
@options.takes_scenario("allocator", "planner", "channel", "mobility", "map", "robots", "seed")
@reward_option
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    metavar="FOLDER",
    help="Where weights.npz goes. By default, runs/train-SCENARIO-ALLOCATOR-SEED.",
)
@device_option
@options.as_json
def train(out: Path | None, as_json: bool, **given: Any) -> None:
    """Train an allocator or a planner, and write its weights file.

    After an interruption, the same command resumes. Change the learner's settings with
    --set allocator.settings.NAME=VALUE, or planner.settings.NAME for a planner. Follow it with
    tensorboard --logdir FOLDER.
    """
    command = shlex.join(["iort", *sys.argv[1:]])
    try:
        training = iort.train(out=out or True, command=command, **given)
    except KeyboardInterrupt:
        click.echo("Interrupted. Run the same command to resume.", err=True)
        sys.exit(128 + signal.SIGINT)
    result = training.summary
    option = "--set planner.weights=" if result["role"] == "planner" else "--weights "
    done = f"Trained in {result['training_s']:.0f} s. Use it with {option}{result['weights']}"
    click.echo(json.dumps(result, indent=2) if as_json else done)
