"""What a decision of each shipped policy costs in a run, at 5, 100 and 1000 robots.

    python benchmarks/allocators.py [OTHER_CHECKOUT]

A cell is the mean processor time in % of a slot, and in brackets that of the first decision.
Given another checkout of iort, it times `mpdqn` there and here in turns, on that one's presets.
"""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from fleets import SIZES, scenario_of

from iort.errors import InputError
from iort.runtime.allocators import make_allocator
from iort.runtime.loop import run_slots
from iort.runtime.setting import Role, policies_of

# The kind of network, the policy's role, and the seconds that twenty decisions take.
GROUPS: tuple[tuple[str, Role, float], ...] = (
    ("disaster", "allocator", 2),
    ("warehouse", "allocator", 20),
    ("wifi", "allocator", 2),
    ("wifi", "planner", 20),
    ("cellular", "allocator", 2),
)
TIMING = """
import statistics, sys, allocators, fleets
scenario = fleets.load_scenario(sys.argv[1], {"seed": 2000, "duration_s": 5})
allocator = allocators.TimedAllocator(scenario)
list(allocators.run_slots(scenario, allocator))
print(statistics.mean(allocator.decisions_s[1:]))
"""


class TimedAllocator:
    def __init__(self, scenario: Any, role: Role = "allocator") -> None:
        self._allocator = make_allocator(scenario, role)
        self._allocator.warm_up()
        self.observation: Any = None
        self.decisions_s: list[float] = []

    def allocate(self, observation: Any) -> Any:
        self.observation, started_s = observation, time.process_time()
        action = self._allocator.allocate(observation)
        self.decisions_s.append(time.process_time() - started_s)
        return action


def cell(kind: str, role: Role, name: str, robots: int, duration_s: float) -> str:
    scenario = scenario_of(kind, robots, **{f"{role}.name": name, "duration_s": duration_s})
    try:
        timed: Any = TimedAllocator(scenario, role)
        for _ in run_slots(scenario, **{role: timed}):
            pass
    except InputError:
        return "refused"
    first, *later = (100 * each_s / scenario.slot_s for each_s in timed.decisions_s)
    return f"{statistics.mean(later):.2g} ({first:.3g})"


def beside(other: Path) -> None:
    def mean_ms(root: Path, preset: str) -> float:
        file = other / "config" / f"{preset}.yaml"
        command = [root / "scripts" / "env", "python", "-B", "-c", TIMING, file]
        bare = {"PATH": os.defpath, "HOME": str(Path.home())}  # without this checkout's paths
        return 1000 * float(subprocess.check_output(command, cwd=root / "benchmarks", env=bare))

    for preset in ("disaster", "disaster_town", "disaster_city"):
        roots = (other, Path(__file__).resolve().parents[1])
        turns = [[mean_ms(root, preset) for root in roots] for _ in range(3)]
        there_ms, here_ms = map(statistics.median, zip(*turns, strict=True))
        print(f"{preset}: {there_ms:.2f} ms over {here_ms:.2f} ms is {there_ms / here_ms:.1f}")


def main() -> None:
    if len(sys.argv) > 1:
        return beside(Path(sys.argv[1]).resolve())
    print("| network | policy |", " | ".join(f"{robots} robots" for robots in SIZES), "|")
    for kind, role, duration_s in GROUPS:
        for name in policies_of(scenario_of(kind, SIZES[0]), role).allocators:
            if not name.endswith("_paper"):  # no weights are shipped for those
                cells = (cell(kind, role, name, robots, duration_s) for robots in SIZES)
                print(f"| {kind} | `{name}` |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
