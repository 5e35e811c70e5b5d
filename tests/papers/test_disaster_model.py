"""The paper's actions and rewards, and the worlds that its learners train in."""

import itertools
from dataclasses import replace

import numpy as np
import pytest

from iort.access import ofdma
from iort.access.network import network_of
from iort.access.ofdma import Delivery
from iort.disaster.contract import Allocation, validated
from iort.disaster.observation import snapshot
from iort.disaster.paper.actions import Actions
from iort.disaster.paper.rewards import PaperRewards, RewardSettings
from iort.disaster.paper.traces import trace
from iort.disaster.paper.worlds import Routes, Service, Worlds
from iort.errors import InputError
from iort.runtime.loop import run_slots
from iort.scenario.loading import load_scenario

PAPER = load_scenario("disaster_paper")


def test_the_actions_are_those_of_table_3():
    actions, budget_w = Actions(PAPER), np.ones(3)
    every = actions.continuous(np.arange(actions.associations), np.zeros((1, 5)), budget_w)
    expected = {c for c in itertools.product(range(3), repeat=5) if max(map(c.count, c)) <= 3}
    assert actions.associations == 210
    assert set(map(tuple, every.cell.tolist())) == expected
    assert actions.quantised_count(5) == 210 * 5**5
    power_w = actions.quantised(np.arange(5**5), 5, budget_w).power_w
    assert len(np.unique(power_w, axis=0)) == 5**5
    assert np.unique(power_w) == pytest.approx([1e-5, 1e-4, 1e-3, 1e-2, 1e-1])


@pytest.mark.parametrize("seed", range(8))
def test_every_action_is_a_valid_answer(seed):
    rng = np.random.default_rng(seed)
    subchannels = int(rng.integers(2, 14))
    robots = int(rng.integers(1, 7))
    scenario = load_scenario("disaster", {"fleet.size": robots, "radio.subchannels": subchannels})
    actions, network = Actions(scenario), network_of(scenario)
    observation = snapshot(rng.random((robots, 3, subchannels)), network, 1.0)
    for _ in range(20):
        association, budget_w = rng.integers(actions.associations), network.power_budget_w
        for answer in (
            actions.continuous(association, rng.choice([-1.0, 1.0, 1.0], robots), budget_w),
            actions.quantised(rng.integers(actions.quantised_count(2)), 2, budget_w),
        ):
            assert (validated(answer, observation).power_w > 0).all()


@pytest.mark.parametrize("changes", [{"fleet.size": 10}, {"fleet.size": 9, "radio.subchannels": 9}])
def test_a_fleet_with_no_or_too_many_associations_is_refused(changes):
    with pytest.raises(InputError, match="Use fewer robots"):
        Actions(load_scenario("disaster", changes))


def test_the_rewards_are_eq_15_and_16():
    scenario = load_scenario("disaster_paper", {"radio.backhaul_bps_hz": 6})
    cell, subchannel = np.array([[0, 0, 1, 1, 2]]), np.array([[0, 1, 0, 1, 0]])
    air_bps_hz = np.array([[4.0, 4.0, 2.0, 0.5, 3.0]])  # the first cell's exceed its backhaul
    rate_bps_hz = ofdma.rate_bps_hz(2**air_bps_hz - 1, cell, np.full(3, 6.0))
    served = Service(scenario).served(
        Allocation(cell, subchannel, np.full((1, 5), 0.1)),
        Delivery(2**air_bps_hz - 1, rate_bps_hz, rate_bps_hz >= 1),
    )
    assert served.energy_efficiency == pytest.approx((3 + 3 + 2 + 0.5 + 3) / (1.5 + 0.5))
    rewards = PaperRewards(scenario, RewardSettings(efficiency_weight=0, qos_weight=0))
    assert rewards.rfo(served) == pytest.approx(-0.1)
    rewards = PaperRewards(scenario, RewardSettings(efficiency_weight=0))
    assert rewards.rft(served) == pytest.approx(0.2 * (4 - 1) + 0.1 * (2 - 1))
    at_qos = replace(served, rate_bps_hz=np.ones((1, 5)))
    assert rewards.rfo(at_qos) > rewards.rfo(served)


def test_z_scores_are_standard_among_random_actions():
    rng, routes, count = np.random.default_rng(5), Routes(PAPER, 1), 5000
    allocation = Actions(PAPER).continuous(
        rng.integers(210, size=count),
        rng.uniform(-1, 1, (count, 5)),
        routes.service.network.power_budget_w,
    )
    alone = RewardSettings(efficiency_weight=1, qos_weight=0, backhaul_weight=0)
    scores = PaperRewards(PAPER, alone).rft(Worlds(routes, count, 1, rng).step(allocation))
    assert (scores.mean(), scores.std()) == pytest.approx((0, 1), abs=0.06)


def test_a_trace_is_the_run_that_the_loop_makes():
    changes = {"allocator.name": "nearest", "duration_s": 2, "mobility.speed_kmh": 30, "seed": 4}
    scenario = load_scenario("disaster_paper", changes)
    in_loop = [outcome.links.rate_bps_hz.mean() for outcome in run_slots(scenario)]
    assert trace(scenario, 1)["throughput"][0] == pytest.approx(in_loop)
