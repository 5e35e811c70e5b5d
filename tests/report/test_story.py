"""The opening of a run's report and its coverage, against the run's rows and `iort coverage`."""

import html
import itertools
import json
import re
import shutil

import numpy as np
import pytest

import iort
from iort.results.folder import claim_folder
from iort.results.metrics import METRICS
from iort.results.recorder import Recorder
from iort.results.report.rebuilding import rebuild
from iort.results.report.story import comparison
from iort.runtime.loop import run_slots
from iort.scenario.loading import load_scenario


def opening(folder):
    page = (folder / "report.html").read_text()
    markup = re.search(r'<section id="story">(.*?)</section>', page)[1]
    return html.unescape(re.sub("<.*?>", "", markup)).replace("\N{NO-BREAK SPACE}", " ")


def test_the_opening_compares_the_run_and_names_the_worst_of_it(tmp_path):
    run = iort.simulate("warehouse", duration=30, out=tmp_path)
    words, baseline = opening(tmp_path), json.loads((tmp_path / "baseline.json").read_text())
    ours, theirs = run.summary["waiting_time_s"], baseline["waiting_time_s"]
    verdict = "better" if ours < theirs else "worse"
    assert f"did {verdict} in waiting time ({ours:.2f} against {theirs:.2f} s)" in words

    below, names = ~run.links["qos_met"].reshape(300, -1), run.links["robot"]
    assert f"(QoS) {100 * below.mean():.2f} % of the time" in words
    assert f"The worst link was that of {names[below.sum(axis=0).argmax()]}," in words
    counts = below.sum(axis=1)
    assert f"at {counts.argmax() / 10:g} s, with {counts.max()} robots below QoS" in words
    name, length_s, start_s = re.search(r"those of (\w+) for (\S+) s from (\S+) s", words).groups()
    assert float(length_s) == pytest.approx(run.summary["longest_outage_s"])
    first, slots = round(10 * float(start_s)), round(10 * float(length_s))
    assert below[first : first + slots, list(names).index(name)].all()


def test_a_small_difference_on_one_seed_is_not_called_better():
    shown = [each for each in METRICS if each.key in ("uplink_delay_p99_s", "qos_share")]
    ours = {"allocator": "mine", "uplink_delay_p99_s": 0.01593, "qos_share": 0.99}
    theirs = {"allocator": "a3", "uplink_delay_p99_s": 0.01625, "qos_share": 0.97}
    words = comparison(shown, ours, theirs)
    assert "better in robots at QoS (99.00 against 97.00 %)." in words
    assert "about the same in 99th percentile uplink delay (15.93 against 16.25 ms)" in words


def test_a_run_that_was_cut_short_says_so_and_its_rows_give_the_same_causes(tmp_path, report_data):
    scenario = load_scenario("warehouse_wifi", {"allocator.name": "stock", "duration_s": 60})
    recorder = Recorder(scenario, claim_folder(scenario, tmp_path))
    for outcome in itertools.islice(run_slots(scenario), 80):
        recorder.add(outcome)
    recorder.close()
    rebuild(tmp_path)
    assert "cut short, after 8 of its 60 s" in opening(tmp_path)
    cause = report_data(tmp_path)["frames"]["cause"]
    (tmp_path / "replay.npz").unlink()
    rebuild(tmp_path)
    assert (report_data(tmp_path)["frames"]["cause"] == cause).all() and (cause >= 0).any()


@pytest.mark.parametrize("preset", ["disaster_field", "warehouse_wifi"])
def test_the_coverage_is_that_of_iort_coverage_at_each_event(preset, tmp_path, report_data):
    cell = load_scenario(preset).cells[0].name
    keys = {"events": [{"time_s": 0.2, "cell": cell, "action": "fail"}]}
    iort.simulate(preset, allocator="a3", robots=2, duration=0.4, overrides=keys, out=tmp_path)
    shown = report_data(tmp_path)["coverage"]
    assert shown["times_s"] == [0, 0.2]
    step_m = round(shown["x_m"][1] - shown["x_m"][0], 3)
    for index, time_s in enumerate(shown["times_s"]):
        grid = iort.coverage(preset, overrides=keys, time_s=time_s, step_m=step_m).grid
        level_dbm = np.fmax(grid.rx_dbm, -300).ravel()
        assert shown["level_tenth_dbm"][index] / 10 == pytest.approx(level_dbm, abs=0.051)
        assert (shown["dead"][index] == grid.dead.ravel()).all()


def test_a_stations_coverage_is_that_of_the_map_that_it_learned(repository, tmp_path, report_data):
    stored, station = repository / "tests/formats/2/radio_map", tmp_path / "station"
    iort.simulate(stored / "scenario.yaml", out=tmp_path / "mapped")
    iort.simulate(stored / "scenario.yaml", channel="log_distance", out=station)
    mapped, modelled = (report_data(each)["coverage"] for each in (tmp_path / "mapped", station))
    shutil.copy(stored / "radio_map.npz", station / "learned_map.npz")
    rebuild(station)
    learned, level = report_data(station)["coverage"], "level_tenth_dbm"
    assert learned[level].tolist() == mapped[level].tolist() != modelled[level].tolist()
    assert "learned" in learned["source"]
