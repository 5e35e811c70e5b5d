"""Runs a stack without `launch`: our nodes in this process, and the rest as children."""

import json
import os
import pkgutil
import shutil
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from ament_index_python.packages import get_package_prefix

from iort.core.interruption import Interruption
from iort.deployment.ros_domain import NeighbourError
from iort.errors import RunError
from iort.results.folder import RUN_FILES
from iort.results.terminal import LiveTable, print_result
from iort_bringup import gazebo
from iort_bringup.children import RESPAWN_DELAY_S, Children
from iort_bringup.stack import DRAWERS, NodeSpec, Stack

# Not the allocator, which may hang, nor the bridge, which may be another package's.
_IN_PROCESS = {
    "radio": "iort_ros.radio:RadioNode",
    "mobility": "iort_ros.mobility:MobilityNode",
    "recorder": "iort_ros.recorder:RecorderNode",
    "fleet": "iort_ros.fleet:FleetNode",
    "kinematic_fleet": "iort_ros.kinematic_fleet:KinematicFleetNode",
    "station_radio": "iort_ros.real.radio:StationRadioNode",
    "station_mobility": "iort_ros.real.mobility:StationMobilityNode",
    "station_recorder": "iort_ros.real.recorder:StationRecorderNode",
    "attached_radio": "iort_ros.attached.radio:AttachedRadioNode",
    "attached_recorder": "iort_ros.attached.recorder:AttachedRecorderNode",
}


def run_stack(stack: Stack, *, as_json: bool) -> int:
    """Returns the exit code. However the run ends, its results are written and shown."""
    from iort.results.report.ending import reported  # it loads scipy, and `become` need not

    _enter(stack)
    nodes: dict[str, Any] = {}
    with (
        Interruption() as interrupted,
        reported(stack.folder, interrupted),
        Children(stack.folder / "logs") as children,
    ):
        for name, command in stack.programs.items():
            children.start(name, command)
        for spec in stack.nodes:
            if spec.executable not in _IN_PROCESS:
                children.start(spec.label, _command(spec, stack))
        try:
            with ExitStack() as cleanup:
                executor = _start_nodes(stack, nodes, cleanup)
                recorder = nodes["recorder"]
                recorder.show = cleanup.enter_context(LiveTable(recorder.scenario)).show
                _spin(executor, nodes, stack, children, interrupted)
        except NeighbourError:
            if not nodes["recorder"].started:
                nodes.clear()  # so that no result is printed
                _discard(stack.folder)
            raise
        finally:
            if "recorder" in nodes and nodes["recorder"].result:
                print_result(nodes["recorder"].result, stack.folder, as_json=as_json)
    return interrupted.exit_code


def become(stack: Stack) -> None:
    """Replaces this process with the stack's only node, so that no parent takes up memory."""
    _enter(stack)
    (spec,) = stack.nodes
    command = _command(spec, stack)
    os.execv(command[0], command)


def _discard(folder: Path) -> None:
    """Removes only a run's own files, since a chosen folder may hold the user's too."""
    shutil.rmtree(folder / "logs", ignore_errors=True)
    for name in RUN_FILES:
        with suppress(OSError):
            (folder / name).unlink()
    with suppress(OSError):
        folder.rmdir()


def _enter(stack: Stack) -> None:
    os.environ.update(stack.environment)
    for notice in stack.notices:
        print(notice, file=sys.stderr, flush=True)


def _start_nodes(stack: Stack, nodes: dict[str, Any], cleanup: ExitStack) -> Any:
    # Imported only now, so that the children load meanwhile.
    import rclpy

    from iort_ros.process import start_ros

    executor = start_ros([])
    cleanup.callback(rclpy.shutdown)
    for spec in stack.nodes:
        if spec.executable in _IN_PROCESS:
            values = [rclpy.Parameter(name, value=value) for name, value in spec.parameters.items()]
            node_class = pkgutil.resolve_name(_IN_PROCESS[spec.executable])
            node = node_class(
                namespace=stack.namespace, parameter_overrides=values, cli_args=_remapping(spec)
            )
            cleanup.callback(node.destroy_node)
            executor.add_node(node)
            nodes[node.role] = node
    cleanup.callback(executor.shutdown)
    return executor


def _spin(
    executor: Any,
    nodes: dict[str, Any],
    stack: Stack,
    children: Children,
    interrupted: Interruption,
) -> None:
    from iort_ros.process import POLL_S, spin_once

    recorder = nodes["recorder"]
    respawning = {spec.label: _command(spec, stack) for spec in stack.nodes if spec.respawn}
    due_s: dict[str, float] = {}
    started_s = checked_s = time.monotonic()
    while not (interrupted or recorder.finished):
        spin_once(executor, nodes.values())
        if time.monotonic() < checked_s + POLL_S:
            continue
        checked_s = time.monotonic()
        loading = not recorder.started and gazebo.SERVER in stack.programs
        if loading and (failure := gazebo.load_failure(children.output(gazebo.SERVER))):
            raise RunError(failure)
        if not recorder.started and checked_s > started_s + (limit_s := stack.start_limit_s):
            raise RunError(f"No slot opened in {limit_s:g} s. `iort doctor` may say why.")
        for name in [name for name, time_s in due_s.items() if time_s < checked_s]:
            children.start(name, respawning[name])
            del due_s[name]
        if ended := children.take_ended():
            name, exit_message = ended[0], children.exit_message(*ended)
            if name in respawning:
                due_s[name] = checked_s + RESPAWN_DELAY_S
            elif name not in (gazebo.WINDOW, *DRAWERS):
                raise RunError(exit_message)
            print(f"{exit_message}\nThe run goes on. Ctrl-C ends it.", file=sys.stderr)


def _remapping(spec: NodeSpec) -> list[str]:
    rules = (("-r", f"{name}:={target}") for name, target in spec.remappings.items())
    return ["--ros-args", *(word for rule in rules for word in rule)]


def _command(spec: NodeSpec, stack: Stack) -> list[str]:
    program = Path(get_package_prefix(spec.package), "lib", spec.package, spec.executable)
    command = [str(program), *spec.arguments, *_remapping(spec), "-r", f"__ns:={stack.namespace}"]
    command += ["-r", f"__node:={spec.name}"] if spec.name else []
    for name, value in spec.parameters.items():
        command += ["-p", f"{name}:={json.dumps(value, ensure_ascii=False)}"]  # JSON is YAML
    return command
