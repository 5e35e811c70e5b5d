"""The mistakes that people make in a scenario on Wi-Fi or cellular."""

import numpy as np
import pytest

from iort import simulate
from iort.channel.kinds import make_channel
from iort.errors import InputError
from iort.roaming.notices import notices
from iort.scenario.loading import load_scenario


def wifi(*cells, **changes):
    listed = [{"name": f"ap_{n}", "x_m": 50, "y_m": 50} | own for n, own in enumerate(cells)]
    keys = {"radio.access": "wifi", "fleet.size": 2, "cells": listed}
    return load_scenario("warehouse", keys | changes)


LOW_BAND = {"band_ghz": 2.4, "channel": 6}


@pytest.mark.parametrize(
    ("cell", "advice"),
    [
        ({"channel": 6}, "needs band_ghz: 2.4"),
        ({"band_ghz": 2.4}, "channels 1 to 13"),
        ({"channel": 42, "width_mhz": 80}, "primary 20 MHz channel: 36 to 64, 100 to 144"),
        ({"channel": 140, "width_mhz": 160}, "Lower width_mhz"),
        ({"width_mhz": 400}, "Choose from: 20, 40, 80, 160"),
    ],
)
def test_a_channel_that_does_not_exist_is_refused_with_advice(cell, advice):
    with pytest.raises(InputError, match=advice):
        wifi(cell)


def test_a_site_at_2_4_ghz_has_that_bands_path_loss_unless_it_gives_one():
    scenario = wifi(LOW_BAND, **{"radio.path_loss.slope_db": 30})
    assert (scenario.radio.path_loss.intercept_db, scenario.radio.path_loss.slope_db) == (40, 30)
    assert not notices(scenario)
    assert wifi(LOW_BAND, **{"radio.path_loss.intercept_db": 43}).radio.path_loss.intercept_db == 43
    assert "6.7 dB too much" in notices(wifi(LOW_BAND, **{"radio.path_loss.intercept_db": 46.7}))[0]


def test_each_band_loses_as_much_beside_the_other_as_it_does_alone():
    def gain(*cells):
        cell_m = np.tile([50.0, 50, 3], (len(cells), 1))
        return make_channel(wifi(*cells)).mean_gain(np.array([[20.0, 30, 0]]), cell_m)[0]

    bands = LOW_BAND, {}, {"band_ghz": 6, "channel": 37}
    alone = np.concatenate([gain(band) for band in bands])
    assert gain(*bands) == pytest.approx(alone, rel=1e-9, abs=0)
    assert alone[0] > alone[1] > alone[2]


def test_who_hears_whom_at_2_4_ghz_does_not_depend_on_an_access_point_at_5():
    def delay_s(*more):
        cells = LOW_BAND | {"x_m": 10}, LOW_BAND | {"x_m": 90}, *more
        scenario = wifi(*cells, **{"radio.path_loss.slope_db": 33, "fleet.size": 12})
        return simulate(scenario, allocator="max_sinr", duration=2).links["uplink_delay_s"]

    assert delay_s({"up": False}) == pytest.approx(delay_s())


@pytest.mark.parametrize("channel", ["log_distance", "3gpp_inf"])
def test_a_site_at_6_ghz_runs(channel):
    scenario = wifi({"band_ghz": 6, "channel": 37}, **{"radio.channel": channel})
    assert simulate(scenario, allocator="stock", duration=1).summary["uplink_goodput_bps"] > 0


def test_an_outage_counts_in_full_however_light_the_traffic():
    traffic = {"uplink_bps": 1000, "downlink_bps": 0}
    scenario = wifi({}, traffic=traffic, events=[{"time_s": 2, "cell": "ap_0", "action": "fail"}])
    summary = simulate(scenario, allocator="stock", duration=5).summary
    assert summary["longest_outage_s"] == pytest.approx(3)


@pytest.mark.parametrize("slot_s", [0.005, 0.015])
def test_a_cellular_slot_must_hold_whole_radio_frames(slot_s):
    with pytest.raises(InputError, match="whole number of cellular radio frames"):
        load_scenario("disaster_lte", {"slot_s": slot_s})


@pytest.mark.parametrize(
    ("preset", "changes", "words"),
    [
        ("warehouse_wifi", {"radio.carrier_hz": 2.4e9}, "its band_ghz"),
        ("warehouse_wifi", {"radio.three_gpp.line_of_sight": "never"}, "radio.three_gpp"),
        ("disaster_lte", {"radio.channel": "log_distance"}, "does not change the log-distance"),
        ("disaster_lte", {"radio.shadowing_db": 12}, "radio.shadowing_db has no effect"),
    ],
)
def test_a_key_that_the_channel_does_not_use_is_pointed_out(preset, changes, words):
    assert not notices(load_scenario(preset))
    assert any(words in notice for notice in notices(load_scenario(preset, changes)))


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"traffic.uplink_bps": 2}, "uplink_bps is in bit/s"),
        ({"traffic.deadline_s": 150}, "150 s is never reached"),
        ({"radio.path_loss.slope_db": 2.2}, "ten times the exponent"),
    ],
)
def test_a_value_in_another_unit_is_pointed_out(changes, words):
    (notice,) = notices(wifi({}, **changes))
    assert words in notice


@pytest.mark.parametrize("carrier_hz", [3.5, 3500, 3.5e12])
def test_a_standard_channel_refuses_a_carrier_outside_its_range(carrier_hz):
    changes = {"radio.channel": "3gpp_uma", "radio.carrier_hz": carrier_hz}
    with pytest.raises(InputError, match=r"holds from 0\.5 to 100 GHz"):
        simulate("disaster_lte", duration=0.1, overrides=changes)
