import copy
import csv
import pickle
import runpy
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import parallel_api_test

from iort import simulate
from iort.envs.actor import save_actor
from iort.envs.adapter import AgentAllocator
from iort.envs.parallel import FleetParallelEnv
from iort.errors import InputError, RunError
from iort.runtime.loop import run_slots

EXAMPLE = Path(__file__).parents[2] / "examples" / "ppo_roaming.py"
SMALL = {"fleet.size": 6, "duration_s": 2}
WIFI = {"id": "iort/Warehouse-v0", "scenario": "warehouse_wifi"}
LTE = {"id": "iort/Disaster-v0", "scenario": "disaster_lte"}


def make(which, overrides=None, **options):
    return gymnasium.make(**which, overrides=SMALL | (overrides or {}), **options).unwrapped


@pytest.mark.parametrize(
    ("which", "options"),
    [(WIFI, {}), (WIFI, {"actions": "discrete"}), (LTE, {"actions": "flat", "movement": "all"})],
)
def test_gymnasium_and_pettingzoo_accept_it(which, options):
    check_env(make(which, **options), skip_render_check=True)
    parallel_api_test(FleetParallelEnv(which["scenario"], SMALL, **options), num_cycles=25)


class Restless(AgentAllocator):
    movement = "all"

    def act(self, observation):
        choice = (np.abs(observation[:, 8]) * 1000).astype(int) % 5
        return {
            "choice": choice,
            "power": observation[:, :1],
            "velocity": observation[:, [8, 12, 27]],
        }


def test_an_episode_is_the_run_of_the_same_seed_with_its_events():
    env = make(LTE, movement="all")
    failure = {"events": [{"time_s": 1, "cell": env.scenario.cells[0].name, "action": "fail"}]}
    links = simulate("disaster_lte", overrides=SMALL | failure, allocator=Restless, seed=4).links
    env = make(LTE, failure, movement="all")
    (observation, _), infos = env.reset(seed=4), []
    for _ in range(20):
        observation, reward, _, truncated, info = env.step(Restless.act(None, observation))
        assert reward == info["qos_met"].mean()
        infos.append(info)
    assert truncated
    for name in ("cell", "power_w", "qos_met"):
        np.testing.assert_allclose(np.ravel([info[name] for info in infos]), links[name], rtol=1e-6)
    np.testing.assert_allclose(infos[-1]["position_m"][:, 0], links["x_m"][-6:])
    assert not any(info["goodput_bps"][info["cell"] == 0].any() for info in infos[10:])


def test_a_robots_row_lists_its_own_cell_and_then_the_strongest():
    env = make(WIFI, {"fleet.size": 25}, actions="discrete")
    first, _ = env.reset(seed=1)
    assert first.shape == (25, 30)
    assert (np.diff(first[:, :4]) <= 0).all()
    choice = (first[:, 1] > -1).astype(int)
    second, *_ = env.step(choice)
    assert (second[choice == 1, 1] == first[choice == 1, 0]).all()
    assert choice.any()


def test_only_the_carrier_of_a_cell_is_steered():
    def ends_m(east):
        env = make(LTE, {"duration_s": 3}, movement="carriers", actions="flat")
        carries = env.reset(seed=0)[0][:, 27] == 1
        for _ in range(30):
            info = env.step(np.tile([1, 0, 0, 0, 0, 1, east, 0, 0], (6, 1)))[-1]
        return info["position_m"][carries, 0], info["position_m"][~carries, 0]

    (carrier_m, others_m), (turned_m, same_m) = ends_m(0.3), ends_m(-0.3)
    assert (carrier_m - turned_m).min() > 10
    assert (others_m == same_m).all()


def test_any_action_in_the_space_is_valid_and_others_are_refused():
    worlds = gymnasium.make_vec(
        LTE["id"], 2, scenario="disaster_lte", overrides=SMALL, movement="all"
    )
    worlds.reset(seed=0)
    worlds.action_space.seed(0)
    for _ in range(25):
        assert worlds.step(worlds.action_space.sample())[0] in worlds.observation_space
    env = make(WIFI, actions="discrete")
    env.reset()
    for wrong in ([5] * 6, [-1] * 6, [0] * 5, [0.5] * 6, {"choice": 0}):
        with pytest.raises(InputError, match="action is not in"):
            env.step(wrong)
    with pytest.raises(InputError, match="planner moves"):
        make(WIFI, movement="all")
    for which in (LTE, {"id": "iort/Warehouse-v0"}, {"id": "iort/Disaster-v0"}):
        with pytest.raises(InputError, match="has no argument 'action'"):
            make(which, action="flat")


@pytest.mark.parametrize("form", ["hybrid", "flat"])
def test_a_run_finds_no_fault_in_the_actions_that_an_environment_leaves_unchecked(form):
    class Random(AgentAllocator):
        actions, movement = form, "all"

        def act(self, observation):
            return self.action_space.sample()

    failure = {"events": [{"time_s": 1, "cell": "sbs_1", "action": "fail"}], "duration_s": 5}
    scenario = make(LTE, failure).scenario
    agent = Random(scenario, np.random.default_rng(0))
    agent.action_space.seed(0)
    assert {outcome.links.fault for outcome in run_slots(scenario, agent)} == {""}


@pytest.mark.parametrize("which", [WIFI, LTE])
def test_a_copy_made_in_mid_episode_goes_on_as_the_original_does(which):
    env = make(which)
    env.action_space.seed(0)
    actions = [env.action_space.sample() for _ in range(12)]
    env.reset(seed=2)
    at_the_start = copy.deepcopy(env)
    for action in actions[:4]:
        env.step(action)
        at_the_start.step(action)
    envs = [env, at_the_start, copy.deepcopy(env), pickle.loads(pickle.dumps(env))]
    original, *copies = ([each.step(action) for action in actions[4:]] for each in envs)
    for steps in copies:
        np.testing.assert_equal(steps, original)


@pytest.mark.parametrize("which", [WIFI, {"id": "iort/Warehouse-v0"}, {"id": "iort/Disaster-v0"}])
def test_every_environment_takes_the_users_reward(which):
    def reward(info):
        return np.log1p(info["sinr"]) - info["power_w"]

    single = make(which, reward=reward)
    worlds = gymnasium.make_vec(**which, num_envs=3, overrides=SMALL, reward=reward)
    for env in (single, worlds):
        env.reset(seed=0)
        env.action_space.seed(0)
        _, earned, _, _, info = env.step(env.action_space.sample())
        assert earned == pytest.approx(reward(info).mean(axis=-1))
        assert info["sinr"].max() > 0
        assert info["delay_s"].shape[: info["sinr"].ndim] == info["sinr"].shape
    wrong = make(which, reward=lambda info: np.ones(2))
    wrong.reset()
    with pytest.raises(RunError, match="shape"):
        wrong.step(wrong.action_space.sample())


def test_an_actor_that_would_run_differently_is_not_saved(tmp_path):
    with_tanh = pytest.importorskip("stable_baselines3").PPO(
        "MlpPolicy", "CartPole-v1", device="cpu"
    )
    with pytest.raises(InputError, match="this policy has Tanh"):
        save_actor(with_tanh, tmp_path / "w.npz", runpy.run_path(EXAMPLE)["KIND"])


def test_an_agent_trained_on_10_robots_runs_on_40_and_under_ros(iort, tmp_path):
    pytest.importorskip("stable_baselines3")
    example, weights = runpy.run_path(EXAMPLE), tmp_path / "w.npz"
    save_actor(example["train"](steps=1, seed=0), weights, example["KIND"])
    options = (
        "warehouse_wifi",
        "--allocator",
        f"{EXAMPLE}:Ppo",
        "--weights",
        weights,
        "--duration",
        1,
    )
    iort("run", *options, "--sim", "kinematic", "--lockstep", "--out", "ros")
    offline = simulate("warehouse_wifi", allocator=f"{EXAMPLE}:Ppo", weights=weights, duration=1)
    with (tmp_path / "ros" / "links.csv").open() as file:
        assert [int(row["cell"]) for row in csv.DictReader(file)] == offline.links["cell"].tolist()
    assert (offline.summary["robots"], offline.summary["refused_slots"]) == (40, 0)
    assert offline.summary["roams"] > 0
