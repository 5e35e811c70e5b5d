import csv
import json
import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest

from iort import simulate
from iort.core import user_code
from iort.errors import InputError
from iort.results.summary import Summary
from iort.runtime.loop import run_slots
from iort.scenario.loading import load_scenario

EXAMPLES = Path(__file__).parent.parent / "examples"
STRONGEST = f"{EXAMPLES}/strongest.py:Strongest"
HOMING = f"{EXAMPLES}/homing.py:Homing"
NEAR_STATION = f"{EXAMPLES}/near_station.py:NearStation"
LOOK_AHEAD = f"{EXAMPLES}/look_ahead.py:LookAhead"
PPO = f"{EXAMPLES}/ppo.py:Ppo"


def metrics(source, allocator, **keys):
    overrides = {name.replace("__", "."): value for name, value in keys.items()}
    scenario = load_scenario(source, {"allocator.name": user_code.allow(allocator), **overrides})
    summary = Summary(scenario)
    for outcome in run_slots(scenario):
        summary.add(outcome)
    assert summary.result()["refused_slots"] == 0
    return summary.result()


@pytest.mark.parametrize("allocator", [STRONGEST, HOMING, NEAR_STATION, LOOK_AHEAD])
def test_each_example_passes_the_check(iort, allocator):
    assert "has no faults" in iort("check", allocator).stdout


def test_the_planner_passes_the_check_on_wifi_too(iort):
    assert "no faults on warehouse_wifi" in iort("check", "--planner", NEAR_STATION).stdout


@pytest.mark.parametrize(
    ("source", "policy", "said"),
    [
        ("warehouse_wifi", {"allocator": STRONGEST}, "suits a scenario such as disaster"),
        ("disaster", {"allocator": LOOK_AHEAD}, "suits a scenario such as warehouse_wifi"),
        ("warehouse_wifi", {"allocator": NEAR_STATION}, "Name it with --planner"),
        ("warehouse_wifi", {"planner": LOOK_AHEAD}, "Name it with --allocator"),
        ("disaster", {"planner": NEAR_STATION}, "only a warehouse"),
    ],
)
def test_an_example_in_the_wrong_place_is_refused_with_the_right_one(source, policy, said):
    with pytest.raises(InputError, match=said):
        simulate(source, duration=0.1, **policy)


def test_an_allocator_of_25_lines_runs_with_its_setting_from_the_scenario(iort):
    assert len((EXAMPLES / "strongest.py").read_text().splitlines()) <= 25

    def efficiency(source, *more):
        arguments = ("--allocator", STRONGEST, "--duration", 3, "--json", *more)
        return json.loads(iort("simulate", source, *arguments).stdout)["energy_efficiency"]

    from_file = efficiency(EXAMPLES / "strongest.yaml")
    assert from_file == efficiency("disaster", "--set", "allocator.settings.margin_db=15")
    assert from_file != efficiency("disaster")


def test_moving_the_robots_makes_their_links_better():
    homing, wandering = (metrics("disaster", name, duration_s=90) for name in (HOMING, STRONGEST))
    assert homing["qos_share"] > wandering["qos_share"]
    assert homing["energy_efficiency"] > wandering["energy_efficiency"]


def test_the_planner_saves_power_and_keeps_working():
    ours, shortest = (metrics("warehouse", n, duration_s=200) for n in (NEAR_STATION, "shortest"))
    assert ours["tx_power_w"] < 0.95 * shortest["tx_power_w"]
    assert ours["tasks_done"] >= 0.9 * shortest["tasks_done"]


def test_an_installed_package_is_found_by_name(iort, tmp_path):
    source, site = shutil.copytree(EXAMPLES / "package", tmp_path / "source"), tmp_path / "site"
    offline = ["--no-index", "--no-build-isolation", "--no-deps", "--quiet"]
    subprocess.run(
        [sys.executable, "-m", "pip", "install", *offline, "-t", site, source], check=True
    )
    paths = os.pathsep.join(filter(None, [str(site), os.environ.get("PYTHONPATH")]))
    said = iort("check", "one_per_subchannel", env={**os.environ, "PYTHONPATH": paths}).stdout
    assert "has no faults" in said


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """Stable-Baselines3's own model, and its weights file."""
    pytest.importorskip("stable_baselines3")
    example, weights = runpy.run_path(EXAMPLES / "ppo.py"), tmp_path_factory.mktemp("ppo") / "w.npz"
    model = example["train"](steps=example["STEPS"], seed=0)
    example["save"](model, weights)
    return model, weights


def test_ppo_beats_nearest_on_unseen_seeds(trained):
    def scores(allocator, **keys):
        runs = [
            metrics("disaster", allocator, seed=s, duration_s=1, **keys) for s in range(100, 200)
        ]
        return np.array([(run["qos_share"], run["energy_efficiency"]) for run in runs])

    gains = scores(PPO, allocator__weights=str(trained[1])) - scores("nearest")
    assert (gains.mean(axis=0) > 2 * gains.std(axis=0) / np.sqrt(len(gains))).all()


def test_ppo_acts_under_ros_as_it_does_in_its_environment(trained, iort, tmp_path):
    pytest.importorskip("iort_bringup")
    model, weights = trained
    iort(
        *("run", "disaster", "--sim", "kinematic", "--lockstep", "--seed", 11, "--duration", 5),
        *("--allocator", PPO, "--weights", weights, "--out", "run"),
    )
    with (tmp_path / "run" / "links.csv").open() as file:
        columns = ("cell", "subchannel", "power_w", "rate_bps_hz")
        rows = [[float(row[name]) for name in columns] for row in csv.DictReader(file)]

    env = gymnasium.make("iort/Disaster-v0", actions="flat", overrides={"duration_s": 5})
    observation, _ = env.reset(seed=11)
    for under_ros in np.reshape(rows, (50, 5, 4)):
        action, _ = model.predict(observation, deterministic=True)
        observation, *_, info = env.step(action)
        served, asked = under_ros[:, 0] >= 0, action.reshape(5, 7)
        assert np.array_equal(under_ros[served, 0], asked[served, :3].argmax(axis=1))
        assert np.array_equal(under_ros[served, 1], asked[served, 3:6].argmax(axis=1))
        # The rates follow from all three parts of the action. torch and numpy round differently.
        np.testing.assert_allclose(under_ros[:, 3], info["rate_bps_hz"], rtol=1e-3)


def test_ppo_trains_from_its_command_line_and_asks_for_its_weights(iort, tmp_path):
    pytest.importorskip("stable_baselines3")
    subprocess.run(
        [sys.executable, EXAMPLES / "ppo.py", tmp_path / "w.npz", "--steps", "1"], check=True
    )
    assert "has no faults" in iort("check", PPO, "--weights", "w.npz").stdout
    assert "needs --weights" in iort("simulate", "disaster", "--allocator", PPO, code=2).stderr
