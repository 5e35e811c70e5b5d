"""The subcommands of `iort` that need ROS. Nothing heavy is imported until one is used."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from iort.cli import options

if TYPE_CHECKING:
    from iort.scenario.keys import Scenario


@click.command()
@options.takes_scenario()
@click.option(
    "--sim",
    default="gazebo",
    metavar="[gazebo|kinematic]",
    help="Gazebo (the default), or robots without physics.",
)
@click.option("--gui/--no-gui", default=None, help="By default, wherever there is a display.")
@click.option("--lockstep", is_flag=True, help="Wait for each answer, not for the wall clock.")
@options.out_folder
@options.as_json
def run(
    scenario: Scenario, sim: str, gui: bool | None, lockstep: bool, out: Path | None, as_json: bool
) -> None:
    """Run the loop under ROS, with robots in Gazebo."""
    from iort_bringup.runner import run_stack
    from iort_bringup.stack import simulation

    stack = simulation(scenario, sim=sim.lower(), gui=gui, lockstep=lockstep, out=out)
    click.echo(f"Starting {scenario.name} with {sim} robots. {stack.notice}".strip(), err=True)
    sys.exit(run_stack(stack, as_json=as_json))


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print each slot as a line of JSON.")
@click.option("--slots", type=click.IntRange(1), metavar="N", help="Stop after this many slots.")
def watch(as_json: bool, slots: int | None) -> None:
    """Show the links of a running simulation.

    It reads /sim/iort/links on this terminal's ROS_DOMAIN_ID.
    """
    from iort_bringup.watching import watch_links

    sys.exit(watch_links(slots, as_json=as_json))
