import gc
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import iort as api
from iort.access.network import reference_power_dbm
from iort.channel.kinds import make_channel
from iort.channel.radio_map import RadioMapChannel
from iort.core.units import to_db
from iort.errors import InputError
from iort.runtime.coverage import Coverage
from iort.scenario.loading import load_scenario
from iort.studies.calibration import squares as squares_module
from iort.studies.calibration.mapping import fit_map
from iort.studies.calibration.squares import Squares
from iort.studies.calibration.unheard import UnheardGround

LOGS = Path(__file__).parent / "logs"
CELLS = [{"name": "west", "x_m": -14, "y_m": 3}, {"name": "east", "x_m": 12, "y_m": -6}]
HALL = {"radio.access": "wifi", "cells": CELLS, "site": {"radius_m": 30, "ruins": []}}


def cells_m(scenario):
    return np.array([(cell.x_m, cell.y_m, cell.z_m) for cell in scenario.cells])


def levels_dbm(scenario, place_m, channel=None):
    gain = (channel or make_channel(scenario)).mean_gain(place_m, cells_m(scenario))
    return to_db(gain) + reference_power_dbm(scenario)


def places_m(seed, count, high_m=0):
    return np.random.default_rng(seed).uniform((-20, -15, 0), (20, 15, high_m), (count, 3))


def fitted(scenario, place_m, rx_dbm):
    squares, cells = Squares(), rx_dbm.shape[1]
    squares.add(place_m.repeat(cells, 0), np.tile(np.arange(cells), len(place_m)), rx_dbm.ravel())
    return RadioMapChannel(scenario, None, fit_map(scenario, squares).radio_map)


def rms(values):
    return np.sqrt(np.mean(np.square(values)))


def test_a_survey_alone_gives_the_cells_the_map_and_honest_intervals(iort, survey_file, tmp_path):
    truth = load_scenario("disaster", HALL | {"radio.shadowing_db": 4})
    place_m, rng = places_m(0, 600), np.random.default_rng(0)
    rx_dbm = levels_dbm(truth, place_m) + rng.normal(0, 1, (600, 2))
    rows = [
        (*place_m[i, :2], c["name"], rx_dbm[i, n]) for i in range(150) for n, c in enumerate(CELLS)
    ]
    metrics = json.loads(iort("calibrate", survey_file(rows), "--out", "fit", "--json").stdout)
    scenario = load_scenario(tmp_path / "fit/scenario.yaml")
    assert metrics["new_cells"] == ["east", "west"]
    assert np.abs(cells_m(scenario)[::-1, :2] - cells_m(truth)[:, :2]).max() < 4
    error_db = (levels_dbm(scenario, place_m) - rx_dbm[:, ::-1])[150:]
    sigma_db = make_channel(scenario).sigma_db(
        np.vstack([place_m[150:], (60, 60, 0)]), cells_m(scenario)
    )
    assert rms(error_db) < 0.7 * metrics["held_out_rmse_db"]
    assert 0.85 < np.mean(np.abs(error_db) < 1.645 * sigma_db[:-1]) < 0.96
    assert (sigma_db[-1] > 1.5 * sigma_db[:-1].mean(axis=0)).all()
    assert api.simulate(scenario, duration=0.2).summary["complete"]


@pytest.mark.parametrize("preset", ["warehouse", "warehouse_wifi"])
def test_any_access_is_calibrated_and_runs(preset, survey_file):
    scenario = load_scenario(preset, {"fleet.size": 2})
    corners_m, cell = scenario.site.outline_m, scenario.cells[0].name
    place_m = np.random.default_rng(1).uniform(
        [*corners_m.min(0), 0], [*corners_m.max(0), 0], (60, 3)
    )
    rx_dbm = levels_dbm(scenario, place_m)[:, 0] - 30
    rows = [(x, y, cell, rx) for (x, y, _), rx in zip(place_m, rx_dbm, strict=True)]
    calibrated = api.calibrate(scenario, survey_file(rows)).scenario
    assert rms(levels_dbm(calibrated, place_m)[:, 0] - rx_dbm) < 2.5
    assert api.simulate(calibrated, duration=0.2).summary["complete"]


def test_rsrp_is_taken_as_one_subcarrier_of_a_cellular_carrier():
    scenario = api.calibrate(Path(__file__).parent / "logs/phone.csv").scenario
    (cell,), power_dbm = scenario.cells, scenario.radio.cell_power_dbm
    assert (cell.name, cell.radio_id, scenario.radio.access) == ("cell_17", 17, "cellular")
    assert 25 < power_dbm - cell.reference_power_dbm < 36


def test_a_survey_with_no_slope_still_gives_a_map(synthetic, survey_file):
    rows = [(x / 20, y / 20, cell, rx) for x, y, cell, rx in synthetic(1, places=40)]
    metrics = api.calibrate("disaster", survey_file(rows)).metrics
    assert metrics["slope_db"] == 36.71
    assert "slope_db" not in metrics["intervals"]


def test_walls_are_learned_and_shade_ground_that_was_not_surveyed():
    ruins = [{"x_m": x, "y_m": 0, "length_m": 1, "width_m": 20} for x in (-5, 23)]
    keys = HALL | {"site": {"radius_m": 30, "ruins": ruins}}
    truth, guess = (load_scenario("disaster", keys | {"radio.wall_loss_db": db}) for db in (9, 5))
    channel = fitted(guess, places_m(2, 150), levels_dbm(truth, places_m(2, 150)))
    behind_m = np.array([(26.0, -3, 0), (28, 0, 0)])
    assert np.abs(levels_dbm(guess, behind_m, channel) - levels_dbm(truth, behind_m)).max() < 2


def test_a_cell_draws_on_the_shadowing_of_one_on_the_same_mast():
    twins = [CELLS[0], CELLS[0] | {"name": "twin"}]
    truth = load_scenario("disaster", HALL | {"cells": twins, "radio.shadowing_db": 6})
    place_m, rng = places_m(7, 200), np.random.default_rng(7)
    rx_dbm = levels_dbm(truth, place_m)[:, :1] + rng.normal((0, -5), 0.5, (200, 2))
    errors_db = []
    for cells in ([0, 1], [1]):
        squares = Squares()
        for cell in cells:
            heard = slice(40 if cell else None)
            squares.add(place_m[heard], np.full(200, cell)[heard], rx_dbm[heard, cell])
        channel = RadioMapChannel(truth, rng, fit_map(truth, squares).radio_map)
        errors_db.append(rms((levels_dbm(truth, place_m, channel) - rx_dbm)[40:, 1]))
    assert errors_db[0] < 0.7 * errors_db[1]


def test_new_access_points_take_the_channel_of_their_logged_frequency(tmp_path):
    frequencies = {"ap_1": "2437 MHz", "ap_2": "5.22", "ap_3": "5190", "ap_10": ""}
    rows = [
        f"{x},{y},{cell},{-50 - abs(x) - y / 9},{frequency}"
        for x, y, _ in places_m(8, 40)
        for cell, frequency in frequencies.items()
    ]
    (tmp_path / "log.csv").write_text("\n".join(["x,y,ap,rssi,Frequency (MHz)", *rows]))
    fit = api.calibrate(tmp_path / "log.csv")
    channels = [(cell.band_ghz, cell.channel) for cell in fit.scenario.cells]
    assert channels == [(2.4, 6), (5, 44), (5, 36), (5, 36)]
    assert fit.metrics["cells_on_default_channel"] == ["ap_3", "ap_10"]


def test_a_channels_number_serves_where_there_is_no_frequency(tmp_path):
    cells = {"a": "1,", "b": "149.0,", "c": "1,5955"}
    rows = [
        f"{x},{y},{c},{-50 - y},{own}" for x, y, _ in places_m(8, 40) for c, own in cells.items()
    ]
    (tmp_path / "log.csv").write_text("\n".join(["x,y,ap,rssi,Channel,Frequency", *rows]))
    found = api.calibrate(tmp_path / "log.csv").scenario.cells
    assert [(cell.band_ghz, cell.channel) for cell in found] == [(2.4, 1), (5, 149), (6, 1)]


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere it is a temporary file")
def test_without_a_folder_the_map_is_in_memory_and_reaches_other_processes():
    fit = api.calibrate(LOGS / "wide.csv")
    scenario = load_scenario(fit.scenario, {"seed": 5})
    del fit
    gc.collect()
    path = Path(scenario.radio.map.file)
    assert path.stat().st_nlink == 0
    assert subprocess.check_output(["cat", path]) == scenario.radio.map.content()


def test_a_flown_survey_gives_layers():
    truth, place_m = load_scenario("disaster", HALL), places_m(3, 250, high_m=20)
    rx_dbm = levels_dbm(truth, place_m) + place_m[:, 2:]  # as under an antenna that tilts up
    found_dbm = levels_dbm(truth, place_m[150:], fitted(truth, place_m[:150], rx_dbm[:150]))
    assert rms(found_dbm - rx_dbm[150:]) < 1


def test_ground_where_nothing_was_heard_is_below_the_floor():
    truth, place_m = load_scenario("disaster", HALL), places_m(4, 250)
    rx_dbm, dead = levels_dbm(truth, place_m), place_m[:, 1] > 8
    rx_dbm[dead] = np.nan
    found_dbm = levels_dbm(truth, place_m, fitted(truth, place_m, rx_dbm))
    assert np.percentile(found_dbm[place_m[:, 1] > 11], 95) < np.nanmin(rx_dbm)
    assert rms((found_dbm - rx_dbm)[~dead]) < 1


def test_silent_ground_is_dead_though_the_log_ends_above_what_a_link_needs(tmp_path):
    rows = [f"{x},{y},17,{'' if y > 5 else -80 - abs(x) - y / 2}" for x, y, _ in places_m(4, 400)]
    (tmp_path / "log.csv").write_text("\n".join(["x,y,pci,rsrp", *rows]))
    coverage = Coverage(api.calibrate(tmp_path / "log.csv").scenario)
    assert (coverage.at([(0, 0), (0, 12)]).margin_db > 0).tolist() == [True, False]


@pytest.fixture
def floor(tmp_path):
    """An empty map, 100 m square about the origin."""
    (tmp_path / "floor.pgm").write_bytes(b"P5 100 100 255\n" + b"\xfe" * 10_000)
    (tmp_path / "floor.yaml").write_text(
        "{image: floor.pgm, resolution: 1, origin: [-50, -50, 0], negate: 0,"
        " occupied_thresh: 0.65, free_thresh: 0.196}"
    )
    return tmp_path / "floor.yaml"


def test_a_survey_in_degrees_lies_on_a_map_only_by_a_datum(floor):
    phone = LOGS / "phone.csv"
    with pytest.raises(InputError, match=r"where the map's \(0, 0\) is"):
        api.calibrate(phone, map=floor)
    datum = {"deployment.datum.latitude_deg": 10, "deployment.datum.longitude_deg": 20}
    fit = api.calibrate(phone, map=floor, overrides=datum)
    in_metres = api.calibrate(LOGS / "wide.csv", map=floor)
    assert np.abs(cells_m(fit.scenario) - cells_m(in_metres.scenario))[0, :2].max() < 2
    assert fit.metrics["off_map_rows"] == 0


@pytest.mark.parametrize(
    ("shift_m", "reason"), [((300, 0, 0), "only 0 of its 40 levels"), ((0, 0, 520), "altitude")]
)
def test_a_survey_in_another_frame_is_refused(shift_m, reason, floor, tmp_path):
    rows = [f"{x},{y},{z},ap,{-50 - y}" for x, y, z in places_m(8, 40) + shift_m]
    (tmp_path / "log.csv").write_text("\n".join(["x,y,z,ap,rssi", *rows]))
    with pytest.raises(InputError, match=reason):
        api.calibrate(tmp_path / "log.csv", map=floor)


def test_the_serving_cell_alone_says_nothing_of_a_floor():
    truth, place_m = load_scenario("disaster", HALL), places_m(5, 250)
    rx_dbm = levels_dbm(truth, place_m)
    rx_dbm[:10] -= 25 * (place_m[:10, :1] > 10)  # which sets a floor far below the handover
    serving_dbm = np.where(rx_dbm == rx_dbm.max(axis=1, keepdims=True), rx_dbm, np.nan)
    found_dbm = levels_dbm(truth, place_m, fitted(truth, place_m, serving_dbm))
    assert abs(np.median((found_dbm - rx_dbm)[np.isnan(serving_dbm)])) < 3


def test_a_handover_at_a_weak_level_is_not_taken_for_the_floor():
    truth, place_m = load_scenario("disaster", HALL), places_m(9, 250)
    rx_dbm, squares = levels_dbm(truth, place_m), Squares()
    squares.add(place_m, rx_dbm.argmax(axis=1), rx_dbm.max(axis=1))
    ground, level_dbm = UnheardGround(squares.averages(1), squares.averages()), np.full(250, -30.0)
    assert (ground.lowered(0, place_m, level_dbm) == level_dbm).all()
    squares.add(place_m, rx_dbm.argmin(axis=1), np.full(250, np.nan))  # now it listened for both
    ground = UnheardGround(squares.averages(1), squares.averages())
    assert (ground.lowered(0, place_m, level_dbm) < level_dbm).any()


def test_squares_average_in_watts_in_bounded_memory_and_follow_a_change(monkeypatch):
    monkeypatch.setattr(squares_module, "MAX_SQUARES", 50)
    squares, place_m, cell = Squares(most_rows=10), places_m(6, 4000), np.zeros(4000, int)
    squares.add(place_m, cell, np.resize([-60.0, -200], 4000))
    before = squares.averages()
    assert len(before.cell) <= 50
    assert np.median(before.rx_dbm) == pytest.approx(-63, abs=0.3)
    kept = squares.copy()
    squares.add(place_m, cell, np.full(4000, -90.0))
    assert np.median(squares.averages().rx_dbm) < -73
    np.testing.assert_allclose(kept.averages().rx_dbm, before.rx_dbm)
