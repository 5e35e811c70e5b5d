"""What every disaster allocator promises on any observation, and what the solvers add to that."""

from dataclasses import replace
from functools import cache
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import iort
from iort.access import ofdma
from iort.access.network import Network
from iort.core.arrays import sum_by_index
from iort.disaster.allocators.admission import serving_order
from iort.disaster.allocators.mpdqn import POLICY
from iort.disaster.contract import Allocation, validated
from iort.disaster.observation import snapshot
from iort.errors import InputError
from iort.runtime.allocators import allocator_class, make_allocator
from iort.runtime.loop import run_slots
from iort.scenario.loading import load_scenario
from iort.weights import load_weights

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

SOLVERS = ("search", "mpdqn", "optimum")
NOISE_W = 6e-17


@cache
def scenario_for(name):
    return load_scenario("disaster", {"allocator.name": name})


def observed(gain, qos=1.0, backhaul=20.0, budget_w=0.25, most_heard=None):
    cells = np.shape(gain)[1]
    network = Network(
        position_m=np.full((cells, 3), np.nan),
        power_budget_w=np.full(cells, budget_w, dtype=float),
        circuit_power_w=np.full(cells, 0.5),
        backhaul_bps_hz=np.full(cells, backhaul, dtype=float),
        noise_w=NOISE_W,
    )
    return snapshot(np.array(gain, dtype=float), network, qos, most_heard=most_heard)


def gains(shape, seed=0):
    return 10 ** np.random.default_rng(seed).uniform(-14, -11, shape)


def outcome(answer, observation):
    """The robots at QoS, and the efficiency. Leading axes of the answer are kept."""
    batch = (None,) * (answer.cell.ndim - 1)
    sinr = ofdma.sinr(observation.gain[batch], answer, observation.noise_w)
    rate = ofdma.rate_bps_hz(sinr, answer.cell, observation.backhaul_bps_hz)
    efficiency = ofdma.energy_efficiency(rate, answer, observation.circuit_power_w)
    return ofdma.meets_qos(rate, observation.qos_bps_hz), efficiency


def solved(name, observation):
    answer = validated(make_allocator(scenario_for(name)).allocate(observation), observation)
    return answer, *outcome(answer, observation)


@st.composite
def observations(draw, most_robots, most_cells, most_subchannels):
    """Odd ones above all: holes in the gains, dead cells, no backhaul, and a past that is stale."""
    robots, cells = draw(st.integers(1, most_robots)), draw(st.integers(1, most_cells))
    shape = (robots, cells, draw(st.integers(1, most_subchannels)))
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))

    def mixed(usual, odd, size):
        share = draw(st.sampled_from([0, 0, 0.4, 1]))
        return np.where(rng.random(size) < share, rng.choice(odd, size), usual)

    decades = draw(
        st.sampled_from([(-14, -11), (-14, -11), (-18, -8), (0, 6), (-40, 30), (-9, -9)])
    )
    gain = 10 ** rng.uniform(*decades, shape) * mixed(1, [0, 1], shape)
    observation = observed(
        gain * mixed(1, [0, 1], (robots, cells, 1)),
        qos=mixed(1.0, [0, 0.1, 3, 40], robots),
        backhaul=mixed(20.0, [0, 0.5, 1, 2, 4, np.inf], cells),
        budget_w=mixed(0.25, [0, 1e-4, 40], cells),
        most_heard=draw(st.sampled_from([None, None, 1, 2])),
    )
    if draw(st.booleans()):
        return observation
    return replace(
        observation,
        last_cell=rng.integers(-1, cells, robots),
        last_subchannel=rng.integers(0, shape[2], robots),
        last_power_w=rng.random(robots) / 4,
        slots_waited=rng.integers(0, 3, robots),
    )


@pytest.mark.parametrize("name", ["nearest", "search", "mpdqn"])
@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(observation=observations(16, 5, 4))
def test_any_observation_gets_a_valid_answer(name, observation):
    _, _, efficiency = solved(name, observation)
    assert np.isfinite(efficiency)


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(observation=observations(4, 3, 2))
def test_no_search_meets_more_needs_than_optimum(observation):
    every_cell_heard = replace(observation, heard_gain=observation.gain)
    observation = replace(every_cell_heard, heard_cell=np.indices(observation.gain.shape[:2])[1])
    assert solved("optimum", observation)[1].sum() >= solved("search", observation)[1].sum()


@pytest.mark.parametrize("name", SOLVERS)
@pytest.mark.parametrize(
    "observation",
    [
        observed(np.zeros((2, 2, 2))),
        observed(gains((2, 2, 2)), budget_w=0),
        observed(gains((2, 2, 2)), backhaul=0),
    ],
)
def test_a_network_that_can_carry_nothing_serves_nobody(name, observation):
    assert (solved(name, observation)[0].cell == -1).all()


@pytest.mark.parametrize("name", SOLVERS)
def test_one_robot_gets_the_best_resource_and_power(name):
    gain = gains((1, 3, 3))
    power_w = np.linspace(1e-4, 0.25, 100_000)
    best = (np.log2(1 + power_w * gain.max() / NOISE_W) / (0.5 + power_w)).max()
    assert solved(name, observed(gain))[2] == pytest.approx(best, rel=1e-6)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("changes", [{}, {"backhaul": 5}, {"qos": 3}, {"budget_w": 0.004}])
def test_optimum_is_no_worse_than_a_grid_of_every_resource_and_power(seed, changes):
    observation = observed(gains((3, 2, 2), seed), **changes)
    levels_w = np.geomspace(1e-6, observation.power_budget_w[0], 16)
    power_w = np.stack(np.meshgrid(*[levels_w] * 3), axis=-1).reshape(-1, 3)
    best = (0, 0.0)
    for resources in permutations(range(4), 3):
        cell, subchannel = np.divmod(np.broadcast_to(resources, power_w.shape), 2)
        met, efficiency = outcome(Allocation(cell, subchannel, power_w), observation)
        valid = (sum_by_index(power_w, cell, 2) <= observation.power_budget_w).all(axis=1)
        count = met.sum(axis=1) * valid
        best = max(best, (count.max(), efficiency[valid & (count == count.max())].max()))
    _, met, efficiency = solved("optimum", observation)
    assert (met.sum(), efficiency * 1.001) >= best


@pytest.mark.parametrize("name", SOLVERS)
def test_a_backhaul_that_just_holds_the_needs_meets_them_all(name):
    assert solved(name, observed(gains((4, 2, 3)), backhaul=2))[1].all()


@pytest.mark.parametrize("name", SOLVERS)
def test_each_robot_gets_its_own_need(name):
    observation = observed(gains((4, 3, 2)), qos=np.array([0.2, 6, 1, 4]), backhaul=7)
    assert solved(name, observation)[1].all()


@pytest.mark.parametrize("name", SOLVERS)
def test_a_robot_out_of_range_costs_the_others_nothing(name):
    gain = gains((4, 2, 2))
    gain[0] = 1e-19
    _, met, efficiency = solved(name, observed(gain))
    assert met.tolist() == [False, True, True, True]
    assert efficiency == pytest.approx(solved("optimum", observed(gain[1:]))[2], rel=0.01)


@pytest.mark.parametrize("name", SOLVERS)
def test_of_two_needs_that_exclude_each_other_one_is_met(name):
    assert solved(name, observed(np.full((2, 2, 1), 1e-12), qos=2))[1].sum() == 1


@pytest.mark.parametrize("name", SOLVERS)
def test_a_robot_with_a_choice_makes_way_for_one_without(name):
    gain = np.zeros((3, 3, 1))
    gain[0, :2], gain[1, 0], gain[2, 2] = [[2e-12], [1e-12]], 1e-13, 1e-12
    answer, met, _ = solved(name, observed(gain, qos=0.1))
    assert answer.cell.tolist() == [1, 0, 2]
    assert met.all()


def test_the_longest_waiting_go_first_and_then_priority():
    waiting = {"slots_waited": np.array([0, 2, 0, 1]), "priority": np.array([0, 0, 5, 0])}
    assert serving_order(replace(observed(gains((4, 1, 1))), **waiting)).tolist() == [1, 3, 2, 0]


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        *[(name, {"fleet.size": 20}) for name in ("nearest", "search", "mpdqn")],
        ("mpdqn", {"fleet.size": 20, "radio.qos_bps_hz": 0}),
        ("mpdqn", {"fleet.size": 20, "radio.qos_bps_hz": 5}),
        ("mpdqn", {"fleet.size": 8, "radio.backhaul_bps_hz": 1.5}),
        ("optimum", {"fleet.size": 8, "radio.subchannels": 1}),
    ],
)
def test_with_too_few_resources_robots_take_turns(name, changes):
    scenario = load_scenario("disaster", {"allocator.name": name, "duration_s": 1.2, **changes})
    served = np.array([slot.links.cell >= 0 for slot in run_slots(scenario)])
    assert not served.all(axis=1).any()
    assert (served[:-2] | served[1:-1] | served[2:]).all()


@pytest.mark.parametrize("name", SOLVERS)
def test_the_printed_path_loss_is_served(name):
    scenario = load_scenario("disaster_paper", {"allocator.name": name, "duration_s": 0.1})
    assert all(slot.links.qos_met.all() and not slot.links.fault for slot in run_slots(scenario))


@pytest.mark.parametrize("name", ["search", "mpdqn"])
def test_a_seed_decides_the_answer(name):
    first, second = (solved(name, observed(gains((20, 5, 5))))[0] for _ in range(2))
    assert first.cell.tolist() == second.cell.tolist()
    assert first.power_w.tolist() == second.power_w.tolist()


def test_robots_of_a_failed_cell_are_served_in_the_same_slot():
    observation = observed(gains((5, 3, 3)))
    before = solved("mpdqn", observation)[0]
    after = replace(
        observation,
        power_budget_w=observation.power_budget_w * (np.arange(3) != before.cell[0]),
        last_cell=before.cell,
        last_subchannel=before.subchannel,
        last_power_w=before.power_w,
    )
    assert solved("mpdqn", after)[1].all()


@pytest.mark.parametrize("budget_w", [0.25, 1e-4])
def test_the_sum_rate_of_one_cell_is_that_of_water_filling(budget_w):
    gain = np.repeat(gains((3, 1, 1)), 3, axis=2) * (1 + 1e-12 * np.arange(3))
    observation = observed(gain, qos=0, backhaul=500, budget_w=budget_w)
    keys = {"allocator": {"name": "search", "settings": {"objective": "sum_rate"}}}
    answer = make_allocator(load_scenario("disaster", keys)).allocate(observation)
    floor_w = NOISE_W / gain[:, 0, 0]
    level_w = min((budget_w + np.sort(floor_w).cumsum()) / (1, 2, 3))
    assert answer.power_w == pytest.approx(np.maximum(level_w - floor_w, 0), abs=budget_w / 200)


def test_mpdqn_refuses_an_objective_that_it_was_not_trained_for():
    with pytest.raises(InputError, match="Use the allocator search"):
        make_allocator(load_scenario("disaster", {"allocator.settings.objective": "sum_rate"}))


def test_optimum_refuses_a_large_fleet_before_the_run_and_in_it():
    with pytest.raises(InputError, match="25 robots on 35 resources"):
        make_allocator(load_scenario("disaster_town", {"allocator.name": "optimum"}))
    with pytest.raises(InputError, match="100 robots on 152 resources"):
        solved("optimum", observed(gains((100, 19, 8))))


def test_a_misspelt_setting_is_refused_with_its_fix():
    with pytest.raises(InputError, match=r"allocator\.settings\.round: .*'rounds'"):
        make_allocator(load_scenario("disaster", {"allocator.settings.round": 3}))


def test_the_shipped_weights_say_how_they_were_made():
    metadata = load_weights(allocator_class(scenario_for("mpdqn")).shipped_weights, POLICY).metadata
    assert metadata["command"].partition(" --out")[0] == "iort train disaster"
    assert metadata["trained_on"]["cells"] == [2, 20]


@pytest.mark.parametrize("name", ["search", "mpdqn"])
def test_uncertain_links_stay_served_when_failures_leave_short_lists(name):
    cells = load_scenario("disaster_field").cells
    events = [{"time_s": 0.3, "cell": cells[c].name, "action": "fail"} for c in (2, 3, 5, 6)]
    keys = {"allocator.name": name, "seed": 1, "duration_s": 1, "events": events}
    assert all(
        (o.links.cell >= 0).sum() >= 15 for o in run_slots(load_scenario("disaster_field", keys))
    )


def test_a_broader_search_leaves_the_last_slots_optimum_where_handovers_are_free():
    def efficiency(**settings):
        overrides = {"allocator.settings": settings}
        runs = (
            iort.simulate("disaster_paper", duration=2, seed=seed, overrides=overrides)
            for seed in range(4)
        )
        return np.mean([run.summary["energy_efficiency"] for run in runs])

    assert efficiency(breadth=5, rounds=30) > 1.01 * efficiency(rounds=30)
