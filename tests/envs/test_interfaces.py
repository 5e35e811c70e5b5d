import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import parallel_api_test, parallel_seed_test

from iort.envs.parallel import WarehouseParallelEnv
from iort.errors import InputError

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")

KINDS = [
    ("iort/Disaster-v0", {"overrides": {"duration_s": 0.3}}),
    ("iort/Disaster-v0", {"overrides": {"duration_s": 0.3}, "actions": "flat"}),
    ("iort/Warehouse-v0", {"overrides": {"duration_s": 3, "fleet.size": 4}}),
]


@pytest.mark.parametrize(("name", "options"), KINDS)
def test_gymnasium_accepts_each_environment(name, options):
    check_env(gymnasium.make(name, **options).unwrapped)


def test_pettingzoo_accepts_the_parallel_warehouse():
    def make():
        return WarehouseParallelEnv(overrides={"duration_s": 20, "fleet.size": 6})

    parallel_api_test(make(), num_cycles=30)
    parallel_seed_test(make, num_cycles=30)


def test_the_parallel_warehouse_is_the_single_one_split_by_robot():
    overrides = {"duration_s": 8, "fleet.size": 6}
    split = WarehouseParallelEnv(overrides=overrides)
    whole = gymnasium.make("iort/Warehouse-v0", overrides=overrides)
    split.reset(seed=3)
    whole.reset(seed=3)
    while split.agents:
        action = whole.action_space.sample()
        seen, rewards, *_ = split.step(dict(zip(split.agents, action, strict=True)))
        observation, reward, _, truncated, _ = whole.step(action)
        assert np.array_equal(list(seen.values()), observation)
        assert np.mean(list(rewards.values())) == pytest.approx(reward)
        assert truncated == (not split.agents)


@pytest.mark.parametrize("worlds", [1, 3])
@pytest.mark.parametrize(("name", "options"), KINDS)
def test_a_batch_ends_together_starts_anew_and_repeats_from_a_seed(name, options, worlds):
    batch = gymnasium.make_vec(name, worlds, **options)
    assert type(batch).__name__ == "BatchEnv"
    action = batch.action_space.sample()

    def play(seed):
        first, _ = batch.reset(seed=seed)
        steps = [batch.step(action) for _ in range(7)]
        assert [step[3].all() for step in steps] == [0, 0, 1, 0, 0, 0, 1]
        assert all(batch.observation_space.contains(step[0]) for step in steps)
        assert not steps[3][1].any()
        assert not np.array_equal(first, steps[3][0])
        assert len({row.tobytes() for row in first}) == worlds
        return np.array([step[1] for step in steps])

    assert np.array_equal(play(1), play(1))


@pytest.mark.parametrize(("name", "options"), KINDS)
def test_an_ended_episode_must_be_reset(name, options):
    env = gymnasium.make(name, **options)
    env.reset(seed=0)
    assert [env.step(env.action_space.sample())[3] for _ in range(3)] == [False, False, True]
    with pytest.raises(ResetNeeded):
        env.step(env.action_space.sample())


@pytest.mark.parametrize(
    ("name", "options", "action"),
    [
        ("Disaster", {}, {"cell": [3] * 5, "subchannel": [0] * 5, "power": [0] * 5}),
        ("Disaster", {}, {"cell": [0] * 4, "subchannel": [0] * 4, "power": [0] * 4}),
        ("Disaster", {}, np.zeros(35)),
        ("Disaster", {"actions": "flat"}, np.zeros(34)),
        ("Warehouse", {}, [5] * 25),
        ("Warehouse", {}, [0] * 24),
    ],
)
def test_an_action_outside_the_space_is_refused(name, options, action):
    env = gymnasium.make(f"iort/{name}-v0", **options).unwrapped
    env.reset(seed=0)
    with pytest.raises(InputError, match="the action is not"):
        env.step(action)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"scenario": "warehouse"}, "not a disaster one"),
        ({"actions": "flatt"}, "Did you mean 'flat'"),
        ({"overrides": {"fleet.sise": 3}}, "Did you mean 'size'"),
    ],
)
def test_a_bad_argument_is_named(options, message):
    with pytest.raises(InputError, match=message):
        gymnasium.make("iort/Disaster-v0", **options)


@pytest.mark.parametrize(
    ("absent", "module"), [("gymnasium", "iort.envs"), ("pettingzoo", "iort.envs.parallel")]
)
def test_a_missing_library_says_what_to_install(absent, module):
    program = f"import sys; sys.modules['{absent}'] = None; import {module}"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert f"pip install {absent}" in done.stderr
