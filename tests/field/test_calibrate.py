import csv
import json
from dataclasses import replace

import numpy as np
import pytest

from iort.disaster.radio import DisasterRadio
from iort.errors import InputError
from iort.mobility.starts import roster
from iort.scenario.loading import load_scenario
from iort.studies.calibration.fitting import calibrate
from iort.studies.calibration.path_loss import fit_law
from iort.studies.calibration.survey import read_survey
from iort.studies.calibration.survey_log import SurveyLog
from iort.studies.calibration.table import MAX_TABLE_BYTES

DISASTER = load_scenario("disaster")
TRUTH = {"intercept_db": 40, "slope_db": 32, "shadowing_db": 6, "shadowing_distance_m": 80}


def test_the_command_recovers_a_law_and_never_overwrites(iort, synthetic, survey_file, tmp_path):
    path = survey_file(synthetic(0))
    metrics = json.loads(iort("calibrate", "disaster", path, "--out", "fit", "--json").stdout)
    for name, truth in TRUTH.items():
        assert metrics["intervals"][name][0] <= truth <= metrics["intervals"][name][1], name
    assert metrics["held_out_rmse_db"] == pytest.approx(np.hypot(6, 2), rel=0.2)
    radio = load_scenario(tmp_path / "fit/scenario.yaml").radio
    assert radio.path_loss.slope_db == metrics["slope_db"]
    assert radio.shadowing_db == metrics["shadowing_db"]
    assert (tmp_path / "fit/fit.png").read_bytes().startswith(b"\x89PNG")
    assert "already holds" in iort("calibrate", "disaster", path, "--out", "fit", code=2).stderr


def test_intervals_hold_the_truth_though_neighbours_share_their_shadowing(synthetic, survey_file):
    held = []
    for seed in range(20):
        survey = read_survey(survey_file(synthetic(seed, places=60, radius_m=250)), DISASTER)
        intervals = fit_law(DISASTER, survey).metrics["intervals"]
        held.append([intervals[n][0] <= truth <= intervals[n][1] for n, truth in TRUTH.items()])
    assert np.mean(held, axis=0).min() >= 0.85


def test_a_stations_survey_gives_back_the_radio_that_it_measured(tmp_path):
    scenario = load_scenario("disaster_field", {"fleet.size": 150, "radio.subchannels": 30})
    poses, log = roster(scenario).start, SurveyLog(scenario, tmp_path)
    seen, age_s = DisasterRadio(scenario).open(poses), np.append(9, np.zeros(149))
    log.add(seen, age_s)
    log.add(replace(seen, time_s=1), age_s)
    log.close()
    rows = list(csv.DictReader((tmp_path / "survey.csv").read_text().splitlines()))
    assert len(rows) == 149 * 7  # none from a stale pose, and none twice from one place
    metrics = fit_law(scenario, read_survey(tmp_path / "survey.csv", scenario)).metrics
    truth = {"intercept_db": 30.53, "slope_db": 36.71, "wall_loss_db": 8, "shadowing_db": 6}
    for name, value in truth.items():
        low, high = metrics["intervals"][name]
        assert abs(metrics[name] - value) < 0.75 * (high - low) < 10, name


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda rows: rows[:12], "too small.* 12 different places"),
        (lambda rows: rows[:3] * 100, "too small.* 3 different places"),
        (lambda rows: [], "too small"),
        (lambda rows: [(x, y, cell, -80) for x, y, cell, _ in rows], "every rx_dbm is -80"),
        (lambda rows: [(x, y, cell, -170 - rx) for x, y, cell, rx in rows], "rise with distance"),
    ],
)
def test_a_survey_too_small_or_too_flat_is_refused(change, reason, synthetic, survey_file):
    survey = read_survey(survey_file(change(synthetic(1, places=40))), DISASTER)
    with pytest.raises(InputError, match=reason):
        calibrate(DISASTER, survey)


@pytest.mark.parametrize("placeholder", [-200, 0, 100, -999, 2147483647, -128, -110, -1])
def test_a_placeholder_is_read_as_a_blank_is(placeholder, synthetic, survey_file):
    def read(unheard):
        rows = [(*row[:3], round(row[3]) if row[3] > -105 else unheard) for row in synthetic(2, 60)]
        return read_survey(survey_file(rows), DISASTER)

    blank, filled = read(""), read(placeholder)
    assert np.array_equal(filled.rx_dbm, blank.rx_dbm)
    assert filled.unheard_rows == blank.unheard_rows > 10
    assert filled.placeholders_dbm == [placeholder]


@pytest.mark.parametrize("step_db", [1, 2, 5])
def test_no_real_level_is_taken_for_a_placeholder(step_db, synthetic, survey_file):
    for seed in range(20):
        rows = [(*row[:3], step_db * round(row[3] / step_db)) for row in synthetic(seed, 60)]
        parked = [min(rows, key=lambda row: row[3])] * 50
        assert not read_survey(survey_file(rows + parked), DISASTER).unheard_rows


def test_levels_that_lost_their_sign_are_refused(synthetic, survey_file):
    with pytest.raises(InputError, match=r"line \d+: rx_dbm: .* sign"):
        read_survey(survey_file([(*row[:3], -row[3]) for row in synthetic(0, 40)]), DISASTER)


def reversed_columns(text):
    return "\n".join(",".join(line.split(",")[::-1]) for line in text.splitlines())


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace(",", ";").replace(".", ","),
        lambda text: text.replace(",", "\t").replace("-", "\N{MINUS SIGN}"),
        lambda text: text.replace(",", " , ").upper(),
        lambda text: text.replace("rx_dbm", "Rx (dBm)"),
        lambda text: "Walk of 3 May, north yard\n\n" + text.replace("\n", "\n,,,\n\n"),
        lambda text: text + "x_m,y_m,cell,rx_dbm\n1,2,sbs_1,\n",
        lambda text: text.replace("rx_dbm\n", "rx_dbm\nm,m,,dBm\n"),
        reversed_columns,
    ],
)
def test_ordinary_variants_read_as_the_clean_file(change, survey_file):
    rows = [(1.5, -2, "sbs_2", -70.25), (1e-05, 1200.5, "mdru_1", -99)]
    survey = read_survey(survey_file(rows, change), DISASTER)
    assert survey.position_m.tolist() == [[1.5, -2, 0], [1e-5, 1200.5, 0]]
    assert (survey.cell.tolist(), survey.rx_dbm.tolist()) == ([1, 2], [-70.25, -99])


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("x_m,y_m,cell,power\n1,2,sbs_1,-70", "no heading rx_dbm"),
        ("x_m,y_m,cell,rx_dbm\n\n1,2,sbs_9,-70", "but from sbs_9.*--new-cells"),
        ("x_m,y_m,cell,rx_dbm\n1,5,2,5,sbs_1,-70", "line 2: has 6 values under 4"),
        ("x_m,y_m,cell,rx_dbm\n1,2,sbs_1", "line 2: has 3 values under 4"),
        ('x_m,y_m,cell,rx_dbm\n"1,200",2,sbs_1,-70', "line 2: x_m: .*thousands"),
        ("x_m;y_m;cell;rx_dbm\n1.200;2;sbs_1;-70,5", "line 2: rx_dbm: .*thousands"),
        ("x_m,y_m,cell,rx_dbm\n1,2,sbs_1,-70 dBm", "line 2: rx_dbm: .*not a number"),
        ("x_m,y_m,cell,rx_dbm\n#REF!,2,sbs_1,-70", "line 2: x_m: .*not a number"),
        ("x_m,y_m,cell,rx_dbm\n1,2,sbs_1,97", "line 2: rx_dbm: 97 is outside"),
    ],
)
def test_a_doubtful_file_is_refused_by_line(text, reason, survey_file):
    with pytest.raises(InputError, match=reason):
        read_survey(survey_file([], lambda _: text), DISASTER)


def test_files_past_their_limits_are_refused(iort, tmp_path):
    with (tmp_path / "large").open("wb") as file:
        file.truncate(MAX_TABLE_BYTES + 1)
    assert "limit of 100 MB" in iort("calibrate", "disaster", "large", code=2).stderr
    assert "line 1: longer than the limit" in iort("allocate", "disaster", "large", code=2).stderr
