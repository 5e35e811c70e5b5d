"""Runs a stack without `launch`: our nodes in this process, and the rest as children."""

import json
import os
import pkgutil
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from ament_index_python.packages import get_package_prefix

from iort.errors import RunError
from iort.interruption import Interruption
from iort.results.terminal import LiveTable, print_result
from iort_bringup.children import Children
from iort_bringup.isolation import NAMESPACE
from iort_bringup.stack import WINDOW, NodeSpec, Stack

# Not the allocator, which may hang, nor the bridge, which may be another package's.
_IN_PROCESS = {
    "radio": "iort_ros.radio:RadioNode",
    "mobility": "iort_ros.mobility:MobilityNode",
    "recorder": "iort_ros.recorder:RecorderNode",
    "fleet": "iort_ros.fleet:FleetNode",
    "kinematic_fleet": "iort_ros.kinematic_fleet:KinematicFleetNode",
}
_START_LIMIT_S = 300.0


def run_stack(stack: Stack, *, as_json: bool) -> int:
    """Returns the exit code. However the run ends, its results are written and shown."""
    os.environ.update(stack.environment)
    nodes: dict[str, Any] = {}
    with Interruption() as interrupted, Children(stack.folder / "logs") as children:
        for name, command in stack.programs.items():
            children.start(name, command)
        for spec in stack.nodes:
            if spec.executable not in _IN_PROCESS:
                children.start(spec.executable, _command(spec))
        try:
            with ExitStack() as cleanup:
                executor = _start_nodes(stack, nodes, cleanup)
                recorder = nodes["recorder"]
                recorder.show = cleanup.enter_context(LiveTable(recorder.scenario)).show
                _spin(executor, recorder, children, interrupted)
        finally:
            if "recorder" in nodes:
                print_result(nodes["recorder"].result, stack.folder, as_json=as_json)
    return interrupted.exit_code


def _start_nodes(stack: Stack, nodes: dict[str, Any], cleanup: ExitStack) -> Any:
    # Imported only now, so that the children load meanwhile.
    import rclpy

    from iort_ros.node import start_ros

    executor = start_ros([])
    cleanup.callback(rclpy.shutdown)
    for spec in stack.nodes:
        if spec.executable in _IN_PROCESS:
            values = [rclpy.Parameter(name, value=value) for name, value in spec.parameters.items()]
            node_class = pkgutil.resolve_name(_IN_PROCESS[spec.executable])
            node = node_class(namespace=NAMESPACE, parameter_overrides=values)
            cleanup.callback(node.destroy_node)
            executor.add_node(node)
            nodes[spec.executable] = node
    cleanup.callback(executor.shutdown)
    return executor


def _spin(executor: Any, recorder: Any, children: Children, interrupted: Interruption) -> None:
    from iort_ros.node import POLL_S

    started_s = checked_s = time.monotonic()
    while not (interrupted or recorder.finished):
        executor.spin_once(timeout_sec=POLL_S)
        if time.monotonic() < checked_s + POLL_S:
            continue
        checked_s = time.monotonic()
        if not recorder.started and checked_s > started_s + _START_LIMIT_S:
            raise RunError(f"No slot opened in {_START_LIMIT_S:g} s. `iort doctor` may say why.")
        if ended := children.take_ended():
            name, exit_code = ended
            if name != WINDOW:
                raise RunError(children.obituary(name, exit_code))
            reason = children.obituary(name, exit_code) if exit_code else "The window was closed."
            print(f"{reason}\nThe run goes on. Ctrl-C ends it.", file=sys.stderr)


def _command(spec: NodeSpec) -> list[str]:
    program = Path(get_package_prefix(spec.package), "lib", spec.package, spec.executable)
    command = [str(program), "--ros-args", "-r", f"__ns:={NAMESPACE}"]
    for name, value in spec.parameters.items():
        command += ["-p", f"{name}:={json.dumps(value, ensure_ascii=False)}"]  # JSON is YAML
    return command
