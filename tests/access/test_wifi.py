import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from iort.access.traffic import DOWN, UP, QueueKeys, Traffic, TrafficKeys
from iort.access.wifi.network import Wifi
from iort.access.wifi.phy import ChannelKeys, Phy, WifiKeys, rates_bps
from iort.access.wifi.robot_gains import RobotGains
from iort.scenario.schema import ImpossibleValueError

MEDIUM = Path(__file__).parents[2] / "src/iort/iort/access/wifi/medium.py"  # compiled, it is closed
ns3 = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/wifi_ns3.py")))


def lone(distance_m, bps, standard="ax", deadline_s=np.inf):
    """A function that steps one robot on one access point."""
    none, rng = np.zeros((1, 1)), np.random.default_rng(0)
    wifi = Wifi(Phy(WifiKeys(standard), [ChannelKeys()]), none, QueueKeys(), [deadline_s], rng)
    gain = ns3.mean_gain(np.array([[distance_m]]), none)

    def step(cell=0, away=0.0, cell_power_w=0.04, slot_s=0.1):
        return wifi.step(gain, none, [cell], [0.04], [cell_power_w], [away], [bps], slot_s)

    return step


def test_goodput_and_delay_agree_with_ns3():
    cases = ns3.read_cases(ns3.VECTORS)
    _, each, delay = np.array([ns3.errors(case, ns3.predict(case, range(4))) for case in cases]).T
    assert np.median(each) < 0.05
    assert np.quantile(each, 0.9) < 0.22  # under 0.2 needs the mean of more than four runs
    assert np.median(each[[case["family"] == "hidden" for case in cases]]) < 0.10
    assert np.nanmedian(delay) < 1.5


@pytest.mark.parametrize("seed", range(10))
def test_no_more_is_delivered_than_offered_and_no_channel_is_busy_over_all_the_time(seed):
    rng = np.random.default_rng(seed)
    robots, cells, slot_s = 12, 4, rng.choice([0.002, 0.1, 0.5])
    ap_m = rng.uniform(0, 60, (cells, 3))
    channels = [ChannelKeys(2.4, rng.integers(1, 12), rng.choice([20, 40])) for _ in ap_m]
    traffic = Traffic([TrafficKeys(*10 ** rng.uniform(4, 7.5, 2), 0.5) for _ in range(robots)], rng)
    phy = Phy(WifiKeys(), channels)
    wifi = Wifi(phy, ns3.mean_gain(ap_m, ap_m), QueueKeys(), [0.1] * robots, rng)
    between = RobotGains(phy, robots, ns3.mean_gain)
    offered_bits = delivered_bits = 0
    for _ in range(30):
        robot_m, cell = rng.uniform(0, 60, (robots, 3)), rng.integers(-1, cells, robots)
        gain, offered_bps = ns3.mean_gain(robot_m, ap_m), traffic.step(slot_s)
        powers_w = rng.uniform(0, 0.1, robots), rng.choice([0, 0.1, 0.1], cells)
        robot_gain, away = between.update(robot_m, cell, gain, 0.1), rng.choice([0, 0.5, 1], robots)
        slot = wifi.step(gain, robot_gain, cell, *powers_w, away, offered_bps, slot_s)
        offered_bits += offered_bps * slot_s
        delivered_bits += slot.delivery.goodput_bps * slot_s
        assert (delivered_bits + slot.delivery.backlog_bits <= offered_bits + 1e-3).all()
        assert not slot.delivery.goodput_bps[(cell < 0) | (away == 1)].any()
        for share in (slot.busy, slot.airtime, slot.delivery.loss):
            assert ((share >= 0) & (share <= 1 + 1e-9)).all()
    assert delivered_bits.sum() > 0


@pytest.mark.parametrize("standard", ["n", "ac", "ax"])
@pytest.mark.parametrize("way", [UP, DOWN])
def test_a_lone_robots_goodput_never_rises_with_distance(standard, way):
    steps = [lone(m, 2e8 * np.eye(2)[way], standard) for m in np.arange(1.0, 60.0)]
    goodput_bps = [step(slot_s=1.0).delivery.goodput_bps[0, way] for step in steps]
    assert (np.diff(goodput_bps) <= 0).all()
    assert goodput_bps[0] > 5e7 and goodput_bps[-1] == 0


def test_the_slots_length_does_not_change_the_result():
    short, long = lone(20.0, (3e7, 1e7)), lone(20.0, (3e7, 1e7))
    mean_bps = np.mean([short(slot_s=0.001).delivery.goodput_bps for _ in range(500)], axis=0)
    assert mean_bps == pytest.approx(long(slot_s=0.5).delivery.goodput_bps, rel=0.002)


def test_time_off_the_channel_delays_traffic_past_its_deadline_and_loses_none():
    step = lone(10.0, (2e6, 2e6), deadline_s=0.05)
    assert step(away=0.3).delivery.in_time.all()
    late = step(away=0.8).delivery
    assert not late.in_time.any() and not late.loss.any() and (late.delay_s > 0.02).all()
    assert step().delivery.in_time.all()


def test_a_failed_access_point_carries_nothing_until_it_returns():
    step = lone(10.0, (2e6, 2e6))
    failed = [step(cell_power_w=0.0) for _ in range(7)][-1]
    assert (failed.mcs == -1).all() and (failed.delivery.loss == 1).all()
    assert (step().delivery.goodput_bps > 8e6).all()


def test_bursts_keep_their_mean_rate():
    traffic = Traffic([TrafficKeys(1e6, 0, 0.25, 0.2)] * 100, np.random.default_rng(0))
    offered_bps = np.array([traffic.step(0.1)[:, UP] for _ in range(200)])
    assert offered_bps.mean() == pytest.approx(1e6, rel=0.05)
    assert offered_bps.min() == pytest.approx(0) and offered_bps.max() == pytest.approx(4e6)


def test_rates_and_channels_are_the_standards():
    assert rates_bps("n", 20, 1).max() == pytest.approx(65e6)
    assert rates_bps("ac", 80, 2).max() == pytest.approx(780e6)
    assert rates_bps("ax", 160, 2).max() == pytest.approx(2402e6, rel=1e-4)
    channels = [ChannelKeys(5, 44, 80), ChannelKeys(5, 36), ChannelKeys(5, 52)]
    assert Phy(WifiKeys(), channels).overlap.tolist() == [[1, 0.25, 0], [1, 1, 0], [0, 0, 1]]
    with pytest.raises(ImpossibleValueError, match="no channel 132 of 160 MHz"):
        ChannelKeys(5, 132, 160)


@pytest.mark.parametrize(("robots", "expected"), [(3, [9, 3]), (103, [4, 101**2, 2])])
def test_gains_between_robots_are_asked_for_only_when_they_have_changed(robots, expected):
    pairs = []

    def counted(from_m, to_m):
        pairs.append(len(from_m) * len(to_m))
        return ns3.mean_gain(from_m, to_m)

    between = RobotGains(Phy(WifiKeys(), [ChannelKeys(), ChannelKeys(5, 52)]), robots, counted)
    robot_m, gain = 10 * np.eye(robots, 3), np.full((robots, 2), 1e-7)
    cell = (np.arange(robots) >= 2).astype(int)  # a large fleet leaves out the other channel
    for move_m in (0, 1, 2):
        robot_m[0, 0] += move_m
        robot_gain = between.update(robot_m, cell, gain, 0.04)
    assert pairs == expected
    assert robot_gain[1, 0] == ns3.mean_gain(robot_m, robot_m)[1, 0]


def test_a_cell_that_does_not_exist_is_refused():
    with pytest.raises(ValueError, match="one of 1 cells"):
        lone(10.0, (0, 0))(cell=1)


def test_only_a_robot_that_locks_on_to_a_frame_waits_for_its_acknowledgement():
    def first_chance_s(*gains):
        """Of robot 2, which hears robots 0 and 1 start together with these gains."""
        phy = Phy(WifiKeys(), [ChannelKeys()])
        medium = runpy.run_path(str(MEDIUM))["Medium"](phy, 3, np.zeros((1, 1)))
        kind = runpy.run_path(str(MEDIUM.with_name("backoff.py")))["Backoff"]
        backoff, between = kind(medium, np.random.default_rng(0)), np.zeros((3, 3))
        medium.cell[:], medium.power_w[:], between[:2, 2] = 0, 0.04, gains
        medium.open(np.full((3, 1), 1e-7), between)
        medium.gather(0, 0.0)
        backoff.gather(0.0, 0.1)
        backoff.request(2, 0.0)
        for robot in (0, 1):
            backoff.event_s[robot] = 2e-3
            medium.begin(robot, 3, 0.0, 0.0, 2e-3)
            backoff.reserve(robot, 0.0, 2e-3, 2e-3 + 48e-6)
        return backoff.event_s[2]

    collided_s = first_chance_s(1e-7, 1e-7)
    assert collided_s == pytest.approx(2e-3 + 43e-6)
    assert first_chance_s(1e-6, 1e-7) == pytest.approx(collided_s + 48e-6)
    assert first_chance_s(1e-7, 1e-6) == pytest.approx(collided_s + 48e-6)


def test_a_strong_frame_is_received_over_a_collision_that_hid_both_preambles():
    # Three robots that cannot hear each other. The third is 20 dB stronger at the access point.
    def received(weak_robots):
        medium = runpy.run_path(str(MEDIUM))["Medium"](Phy(WifiKeys(), [ChannelKeys()]), 3, none)
        medium.cell[:], medium.power_w[:] = 0, 0.04
        medium.open(np.array([[1e-8], [1e-8], [1e-6]]), np.zeros((3, 3)))
        medium.gather(0, 0.0)
        for robot, start_s in [*((weak, 0.0) for weak in weak_robots), (2, 1e-3)]:
            medium.fill(robot, 10, start_s, 2e-4)
            medium.begin(robot, 3, 4e-9, start_s, start_s + 2e-3)
        return medium.end(2, 3e-3)

    none = np.zeros((1, 1))
    assert received([0]) == 0  # the access point stays with the frame that it caught
    assert received([0, 1]) == 10


def test_cells_share_a_group_if_a_chain_of_overlapping_channels_joins_them():
    channels = [(2.4, 7, 20), (5, 44, 20), (2.4, 1, 20), (5, 52, 20), (2.4, 4, 20), (5, 36, 80)]
    channels += [(2.4, 11, 20), (5, 36, 20)]
    group = Phy(WifiKeys(), [ChannelKeys(*channel) for channel in channels]).group
    assert group.tolist() == [0, 2, 0, 3, 0, 2, 1, 2]
