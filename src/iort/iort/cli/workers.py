"""The options of the commands that hand out jobs."""

import functools
import signal
import sys
from pathlib import Path
from typing import Any

import click

from iort.cli.options import Command

_OPTIONS = [
    click.option(
        "--jobs",
        type=click.IntRange(1, 1024),
        default=1,
        metavar="N",
        help="The number of processes to use.",
    ),
    click.option("--cluster", metavar="ADDRESS", help="A Dask scheduler to hand the jobs to."),
    click.option(
        "--cache",
        type=click.Path(path_type=Path),
        default=Path("runs", "cache"),
        metavar="FOLDER",
        help="Where finished work is kept. By default, runs/cache.",
    ),
]


def takes_workers(command: Command) -> Command:
    """Adds those options, and makes SIGTERM interrupt the command as Ctrl-C does."""

    @functools.wraps(command)
    def with_workers(**options: Any) -> None:
        previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            command(**options)
        except KeyboardInterrupt:
            click.echo("Interrupted. Run the same command to go on from here.", err=True)
            sys.exit(128 + signal.SIGINT)
        finally:
            signal.signal(signal.SIGTERM, previous)

    for option in reversed(_OPTIONS):
        with_workers = option(with_workers)
    return with_workers
