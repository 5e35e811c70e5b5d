"""Sets the Wi-Fi model beside ns-3's results for static fleets.

python benchmarks/wifi_ns3.py [FILE]            the errors, by family of cases
python benchmarks/wifi_ns3.py --predict FILE    a JSON line of predictions for each case
python benchmarks/wifi_ns3.py --speed           processor time for a slot of a large fleet
python benchmarks/wifi_ns3.py --loop [FILE]     the whole loop's speed beside ns-3's
"""

import argparse
import gzip
import json
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from iort.access.traffic import QueueKeys
from iort.access.wifi.network import Wifi, WifiSlot
from iort.access.wifi.phy import ChannelKeys, Phy, WifiKeys
from iort.access.wifi.robot_gains import RobotGains
from iort.core.arrays import Floats
from iort.core.units import from_db, watts_from_dbm
from iort.results.summary import Summary
from iort.runtime.loop import run_slots
from iort.scenario.keys import Scenario
from iort.scenario.loading import load_scenario

VECTORS = Path(__file__).parents[1] / "tests" / "vectors" / "wifi-ns3.jsonl.gz"
POWER_W = float(watts_from_dbm(16.02))
CHANNELS = (36, 52, 100, 116, 132, 149, 165)  # apart, at any width up to 80 MHz
WAYS = ("uplink", "downlink")
WARM_UP_SLOTS, SLOTS, RUNS = 10, 30, 30  # ns-3 measured for 3 s, after 1 s


def read_cases(path: Path) -> list[dict]:
    data = path.read_bytes()
    text = gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data
    return [json.loads(line) for line in text.splitlines() if line.strip()]


def mean_gain(from_m: Floats, to_m: Floats) -> Floats:
    distance_m = np.linalg.norm(from_m[:, None] - to_m, axis=2)
    return from_db(-46.68) / np.maximum(distance_m, 1) ** 3


def stepper(case: dict, seed: int = 0) -> Callable[[], WifiSlot]:
    """A function that steps the case's network by 0.1 s."""
    ap_m, robot_m = (np.pad(case[name], ((0, 0), (0, 1))) for name in ("ap_m", "robot_m"))
    robots, cell = len(robot_m), np.array(case["robot_ap"])
    phy = Phy(
        WifiKeys(case["standard"]),
        [ChannelKeys(5, CHANNELS[channel], case["width_mhz"]) for channel in case["ap_channel"]],
    )
    wifi = Wifi(
        phy,
        mean_gain(ap_m, ap_m),
        QueueKeys(),
        np.full(robots, np.inf),
        np.random.default_rng(seed),
    )
    gain = mean_gain(robot_m, ap_m)
    robot_gain = RobotGains(phy, robots, mean_gain).update(robot_m, cell, gain, POWER_W)
    powers_w = np.full(robots, POWER_W), np.full(len(ap_m), POWER_W)
    offered_bps, away = np.column_stack([case[f"{way}_bps"] for way in WAYS]), np.zeros(robots)
    return lambda: wifi.step(gain, robot_gain, cell, *powers_w, away, offered_bps)


def predict(case: dict, seeds: Sequence[int] = range(RUNS)) -> dict[str, list]:
    """Each robot's goodput and delay: the mean of several runs, each as long as ns-3's."""
    kept = []
    for seed in seeds:
        step = stepper(case, seed)
        kept += [step().delivery for _ in range(WARM_UP_SLOTS + SLOTS)][WARM_UP_SLOTS:]
    goodput_bps = np.array([slot.goodput_bps for slot in kept])
    total_bps = goodput_bps.sum(axis=0)
    delay_s = (goodput_bps * [slot.delay_s for slot in kept]).sum(axis=0) / total_bps.clip(1e-9)
    result = {}
    for way, name in enumerate(WAYS):
        result[f"{name}_goodput_bps"] = (total_bps[:, way] / len(kept)).tolist()
        result[f"{name}_delay_s"] = [s or None for s in delay_s[:, way].tolist()]
    return result


def errors(case: dict, predicted: dict[str, list]) -> tuple[float, float, float]:
    """Of the total goodput, of each robot's goodput, and the median uplink delay's factor."""
    both = predicted, case["ns3"]
    ours, theirs = (np.array([r[f"{way}_goodput_bps"] for way in WAYS]) for r in both)
    delays_s = [[s for s in r["uplink_delay_s"] if s is not None] for r in both]
    ratio = np.median(delays_s[0]) / np.median(delays_s[1]) if all(delays_s) else np.nan
    total = max(theirs.sum(), 1)
    return abs(ours.sum() - total) / total, abs(ours - theirs).sum() / total, max(ratio, 1 / ratio)


def print_errors(cases: list[dict]) -> None:
    started_s = time.process_time()
    predicted = [predict(case) for case in cases]
    cpu_s_per_s = (time.process_time() - started_s) / len(cases) / RUNS / 4
    table = np.array([errors(*pair) for pair in zip(cases, predicted, strict=True)])
    families = np.array([case["family"] for case in cases])
    print("family        cases  total  each robot: median, 90th percentile  delay factor")
    for family in [*dict.fromkeys(families), "all"]:
        total, each, delay = table[(families == family) | (family == "all")].T
        print(
            f"{family:13} {len(total):5} {np.median(total):6.1%} {np.median(each):19.1%} "
            f"{np.quantile(each, 0.9):16.1%} {np.nanmedian(delay):13.2f}"
        )
    # ns-3's result is one random run, which even an exact model's mean would miss by this much.
    own = [case | {"ns3": predict(case, [RUNS])} for case in cases]
    scatter = [errors(*pair)[1] for pair in zip(own, predicted, strict=True)]
    print(
        f"One more run of the model differs from its mean by {np.median(scatter):.1%} in the "
        f"median, and {np.quantile(scatter, 0.9):.1%} at the 90th percentile."
    )
    ns3_s_per_s = np.mean([case["ns3"].get("cpu_s_per_s", np.nan) for case in cases])
    print(
        f"Processor time for a simulated second: {cpu_s_per_s * 1e3:.2f} ms. The file gives "
        f"{ns3_s_per_s * 1e3:.0f} ms for ns-3, which is {ns3_s_per_s / cpu_s_per_s:.0f} times that."
    )


def print_speed() -> None:
    for robots, columns, rows in ((40, 3, 2), (1000, 10, 10)):
        grid = np.indices((columns, rows)).reshape(2, -1).T
        robot_m = 30 * (np.random.default_rng(0).random((robots, 2)) * (columns, rows) - 0.5)
        for uplink_bps in (5e5, 2e6, 8e6):
            step = stepper(
                {
                    "standard": "ax",
                    "width_mhz": 20,
                    "ap_m": 30.0 * grid,
                    "ap_channel": (grid[:, 0] + 2 * grid[:, 1]) % 3,
                    "robot_m": robot_m,
                    "robot_ap": np.linalg.norm(robot_m[:, None] - 30 * grid, axis=2).argmin(axis=1),
                    "uplink_bps": [uplink_bps] * robots,
                    "downlink_bps": [1e5] * robots,
                }
            )
            slots, started_s = 30000 // robots, time.process_time()
            for _ in range(slots):
                step()
            slot_ms = (time.process_time() - started_s) / slots * 1e3
            load = f"{robots} robots at {uplink_bps / 1e6:g} Mbit/s on {len(grid)} access points"
            print(f"{load}: {slot_ms:.2f} ms a slot")


def scenario_of(case: dict, speed_kmh: float) -> Scenario:
    """Its robots fly, since ground robots may not start so close together."""
    flat = {"z_m": 20, "width_mhz": case["width_mhz"]}
    cells = zip(case["ap_m"], case["ap_channel"], strict=True)
    robots = zip(case["robot_m"], case["uplink_bps"], case["downlink_bps"], strict=True)
    keys = {
        "duration_s": 20,
        "allocator.name": "stock",
        "site.ruins": [],
        "mobility": {"speed_kmh": speed_kmh, "min_altitude_m": 20, "max_altitude_m": 20},
        "radio": {"access": "wifi", "standard": case["standard"], "path_loss": {"slope_db": 30}}
        | {"cell_power_dbm": 16.02, "max_power_dbm": 16.02},
        "cells": [
            {"name": f"ap_{n}", "x_m": x_m, "y_m": y_m, "channel": CHANNELS[channel], **flat}
            for n, ((x_m, y_m), channel) in enumerate(cells)
        ],
        "fleet.size": len(case["robot_m"]),
        "fleet.robots": [
            {"name": f"robot_{n}", "kind": "drone", "start_m": start_m}
            | {"traffic": {"uplink_bps": uplink_bps, "downlink_bps": downlink_bps}}
            for n, (start_m, uplink_bps, downlink_bps) in enumerate(robots)
        ],
    }
    return load_scenario("disaster", keys)


def print_loop_speed(cases: list[dict]) -> None:
    """Mobility, channel, roaming, Wi-Fi and the summary, for 20 s of each case."""
    ns3_s = sum(case["ns3"]["cpu_s_per_s"] for case in cases)
    for name, speed_kmh in (("standing, as in ns-3", 0), ("moving", 1)):
        cpu_s = 0.0
        for case in cases:
            scenario = scenario_of(case, speed_kmh)
            outcomes, summary = run_slots(scenario), Summary(scenario)
            started_s = time.process_time()
            for outcome in outcomes:
                summary.add(outcome)
            summary.result()
            cpu_s += (time.process_time() - started_s) / scenario.duration_s
        each_ms = cpu_s / len(cases) * 1e3
        print(
            f"{name}: {each_ms:.2f} ms a simulated second, {ns3_s / cpu_s:.0f} times ns-3's speed"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("file", nargs="?", type=Path, default=VECTORS)
    parser.add_argument("--predict", type=Path, metavar="FILE")
    parser.add_argument("--speed", action="store_true")
    parser.add_argument("--loop", action="store_true")
    arguments = parser.parse_args()
    if arguments.predict:
        for case in read_cases(arguments.predict):
            predicted = predict(case)
            print(json.dumps(case | predicted | {"ns3": predicted}))
    elif arguments.speed:
        print_speed()
    elif arguments.loop:
        print_loop_speed(read_cases(arguments.file))
    else:
        print_errors(read_cases(arguments.file))


if __name__ == "__main__":
    main()
