"""A thousand kinematic robots under ROS, in real time, and how a slot grows from a hundred.

scripts/env scripts/offline python benchmarks/thousand.py disaster|warehouse|wifi|cellular

`wifi` and `cellular` have 100 cells. `--launch` needs `ros2 launch`, and gives each node a process,
and so a CPU time, of its own. `--lockstep` gives those times on a machine that is busy.
"""

import json
import statistics
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import click
import psutil
from allocators import TimedAllocator
from fleets import scenario_of
from rclpy.serialization import serialize_message

from iort.runtime.loop import run_slots
from iort.scenario.loading import to_file_text
from iort_ros.exchange import EXCHANGES
from iort_ros.wire import to_message

TIMED_S = 3
LOOK_EVERY_S = 0.25
HEADER_BYTES = 1000  # links.csv is longer once the first slot is in it
QUALITY = {
    "disaster": "qos_share",
    "warehouse": "collisions",
    "wifi": "below_qos_share",
    "cellular": "below_qos_share",
}


def resident_bytes(parent: psutil.Process) -> int:
    """Of it and its descendants. Libraries that they share count once for each."""
    total = 0
    with suppress(psutil.NoSuchProcess):
        for process in (parent, *parent.children(recursive=True)):
            total += process.memory_info().rss
    return total


def cpu_times_s(parent: psutil.Process) -> dict[str, float]:
    """By process. `iort run` itself holds the fleet, the radio, the mobility and the recorder."""
    times_s = {}
    with suppress(psutil.NoSuchProcess):
        for process in (parent, *parent.children()):
            named = [word[8:] for word in process.cmdline() if word.startswith("__node:=")]
            times_s[next(iter(named), process.name())] = sum(process.cpu_times()[:2])
    return times_s


def real_time_run(
    scenario: Any, *, launch: bool, lockstep: bool
) -> tuple[dict[str, Any], int, dict[str, float]]:
    """Its summary, its peak of resident memory in bytes, and each process's CPU time in slots."""
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+") as log:
        file, out = Path(folder, "scenario.yaml"), Path(folder, "run")
        file.write_text(to_file_text(scenario))
        command = ["iort", "run", str(file), "--sim", "kinematic", "--out", str(out)]
        command += ["--lockstep"] * lockstep
        if launch:
            given = [f"scenario:={file}", "sim:=kinematic", f"out:={out}", f"lockstep:={lockstep}"]
            command = ["ros2", "launch", "iort_bringup", f"{scenario.setting}.launch.py", *given]
        process, peak_bytes = psutil.Popen(command, stdout=log, stderr=log), 0
        first: dict[str, float] = {}
        last: dict[str, float] = {}
        while process.poll() is None:
            links = out / "links.csv"
            if (
                links.exists()
                and links.stat().st_size > HEADER_BYTES
                and not (out / "summary.json").exists()
            ):
                last = cpu_times_s(process) or last
                first = first or last
            peak_bytes = max(peak_bytes, resident_bytes(process))
            time.sleep(LOOK_EVERY_S)
        if process.returncode:
            log.seek(0)
            sys.exit(log.read())
        cpu_s = {name: last[name] - first[name] for name in first if name in last}
        return json.loads((out / "summary.json").read_text()), peak_bytes, cpu_s


def costs(setting: str, robots: int) -> dict[str, float]:
    """Without ROS. CPU times: the mean slot after the first, and the median decision."""
    scenario = scenario_of(setting, robots, duration_s=TIMED_S)
    allocator: Any = TimedAllocator(scenario)
    ends_s = [time.process_time() for _ in run_slots(scenario, allocator)]
    observation = allocator.observation
    message = to_message(observation, EXCHANGES[type(observation)].observations.type)
    return {
        "a slot, ms": 1000 * (ends_s[-1] - ends_s[0]) / (len(ends_s) - 1),
        "a decision, ms": 1000 * statistics.median(allocator.decisions_s),
        "the allocator's observation, kB": len(serialize_message(message)) / 1000,
    }


@click.command(help=__doc__)
@click.argument("setting", type=click.Choice(list(QUALITY)))
@click.option("--duration", "duration_s", default=90.0)
@click.option("--launch", is_flag=True)
@click.option("--lockstep", is_flag=True)
def main(setting: str, duration_s: float, **how: bool) -> None:
    scenario = scenario_of(setting, 1000, duration_s=duration_s)
    summary, peak_bytes, cpu_s = real_time_run(scenario, **how)
    late, slots = summary["late_slots"], summary["slots"]
    print(f"{setting}: {summary['robots']} robots under {summary['allocator']}")
    print(f"late slots: {late} of {slots}, {late / slots:.1%}")
    print(f"real-time factor: {summary['real_time_factor']:.3f}")
    print(f"peak resident memory: {peak_bytes / 1e6:.0f} MB")
    for name, spent_s in cpu_s.items():
        print(f"CPU time of {name}: {1000 * spent_s / slots:.1f} ms a slot")
    for name in (QUALITY[setting], "decision_ms_p50", "decision_ms_p99"):
        print(f"{name}: {summary[name]}")
    hundred, thousand = costs(setting, 100), costs(setting, 1000)
    print("\n| | 100 robots | 1000 robots | ratio |")
    for name, few in hundred.items():
        print(f"| {name} | {few:.1f} | {thousand[name]:.1f} | {thousand[name] / few:.1f} |")


if __name__ == "__main__":
    main()
