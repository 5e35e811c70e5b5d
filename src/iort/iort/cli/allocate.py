"""`iort allocate`."""

import json
import pkgutil
from typing import Any, BinaryIO

import click

from iort.cli import options
from iort.errors import InputError


@click.command()
@options.takes_scenario("allocator", "weights", "seed")
@click.argument("file", type=click.File("rb"))
def allocate(file: BinaryIO, **given: Any) -> None:
    """Apply an OFDMA allocator to logged channels.

    FILE is JSON Lines, or - for standard input. Each line has gain_db[robot][cell][subchannel],
    with null where unheard, and may have backhaul_bps_hz[cell]. One allocation is printed for each.
    """
    from iort.runtime.setting import access_of

    scenario = options.scenario_from(**given)
    if not (allocations := access_of(scenario).logged_channels):
        raise InputError(f"{scenario.name}: logged channels need a disaster scenario on ofdma.")
    for allocation in pkgutil.resolve_name(allocations)(scenario, file):
        click.echo(json.dumps(allocation))
