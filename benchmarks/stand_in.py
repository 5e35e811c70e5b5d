"""Someone else's simulator, with `iort attach` beside it.

It publishes /clock at 1 kHz, and each robot's poses as a Nav2 robot would.
"""

import json
import math
import signal
import struct
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import psutil
import rclpy
from fleets import scenario_of
from geometry_msgs.msg import TransformStamped
from nav_msgs.msg import Odometry
from rclpy.serialization import serialize_message
from rosgraph_msgs.msg import Clock
from tf2_msgs.msg import TFMessage

from iort.scenario.loading import to_file_text

POSES = {
    "odometry": {"source": "odometry", "map_frame": "map"},
    "shared_tf": {"source": "tf"},
    "namespaced_tf": {"source": "tf"},
}
_MARK = (1234.5, 6789.5)  # shows where x and y are in a serialised message
_WARM_UP_SLOTS = 15


class StandIn:
    """Its robots drive up and down the aisles of the benchmarks' Wi-Fi warehouse."""

    def __init__(self, robots: int, poses: str, **keys: Any) -> None:
        self.names = [f"robot_{n}" for n in range(robots)]
        fleet = [{"name": name, "pose": POSES[poses]} for name in self.names]
        self._scenario = scenario_of("wifi", robots, **keys, **{"fleet.robots": fleet})
        self._node, self._time_ms = rclpy.create_node("simulator"), 0
        self._due: dict[int, dict[int, list[Callable[[], None]]]] = {}  # by period, then by phase
        self.publish("/clock", Clock(), 1)
        for robot, name in enumerate(self.names):
            if poses == "odometry":
                odometry = Odometry(child_frame_id="base_link")
                odometry.header.frame_id = "map"
                odometry.pose.pose.position.x, odometry.pose.pose.position.y = _MARK
                # One Python process cannot publish 1000 robots' at 50 Hz.
                self.publish(f"/{name}/odom", odometry, 20 if robots <= 100 else 100, robot)
            else:
                self._publish_tf(robot, shared=poses == "shared_tf")

    def _publish_tf(self, robot: int, *, shared: bool) -> None:
        name = self.names[robot]
        topic, prefix = ("/tf", f"{name}/") if shared else (f"/{name}/tf", "")
        for period_ms, parent, children in (
            (100, "map", ["odom"]),
            (33, f"{prefix}odom", ["base_link"]),
            (50, f"{prefix}base_link", ["left_wheel", "right_wheel"]),
        ):
            transforms = [TransformStamped(child_frame_id=prefix + child) for child in children]
            for each in transforms:
                each.header.frame_id = parent
                if children == ["base_link"]:
                    each.transform.translation.x, each.transform.translation.y = _MARK
            self.publish(topic, TFMessage(transforms=transforms), period_ms, robot)

    def publish(self, topic: str, message: Any, period_ms: int, robot: int = 0) -> None:
        """Writes the time and the position into bytes, or this would be the slower side."""
        publisher = self._node.create_publisher(type(message), topic, 10)
        content, side_m = bytearray(serialize_message(message)), self._scenario.site.columns
        stamp_at = 8 if isinstance(message, TFMessage) else 4
        place_at = content.find(struct.pack("<2d", *_MARK))

        def send() -> None:
            sec, ms = divmod(self._time_ms, 1000)
            struct.pack_into("<iI", content, stamp_at, sec, ms * 10**6)
            if place_at > 0:
                y_m = side_m * (0.5 + 0.45 * math.sin(self._time_ms / 450 / side_m + robot))
                struct.pack_into("<2d", content, place_at, 2.5 + 5 * robot % side_m, y_m)
            publisher.publish(bytes(content))

        self._due.setdefault(period_ms, defaultdict(list))[robot % period_ms].append(send)

    def measure(self, seconds: int) -> tuple[dict[str, float], float, dict[str, Any]]:
        """Returns each process's processor time per simulated second, the pace and the summary."""
        with tempfile.TemporaryDirectory() as name:
            file, folder = Path(name, "fleet.yaml"), Path(name, "run")
            file.write_text(to_file_text(self._scenario))
            command = [sys.executable, "-m", "iort", "attach", file, "--out", folder]
            attach = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            try:
                self._warm_up(attach, folder / "links.csv")
                before_s, started_s = _cpu_s(attach), time.monotonic()
                self._simulate(1000 * seconds)
                pace, after_s = seconds / (time.monotonic() - started_s), _cpu_s(attach)
            finally:
                attach.send_signal(signal.SIGINT)
                attach.wait()
                self._node.destroy_node()
            summary = json.loads((folder / "summary.json").read_text())
        return {n: (after_s[n] - before_s[n]) / seconds for n in before_s}, pace, summary

    def _warm_up(self, attach: psutil.Popen, links: Path) -> None:
        while not self._node.count_publishers("/iort/markers"):  # the last node to start
            assert attach.poll() is None, "iort attach has ended"
            time.sleep(0.1)
        rows = _WARM_UP_SLOTS * len(self.names)
        while not links.exists() or links.read_bytes().count(b"\n") < rows:
            assert attach.poll() is None, "iort attach has ended"
            self._simulate(500)

    def _simulate(self, milliseconds: int) -> None:
        started_s = time.monotonic()
        for step in range(milliseconds):
            self._time_ms += 1
            for period_ms, by_phase in self._due.items():
                for send in by_phase[self._time_ms % period_ms]:
                    send()
            time.sleep(max(0, started_s + step / 1000 - time.monotonic()))


def _cpu_s(attach: psutil.Process) -> dict[str, float]:
    named = {Path(child.cmdline()[1]).name: child for child in attach.children()}
    named["radio and recorder"] = attach
    return {name: sum(process.cpu_times()[:2]) for name, process in named.items()}
