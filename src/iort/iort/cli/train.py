"""`iort train`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from iort.cli import options

if TYPE_CHECKING:
    from iort.scenario.keys import Scenario

_INTERRUPTED = 130  # what a shell reports for Ctrl-C


@click.command()
@options.takes_scenario("allocator", "robots", "seed")
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    metavar="FOLDER",
    help="Where weights.npz goes. By default, runs/train-SCENARIO-ALLOCATOR-SEED.",
)
@click.option("--device", default="cpu", metavar="NAME", help="torch's: cpu (the default), cuda.")
@options.as_json
def train(scenario: Scenario, out: Path | None, device: str, as_json: bool) -> None:
    """Train an allocator, and write its weights file.

    After an interruption, the same command resumes. Change the learner's settings with
    --set allocator.settings.NAME=VALUE.
    """
    import json
    import re
    import shlex
    import sys

    from iort.errors import InputError

    try:
        from iort.learning import training
    except ModuleNotFoundError as error:
        if error.name != "torch":
            raise
        raise InputError("`iort train` needs torch. Install it with `pip install torch`.") from None

    learner = training.make_learner(scenario)
    title = re.sub(r"\W+", "_", scenario.name)
    folder = out or Path("runs", f"train-{title}-{learner.policy.allocator}-{scenario.seed}")
    try:
        result = training.train(learner, folder, device, shlex.join(["iort", *sys.argv[1:]]))
    except KeyboardInterrupt:
        click.echo("Interrupted. Run the same command to resume.", err=True)
        sys.exit(_INTERRUPTED)
    done = f"Trained in {result['training_s']:.0f} s. Use it with --weights {result['weights']}"
    click.echo(json.dumps(result, indent=2) if as_json else done)
