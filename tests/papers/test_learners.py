"""Each of the papers' learners: on a toy task, from a seed, and through its weights file."""

import json
from dataclasses import replace

import numpy as np
import pytest
import yaml
from click.testing import CliRunner

from iort.access.network import network_of
from iort.cli.main import main
from iort.core import user_code
from iort.disaster.observation import snapshot
from iort.disaster.paper.actions import state_of
from iort.disaster.paper.traces import mean_throughput, trace
from iort.errors import InputError, RunError
from iort.runtime.allocators import make_allocator
from iort.runtime.loop import run_slots
from iort.scenario.loading import load_scenario
from iort.studies.evaluation.work import chosen, run
from iort.warehouse.training.worlds import Worlds
from iort.weights import load_weights

torch = pytest.importorskip("torch")

from iort.learning.trainer import Trainer  # noqa: E402
from iort.studies.training.loop import make_learner, train  # noqa: E402

DISASTER = ["mpdqn_paper", "pdqn_paper", "dqn_paper"]
EVERY = [*(("disaster_paper", name) for name in DISASTER), ("warehouse_paper", "dqn_paper")]
SMALL_FLOOR = {"site.columns": 8, "site.rows": 8, "fleet.size": 1, "duration_s": 100}
BRIEF = {
    "disaster_paper": ({"duration_s": 2}, {"steps": 5, "routes": 1}),
    "warehouse_paper": (SMALL_FLOOR, {"robots": 2, "first_samples": 40, "most_steps": 10}),
}
# Best: the first robot on cell 2 and the second on cell 0, each at a hundredth of the budget.
TOY_REWARD = """
import numpy as np

def reward(served):
    off_decades = np.log10(served.allocation.power_w / 0.251) + 2
    return ((served.allocation.cell == [2, 0]) - abs(off_decades)).sum(axis=-1)

def one_number(served):
    return 1.0

def broken(served):
    return served.nothing
"""


def brief(preset, name, seed=0, **more):
    changes, settings = BRIEF[preset]
    scenario = load_scenario(preset, changes | {"seed": seed})
    return chosen(scenario, name, **({"episodes": 3, "updates": 3} | settings | more))


def trained(scenario, folder):
    """The scenario, ready to run on its new weights."""
    weights = train(make_learner(scenario), folder, quiet=True)["weights"]
    return chosen(scenario, scenario.allocator.name, weights)


@pytest.fixture
def rewards(tmp_path):
    (tmp_path / "toy.py").write_text(TOY_REWARD)
    return tmp_path / "toy.py"


@pytest.mark.parametrize("name", DISASTER)
def test_a_disaster_learner_finds_the_known_best_action(name, rewards, tmp_path):
    settings = {"episodes": 30, "updates": 25, "steps": 20, "routes": 1, "learning_rate": 0.005}
    settings |= {"power_levels": 3} if name == "dqn_paper" else {"actor_learning_rate": 0.001}
    settings["reward"] = user_code.allow(f"{rewards}:reward")
    toy = load_scenario("disaster_paper", {"fleet.size": 2, "duration_s": 1})
    for outcome in run_slots(trained(chosen(toy, name, **settings), tmp_path)):
        assert outcome.links.cell.tolist() == [2, 0]
        assert np.log10(outcome.links.power_w / 0.251) == pytest.approx([-2, -2], abs=0.4)


def test_the_warehouse_learner_finds_shortest_paths(tmp_path):
    toy = load_scenario("warehouse_paper", SMALL_FLOOR)
    settings = {"episodes": 8, "updates": 100, "robots": 8, "first_samples": 400, "radio_weight": 0}
    learned = run(trained(chosen(toy, "dqn_paper", most_steps=20, **settings), tmp_path))
    assert learned["tasks_done"] == run(chosen(toy, "shortest"))["tasks_done"] > 10


@pytest.mark.parametrize(("preset", "name"), EVERY)
def test_a_seed_decides_the_weights_through_an_interruption(preset, name, tmp_path):
    def weights(folder, seed):
        train(make_learner(brief(preset, name, seed)), tmp_path / folder, quiet=True)
        return [(tmp_path / folder / file).read_bytes() for file in ("weights.npz", "curves.csv")]

    def interrupted(networks, progress, rng):
        if progress > 0.5:
            raise KeyboardInterrupt
        return type(learner).episode(learner, networks, progress, rng)

    learner = make_learner(brief(preset, name))
    learner.episode = interrupted
    with pytest.raises(KeyboardInterrupt):
        train(learner, tmp_path / "resumed", checkpoint_every_s=0, quiet=True)
    assert weights("resumed", 0) == weights("whole", 0) != weights("other", 1)


def in_memory(learner):
    trainer = Trainer(learner, torch.device("cpu"))
    for _ in range(learner.settings.episodes):
        trainer.train_episode()
    return trainer.networks()


@pytest.mark.parametrize("name", DISASTER)
def test_the_saved_allocator_acts_as_the_disaster_learner_did(name, tmp_path):
    scenario = brief("disaster_paper", name, worlds=1)
    if name != "dqn_paper":
        scenario = brief("disaster_paper", name, worlds=1, noise=0)
    learner, rng = make_learner(scenario), np.random.default_rng(0)
    choose = learner.chooser(in_memory(learner), rng)
    allocator = make_allocator(trained(scenario, tmp_path))
    observation = snapshot(np.ones((5, 3, 3)), network_of(scenario), 1.0)
    for rates in rng.exponential(10, (20, 5)):
        wanted, _ = choose(state_of(rates[None]), np.array([False]))
        answer = allocator.allocate(replace(observation, last_rate_bps_hz=rates))
        assert (answer.cell == wanted.cell).all()
        assert answer.power_w == pytest.approx(wanted.power_w[0])


@pytest.mark.parametrize("name", DISASTER)
def test_seeds_traced_together_are_the_runs_that_the_loop_makes(name, tmp_path):
    scenario = trained(brief("disaster_paper", name), tmp_path)
    scenario = replace(scenario, mobility=replace(scenario.mobility, speed_kmh=30))
    runs = [run_slots(replace(scenario, seed=seed)) for seed in range(2)]
    in_loop = np.array([[outcome.links.rate_bps_hz.mean() for outcome in one] for one in runs])
    assert trace(scenario, 2)["throughput"] == pytest.approx(in_loop, rel=1e-4)
    means = mean_throughput(scenario, 2, stale=True)["throughput"]
    assert means == pytest.approx(in_loop.mean(axis=1, keepdims=True), rel=1e-4)


def test_the_saved_planner_acts_as_the_warehouse_learner_did(tmp_path):
    scenario = brief("warehouse_paper", "dqn_paper", exploration=0)
    learner, rng = make_learner(scenario), np.random.default_rng(0)
    q, planner = in_memory(learner)["q"], make_allocator(trained(scenario, tmp_path))
    saved = load_weights(tmp_path / "weights.npz", learner.policy).networks["q"]
    assert all((ours[0] == theirs[0]).all() for ours, theirs in zip(q, saved, strict=True))
    worlds = Worlds(scenario, 20, rng)
    first = planner.allocate(worlds.floor()).ranking[..., 0]
    moved, _ = learner.act(q, worlds, rng)
    ahead = learner.rules.view.grid.neighbour
    assert (moved.tile == ahead[moved.before.tile, first]).all()


@pytest.mark.parametrize(("preset", "name"), EVERY)
def test_without_weights_it_says_how_to_train(preset, name):
    with pytest.raises(InputError, match=f"iort train SCENARIO --allocator {name}"):
        make_allocator(chosen(load_scenario(preset), name))


@pytest.mark.parametrize("name", DISASTER)
def test_weights_for_another_network_are_refused(name, tmp_path):
    scenario = trained(brief("disaster_paper", name), tmp_path)
    with pytest.raises(InputError, match="Make it again"):
        make_allocator(replace(scenario, radio=replace(scenario.radio, subchannels=4)))


@pytest.mark.parametrize(
    ("function", "said"), [("one_number", r"shape \(\), not \(16,\)"), ("broken", "toy.py, line")]
)
def test_a_bad_reward_is_named(function, said, rewards, tmp_path):
    reward = user_code.allow(f"{rewards}:{function}")
    with pytest.raises(RunError, match=said):
        trained(brief("disaster_paper", "dqn_paper", reward=reward), tmp_path)


@pytest.mark.parametrize("preset", ["disaster", "warehouse"])
def test_a_learner_that_takes_no_function_names_those_that_do(preset, rewards):
    scenario = load_scenario(preset, {"allocator.settings.reward": f"{rewards}:reward"})
    with pytest.raises(InputError, match=r"These can: .*dqn_paper"):
        make_learner(scenario)


def test_only_a_command_line_can_name_a_reward(rewards, tmp_path):
    settings = {"episodes": 2, "updates": 1, "routes": 1, "reward": f"{rewards}:reward"}
    file = {"extends": "disaster_paper", "allocator": {"name": "dqn_paper", "settings": settings}}
    (tmp_path / "site.yaml").write_text(yaml.safe_dump(file))
    command = ["train", f"{tmp_path}/site.yaml", "--robots", "2", "--out", f"{tmp_path}/out"]
    refused = CliRunner().invoke(main, command)
    assert (refused.exit_code, "add --reward" in refused.output) == (2, True)
    allowed = CliRunner().invoke(main, [*command, "--reward", settings["reward"], "--json"])
    assert json.loads(allowed.output[allowed.output.index("{") :])["episodes"] == 2
    assert (tmp_path / "out/curves.csv").read_text().startswith("episode,mean_reward")
