"""Long runs in Gazebo, judged from the odometry that it reports, beside the same run offline.

scripts/env scripts/offline python benchmarks/gazebo.py slow|fast|warehouse [OPTIONS OF iort run]
"""

import json
import math
import subprocess
import sys
import tempfile
from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import rclpy

from iort.scenario.loading import load_scenario
from iort_ros import topics
from iort_ros.process import start_ros

CASES = {
    "slow": ["disaster", "--duration", "600"],
    "fast": ["disaster", "--duration", "600", "--set", "mobility.speed_kmh=60"],
    "warehouse": ["warehouse"],
}
STUCK_WINDOW_S = 10


def watched_run(arguments: list[str], folder: Path) -> dict[str, list[tuple[float, ...]]]:
    """Each robot's x, y, z and tilt, for as long as the run lasts."""
    poses = defaultdict(list)

    def note(robot: str, odometry: Any) -> None:
        place, turn = odometry.pose.pose.position, odometry.pose.pose.orientation
        tilt_rad = 2 * math.asin(min(1, math.hypot(turn.x, turn.y)))
        poses[robot].append((place.x, place.y, place.z, tilt_rad))

    executor = start_ros([])
    executor.add_node(node := rclpy.create_node("benchmark", namespace="/sim"))
    for robot in load_scenario(arguments[0]).fleet.members():
        topics.ODOM.of(robot.name).subscribe(node, partial(note, robot.name))
    command = ["iort", "run", *arguments, "--no-gui", "--json", "--out", str(folder)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
        while run.poll() is None:
            executor.spin_once(timeout_sec=0.2)
    executor.shutdown()
    return poses


def main(case: str, *options: str) -> None:
    arguments = [*CASES[case], *options]
    with tempfile.TemporaryDirectory() as scratch:
        poses = watched_run(arguments, Path(scratch, "gazebo"))
        summary = json.loads(Path(scratch, "gazebo", "summary.json").read_text())
        command = ["iort", "simulate", *arguments, "--json", "--out", f"{scratch}/offline"]
        offline = json.loads(subprocess.check_output(command, stderr=subprocess.DEVNULL))
    for key in summary.keys() - offline.keys():
        print(f"{key:28}{summary[key]}")
    for key, value in summary.items():
        if isinstance(value, int | float) and offline.get(key) is not None:
            print(f"{key:28}{value:12.6g}, offline {offline[key]:.6g}")
    slot_s = load_scenario(arguments[0]).slot_s
    window = round(STUCK_WINDOW_S / slot_s)
    for robot, track in sorted(poses.items()) if case != "warehouse" else ():
        position_m, tilt_rad = np.array(track)[:, :3], np.array(track)[:, 3]
        step_m = np.linalg.norm(np.diff(position_m, axis=0), axis=1)[-summary["slots"] :]
        print(
            f"{robot:8} {step_m.mean() / slot_s * 3.6:5.1f} km/h, "
            f"farthest {np.hypot(*position_m[:, :2].T).max():3.0f} m, "
            f"tilt {math.degrees(tilt_rad.max()):.1f} deg, least way in {STUCK_WINDOW_S} s "
            f"{np.convolve(step_m, np.ones(window), 'valid').min():.0f} m"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
