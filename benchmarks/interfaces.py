"""What a slot costs through Python, the command and ROS, at 5, 100 and 1000 robots.

    scripts/env scripts/offline python benchmarks/interfaces.py [KIND...]

Start-up is taken out by timing two durations. Ratios are to Python's loop, in the same run.
"""

import json
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

from fleets import KINDS, SIZES, scenario_of

from iort.runtime.loop import run_slots
from iort.scenario.loading import to_file_text

SLOTS = {5: 1000, 100: 300, 1000: 60}
WARM_SLOTS = 10


def seconds_of(*command: str) -> float:
    started_s = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - started_s


def command_run(scenario: Any, slots: int, *words: str) -> tuple[float, dict[str, Any]]:
    """The seconds that it took, and its summary."""
    with tempfile.TemporaryDirectory() as folder:
        file, out = Path(folder, "scenario.yaml"), Path(folder, "run")
        file.write_text(to_file_text(replace(scenario, duration_s=slots * scenario.slot_s)))
        seconds = seconds_of("iort", *words, str(file), "--out", str(out))
        return seconds, json.loads((out / "summary.json").read_text())


def python_ms(scenario: Any, slots: int) -> float:
    outcomes = run_slots(replace(scenario, duration_s=(WARM_SLOTS + slots) * scenario.slot_s))
    for _ in range(WARM_SLOTS):
        next(outcomes)
    started_s = time.perf_counter()
    return 1000 / sum(1 for _ in outcomes) * (time.perf_counter() - started_s)


def row(kind: str, robots: int) -> str:
    scenario, slots = scenario_of(kind, robots), SLOTS[robots]
    loop_ms = python_ms(scenario, slots)
    start_s, _ = command_run(scenario, WARM_SLOTS, "simulate")
    whole_s, _ = command_run(scenario, WARM_SLOTS + slots, "simulate")
    _, summary = command_run(scenario, slots, "run", "--sim", "kinematic", "--lockstep")
    command_ms = (whole_s - start_s) / slots * 1000
    ros_ms = scenario.slot_s / summary["real_time_factor"] * 1000
    return (
        f"| {kind} | {robots} | {loop_ms:.2f} ms | {command_ms / loop_ms:.1f} "
        f"| {ros_ms / loop_ms:.1f} | {start_s:.1f} s |"
    )


def main() -> None:
    def least_s(*command: str) -> float:
        return min(seconds_of(*command) for _ in range(7))

    ratio = least_s("iort", "--help") / least_s(sys.executable, "-c", "import numpy")
    print(f"`iort --help` takes {ratio:.1f} times as long as importing numpy.\n")
    print("| network | robots | Python | `iort simulate` | lockstep ROS | a run of 1 s |")
    for kind in sys.argv[1:] or KINDS:
        for robots in SIZES:
            print(row(kind, robots), flush=True)


if __name__ == "__main__":
    main()
