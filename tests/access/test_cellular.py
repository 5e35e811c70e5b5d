"""The cellular model: against ns-3, and the properties that any network must have."""

import cellular_ns3 as ns3
import numpy as np
import pytest

from iort.access.cellular.carrier import Carrier, CarrierKeys
from iort.access.cellular.load import utilisation
from iort.access.traffic import DOWN
from iort.core.units import from_db, to_db
from iort.scenario.loading import load_scenario

PAYLOAD = 1400 / 1432


def network(loss_db, bps, cell=None, slot_s=0.1, channels=None, **radio):
    """A function that steps robots with these path losses [robot, cell] and rates [robot, way]."""
    gain = from_db(-np.array(loss_db, float))
    robots, cells = gain.shape
    listed = [
        {"name": f"c{i}", "x_m": 0, "y_m": 0, "channel": channel}
        for i, channel in enumerate(channels or [0] * cells)
    ]
    keys = {"cells": listed, "fleet.size": robots, "slot_s": slot_s, "traffic.deadline_s": 0.05}
    scenario = load_scenario("disaster", keys | {"radio": {"access": "cellular"} | radio})
    scheduler = scenario.scheduler(np.random.default_rng(0))
    usual = {
        "position_m": None,
        "gain": gain,
        "cell": gain.argmax(axis=1) if cell is None else cell,
        "power_w": np.full(robots, 0.2),
        "cell_power_w": np.ones(cells),
        "away": np.zeros(robots),
        "offered_bps": np.broadcast_to(bps, (robots, 2)),
        "backhaul_bps": np.full(cells, np.inf),
    }
    return lambda **changes: scheduler.step(**usual | changes)


def settled_bps(step, slots=10, **changes):
    """The mean goodput [robot, way] over as many slots again."""
    return np.mean([step(**changes).delivery.goodput_bps for _ in range(2 * slots)][slots:], axis=0)


def test_cell_throughput_agrees_with_ns3():
    cases = ns3.read_cases(ns3.VECTORS)[-24:]  # those made after the model was finished
    error = abs(np.concatenate([ns3.errors(case, ns3.predict(case)) for case in cases])[..., 0])
    assert len(cases) >= 20 and (np.median(error, axis=0) < 0.1).all()


@pytest.mark.parametrize("seed", range(10))
def test_no_more_is_delivered_than_offered_and_no_limit_is_passed(seed):
    rng = np.random.default_rng(seed)
    robots, cells, slot_s = 12, 4, float(rng.choice([0.01, 0.1, 0.25]))
    radio = {"tdd_uplink_share": [None, 0.3][seed % 2], "bandwidth_mhz": [1.4, 10, 100][seed % 3]}
    radio["uplink_cqi"] = "sounding" if seed > 6 else "data"
    step = network(np.zeros((robots, cells)), 0, slot_s=slot_s, channels=[0, 0, 0, 1], **radio)
    offered_bits = delivered_bits = 0
    for _ in range(30):
        given = {
            "gain": from_db(rng.uniform(-140, -60, (robots, cells))) * (rng.random(cells) < 0.9),
            "cell": rng.integers(-1, cells, robots),
            "power_w": rng.choice([0, 0.001, 0.2], robots),
            "cell_power_w": rng.choice([0, 1.0, 20], cells),
            "away": rng.choice([0, 0, 0.5, 1], robots),
            "offered_bps": 10 ** rng.uniform(4, 7.5, (robots, 2)),
            "backhaul_bps": rng.choice([0, 1e6, np.inf], cells),
        }
        service, cell = step(**given), given["cell"]
        goodput_bps = service.delivery.goodput_bps
        offered_bits += given["offered_bps"] * slot_s
        delivered_bits += goodput_bps * slot_s
        assert (delivered_bits + service.delivery.backlog_bits <= offered_bits + 1e-3).all()
        silent = (cell < 0) | (given["away"] == 1) | (given["cell_power_w"][cell] == 0)
        assert not goodput_bps[silent].any()
        assert (service.power_w <= given["power_w"] * (1 + 1e-9)).all()
        member = cell == np.arange(cells)[:, None]
        assert (member @ service.airtime <= service.cell_load[:, None] + 1e-9).all()
        assert (service.cell_load <= 1 + 1e-9).all() and (service.noise_rise > 1 - 1e-9).all()
        # The part of a packet that was sent earlier counts in the slot that completes it.
        spare_bps = given["backhaul_bps"] + member.sum(axis=1) * 11200 / slot_s
        assert (member @ goodput_bps <= spare_bps[:, None]).all()
    assert delivered_bits.sum() > 0


@pytest.mark.parametrize("rule", ["data", "sounding"])
def test_a_lone_robot_gets_the_rate_of_its_cqi_which_never_rises_with_the_loss(rule):
    carrier, loss_db = Carrier(CarrierKeys(uplink_cqi=rule)), np.arange(60.0, 135, 2)
    step = network(300 * (1 - np.eye(len(loss_db))) + loss_db[:, None], 5e7, uplink_cqi=rule)
    goodput_bps, gain = settled_bps(step), from_db(-loss_db)
    heard = carrier.downlink_bps(gain) > 0
    expected_bps = np.transpose([carrier.uplink_bps(gain, 0.2) * heard, carrier.downlink_bps(gain)])
    assert goodput_bps == pytest.approx(PAYLOAD * expected_bps, abs=11200)
    assert (np.diff(expected_bps, axis=0) <= 0).all() and not goodput_bps[-1].any()
    assert expected_bps[0].tolist() == pytest.approx([36.696e6] * 2)  # the standard's peak


def test_blocks_are_shared_equally_after_the_light_users_have_theirs():
    step = network([[70], [110], [120], [100]], [[5e7] * 2] * 3 + [[5e5] * 2])
    assert settled_bps(step)[3] == pytest.approx(5e5, rel=0.03)
    service = step()
    assert service.cell_load == pytest.approx(1, abs=0.01)
    assert service.airtime[:3, DOWN] == pytest.approx(service.airtime[0, DOWN], rel=0.02)


def test_tdd_divides_the_time_and_backhaul_caps_the_cell():
    fdd_bps = settled_bps(network([[80]] * 2, 5e7))
    tdd_bps = settled_bps(network([[80]] * 2, 5e7, tdd_uplink_share=0.3))
    assert tdd_bps == pytest.approx(fdd_bps * [0.3, 0.7], rel=0.01)
    capped_bps = settled_bps(network([[80]] * 2, 5e7), backhaul_bps=[4e6])
    assert capped_bps == pytest.approx(np.full((2, 2), 2e6 * PAYLOAD), rel=0.02)


def test_interference_follows_the_neighbours_load_and_stays_on_its_carrier():
    def beside(neighbour_bps, channels=None):
        step = network(
            [[100, 106], [106, 100]], [[5e7] * 2, [neighbour_bps] * 2], channels=channels
        )
        return settled_bps(step)[0]

    idle_bps, light_bps, full_bps = map(beside, (0, 1e6, 5e7))
    assert (idle_bps > light_bps).all() and (light_bps > full_bps).all()
    assert beside(5e7, [0, 1]) == pytest.approx(idle_bps)


def test_power_control_makes_up_for_its_share_of_the_loss_until_the_power_runs_out():
    step = network([[70, 300, 300], [300, 80, 300], [300, 300, 125]], (5e7, 0), alpha=0.7)
    settled_bps(step)
    power_dbm = to_db(step().power_w) + 30
    assert power_dbm == pytest.approx([-80 + 49 + 17, -80 + 56 + 17, 23], abs=0.1)


def test_the_slots_length_changes_a_rate_by_one_cqi_at_most():
    links = [[100, 108], [95, 115], [107, 100]], (6e6, 2e7)
    short, long = network(*links, slot_s=0.01), network(*links, slot_s=0.5)
    assert settled_bps(short, 100) == pytest.approx(settled_bps(long, 2), rel=0.1)


def test_a_handover_delays_traffic_and_a_failed_cell_carries_nothing():
    step = network([[90]], 2e6)
    assert step(away=[0.3]).delivery.in_time.all()
    late = step(away=[0.8]).delivery
    assert not late.in_time.any() and not late.loss.any()
    failed = [step(cell_power_w=[0.0]) for _ in range(7)][-1]
    assert not failed.phy_bps.any() and (failed.delivery.loss == 1).all()
    assert (step().delivery.goodput_bps > 8e6).all()


@pytest.mark.parametrize("seed", range(3))
def test_the_estimate_of_a_cells_load_is_near_the_schedulers(seed):
    rng = np.random.default_rng(seed)
    cell, demand_bps = np.arange(12) % 3, np.tile([1.5e6, 1e5], (12, 1))
    loss_db = rng.uniform(85, 100, (12, 1)) + rng.uniform(12, 25, (12, 3)) * (1 - np.eye(3)[cell])
    step = network(loss_db, demand_bps)
    load = np.mean([step().cell_load for _ in range(20)][10:], axis=0)
    carrier, one = Carrier(CarrierKeys()), np.ones(3)
    used = utilisation(carrier, one, from_db(-loss_db), cell, 0.2, one, demand_bps, np.inf * one)
    assert used == pytest.approx(load[cell], rel=0.2)


def test_a_cell_that_does_not_exist_is_refused():
    with pytest.raises(ValueError, match="one of 1 cells"):
        network([[90]], 0)(cell=[1])
