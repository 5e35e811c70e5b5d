"""The MP-DQN of shared access: its shipped weights, and the training that makes them."""

import numpy as np
import pytest

from iort import simulate, train
from iort.errors import InputError
from iort.roaming.allocators.mpdqn import POLICY, Mpdqn
from iort.roaming.learners.experience import Explorer
from iort.roaming.learners.layouts import Layouts, random_layout
from iort.runtime.loop import run_slots
from iort.scenario.loading import load_scenario
from iort.weights import load_weights

SMALL = {"fleet.size": 6}


def test_it_is_below_qos_far_less_than_stock():
    below = [
        simulate("warehouse_wifi", allocator=name, planner="shortest", seed=21, duration=50)
        for name in ("mpdqn", "stock")
    ]
    assert below[0].summary["below_qos_share"] < 0.7 * below[1].summary["below_qos_share"]


def test_random_layouts_differ_and_keep_clear_of_the_seeds_that_people_use():
    scenario, rng = load_scenario("warehouse_wifi"), np.random.default_rng(0)
    layouts = [random_layout(scenario, Layouts(), 10, rng) for _ in range(5)]
    assert len({each.cells[0].x_m for each in [scenario, *layouts]}) == 6
    assert min(each.seed for each in layouts) >= 2**30


def test_redesigned_networks_have_sectors_and_other_splits_and_keep_the_carried_cell():
    scenario, rng = load_scenario("disaster_lte"), np.random.default_rng(0)
    layouts = [random_layout(scenario, Layouts(redesign_share=1), 10, rng) for _ in range(8)]
    assert len({each.radio.tdd_uplink_share for each in layouts}) > 2
    assert {each.cells[0].sector is None for each in layouts} == {True, False}
    assert all(len(each.cell_carriers) == 1 for each in layouts)


def test_a_robot_with_no_link_pays_the_whole_cost_and_blames_nobody():
    down = [{"time_s": 0.1, "cell": f"ap_{n}", "action": "fail"} for n in range(1, 7)]
    scenario = load_scenario(
        "warehouse_wifi", SMALL | {"planner.name": "shortest", "events": down, "duration_s": 2}
    )
    weights = load_weights(Mpdqn.weights_file(scenario), POLICY)
    explorer = Explorer(scenario, np.random.default_rng(0), weights, epsilon=0.5, elasticity=3)
    list(run_slots(scenario, explorer))
    made = explorer.transitions(horizon_s=4)
    assert len(made["cost"]) > 20 and made["next_allowed"].any(axis=1).all()
    assert made["cost"] / (1 - made["discount"]) == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize("access", ["wifi", "cellular"])
def test_training_is_repeatable_and_its_weights_run(tmp_path, caplog, access):
    pytest.importorskip("torch")
    scenario = load_scenario("warehouse", SMALL | {"radio.access": access})
    brief = {"allocator.settings": {"episodes": 2, "episode_s": 3, "updates": 3, "batch_size": 16}}
    first, second = (train(scenario, overrides=brief).weights for _ in range(2))
    assert first == second
    (tmp_path / "weights.npz").write_bytes(first)
    run = simulate(scenario, allocator="mpdqn", weights=tmp_path / "weights.npz", duration=1)
    assert run.summary["refused_slots"] == 0 and "trained on" not in caplog.text
    other = {"wifi": "disaster_lte", "cellular": "warehouse_wifi"}[access]
    simulate(other, weights=tmp_path / "weights.npz", duration=0.1)
    assert f"trained on {access}," in caplog.text
    with pytest.raises(InputError, match="shared access's mpdqn"):
        simulate("disaster", weights=tmp_path / "weights.npz")
