"""Turns a stack into actions for `ros2 launch`, with each node a process of its own."""

import shlex
from pathlib import Path
from typing import Any

from launch.actions import (
    DeclareLaunchArgument,
    ExecuteProcess,
    LogInfo,
    SetEnvironmentVariable,
    Shutdown,
)
from launch_ros.actions import Node

from iort.cli.options import ENDLESS, SCENARIO_KEYS, scenario_from
from iort.errors import InputError, RunError
from iort.scenario.keys import Scenario
from iort.scenario.reading import parse_yaml
from iort_bringup import deployment
from iort_bringup.children import RESPAWN_DELAY_S, dies_with_parent
from iort_bringup.stack import DRAWERS, WINDOW, Stack, simulation

_SWITCHES = {"true": True, "1": True, "false": False, "0": False, "": None}
_TEXTS = ("allocator", "weights", "map")  # not read as YAML
_PROCESS_OPTIONS = {"output": "screen", "sigterm_timeout": "3", "sigkill_timeout": "1.5"}
_DESCRIPTIONS = {
    "scenario": "A preset's name, or a YAML file.",
    "sim": "gazebo, or kinematic for robots without physics.",
    "gui": "true or false. By default the window opens where there is a display.",
    "lockstep": "With kinematic robots, wait for answers and not for the clock.",
    "radio": "model computes the channel from the real poses; measured takes robots' reports.",
    "allocator": "A name, FILE.py:CLASS, or external for a node of your own.",
    "weights": "A file in place of the shipped weights.",
    "map": "A Nav2 map's YAML file, as the site.",
    "robots": "The size of the fleet.",
    "seed": "Decides all that is random.",
    "duration": "In seconds.",
    "out": "Where the results go. By default, a new folder in runs/.",
    "record": "true writes the topics into bag.mcap, beside the results.",
    "set": "Any scenario keys, as key.path=value, with spaces between.",
    "name": "Which robot of the scenario this is.",
    "at_start": "true declares that the robot stands on its start pose now.",
}
# An empty argument leaves the scenario's own value.
_RUN_DEFAULTS = dict.fromkeys(("allocator", "weights", "seed", "duration", "out", "set"), "")
_RUN_DEFAULTS["record"] = "false"


def simulation_arguments(preset: str) -> list[Any]:
    own = {"scenario": preset, "sim": "gazebo", "gui": "", "lockstep": "false", "robots": ""}
    return _declared(own | {"map": ""} | _RUN_DEFAULTS)


def station_arguments() -> list[Any]:
    return _declared({"scenario": None, "radio": "model", **_RUN_DEFAULTS})


def robot_arguments() -> list[Any]:
    return _declared({"scenario": None, "name": None, "at_start": "false"})


def simulation_actions(context: Any) -> list[Any]:
    given = context.launch_configurations
    stack = simulation(
        _scenario(given),
        sim=given["sim"].lower(),
        gui=_switch(given, "gui"),
        lockstep=bool(_switch(given, "lockstep")),
        out=_out(given),
        record=bool(_switch(given, "record")),
    )
    return _actions(stack)


def station_actions(context: Any) -> list[Any]:
    given = context.launch_configurations
    scenario = _scenario(given, ENDLESS)
    radio, record = given["radio"].lower(), bool(_switch(given, "record"))
    return _actions(deployment.station(scenario, radio=radio, out=_out(given), record=record))


def robot_actions(context: Any) -> list[Any]:
    given = context.launch_configurations
    at_start = bool(_switch(given, "at_start"))
    return _actions(deployment.on_board(given["scenario"], given["name"], at_start=at_start))


def _declared(defaults: dict[str, Any]) -> list[Any]:
    return [
        DeclareLaunchArgument(name, default_value=default, description=_DESCRIPTIONS[name])
        for name, default in defaults.items()
    ]


def _scenario(given: dict[str, str], defaults: tuple[str, ...] = ()) -> Scenario:
    shortcuts = {
        name: given[name] if name in _TEXTS else parse_yaml(given[name], name)
        for name in SCENARIO_KEYS
        if given.get(name)
    }
    return scenario_from(given["scenario"], [*defaults, *shlex.split(given["set"])], shortcuts)


def _out(given: dict[str, str]) -> Path | None:
    return Path(given["out"]).expanduser() if given["out"] else None


def _switch(given: dict[str, str], name: str) -> bool | None:
    if given[name].lower() not in _SWITCHES:
        raise InputError(f"{name}: must be true or false, not '{given[name]}'.")
    return _SWITCHES[given[name].lower()]


def _actions(stack: Stack) -> list[Any]:
    actions = [SetEnvironmentVariable(name, value) for name, value in stack.environment.items()]
    actions.append(SetEnvironmentVariable("OMP_NUM_THREADS", "1"))  # as the `iort` command does
    actions += [LogInfo(msg=notice) for notice in stack.notices]
    actions += [
        ExecuteProcess(
            name=name,
            cmd=[*dies_with_parent("KILL"), *command],
            on_exit=None if name == WINDOW else _end_run,
            **_PROCESS_OPTIONS,
        )
        for name, command in stack.programs.items()
    ]
    actions += [
        Node(
            package=spec.package,
            executable=spec.executable,
            exec_name=spec.executable,
            name=spec.name,
            namespace=stack.namespace,
            parameters=[spec.parameters],
            prefix=shlex.join(dies_with_parent("TERM")),
            respawn=spec.respawn,
            respawn_delay=RESPAWN_DELAY_S,
            on_exit=None if spec.respawn or spec.executable in DRAWERS else _end_run,
            **_PROCESS_OPTIONS,
        )
        for spec in stack.nodes
    ]
    return actions


def _end_run(event: Any, context: Any) -> list[Any]:
    """The recorder ends after the last slot. Any other end is a failure, and `launch` exits 1."""
    if context.is_shutdown:
        return []
    if event.returncode:
        raise RunError(f"{event.process_name} ended with {event.returncode}.")
    return [Shutdown(reason=f"{event.process_name} has ended")]
