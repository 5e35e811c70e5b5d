"""Compares the allocators on disaster_lte, with the flying cell standing still and steered.

python benchmarks/cellular_roaming.py [--seeds N] [ALLOCATOR ...]    on seeds that no tuning saw
python benchmarks/cellular_roaming.py --sites                        on sites that no training saw
python benchmarks/cellular_roaming.py --tune                         a3's grid, on other seeds
"""

import argparse
import itertools
from pathlib import Path

import numpy as np

from iort.runtime.loop import run_slots
from iort.runtime.setting import access_of
from iort.scenario.loading import load_scenario

SITES = sorted((Path(__file__).parent / "layouts").glob("lte_*.yaml"))
FIRST_SEED = 2000
TUNING_SEEDS = range(100, 108)
HYSTERESES_DB, TIMES_TO_TRIGGER_S = (0, 1, 3), (0, 0.2)
OFFSETS_DB = (16, 19, 22, 24)  # of the flying cell
TUNED_A3 = {"allocator.settings": {"hysteresis_db": 0, "time_to_trigger_s": 0}}
COLUMNS = {"below_qos_share": 100, "uplink_loss": 100, "roams": 1}  # and each one's factor


def results(source: str | Path, allocator: str, seeds: range, overrides: dict) -> np.ndarray:
    """[seed, column]."""
    rows = []
    for seed in seeds:
        scenario = load_scenario(source, {"seed": seed, "allocator.name": allocator} | overrides)
        metrics = access_of(scenario).metrics(scenario)
        for slot in run_slots(scenario):
            metrics.add(slot.links, slot.motion)
        summary = metrics.summary()
        rows.append([factor * summary[name] for name, factor in COLUMNS.items()])
    return np.array(rows)


def print_grid() -> None:
    print("Time below QoS in %, for the flying cell's offsets of", *OFFSETS_DB, "dB")
    for hysteresis_db, trigger_s in itertools.product(HYSTERESES_DB, TIMES_TO_TRIGGER_S):
        keys = {
            "allocator.settings": {"hysteresis_db": hysteresis_db, "time_to_trigger_s": trigger_s},
            "mobility.place_cells": False,
        }
        row = (
            results("disaster_lte", "a3", TUNING_SEEDS, keys | {"cells.7.offset_db": db})
            for db in OFFSETS_DB
        )
        shares = (f"{each[:, 0].mean():6.2f}" for each in row)
        print(f"{hysteresis_db} dB for {trigger_s:.1f} s", *shares, flush=True)


def cases(allocators: list[str]) -> dict[str, tuple[str, dict]]:
    return {"`a3`, tuned": ("a3", TUNED_A3)} | {f"`{name}`": (name, {}) for name in allocators}


def mean_and_error(values: np.ndarray) -> str:
    return f"{values.mean():.1f} ± {values.std() / np.sqrt(max(1, len(values) - 1)):.1f}"


def print_sites(allocators: list[str], seeds: range) -> None:
    """Time below QoS in %, with the handovers in brackets."""
    print("| site |", " | ".join(cases(allocators)), "|")
    for site in SITES:
        runs = (results(site, name, seeds, keys) for name, keys in cases(allocators).values())
        cells = (f"{mean_and_error(rows[:, 0])} ({rows[:, 2].mean():.0f})" for rows in runs)
        print(f"| {site.stem} |", " | ".join(cells), "|", flush=True)


def print_table(allocators: list[str], seeds: range) -> None:
    """The first row is the baseline: a3 as the grid tuned it, with the cell standing still."""
    print(
        "| allocator | flying cell | below QoS, % | over the first | uplink loss, % | handovers |"
    )
    baseline = None
    for (title, (name, keys)), steered in itertools.product(
        cases(allocators).items(), (False, True)
    ):
        rows = results("disaster_lte", name, seeds, keys | {"mobility.place_cells": steered})
        below, loss, roams = rows.mean(axis=0)
        baseline = below if baseline is None else baseline
        print(
            f"| {title} | {'steered' if steered else 'still'} | {mean_and_error(rows[:, 0])} | "
            f"{below / baseline:.2f} | {loss:.1f} | {roams:.0f} |",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("allocators", nargs="*", default=["a3", "mpdqn"])
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--tune", action="store_true")
    parser.add_argument("--sites", action="store_true")
    given = parser.parse_args()
    if given.tune:
        print_grid()
    else:
        show = print_sites if given.sites else print_table
        show(given.allocators, range(FIRST_SEED, FIRST_SEED + given.seeds))


if __name__ == "__main__":
    main()
