"""`iort init`."""

import shlex
from pathlib import Path

import click

from iort.scenario.settings import SETTING_NAMES


@click.command()
@click.argument("file", type=click.Path(path_type=Path), default="site.yaml")
@click.option(
    "--setting",
    type=click.Choice(SETTING_NAMES, case_sensitive=False),
    default=SETTING_NAMES[0],
    help="Open ground (disaster, the default), or a floor of tiles (warehouse).",
)
@click.option(
    "--map",
    "map_file",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="The YAML file of a Nav2 map to use as the site.",
)
@click.option(
    "--access",
    metavar="NAME",
    help="The radio: wifi, cellular, ofdma or noma. By default it is wifi on a map, and otherwise "
    "ofdma in a disaster and noma in a warehouse.",
)
def init(file: Path, setting: str, map_file: Path | None, access: str | None) -> None:
    """Write a commented scenario to start from. FILE is site.yaml by default."""
    from iort.studies.starter import write_starter

    write_starter(file, setting, map_file, access)
    click.echo(f"Wrote {file}. Run it with `iort simulate {shlex.quote(str(file))}`.")
