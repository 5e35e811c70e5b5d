import itertools
import math
import os
import subprocess
import sys

import pytest
from fake_supplicant import DOCK, HALL, STORE, FakeSupplicant
from hypothesis import given, settings
from hypothesis import strategies as st

from iort.deployment.checks import wifi_interface_of
from iort.deployment.wifi.driver import Request, WifiDriver
from iort.errors import InputError

STRANGER = "02:00:00:00:77:00"
WATCHING = {"ATTACH", "STATUS", "SIGNAL_POLL", "PKTCNT_POLL", "BSS"}


def number(bssid):
    return int(bssid.replace(":", ""), 16) if bssid else -1


class Robot:
    """A driver on a clock of its own, with a station that is heard whenever it asks."""

    def __init__(self, example, folder, **changes):
        scenario = example("wifi", deployment__wifi__control_dir=str(folder), **changes)
        self.wifi, self.now_s, self.request = FakeSupplicant(folder / "w"), 100.0, None
        self.driver = WifiDriver(scenario, "w", lambda: self.request, lambda: self.now_s)
        self.step()

    def step(self, seconds=0.25):
        for _ in range(round(seconds * 4)):
            self.now_s += 0.25
            self.report = self.driver.step()

    def ask(self, bssid, seconds=0.25, scan=False):
        for _ in range(round(seconds * 4)):
            self.request = Request(self.now_s, number(bssid), 0.001, scan)
            self.step()

    def close(self):
        self.driver.close()
        self.wifi.close()


@pytest.fixture
def robot(example, tmp_path_factory):
    robot = Robot(example, tmp_path_factory.mktemp("w"))
    yield robot
    robot.close()


def test_unarmed_it_only_watches(robot):
    robot.wifi.air_dbm[STRANGER] = -30
    robot.wifi.scan()
    robot.step(2)
    report = robot.report
    assert (report.cell_id, report.rssi_dbm, report.uplink_phy_bps) == (number(DOCK), [-70], [65e6])
    assert (report.scan_rssi_dbm, report.scan_age_s) == ([-70, -50, -80], 1.75)
    assert report.power_w == report.goodput_bps == []  # it measured neither
    assert {command.split()[0] for command in robot.wifi.commands} == WATCHING


@pytest.mark.parametrize(
    ("target", "reason"),
    [(STORE, "-80 dBm is under"), (HALL, "did not hear it"), (STRANGER, "does not list it")],
)
def test_it_says_why_it_does_not_roam(robot, target, reason):
    robot.wifi.air_dbm[STRANGER] = -30
    robot.wifi.scan()
    robot.step(4)
    del robot.wifi.air_dbm[HALL]  # which stays in the table of results
    robot.ask(target, 2)
    assert reason in robot.driver.roam_problem()
    assert not robot.wifi.asked("ROAM")


def test_a_failed_access_point_is_left_alone_for_longer_each_time(robot):
    def vanish_between_scan_and_roam(command):
        if command.startswith("SCAN"):
            robot.wifi.air_dbm[HALL] = -50
        if command.startswith("ROAM"):
            del robot.wifi.air_dbm[HALL]
            times_s.append(robot.now_s)

    robot.wifi.before, times_s = vanish_between_scan_and_roam, []
    robot.ask(HALL, 94)
    assert [round(b - a, -1) for a, b in itertools.pairwise(times_s)] == [30, 60]
    assert robot.driver.roam_problem() == "hall is not tried for 120 s: it could not associate"
    assert robot.report.cell_id == number(DOCK)


@pytest.mark.parametrize(
    ("heard_for_s", "disarmed", "end"), [(0, False, DOCK), (0, True, HALL), (2, False, HALL)]
)
def test_it_goes_back_only_from_a_roam_that_lost_the_station(robot, heard_for_s, disarmed, end):
    while not robot.wifi.asked("ROAM"):
        robot.ask(HALL)
    robot.ask(None, heard_for_s)
    robot.request = None if disarmed else robot.request
    robot.step(20)
    assert robot.wifi.bssid == end
    robot.wifi.commands.clear()
    robot.step(20)
    assert {command.split()[0] for command in robot.wifi.commands} <= WATCHING


def test_a_scan_that_meets_the_loss_of_the_link_is_followed_by_one_that_reconnects(robot):
    def lose_link(command):
        if command.startswith("SCAN"):
            robot.wifi.bssid = None

    robot.wifi.before = lose_link
    robot.ask(HALL, 5, scan=True)
    assert robot.wifi.asked("SCAN") == ["SCAN TYPE=ONLY only_new=1 freq=5180,5200,5220", "SCAN"]
    assert robot.driver.link_problem == "it has no access point"


KILLED_IN_A_SCAN = """
import os, sys
from iort.deployment.wifi.supplicant import Supplicant
supplicant = Supplicant(sys.argv[1])
supplicant.scan_only([5180])
os.kill(os.getpid(), 9)
"""


def test_that_scan_follows_even_if_the_driver_is_killed(robot, until):
    robot.wifi.bssid = None
    subprocess.run([sys.executable, "-c", KILLED_IN_A_SCAN, robot.wifi._path], check=False)
    until(lambda: robot.wifi.asked("SCAN")[1:] == ["SCAN"])


def test_it_outlives_a_restart_of_wpa_supplicant(robot):
    path = robot.wifi._path
    robot.wifi.close()
    robot.step(0.5)
    assert robot.report is None
    assert f"does not answer on {path}: No such file" in robot.driver.problem
    robot.wifi = FakeSupplicant(path)
    robot.ask(HALL, 1)
    assert (robot.driver.problem, robot.report.cell_id) == ("", number(HALL))


BSSIDS = st.sampled_from([DOCK, HALL, STORE, STRANGER])
STEPS = st.one_of(
    st.tuples(st.just("ask"), BSSIDS | st.none(), st.sampled_from([0.25, 1, 6]), st.booleans()),
    st.tuples(st.just("level"), BSSIDS, st.sampled_from([None, -76, -75, -40])),
    st.tuples(st.sampled_from(["silence", "disarm", "own scan"])),
    st.tuples(st.just("own roam"), BSSIDS | st.none()),
)


@settings(max_examples=25)
@given(steps=st.lists(STEPS, min_size=10, max_size=25))
def test_whatever_happens_each_roam_keeps_the_rules(example, tmp_path_factory, steps):
    robot = Robot(example, tmp_path_factory.mktemp("w"))
    wifi, roams, last_scan = robot.wifi, [], (-math.inf, {})

    def note(command):
        nonlocal last_scan
        if command.startswith("SCAN"):
            last_scan = (robot.now_s, dict(wifi.air_dbm))
        if command.startswith("ROAM"):
            roams.append((robot.now_s, command.split()[1], robot.request, *last_scan))

    wifi.before = note
    for kind, *given_values in steps:
        if kind == "ask":
            robot.ask(*given_values)
        elif kind == "level":
            levels = wifi.air_dbm | dict([given_values])
            wifi.air_dbm = {bssid: level for bssid, level in levels.items() if level}
        elif kind == "own roam":
            wifi.connect(*given_values)
        elif kind == "own scan":
            note("SCAN")
            wifi.scan()
            robot.step()
        else:
            robot.request = None if kind == "disarm" else robot.request
            robot.step(7)
    robot.close()
    for time_s, target, request, scan_s, heard_dbm in roams:
        assert request is not None and target != STRANGER
        assert time_s - scan_s <= 3.25 and heard_dbm[target] >= -75
    assert all(later[0] - earlier[0] >= 5 for earlier, later in itertools.pairwise(roams))
    assert {c.split()[0] for c in wifi.commands} <= WATCHING | {"SCAN", "ROAM", "DETACH"}


def test_the_driver_runs_only_where_it_is_asked_for_and_can_work(example):
    def interface(name, given, **changes):
        scenario = example(name, **changes)
        return wifi_interface_of(scenario.fleet.members()[0], scenario, given)

    assert (interface("wifi", ""), interface("wifi", "wlp2s0")) == ("", "wlp2s0")
    with pytest.raises(InputError, match="not the name of an interface"):
        interface("wifi", "../wlan0")
    with pytest.raises(InputError, match=r"needs radio\.access: wifi"):
        interface("lab", "wlan0")
    with pytest.raises(InputError, match=r"cells\.0\.radio_id.*BSSID"):
        interface("wifi", "wlan0", cells=[{"name": "ap", "x_m": 1, "y_m": 1}])


IW = """#!/bin/sh
case "$*" in
    *info) printf '\\ttxpower %s dBm\\n' "$(cat {0}/power)" ;;
    *) [ -e {0}/forbidden ] && {{ echo 'Operation not permitted' >&2; exit 1; }}
       echo $((${{6:-2000}} / 100)) > {0}/power ;;
esac
"""


@pytest.mark.parametrize("forbidden", [False, True])
def test_power_stays_enough_to_be_heard_and_returns_to_its_old_limit(
    example, tmp_path_factory, monkeypatch, forbidden
):
    folder = tmp_path_factory.mktemp("w")
    (folder / "iw").write_text(IW.format(folder))
    (folder / "iw").chmod(0o755)
    (folder / ("forbidden" if forbidden else "allowed")).touch()
    (power := folder / "power").write_text("17\n")
    monkeypatch.setenv("PATH", f"{folder}:{os.environ['PATH']}")
    robot = Robot(example, folder, deployment__wifi__set_power=True)
    robot.ask(None, 0.5)  # for 0 dBm, where 90 dB are lost on the way
    assert power.read_text() == ("17\n" if forbidden else "15\n")
    assert ("CAP_NET_ADMIN" in robot.driver.power_problem) == forbidden
    robot.step(1)
    assert power.read_text() == "17\n"
    robot.close()
