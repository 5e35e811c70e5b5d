"""`iort report`."""

from pathlib import Path

import click

from iort.cli import options


@click.command()
@click.argument("folder", type=click.Path(path_type=Path))
@options.shortcuts("channel", "mobility")
def report(folder: Path, **trusted: str | None) -> None:
    """Rebuild report.html of a run, an evaluation or a reproduction.

    If the run used a channel or a mobility model of your own, name that again.
    """
    from iort.core import user_code
    from iort.results.report.rebuilding import rebuild

    for name in filter(None, trusted.values()):
        user_code.allow(name)
    click.echo(f"The report is {rebuild(folder)}")
