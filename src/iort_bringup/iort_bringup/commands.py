"""The subcommands of `iort` that need ROS. Nothing heavy is imported until one is used."""

import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from iort.cli import options

if TYPE_CHECKING:
    from iort.scenario.keys import Scenario
    from iort_bringup.stack import Stack

_record = click.option("--record", is_flag=True, help="Write the topics into bag.mcap as well.")


@click.command()
@options.takes_scenario()
@click.option(
    "--sim",
    default="gazebo",
    metavar="[gazebo|kinematic]",
    help="Use Gazebo (the default), or robots without physics.",
)
@click.option("--gui/--no-gui", default=None, help="Open Gazebo's window (default: if possible).")
@click.option("--lockstep", is_flag=True, help="Wait for each action, not for the wall clock.")
@_record
@options.out_folder
@options.as_json
def run(sim: str, as_json: bool, **given: Any) -> None:
    """Run a scenario under ROS, with its robots in Gazebo."""
    from iort_bringup.runner import run_stack
    from iort_bringup.stack import simulation

    asked = {name: given.pop(name) for name in ("gui", "lockstep", "record", "out")}
    scenario = options.scenario_from(**given)
    stack = simulation(scenario, sim=sim.lower(), **asked)
    click.echo(f"Starting {scenario.name} with {sim} robots.", err=True)
    sys.exit(run_stack(stack, as_json=as_json))


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print each slot as a line of JSON.")
@click.option("--slots", type=click.IntRange(1), metavar="N", help="Stop after this many slots.")
@click.option("--namespace", metavar="NAME", help="Which run: /sim is a simulation, / a station.")
def watch(as_json: bool, slots: int | None, namespace: str | None) -> None:
    """Show the links of a running simulation, station or attached run.

    It finds the run on this terminal's ROS_DOMAIN_ID.
    """
    from iort_bringup.watching import watch_links

    sys.exit(watch_links(slots, namespace, as_json=as_json))


@click.command()
@options.takes_scenario("allocator", "planner", "weights", "channel", "seed", "duration")
@click.option(
    "--radio",
    default="model",
    metavar="[model|measured]",
    help="Compute the channel from the real poses (the default), or use robots' reports.",
)
@_record
@options.out_folder
@options.as_json
def station(radio: str, record: bool, out: Path | None, as_json: bool, **given: Any) -> None:
    """Run the policies for a fleet of real robots, until Ctrl-C."""
    from iort_bringup import deployment

    stack = deployment.station(_endless(given), radio=radio.lower(), out=out, record=record)
    _run_until_stopped(stack, as_json=as_json)


@click.command()
@options.takes_scenario("allocator", "weights", "channel", "map", "seed", "duration")
@click.option("--namespace", default="/", metavar="NAME", help="Where its nodes and topics live.")
@click.option("--wall-clock", is_flag=True, help="Follow the wall clock, and not /clock.")
@_record
@options.out_folder
@options.as_json
def attach(wall_clock: bool, as_json: bool, **given: Any) -> None:
    """Add the radio to your own simulation, until Ctrl-C. It commands no robot."""
    from iort_bringup.attaching import attached

    asked = {name: given.pop(name) for name in ("namespace", "record", "out")}
    _run_until_stopped(attached(_endless(given), sim_time=not wall_clock, **asked), as_json=as_json)


def _endless(given: dict[str, Any]) -> "Scenario":
    return options.scenario_from(**given | {"overrides": options.ENDLESS | given["overrides"]})


def _run_until_stopped(stack: "Stack", *, as_json: bool) -> None:
    from iort_bringup.runner import run_stack

    code = run_stack(stack, as_json=as_json)
    sys.exit(0 if code - 128 in (signal.SIGINT, signal.SIGTERM) else code)  # its normal end


@click.command()
@click.argument("scenario")
@click.argument("name")
@click.option("--at-start", is_flag=True, help="Declare that it stands on its start pose now.")
@click.option("--wifi", default="", metavar="INTERFACE", help="Run the Wi-Fi driver, as on wlan0.")
def robot(scenario: str, name: str, at_start: bool, wifi: str) -> None:
    """Run the node on board the real robot NAME. It starts unarmed."""
    from iort_bringup import deployment
    from iort_bringup.runner import become

    become(deployment.on_board(scenario, name, at_start=at_start, wifi=wifi))


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print it as JSON.")
@click.option("--namespace", metavar="NAME", help="Which attached run, if there are several.")
def status(as_json: bool, namespace: str | None) -> None:
    """Show the robots of a station or an attached run: their links, arming and faults."""
    from iort_bringup.status import fleet_status, print_status

    print_status(fleet_status(namespace), as_json=as_json)


def _operate(action: str, robot_name: str) -> None:
    from iort_bringup.operating import command

    lines, as_asked = command(action, robot_name)
    click.echo("\n".join(lines))
    sys.exit(0 if as_asked else 1)


_robot_name = click.argument("robot_name", metavar="[ROBOT]", default="")


@click.command()
@click.argument("what", type=click.Choice(["radio", "motion"], case_sensitive=False))
@_robot_name
def arm(what: str, robot_name: str) -> None:
    """Let real robots apply assignments, or be driven."""
    _operate(f"arm_{what}", robot_name)


@click.command()
@_robot_name
def disarm(robot_name: str) -> None:
    """Put real robots back in shadow mode."""
    _operate("disarm", robot_name)


@click.command()
@_robot_name
def stop(robot_name: str) -> None:
    """Stop the real robots that iort drives, until `iort clear`."""
    from iort.deployment.stop_line import call_for_stop

    call_for_stop(robot_name)
    _operate("stop", robot_name)


@click.command()
@_robot_name
def clear(robot_name: str) -> None:
    """Release a stop. Motion must then be armed again."""
    _operate("clear", robot_name)
