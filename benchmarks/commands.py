"""What each command costs beyond the least that its work could, on small and large inputs.

    python benchmarks/commands.py [FEATURE...]

Times are processor times, with those of child processes. Python's is a multiple of the floor's.
The command's is whole, and what it adds to Python's is a multiple of starting Python with numpy.
"""

import io
import itertools
import json
import pkgutil
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import chdir, redirect_stderr
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from fleets import SIZES, scenario_of
from PIL import Image

import iort
from iort.channel.kinds import make_channel
from iort.disaster.channel_log import allocations, log_line
from iort.results.folder import claim_folder
from iort.results.recorder import Recorder
from iort.results.report.run import write_run_report
from iort.runtime.allocators import make_allocator, roles
from iort.runtime.loop import run_slots
from iort.runtime.setting import policies_of, setting_named
from iort.scenario.embedded.map_file import read_map
from iort.scenario.loading import load_scenario, to_file_text
from iort.site.clearance import clearance_of
from iort.studies.check.supervision import findings
from iort.studies.evaluation.comparison import compare
from iort.studies.evaluation.plan import Request, plan_of
from iort.studies.evaluation.workers import Workers
from iort.studies.starter import write_starter

KINDS = ("disaster", "warehouse", "wifi", "cellular")
REPEATED_S = 0.2  # shorter work is done again for this long, and its least time is taken
SLOTS = {5: 200, 100: 50, 1000: 10}
MAP_SIDES = (400, 4000)  # in pixels of 5 cm

_numbers = itertools.count()


@dataclass(frozen=True)
class Row:
    given: str
    floor: str
    floor_s: float
    python_s: float
    command: Sequence[object] = ()


def unused(suffix: str = "") -> Path:
    return Path(f"{next(_numbers)}{suffix}")


def written(text: str, suffix: str) -> Path:
    (path := unused(suffix)).write_text(text)
    return path


def cpu_s(work: Callable[[], object]) -> float:
    def used_s() -> float:
        return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    times_s: list[float] = []
    while sum(times_s) < REPEATED_S:
        started_s = used_s()
        with redirect_stderr(io.StringIO()):
            work()
        times_s.append(used_s() - started_s)
    return min(times_s)


def process_s(*words: object) -> float:
    """A word that is `unused` becomes a new path each time."""

    def run() -> None:
        given = [str(unused() if word is unused else word) for word in words]
        subprocess.run([sys.executable, *given], check=True, capture_output=True)

    return cpu_s(run)


def simplest(kind: str, robots: int, slots: int) -> Any:
    """Under the baselines, which hide the least of what a command adds."""
    scenario = scenario_of(kind, robots, duration_s=slots / 10)
    names = {f"{role}.name": policies_of(scenario, role).baseline for role in roles(scenario)}
    return load_scenario(scenario, names)


def loop_s(scenario: Any) -> float:
    return cpu_s(lambda: sum(1 for _ in run_slots(scenario)))


def office(side: int) -> Path:
    """Rooms of 5 m, with a door in each wall."""
    along = np.arange(side) % 100
    wall, door = along < 2, (along >= 35) & (along < 65)
    walls = (wall[:, None] & ~door) | (wall & ~door[:, None])
    Image.fromarray(np.where(walls, 0, 254).astype(np.uint8)).save(image := unused(".png"))
    keys = {"image": str(image), "resolution": 0.05, "origin": [0, 0, 0], "negate": 0}
    return written(json.dumps(keys | {"occupied_thresh": 0.65, "free_thresh": 0.196}), ".yaml")


def decoding_s(map_file: Path) -> float:
    image = json.loads(map_file.read_text())["image"]
    return cpu_s(lambda: np.asarray(Image.open(image)))


def scenario_row(robots: int) -> Row:
    scenario = scenario_of("disaster", robots)
    listed = replace(scenario, fleet=replace(scenario.fleet, robots=scenario.fleet.members()))
    file = written(to_file_text(listed), ".yaml")
    floor_s = cpu_s(lambda: yaml.load(file.read_bytes(), yaml.CSafeLoader))
    python_s = cpu_s(lambda: load_scenario(file))
    return Row(f"{robots} robots, each listed", "parsing the YAML", floor_s, python_s)


def map_row(side: int) -> Row:
    file = office(side)
    python_s = cpu_s(lambda: read_map(file))
    return Row(f"{side} by {side} pixels", "decoding the image", decoding_s(file), python_s)


def init_row(side: int) -> Row:
    def write() -> None:
        clearance_of.cache_clear()
        write_starter(unused(), "disaster", file)

    file = office(side)
    floor_s = cpu_s(lambda: clearance_of.__wrapped__(read_map(file)))
    given, command = f"{side} by {side} pixels", ("init", unused, "--map", file)
    return Row(given, "the distances to its walls", floor_s, cpu_s(write), command)


def allocate_row(robots: int) -> Row:
    scenario, lines = scenario_of("disaster", robots), max(1, SLOTS[robots] // 5)
    setting = setting_named("disaster")
    seen = setting.radio(scenario).open(setting.roster(scenario).start)
    log = written((line := log_line(seen) + "\n") * lines, ".jsonl")
    floor_s = cpu_s(lambda: (json.loads(line), make_allocator(scenario).allocate(seen)))
    python_s = cpu_s(lambda: list(allocations(scenario, log.open("rb"))))
    given = f"{robots} robots, {lines} lines"
    command = ("allocate", written(to_file_text(scenario), ".yaml"), log)
    return Row(given, "parsing and deciding", lines * floor_s, python_s, command)


def evaluate_row(kind: str, robots: int) -> Row:
    scenario, seeds = simplest(kind, robots, SLOTS[robots]), 2
    request = Request(allocators=[scenario.allocator.name], seeds=seeds, sweeps={})
    python_s = cpu_s(lambda: compare(plan_of(request, lambda _: scenario), Workers(unused()), ""))
    command = ("evaluate", written(to_file_text(scenario), ".yaml"), "--seeds", seeds)
    command += ("--allocators", scenario.allocator.name, "--cache", unused)
    given = f"{kind}, {robots} robots, {seeds} runs of {scenario.slots} slots"
    return Row(given, "the bare runs", seeds * loop_s(scenario), python_s, command)


def check_row(kind: str, robots: int) -> Row:
    scenario = simplest(kind, robots, 200 if kind == "warehouse" else 20)  # for 20 decisions
    runs = [case.scenario(scenario) for case in pkgutil.resolve_name(policies_of(scenario).checks)]
    floor_s = cpu_s(lambda: [sum(1 for _ in run_slots(each)) for each in runs])
    python_s = cpu_s(lambda: list(findings(scenario, "allocator", timeout_s=60)))
    file = written(to_file_text(scenario), ".yaml")
    command = ("check", scenario.allocator.name, "--scenario", file)
    return Row(f"{kind}, {robots} robots", "the bare cases", floor_s, python_s, command)


def report_row(kind: str, robots: int) -> Row:
    scenario = simplest(kind, robots, SLOTS[robots])
    recorder = Recorder(scenario, folder := claim_folder(scenario, unused()))
    for outcome in run_slots(scenario):
        recorder.add(outcome)
    recorder.close()
    python_s = cpu_s(lambda: write_run_report(folder))
    given = f"{kind}, {robots} robots, {scenario.slots} slots"
    return Row(given, "the bare run", loop_s(scenario), python_s, ("report", folder))


def coverage_row(kind: str, robots: int) -> Row:
    """On the site of that fleet. Python's call draws nothing, and the command draws four maps."""
    scenario = scenario_of(kind, robots)
    centres_m = iort.coverage(scenario).grid.raster.centres_m()
    place_m = np.insert(centres_m.reshape(-1, 2), 2, 0, axis=1)
    cell_m = np.array([(cell.x_m, cell.y_m, cell.z_m) for cell in scenario.cells])
    channel = make_channel(scenario)
    parts = np.array_split(place_m, 1 + len(place_m) // 1000)
    floor_s = cpu_s(lambda: [channel.mean_gain(part, cell_m).max(axis=1) for part in parts])
    given = f"{kind}, {len(cell_m)} cells, {len(place_m):,} places"
    command = ("coverage", written(to_file_text(scenario), ".yaml"), "--out", unused)
    return Row(given, "their gains", floor_s, cpu_s(lambda: iort.coverage(scenario)), command)


def train_row(preset: str, episodes: int) -> Row:
    import torch

    from iort.learning.trainer import Trainer
    from iort.studies.training.curves import tensorboard_log
    from iort.studies.training.loop import make_learner, train

    def bare() -> None:
        trainer = Trainer(learner, torch.device("cpu"))
        for _ in range(episodes):
            trainer.train_episode()

    key = "allocator.settings.episodes"
    learner = make_learner(load_scenario(preset, {key: episodes}))
    with tensorboard_log(unused(), 0, print):
        torch.optim.Adam([torch.zeros(1)]).step()  # so that the imports of both are not timed
    floor_s = cpu_s(bare)
    python_s = cpu_s(lambda: train(learner, unused(), quiet=True))
    steps = episodes * learner.settings.updates
    given = f"{learner.policy.allocator}, {steps} gradient steps: {steps / python_s:.0f} a second"
    command = ("train", preset, "--set", f"{key}={episodes}", "--out", unused)
    return Row(given, "gathering and updating", floor_s, python_s, command)


def rows_by_feature() -> dict[str, Iterator[Row]]:
    fleets = list(itertools.product(KINDS, SIZES))
    return {
        "scenario": map(scenario_row, SIZES),
        "map": map(map_row, MAP_SIDES),
        "init": map(init_row, MAP_SIDES),
        "allocate": map(allocate_row, SIZES),
        "evaluate": itertools.starmap(evaluate_row, fleets),
        # Each case of a thousand robots would take seconds.
        "check": itertools.starmap(check_row, [each for each in fleets if each[1] <= 100]),
        "report": itertools.starmap(report_row, fleets),
        "coverage": itertools.starmap(coverage_row, itertools.product(KINDS[2:], SIZES[1:])),
        "train": map(train_row, ("disaster", "warehouse", "warehouse_wifi"), (10, 1, 1)),
    }


def main() -> None:
    features = rows_by_feature()
    if unknown := set(sys.argv[1:]) - features.keys():
        sys.exit(f"{', '.join(unknown)}: choose from {', '.join(features)}.")
    numpy_s = process_s("-c", "import numpy")
    print(f"Starting Python with numpy takes {numpy_s * 1000:.0f} ms.\n")
    print("| feature | given | floor | its ms | Python, over it | command, s | starts added |")
    print("|---" * 7 + "|")
    for feature in sys.argv[1:] or features:
        for row in features[feature]:
            cells = [feature, row.given, row.floor, f"{row.floor_s * 1000:,.1f}"]
            cells.append(f"{row.python_s / row.floor_s:.2f}")
            if row.command:
                whole_s = process_s("-m", "iort", *row.command)
                cells += [f"{whole_s:.2f}", f"{(whole_s - row.python_s) / numpy_s:.1f}"]
            print("|", " | ".join([*cells, "", ""][:7]), "|", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        main()
