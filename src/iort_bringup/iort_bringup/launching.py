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

from iort.cli.options import SCENARIO_KEYS, scenario_from
from iort.errors import InputError, RunError
from iort.scenario.reading import parse_yaml
from iort_bringup.children import dies_with_parent
from iort_bringup.isolation import NAMESPACE
from iort_bringup.stack import WINDOW, Stack, simulation

_SWITCHES = {"true": True, "1": True, "false": False, "0": False, "": None}


def simulation_actions(context: Any) -> list[Any]:
    """For an `OpaqueFunction`. An empty launch argument leaves the scenario's own value."""
    given = context.launch_configurations
    shortcuts = {
        name: given[name] if name in ("allocator", "weights") else parse_yaml(given[name], name)
        for name in SCENARIO_KEYS
        if given[name]
    }
    stack = simulation(
        scenario_from(given["scenario"], shlex.split(given["set"]), shortcuts),
        sim=given["sim"],
        gui=_switch(given, "gui"),
        lockstep=bool(_switch(given, "lockstep")),
        out=Path(given["out"]).expanduser() if given["out"] else None,
    )
    return _actions(stack)


def simulation_arguments(preset: str) -> list[Any]:
    return [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, default, description in [
            ("scenario", preset, "A preset's name, or a YAML file."),
            ("sim", "gazebo", "gazebo, or kinematic for robots without physics."),
            ("gui", "", "true or false. By default the window opens where there is a display."),
            ("lockstep", "false", "With kinematic robots, wait for answers and not the clock."),
            ("allocator", "", "A name, FILE.py:CLASS, or external for a node of your own."),
            ("weights", "", "A file in place of the shipped weights."),
            ("robots", "", "The size of the fleet."),
            ("seed", "", "Decides all that is random."),
            ("duration", "", "Simulated seconds."),
            ("out", "", "Where the results go. By default, a new folder in runs/."),
            ("set", "", "Any scenario keys, as key.path=value, with spaces between."),
        ]
    ]


def _switch(given: dict[str, str], name: str) -> bool | None:
    if given[name].lower() not in _SWITCHES:
        raise InputError(f"{name}: must be true or false, not '{given[name]}'.")
    return _SWITCHES[given[name].lower()]


def _actions(stack: Stack) -> list[Any]:
    actions = [SetEnvironmentVariable(name, value) for name, value in stack.environment.items()]
    actions += [LogInfo(msg=stack.notice)] if stack.notice else []
    actions += [
        ExecuteProcess(
            name=name,
            cmd=[*dies_with_parent("KILL"), *command],
            output="screen",
            sigterm_timeout="2",
            sigkill_timeout="1",
            on_exit=None if name == WINDOW else _end_run,
        )
        for name, command in stack.programs.items()
    ]
    actions += [
        Node(
            package=spec.package,
            executable=spec.executable,
            namespace=NAMESPACE,
            parameters=[spec.parameters],
            prefix=shlex.join(dies_with_parent("TERM")),
            output="screen",
            sigterm_timeout="2",
            sigkill_timeout="1",
            on_exit=_end_run,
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
