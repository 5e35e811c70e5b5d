"""The relay's queues and the Wi-Fi model together, as the two nodes couple them."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import pytest

from iort.access.relayed_links import RelayedLinks
from iort.roaming.contract import Association
from iort.runtime.setting import setting_named
from iort.scenario.loading import load_scenario

SLOTS, TICKS = 40, 10
MEANS = ("goodput_bps", "delay_s")
URGENT = {"priority": 1, "max_age_s": 0.1}


def run(camera_bps=0, *, flood_bps=0, max_age_s=None):
    """Robot a has a camera, or as much traffic of the scenario's. Robot b sends 2 Mbit/s."""
    topics = {
        "camera": {"max_age_s": max_age_s, "queue_bytes": 3_000_000},
        "command": URGENT | {"direction": "to_robot"},
        "alarm": URGENT,
    }
    a = {"name": "a", "start_m": [200, 0], "traffic": {"uplink_bps": flood_bps}}
    keys = {
        "radio": {"access": "wifi", "standard": "n"},
        "site.ruins": [],
        "cells": [{"name": "ap", "x_m": 100, "y_m": 0}],
        "fleet": {"size": 2, "drone_share": 0, "robots": [a, {"name": "b", "start_m": [200, 9]}]},
        "relay": [{"robot": "a", "topic": t, "type": "a/B", **k} for t, k in topics.items()],
    }
    scenario, setting = load_scenario("disaster", keys), setting_named("disaster")
    radio, poses = setting.radio(scenario), setting.roster(scenario).start
    relay, slots, ages_s = RelayedLinks(scenario, scenario.relay), [], defaultdict(list)
    sizes = {"a/command": 80, "a/alarm": 80, "a/camera": camera_bps // 800}
    for slot in range(SLOTS):
        radio.open(replace(poses, time_s=slot / 10))
        slots.append(radio.close(Association([0, 0])))
        radio.relayed_bps[0] = 10 * relay.open_slot(slots[-1])[0]
        for now_s in (slot + np.arange(TICKS) / TICKS) / 10:
            for name, size_bytes in sizes.items():
                relay.queue_of[name].offer(name, (name, now_s), size_bytes)
            for name, sent_s in relay.advance(now_s + 0.01001):
                ages_s[name].append(now_s + 0.01 - sent_s)
    camera_bps = 8 * relay.counts["a/camera"].delivered_bytes / (SLOTS / 10)
    uplink = {n: np.mean([getattr(s, n) for s in slots[10:]], 0)[:, 0] for n in MEANS}
    return {"camera_bps": camera_bps, "ages_s": ages_s, **uplink}


def test_a_camera_fills_the_uplink_and_slows_a_neighbour_but_no_urgent_message():
    quiet, filming, flooded = run(), run(80_000_000), run(flood_bps=80e6)
    assert filming["camera_bps"] == pytest.approx(flooded["goodput_bps"][0], rel=0.15)
    assert filming["goodput_bps"][0] == pytest.approx(flooded["goodput_bps"][0], rel=0.05)
    assert filming["delay_s"][1] > 3 * quiet["delay_s"][1]
    assert np.median(filming["ages_s"]["a/camera"]) > 0.3
    for name in ("a/command", "a/alarm"):
        assert np.count_nonzero(np.array(filming["ages_s"][name]) < 0.05) >= 0.99 * SLOTS * TICKS


def test_a_greatest_age_keeps_frames_fresh_and_the_link_full():
    stale, fresh = run(80_000_000), run(80_000_000, max_age_s=0.2)
    assert max(fresh["ages_s"]["a/camera"]) <= 0.2 + 1e-9
    assert fresh["camera_bps"] > 0.7 * stale["camera_bps"]
