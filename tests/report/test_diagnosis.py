"""The cause that a report names, against one that is worked out here from each row of links.csv."""

import csv
import math
from collections import Counter, defaultdict

import numpy as np
import pytest

from iort.results.folder import claim_folder
from iort.results.outages import Outages
from iort.results.recorder import Recorder
from iort.results.report.run import write_run_report
from iort.runtime.loop import run_slots
from iort.scenario.loading import load_scenario
from iort.warehouse.uplink import Uplink

ROUNDING = 0.02  # links.csv has levels to 0.01 dB, so two causes that close are equal


@pytest.fixture
def reported(tmp_path, monkeypatch, report_data):
    """Runs a scenario, with a replay that keeps every slot, and gives the report's data."""
    monkeypatch.setattr("iort.results.replay.MOST_FRAMES", 4000)
    monkeypatch.setattr("iort.results.replay.MOST_SAMPLES", 100_000)

    def run(scenario):
        recorder = Recorder(scenario, claim_folder(scenario, tmp_path))
        for outcome in run_slots(scenario):
            recorder.add(outcome)
        recorder.close()
        write_run_report(tmp_path, give_up=lambda: True)
        return report_data(tmp_path)

    return run


def db(ratio):
    return 10 * math.log10(ratio)


def ofdma_causes(scenario):
    """Each is how many dB of the link budget it takes."""
    radio = scenario.radio
    noise_dbm, last_cell = radio.noise_dbm_hz + db(radio.bandwidth_hz), {}

    def needed_db(share):
        return db(2 ** (radio.qos_bps_hz / share) - 1)

    def causes(row, before, _):
        if before and before["cell"] >= 0:
            last_cell[row["robot"]] = before["cell"]
        if row["qos_met"]:
            return None
        needed_dbm = needed_db(1) + noise_dbm + row["path_loss_db"]
        if row["cell"] < 0 or not row["power_w"]:
            return {"out of range": needed_dbm - radio.cell_power_dbm, "no subchannel": 0}
        moved = last_cell.get(row["robot"], row["cell"]) != row["cell"]
        receiving = 1 - moved * radio.handover_interruption_s / scenario.slot_s
        passed = row["rate_bps_hz"] / receiving / math.log2(1 + 10 ** (row["sinr_db"] / 10))
        return {
            "weak signal": needed_dbm - db(1000 * row["power_w"]),
            "fade": -row["fading_db"],
            "interference": db(1 + 10 ** ((row["interference_dbm"] - noise_dbm) / 10)),
            "handover": needed_db(receiving) - needed_db(1),
            "backhaul": needed_db(passed) - needed_db(1),
        }

    return causes


def noma_causes(scenario):
    uplink = Uplink(scenario)

    def excess_db(row):
        """Of the power that it needs over its limit, without fading."""
        level_dbm = db(1000 * uplink.level_w[int(row["subchannel"])])
        return level_dbm + row["path_loss_db"] - scenario.radio.max_power_dbm

    def silent(row):
        return not row["power_w"] and excess_db(row) > row["fading_db"] - ROUNDING / 2

    def causes(row, _, slot):
        if row["qos_met"]:
            return None
        if silent(row):
            return {"fade": -row["fading_db"], "path loss": excess_db(row)}
        senders = sum(each["subchannel"] == row["subchannel"] and not silent(each) for each in slot)
        return {"overloaded ring" if senders > uplink.capacity_robots else "backlog": 1}

    return causes


def wifi_causes(scenario):
    """Each is the percentage of the slot that it takes."""
    assert scenario.radio.roam_s == scenario.slot_s
    packet_bps = 8 * scenario.radio.queue.packet_bytes / scenario.slot_s

    def causes(row, before, _):
        if row["qos_met"]:
            return None
        if row["cell"] < 0:
            return {"no cell": 100}
        if not row["rate_bps_hz"] or row["rssi_dbm"] == -math.inf:
            return {"lost link": 100}
        sent = round(row["throughput_bps"] / packet_bps)
        lost = round((row["uplink_lost_bps"] + row["downlink_lost_bps"]) / packet_bps)
        waiting = before["queue_packets"] if before else 0
        offered = sent + lost + row["queue_packets"] - waiting
        room = row["rate_bps_hz"] * 1e6 * scenario.cells[int(row["cell"])].width_mhz / packet_bps
        found = {}
        if row["away_share"]:
            found["scan" if before and before["cell"] == row["cell"] else "roam"] = row[
                "away_share"
            ]
        if max(row["cell_load"], offered / room) >= 0.85:
            found |= {"slow link": offered / room, "busy cell": row["cell_load"] - sent / room}
        backlog = sent >= offered and waiting > (offered / 2 if lost else 0)
        percentages = {name: 100 * share for name, share in found.items()}
        return percentages or {"backlog" if backlog else "frame collisions": 100}

    return causes


def slots_in(folder):
    slots = defaultdict(list)
    with (folder / "links.csv").open() as file:
        for row in csv.DictReader(file):
            numbers = {key: float(text or "-inf") for key, text in row.items() if key != "robot"}
            slots[row["time_s"]].append(row | numbers)
    return list(slots.values())


@pytest.mark.parametrize(
    ("preset", "keys", "causes_of"),
    [
        ("disaster_field", {}, ofdma_causes),
        ("warehouse", {}, noma_causes),
        ("warehouse_wifi", {}, wifi_causes),
        ("warehouse_wifi", {"allocator.name": "stock", "duration_s": 25}, wifi_causes),
    ],
)
def test_each_slot_below_qos_gets_its_largest_cause(preset, keys, causes_of, reported, tmp_path):
    scenario = load_scenario(preset, keys)
    data, causes, counts = reported(scenario), causes_of(scenario), Counter()
    names, slots = [cause["name"] for cause in data["causes"]], slots_in(tmp_path)
    previous = [[None] * len(slots[0]), *slots[:-1]]
    for named, slot, earlier in zip(data["frames"]["cause"], slots, previous, strict=True):
        for cause, row, before in zip(named, slot, earlier, strict=True):
            if sizes := causes(row, before, slot):
                assert cause >= 0
                assert sizes.get(names[cause], -math.inf) >= max(sizes.values()) - ROUNDING, row
                counts[names[cause]] += 1
            else:
                assert cause == -1
    print(f"{preset} {keys}: {counts.total()} slots below QoS: {counts.most_common()}")
    assert len(counts) >= 3
    assert data["frames"]["slots_by_cause"].sum(axis=0).tolist() == [counts[name] for name in names]


SLOW_BACKHAUL = {"cells": [{"name": "a", "x_m": 0, "y_m": 0, "backhaul_bps": 1e6}], "events": []}
SLOW_BACKHAUL |= {"fleet.robots": [], "fleet.size": 2, "site.radius_m": 100, "site.ruins": []}
NO_CELLS = {"events": [{"time_s": 1, "cell": f"ap_{n}", "action": "fail"} for n in range(1, 7)]}


@pytest.mark.parametrize(
    ("preset", "keys", "cause"),
    [
        ("disaster", {"radio.backhaul_bps_hz": 1.01, "allocator.name": "nearest"}, "backhaul"),
        ("disaster", {"radio.subchannels": 1}, "no subchannel"),
        ("disaster_lte", SLOW_BACKHAUL, "backhaul"),
        ("warehouse_wifi", {"traffic.uplink_bps": 1e7}, "busy cell"),
        ("warehouse_wifi", NO_CELLS | {"duration_s": 1.9}, "lost link"),
    ],
)
def test_what_was_done_to_a_scenario_is_named_as_the_main_cause(preset, keys, cause, reported):
    data = reported(load_scenario(preset, {"duration_s": 2, "allocator.name": "max_sinr"} | keys))
    assert data["causes"][data["occurring_causes"][0]]["name"] == cause


def jammed_in_bursts(deadline_s):
    """`edge` is held on a far cell, and loses its downlink whenever the cell beside it sends."""
    cells = [{"name": "far", "x_m": -200, "y_m": 0}, {"name": "near", "x_m": 100, "y_m": 0}]
    cells = [cell | {"channel": 640_001} for cell in cells]
    robots = [{"name": "edge", "start_m": [50, 0]}, {"name": "loud", "start_m": [110, 0]}]
    robots[1]["traffic"] = {"downlink_bps": 3e5}
    cells[0]["offset_db"], cells[1]["offset_db"], cells[1]["power_dbm"] = 24, -24, 45
    keys = {
        "radio.access": "cellular",
        "cells": cells,
        "site.ruins": [],
        "fleet": {"size": 2, "robots": robots},
        "mobility.speed_kmh": 0,
        "traffic": {"uplink_bps": 0, "downlink_bps": 1e6, "deadline_s": deadline_s},
        "allocator.name": "a3",
        "duration_s": 4,
    }
    return load_scenario("disaster", keys)


def test_a_robot_whose_packets_pass_between_bursts_of_interference_is_at_qos(reported):
    frames = reported(jammed_in_bursts(0.15))["frames"]
    assert frames["cell"][-1].tolist() == [0, 1] and (frames["subchannel"] == 640_001).all()
    assert (frames["cause"][10:] == -1).all()


def test_a_backhaul_that_has_no_limit_is_not_blamed(reported):
    data = reported(jammed_in_bursts(0.02))
    named = {data["causes"][cause]["name"] for cause in data["occurring_causes"]}
    assert "unsteady link" in named and "backhaul" not in named


@pytest.mark.parametrize("block", [1, 7, 200])
def test_the_longest_outages_are_found_however_the_slots_come(block):
    rng = np.random.default_rng(0)
    cause = np.where(rng.random((200, 4)) < 0.8, rng.integers(3, size=(200, 4)), -1)
    outages, expected = Outages(4, 3), []
    for first in range(0, 200, block):
        outages.add(np.arange(200.0)[first : first + block], cause[first : first + block])
    for robot, own in enumerate(cause.T):
        edges = np.flatnonzero(np.diff(own >= 0, prepend=False, append=False))
        for start, end in edges.reshape(-1, 2):
            expected.append((robot, start, np.bincount(own[start:end], minlength=3).tolist()))
    expected.sort(key=lambda each: (-sum(each[2]), each[1], each[0]))
    assert outages.longest() == expected[:10]
