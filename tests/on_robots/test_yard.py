"""One deployment, taken from shadow mode through every fault. The tests run in this order.

They show that each thing happens. benchmarks/deployment.py measures how soon.
"""

import json
import sys
import time
from importlib.util import find_spec
from itertools import groupby

import numpy as np
import psutil
import pytest
import yaml

from iort.core.slot import LATE

DRIVEN, OWN_DRIVERS = ("rover_1", "rover_2"), ("scout", "mule")
CLOCK_AHEAD = ("faketime", "--exclude-monotonic", "-f", "+5s")
MOODY = """
import time
from pathlib import Path
from iort.disaster.allocators.search import Search
from iort.disaster.contract import Allocation
class Moody(Search):
    def allocate(self, observation):
        good, mood = super().allocate(observation), Path("mood").read_text()
        time.sleep(3600 * (mood == "hang"))
        factor = {"nan": float("nan"), "loud": 1e9, "raise": None}.get(mood, 1)
        size = 2 if mood == "short" else None
        return Allocation(good.cell[:size], good.subchannel, good.power_w * factor)
"""


@pytest.fixture(scope="module")
def site(make_site):
    site = make_site("yard")
    # The robots' own copy lists the cells and the robots in another order.
    own = yaml.safe_load(site.file.read_text())
    own["cells"].reverse()
    own["fleet"]["robots"].reverse()
    (own_file := site.folder / "own.yaml").write_text(yaml.safe_dump(own))
    for name in site.robots:
        site.start_base(name, *(["--wander", 0.5] if name in OWN_DRIVERS else []))
        site.start_on_board(name, *(CLOCK_AHEAD if name == "rover_2" else ()), file=own_file)
    site.start_station()
    site.until(lambda: {row["robot"] for row in site.rows()} == site.robots.keys())
    return site


def start_drivers(site, log):
    program = (sys.executable, site.file.with_name("replay_driver.py"), site.file)
    return {n: site.hosts[n].start("drivers.log", *program, n, log) for n in site.robots}


def fill_the_disk_for_a_while(site):
    """As the station sees it: none of its files can grow."""
    station, listener = psutil.Process(site.station.pid), site.start_listener()
    site.until(lambda: site.trace("listener", "fault"))
    limits = station.rlimit(psutil.RLIMIT_FSIZE)
    station.rlimit(psutil.RLIMIT_FSIZE, (site.result("links.csv").stat().st_size + 100, limits[1]))
    since_s = time.monotonic()
    site.until(lambda: len(site.trace("listener", "fault", since_s)) > 15)
    station.rlimit(psutil.RLIMIT_FSIZE, limits)
    listener.kill()
    site.wait_slots(3)


def test_this_is_a_robots_python():
    assert sys.version_info[:2] == (3, 12)
    assert [name for name in ("torch", "gz", "iort_gazebo") if find_spec(name)] == []


def test_unarmed_it_decides_and_records_and_commands_nothing(site):
    site.wait_slots(15)
    log = site.folder / "shadow.jsonl"
    log.write_text("\n".join(site.result("channels.jsonl").read_text().splitlines()[-6:-1]))
    site.drivers = start_drivers(site, log)
    site.wait_slots(30)
    assert all(row["cell"] != "-1" for row in site.rows()[-40:])
    assert {row["applied_cell"] for row in site.rows()} == {""}
    assert [site.trace(name, "command") for name in site.robots] == [[]] * 4
    assert len(site.iort("allocate", site.file, log).splitlines()) == 5


def test_with_the_radio_armed_drivers_apply_and_nothing_moves(site):
    site.arm("radio", site.robots)
    site.until(lambda: all(row["applied_cell"] for row in site.rows()[-4:]))

    def applied_as_chosen():
        return all(float(row["applied_cell"] or -2) == int(row["cell"]) for row in site.rows()[-4:])

    site.until(applied_as_chosen)
    assert [site.trace(name, "command") for name in site.robots] == [[]] * 4


def test_a_measured_radio_assigns_no_unheard_cell_and_outlasts_a_full_disk(site):
    site.start_station("--radio", "measured")
    site.until(lambda: [bool(row["measured_rsrp_dbm"]) for row in site.rows()[-4:]] == [True] * 4)
    site.until(lambda: len(site.rows("survey.csv")) >= 20)  # enough for a first map
    site.drivers["mule"].kill()
    site.until(lambda: [row["cell"] == "-1" for row in site.rows()[-4:]] == [0, 1, 0, 0])
    site.wait_slots(3)
    fill_the_disk_for_a_while(site)
    summary = site.end_station()
    assert min(summary["faults"]["mule channel"], summary["faults"]["recorder"]) >= 1
    assert summary["unrecorded_slots"] >= 5
    assert site.result("learned_map.npz").exists()
    assert {row["robot"] for row in site.rows("survey.csv")} == site.robots.keys()
    lines = map(json.loads, site.result("channels.jsonl").read_text().splitlines())
    slots = {line["time_s"]: line for line in lines}
    for row in site.rows():
        if row["cell"] != "-1" and (line := slots.get(float(row["time_s"]))):
            gain_db = line["gain_db"][line["robot"].index(row["robot"])]
            assert gain_db[int(row["cell"])][int(row["subchannel"])] is not None
    for driver in site.drivers.values():
        driver.kill()


def test_a_simulation_with_the_same_names_moves_no_armed_robot(site):
    site.start_station()
    site.arm("motion", DRIVEN)
    site.wait_moving(DRIVEN)
    killed_s = time.monotonic()
    site.station.kill()
    site.seconds_to_stop(DRIVEN, killed_s)
    since_s, peers = time.monotonic(), ";".join(site.addresses.values())
    command = (*site.IORT, "run", site.file, "--sim", "kinematic", "--duration", 3, "--json")
    printed = site.hosts["rover_1"].run("env", f"ROS_STATIC_PEERS={peers}", *command)
    assert json.loads(printed)["distance_m"] > 1
    for name in DRIVEN:
        assert {tuple(speeds) for _, *speeds in site.trace(name, "command", since_s)} == {(0, 0)}


def test_a_restarted_station_finds_the_robots_still_armed(site):
    site.start_station()
    assert site.wait_moving(DRIVEN) > 0


def test_a_cut_link_stops_the_robots_and_a_mended_one_starts_them(site):
    cut_s = time.monotonic()
    site.switch.run("ip", "link", "set", "station", "nomaster")
    assert site.seconds_to_stop(DRIVEN, cut_s) > 0
    site.switch.run("ip", "link", "set", "station", "master", "hub")
    assert site.wait_moving(DRIVEN) > 0


def test_a_stop_reaches_a_robot_that_was_away_and_survives_its_restart(site):
    site.switch.run("ip", "link", "set", "rover_1", "nomaster")
    since_s = time.monotonic()
    site.iort_until("stop", says=["rover_1: HAS NOT CONFIRMED", "rover_2: stopped"], code=1)
    site.station.kill()
    site.station.wait()
    site.start_station()
    site.switch.run("ip", "link", "set", "rover_1", "master", "hub")
    site.until(lambda: any(row["part"] == "rover_1 stop" for row in site.rows("events.csv")))
    site.seconds_to_stop(DRIVEN, since_s)

    site.on_board["rover_1"].kill()
    site.iort_until("arm", "motion", says=["rover_1: it is not being heard"], code=1)
    since_s = time.monotonic()
    site.start_on_board("rover_1")
    site.iort_until("arm", "motion", says=["rover_1: it is stopped"], code=1)
    site.iort_until("clear", says=[f"{name}: cleared" for name in DRIVEN])
    site.wait_slots(10)
    assert not any(any(each[1:]) for n in DRIVEN for each in site.trace(n, "command", since_s))


def test_a_failing_allocator_is_replaced_until_it_is_well(site):
    (site.folder / "moody.py").write_text(MOODY)
    (mood := site.folder / "mood").write_text("")
    site.start_station("--allocator", "moody.py:Moody")
    listener = site.start_listener()

    def wait_for_slots(count, with_fault):
        since_s = time.monotonic()

        def seen():
            return sum(with_fault(fault) for _, fault in site.trace("listener", "fault", since_s))

        site.until(lambda: seen() >= count)

    def recover():
        mood.write_text("")
        wait_for_slots(3, lambda fault: not fault)

    def allocator():
        children = psutil.Process(site.station.pid).children()
        (child,) = (each for each in children if "station_allocator" in " ".join(each.cmdline()))
        return child

    recover()
    for nonsense in ("nan", "short", "loud"):
        mood.write_text(nonsense)
        wait_for_slots(3, lambda fault: fault not in ("", LATE))
        recover()
    mood.write_text("raise")
    site.until(lambda: any("TypeError" in row["message"] for row in site.rows("events.csv")))
    wait_for_slots(3, lambda fault: fault == LATE)
    recover()
    for end_it in (lambda _: mood.write_text("hang"), psutil.Process.kill, psutil.Process.suspend):
        end_it(child := allocator())
        site.until(lambda child=child: not child.is_running())
        wait_for_slots(3, lambda fault: fault == LATE)
        recover()
    listener.kill()

    summary = site.end_station()
    assert summary["faults"]["allocator"] >= 6
    assert summary["refused_slots"] >= 9 and summary["late_slots"] >= 9
    for _, rows in groupby(site.rows(), lambda row: row["time_s"]):
        used = [(row["cell"], row["subchannel"], float(row["power_w"])) for row in rows]
        assert len({each[:2] for each in used}) == len(used)
        assert all(cell != "-1" for cell, _, _ in used)
        assert all(0 < sum(w for c, _, w in used if c == cell) < 0.2512 for cell, _, _ in used)


def test_it_goes_on_through_packet_loss(site):
    site.start_station()
    site.arm("motion", DRIVEN)
    site.wait_moving(DRIVEN)
    site.lose(20)
    since_s = time.monotonic()

    def keeps_moving(name):
        speeds_mps = [speed_mps for _, speed_mps, _ in site.trace(name, "command", since_s)]
        return len(speeds_mps) >= 100 and sum(each > 0.1 for each in speeds_mps[-100:]) > 50

    site.until(lambda: all(map(keeps_moving, DRIVEN)))
    site.lose(0)


def test_a_robot_whose_node_ends_is_left_at_zero(site):
    site.wait_moving(["rover_1"])
    site.on_board["rover_1"].terminate()
    site.on_board["rover_1"].wait(90)
    site.until(lambda: site.trace("rover_1", "command")[-1][1:] == (0, 0))
    site.until(lambda: "rover_1" not in {row["robot"] for row in site.rows()[-8:]})


def test_no_limit_was_ever_broken_and_no_self_driver_commanded(site):
    assert [site.trace(name, "command") for name in OWN_DRIVERS] == [[], []]
    for name in DRIVEN:
        times_s, speeds_mps, turns_rad_s = np.transpose(site.trace(name, "command"))
        assert 0.5 < max(speeds_mps) <= 0.8 + 1e-9
        assert max(map(abs, turns_rad_s)) <= 1
        assert min(speeds_mps) >= 0
        # A base that the machine held up has missed commands, and so sees a larger step.
        consecutive = np.diff(times_s) < 0.075
        assert (np.diff(speeds_mps)[consecutive] > 0.0501).sum() <= 1
