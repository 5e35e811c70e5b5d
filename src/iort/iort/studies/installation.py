"""Finds which of iort's parts and dependencies are installed, and whether they work."""

import functools
import json
import platform
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.machinery import EXTENSION_SUFFIXES
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

from iort.core import extras
from iort.core.version import __version__

_GET_ROS = "Run `make env` in a clone, or install ROS 2 Jazzy and build with colcon."
# Each library that pip has under its own name, and what needs it.
_EXTRAS = {
    "torch": "`iort train`",
    "tensorboard": "a training's live log",
    "matplotlib": "plots",
    "plotly": "the replay in report.html",
    "gymnasium": "the environments",
    "pettingzoo": "the environments with an agent in each robot",
    "distributed": "`--cluster`",
    "mcap": "`--record`",
    "rosbags": "calibrating from a bag",
}
# A part, the module that shows it is there, what needs it, and how to get it.
_MODULES = [
    *(
        (name, name, user, f"Run `{extras.install_command(name)}`.")
        for name, user in _EXTRAS.items()
    ),
    ("rclpy", "rclpy", "`iort run`", _GET_ROS),
    ("iort's messages", "iort_msgs", "`iort run`", _GET_ROS),
    ("iort's nodes", "iort_bringup", "`iort run`", _GET_ROS),
    ("iort's worlds", "iort_gazebo", "`--sim gazebo`", _GET_ROS),
    ("launch", "launch_ros", "`ros2 launch` alone", "It comes with ROS 2 Jazzy from apt."),
]
# The modules of Gazebo's transport and messages: on Harmonic (Jazzy), Ionic (Kilted) and Jetty.
_BINDINGS = (
    ("gz.transport13", "gz.msgs10"),
    ("gz.transport14", "gz.msgs11"),
    ("gz.transport", "gz.msgs"),
)
GET_BINDINGS = (
    "On Jazzy they need gz_transport_vendor 0.0.9 and gz_msgs_vendor 0.0.8: run `sudo apt update "
    "&& sudo apt install ros-jazzy-gz-transport-vendor ros-jazzy-gz-msgs-vendor`."
)
_GET_COMPILER = (
    "run as plain Python, so every run is many times slower. Install a C compiler and Python's "
    "headers (gcc and python3-dev), then install iort again."
)
_TRIAL_S = 1.5
_LEAST_DISTANCE_M = 0.5


@dataclass(frozen=True)
class Finding:
    part: str
    state: Literal["ok", "missing", "broken"]
    detail: str


def examine() -> Iterator[Finding]:
    yield Finding("iort", "ok", f"{__version__}, on Python {platform.python_version()}")
    if slow := uncompiled_modules():
        yield Finding("compiled loops", "missing", f"{len(slow)} modules {_GET_COMPILER}")
    else:
        yield Finding("compiled loops", "ok", "For the inner loops of every run.")
    yield _trial("offline run", "simulate")
    for part, module, user, remedy in _MODULES:
        if module == "rclpy" and (reason := why_rclpy_is_unfit()):
            yield Finding(part, "broken", reason)
        elif find_spec(module):
            yield Finding(part, "ok", f"For {user}.")
        else:
            yield Finding(part, "missing", f"Needed by {user}. {remedy}")
    if version := gazebo_version():
        yield Finding("Gazebo", "ok", version)
        state: Literal["ok", "missing"] = "ok" if gazebo_bindings() else "missing"
        remedy = "" if state == "ok" else f" {GET_BINDINGS}"
        yield Finding("Gazebo's bindings", state, f"For the links in its window.{remedy}")
    else:
        yield Finding("Gazebo", "missing", f"Needed by `--sim gazebo`. {_GET_ROS}")
    if find_spec("iort_bringup") and not why_rclpy_is_unfit():
        yield _trial("ROS run", "run", "--sim", "kinematic", "--lockstep")
        if version and find_spec("iort_gazebo"):
            yield _trial("Gazebo run", "run", "--no-gui")


def uncompiled_modules() -> list[Path]:
    """The `.pxd` files for whose modules this Python has no compiled form."""
    typed = Path(__file__).parents[1].rglob("*.pxd")
    return [path for path in typed if not path.with_suffix(EXTENSION_SUFFIXES[0]).exists()]


def why_rclpy_is_unfit() -> str:
    """Returns why the installed rclpy is too old, or an empty string. It avoids the slow import."""
    spec = find_spec("rclpy")
    if not (spec and spec.origin) or Path(spec.origin).with_name("experimental").is_dir():
        return ""
    return (
        "This rclpy has no EventsExecutor. iort needs ROS 2 Jazzy or newer, with rclpy 7.1.5 or "
        "newer. On Jazzy, run `sudo apt update && sudo apt upgrade`."
    )


def gazebo_bindings() -> tuple[str, str] | None:
    """The names of Gazebo's Python modules for transport and for messages, if it has both."""
    installed = (pair for pair in _BINDINGS if all(map(find_spec, pair)))
    return next(installed, None) if find_spec("gz") else None


@functools.cache
def gazebo_version() -> str:
    """Returns an empty string where Gazebo is not installed."""
    if not shutil.which("gz"):
        return ""
    result = subprocess.run(
        ["gz", "sim", "--versions"], capture_output=True, text=True, check=False
    )
    first_line = result.stdout.partition("\n")[0].strip()
    return first_line if first_line[:1].isdecimal() else ""


def _trial(part: str, command: str, *options: str) -> Finding:
    """A Gazebo with broken physics runs on and reports poses, so the robot must be seen to move."""
    with tempfile.TemporaryDirectory() as folder:
        arguments = [command, "disaster", *options, "--robots", "1", "--duration", str(_TRIAL_S)]
        run = subprocess.run(
            [sys.executable, "-m", "iort", *arguments, "--json", "--out", folder],
            capture_output=True,
            text=True,
            check=False,
        )
    if run.returncode:
        return Finding(part, "broken", run.stderr.strip())
    distance_m = json.loads(run.stdout)["distance_m"]
    if distance_m < _LEAST_DISTANCE_M:
        remedy = "Gazebo's physics plug-in may not load: it needs sqlite 3.45 or newer."
        return Finding(part, "broken", f"The robot did not move. {remedy}")
    return Finding(part, "ok", f"A robot drove {distance_m:.1f} m.")
