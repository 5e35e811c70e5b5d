"""Times the environments beside mobile-env and POGEMA, in turns, and prints the ratios.

The peers need different versions of Gymnasium, so each gets a virtual environment in .env/peers.
This file runs there too, which is why it imports iort and the peers only inside functions.
"""

import argparse
import itertools
import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

PEERS = Path(__file__).resolve().parent.parent / ".env" / "peers"
VERSIONS = {"mobile-env": "2.1.0", "pogema": "1.4.0"}
WORLDS = 2048
WAREHOUSES = 64
AGENTS = 100
WAREHOUSE_STEPS = {5: 1999, 100: 1999, 1000: 399}  # whole episodes
ACTIONS = 50  # drawn before the clock starts, and used in turn


def steps_per_s(env: Any, actions: list[Any], steps: int, ended: Callable[[Any], bool]) -> float:
    """In processor time, resets included, since other work on the machine distorts the clock."""
    started_s = time.process_time()
    env.reset(seed=0)
    for action in itertools.islice(itertools.cycle(actions), steps):
        if ended(env.step(action)[3]):
            env.reset()
    return steps / (time.process_time() - started_s)


def gym_steps_per_s(env: Any, steps: int, ended: Callable[[Any], bool] = bool) -> float:
    env.action_space.seed(0)
    return steps_per_s(env, [env.action_space.sample() for _ in range(ACTIONS)], steps, ended)


def mobile_env(size: str, steps: int) -> float:
    import gymnasium
    import mobile_env  # noqa: F401  (it registers its environments)

    return gym_steps_per_s(gymnasium.make(f"mobile-{size}-central-v0"), steps)


def pogema(agents: int) -> float:
    from pogema import GridConfig, pogema_v0

    # "restart" gives an agent a new goal on arrival, as the warehouse does.
    side = 316 if agents > AGENTS else 100
    grid = GridConfig(size=side, num_agents=agents, max_episode_steps=400, on_target="restart")
    env = pogema_v0(grid)
    env.reset(seed=0)
    actions = [env.sample_actions() for _ in range(ACTIONS)]
    return agents * steps_per_s(env, actions, WAREHOUSE_STEPS[agents], all)


def make(name: str, worlds: int | None = None, **options: Any) -> Any:
    import gymnasium

    import iort.envs  # noqa: F401  (it registers its environments)

    if worlds:
        return gymnasium.make_vec(f"iort/{name}-v0", worlds, **options)
    return gymnasium.make(f"iort/{name}-v0", **options)


def disaster_small() -> float:
    return gym_steps_per_s(make("Disaster"), 60_000)


def disaster_large() -> float:
    from iort.scenario.loading import load_scenario
    from iort.scenario.schema import plain

    cells = plain(load_scenario("disaster_city"))["cells"][:13]
    overrides = {"fleet.size": 30, "cells": cells, "radio.subchannels": 3}
    return gym_steps_per_s(make("Disaster", scenario="disaster_city", overrides=overrides), 20_000)


def shared(access: str) -> float:
    """Like mobile-env's large scenario: as large, 100 steps long, with no walls or shadowing."""
    channels, spacing_m, radius_m = ((36, 40, 44), 30, 80) if access == "wifi" else ((1,), 250, 500)
    hexagon = np.exp(1j * np.pi / 3 * np.arange(6))
    places_m = spacing_m * np.concatenate([[0], hexagon, 1.7 * np.exp(1j * np.pi / 6) * hexagon])
    cells = [
        {"name": f"cell_{n}", "x_m": at.real, "y_m": at.imag, "channel": channel}
        for n, (at, channel) in enumerate(zip(places_m, itertools.cycle(channels)))
    ]
    overrides = {"radio.access": access, "cells": cells, "fleet.size": 30, "duration_s": 10}
    overrides |= {"site.ruins": [], "site.radius_m": radius_m}
    env = make("Disaster", overrides=overrides | {"traffic.uplink_bps": 1e6}, actions="discrete")
    return gym_steps_per_s(env, 8000)


def shared_preset(setting: str, preset: str) -> float:
    env = make(setting, scenario=preset, overrides={"fleet.size": 30}, actions="discrete")
    return gym_steps_per_s(env, 2400)


def disaster_batch() -> float:
    return WORLDS * gym_steps_per_s(make("Disaster", WORLDS), 600, lambda truncated: False)


def fleet(setting: str, robots: int) -> Any:
    from fleets import scenario_of

    return make(setting.title(), scenario=scenario_of(setting, robots))


def disaster_fleet(robots: int) -> float:
    """In steps of as many robots as mobile-env's large scenario has."""
    return robots / 30 * gym_steps_per_s(fleet("disaster", robots), 100_000 // robots)


def warehouse(robots: int) -> float:
    return robots * gym_steps_per_s(fleet("warehouse", robots), WAREHOUSE_STEPS[robots])


def warehouse_on_shortest_paths() -> float:
    """Here robots finish tasks, and each new goal needs a search of the floor."""
    env = fleet("warehouse", AGENTS)
    actions, (observation, _) = [], env.reset(seed=0)
    for _ in range(399):
        actions.append(observation[:, :5].argmax(axis=-1))
        observation = env.step(actions[-1])[0]
    return AGENTS * steps_per_s(env, actions, len(actions), bool)


def warehouse_parallel() -> float:
    from iort.envs.parallel import WarehouseParallelEnv

    env = WarehouseParallelEnv(overrides={"fleet.size": AGENTS})
    moves = np.random.default_rng(0).integers(5, size=(ACTIONS, AGENTS)).tolist()
    actions = [dict(zip(env.possible_agents, row, strict=True)) for row in moves]
    return AGENTS * steps_per_s(env, actions, WAREHOUSE_STEPS[AGENTS], lambda _: not env.agents)


def warehouse_batch() -> float:
    env = make("Warehouse", WAREHOUSES, overrides={"fleet.size": AGENTS})
    return WAREHOUSES * AGENTS * gym_steps_per_s(env, 400, lambda truncated: False)


PEER_CASES = {
    "mobile-env small": partial(mobile_env, "small", 1000),
    "mobile-env large": partial(mobile_env, "large", 100),
    **{f"pogema {agents} agents": partial(pogema, agents) for agents in WAREHOUSE_STEPS},
}


class Row(NamedTuple):
    what: str
    measure: Callable[[], float]
    peer: str
    target: float = 2


SMALL, LARGE, HUNDRED = "mobile-env small", "mobile-env large", f"pogema {AGENTS} agents"
ROWS = [
    Row("disaster, 5 robots, 3 cells", disaster_small, SMALL, 15),
    Row("disaster, 30 robots, 13 cells", disaster_large, LARGE, 100),
    *(
        Row(f"shared, {a}, 30 robots, 13 cells", partial(shared, a), LARGE, 100)
        for a in ("cellular", "wifi")
    ),
    *(
        Row(f"shared, {preset}, 30 robots", partial(shared_preset, setting, preset), LARGE)
        for setting, preset in (("Disaster", "disaster_lte"), ("Warehouse", "warehouse_wifi"))
    ),
    Row(f"disaster, {WORLDS} worlds of 5 robots", disaster_batch, SMALL, 400),
    *(Row(f"disaster, {n} robots, per 30", partial(disaster_fleet, n), LARGE) for n in (100, 1000)),
    *(
        Row(f"warehouse, {n} robots", partial(warehouse, n), f"pogema {n} agents", target)
        for n, target in ((5, 3), (100, 5), (1000, 5))
    ),
    Row("warehouse, 100 robots, shortest paths", warehouse_on_shortest_paths, HUNDRED, 3),
    Row("warehouse, 100 robots, PettingZoo", warehouse_parallel, HUNDRED, 3),
    Row(f"warehouse, {WAREHOUSES} worlds of 100 robots", warehouse_batch, HUNDRED),
]


def peer_rate(case: str) -> float:
    package = case.split()[0]
    folder, requirement = PEERS / package, f"{package}=={VERSIONS[package]}"
    python, installed = folder / "bin" / "python", folder / requirement
    if not installed.exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", requirement], check=True)
        installed.touch()
    command = [python, "-I", __file__, "--peer", case]
    return float(subprocess.check_output(command, text=True).split()[-1])


def compare(rows: list[Row], rounds: int) -> list[dict[str, Any]]:
    """Medians over the rounds. A ratio is taken within a round."""
    pairs: dict[Row, list[tuple[float, float]]] = {row: [] for row in rows}
    for _ in range(rounds):
        theirs = {case: peer_rate(case) for case in dict.fromkeys(row.peer for row in rows)}
        for row in rows:
            pairs[row].append((row.measure(), theirs[row.peer]))
    return [
        {
            "what": row.what,
            "steps_per_s": statistics.median(ours for ours, _ in measured),
            "peer": row.peer,
            "peer_steps_per_s": statistics.median(peer for _, peer in measured),
            "ratio": statistics.median(ours / peer for ours, peer in measured),
            "target": row.target,
        }
        for row, measured in pairs.items()
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", choices=("disaster", "warehouse", "shared"), default="")
    parser.add_argument("--json", action="store_true", help="print the rows as JSON")
    parser.add_argument("--peer", choices=PEER_CASES, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.peer:
        print(PEER_CASES[options.peer]())
        return
    results = compare([row for row in ROWS if row.what.startswith(options.only)], options.rounds)
    if options.json:
        print(json.dumps(results, indent=2))
        return
    print("Steps a second; in the warehouse and POGEMA, agent-steps. Actions are random.")
    for row in results:
        print(
            "{what:38} {steps_per_s:9,.0f}  {peer:18} {peer_steps_per_s:8,.0f}  "
            "{ratio:6.1f} times, target {target}".format(**row),
            "" if row["ratio"] >= row["target"] else "MISSED",
        )


if __name__ == "__main__":
    main()
