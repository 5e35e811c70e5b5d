"""Reads `iort/links` from outside a simulation, a station or an attached run."""

import json
import os
import sys
import time
from contextlib import ExitStack
from typing import Any

import numpy as np
import rclpy
from rclpy.node import Node

from iort.core.interruption import Interruption
from iort.core.slot import Links
from iort.deployment.ros_domain import callers_domain
from iort.results.terminal import LiveTable
from iort.scenario.loading import from_json
from iort_bringup.isolation import NAMESPACE, REAL_PROFILE, dds_profile
from iort_bringup.namespaces import DISCOVERY_S, checked_namespace, only_run
from iort_ros import topics
from iort_ros.process import POLL_S, start_ros
from iort_ros.wire import links_from


class _Watcher(Node):
    def __init__(self, slots: int | None, as_json: bool, cleanup: ExitStack) -> None:
        super().__init__(
            f"watch_{os.getpid()}", enable_rosout=False, start_parameter_services=False
        )
        self.slots_left = slots or np.inf
        self.joined = False
        self._as_json, self._cleanup = as_json, cleanup

    def join(self, namespace: str) -> None:
        self.scenario, self._links = topics.SCENARIO.of(namespace), topics.LINKS.of(namespace)
        print(f"Watching {self._links.name}.", file=sys.stderr)
        self.scenario.subscribe(self, self._on_scenario)

    def _on_scenario(self, message: Any) -> None:
        if not self.joined:
            self.joined = True
            table = self._cleanup.enter_context(LiveTable(from_json(message.data)))
            self._show = _print_json if self._as_json else table.show
            self.create_subscription(self._links.type, self._links.name, self._on_links, 100)

    def _on_links(self, message: Any) -> None:
        if self.slots_left:
            self.slots_left -= 1
            self._show(links_from(message))


def _print_json(links: Links) -> None:
    row = {name: _plain(np.asarray(value)) for name, value in vars(links).items()}
    del row["wanted_velocity_mps"]  # mostly NaN
    print(json.dumps(row), flush=True)


def _plain(values: np.ndarray) -> Any:
    """JSON has neither NaN nor infinity, so they become null."""
    if values.dtype.kind == "f":
        values = np.where(np.isfinite(values), values, np.array(None))
    return values.tolist()


def _find_run(watcher: _Watcher, interrupted: Interruption) -> str:
    """Waits for a run, and returns its namespace. Of several, it takes a simulation."""
    while not ((runs := topics.SCENARIO.namespaces(watcher)) or interrupted):
        time.sleep(POLL_S)
    if NAMESPACE not in runs:
        time.sleep(DISCOVERY_S)
        runs = topics.SCENARIO.namespaces(watcher)
    return NAMESPACE if NAMESPACE in runs or not runs else only_run(runs)


def watch_links(slots: int | None, namespace: str | None, *, as_json: bool) -> int:
    """Ends with the run, after `slots` slots, or on a signal. Returns the exit code."""
    if namespace is not None:
        namespace = checked_namespace(namespace)
    os.environ.update(dds_profile(REAL_PROFILE))
    print(f"Listening on ROS domain {callers_domain()}.", file=sys.stderr)
    with Interruption() as interrupted, ExitStack() as cleanup:
        executor = start_ros([])
        cleanup.callback(rclpy.shutdown)
        cleanup.callback(executor.shutdown)
        watcher = _Watcher(slots, as_json, cleanup)
        executor.add_node(watcher)
        watcher.join(_find_run(watcher, interrupted) if namespace is None else namespace)
        while watcher.slots_left and not interrupted:
            executor.spin_once(timeout_sec=POLL_S)
            if watcher.joined and not watcher.scenario.has_publisher(watcher):
                break
    return interrupted.exit_code
