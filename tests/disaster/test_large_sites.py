"""Sites with more cells than a robot reports, and fleets too large for many rounds."""

from dataclasses import replace

import numpy as np
import pytest

from iort.access.network import network_of
from iort.channel.kinds import make_channel
from iort.disaster.observation import fading_channel, heard_cells
from iort.disaster.radio import DisasterRadio
from iort.disaster.setting import SETTING
from iort.runtime.allocators import make_allocator
from iort.runtime.loop import run_slots
from iort.scenario.loading import load_scenario


def lattice(side, robots, **changes):
    x_m, y_m = (np.indices((side, side)).reshape(2, -1) - (side - 1) / 2 + 0.2) * 500
    cells = [
        {"name": f"sbs_{n}", "x_m": x_m[n].item(), "y_m": y_m[n].item()} for n in range(side**2)
    ]
    site = {"cells": cells, "site.radius_m": 280 * side, "fleet.size": robots}
    return load_scenario("disaster_city", site | changes)


def first_observation(scenario):
    return DisasterRadio(scenario).open(SETTING.roster(scenario).start)


def test_the_strongest_cells_fade_by_the_model_and_the_rest_give_their_mean():
    scenario, slots, fleet = lattice(6, 10, **{"radio.heard_cells": 2}), 100, (2, 10)
    rng, cell_m = np.random.default_rng(0), network_of(scenario).position_m
    channel = fading_channel(replace(scenario, slot_s=1.0), make_channel(scenario), fleet, rng)
    position_m = np.tile(rng.uniform(-900, 900, (*fleet, 3)), (slots, 1, 1, 1))
    gain, mean_gain = channel.measure(position_m, 0 * position_m, cell_m)
    fading = np.take_along_axis(gain / mean_gain[..., None], np.argsort(-mean_gain)[..., None], -2)
    near, far = fading[..., :24, :], fading[..., 24:, :]
    assert (far == 1).all()
    assert (near.mean(), near.std()) == pytest.approx((1, 1), abs=0.03)
    correlation = np.corrcoef(near[1:].ravel(), near[:-1].ravel())[0, 1]
    assert correlation == pytest.approx(np.exp(-2 / scenario.radio.coherence), abs=0.02)


def test_a_short_list_is_the_head_of_the_whole():
    nearness = np.random.default_rng(0).random((2, 9, 40))
    assert (heard_cells(nearness, 7) == heard_cells(nearness, None)[..., :7]).all()


@pytest.mark.parametrize("backhaul_bps_hz", [4, 2.6])
def test_a_tight_backhaul_keeps_room_for_a_margin(backhaul_bps_hz):
    scenario = lattice(6, 60, **{"radio.backhaul_bps_hz": backhaul_bps_hz, "duration_s": 0.1})
    (outcome,) = run_slots(scenario)
    assert outcome.links.qos_met.mean() >= 0.95


def test_a_large_fleet_keeps_qos_under_cells_that_it_does_not_report():
    outcomes = list(run_slots(lattice(11, 600, duration_s=0.6)))
    assert not any(outcome.links.fault for outcome in outcomes)
    assert np.mean([outcome.links.qos_met for outcome in outcomes]) >= 0.99


def test_a_robot_among_full_backhauls_is_not_left_unserved_for_good():
    scenario = lattice(6, 130, **{"radio.backhaul_bps_hz": 4.3, "duration_s": 3})
    served = np.array([outcome.links.cell >= 0 for outcome in run_slots(scenario)])
    assert served[15:].any(axis=0).all()


def test_a_large_fleet_on_fibre_switches_spare_cells_off():
    (outcome,) = run_slots(lattice(11, 600, **{"radio.backhaul_bps_hz": 1000, "duration_s": 0.1}))
    assert outcome.links.qos_met.mean() >= 0.99
    assert len(set(outcome.links.cell)) < 100


def test_a_search_goes_on_from_an_answer_that_came_too_late():
    scenario = load_scenario("disaster_town")
    first, answers = first_observation(scenario), []
    for applied in (True, False):
        allocator = make_allocator(scenario)
        last = allocator.allocate(first)
        past = {f"last_{name}": getattr(last, name) for name in ("cell", "subchannel", "power_w")}
        answers.append(allocator.allocate(replace(first, slot=1, **(past if applied else {}))))
    assert (answers[0].power_w == answers[1].power_w).all()
