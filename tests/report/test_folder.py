"""When a report is made, what goes into it, and what happens when it cannot be."""

import csv
import json
import re
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from iort.core.interruption import Interruption
from iort.core.slot import LATE
from iort.results.folder import claim_folder
from iort.results.recorder import Recorder
from iort.results.replay import MOST_SAMPLES, Replay
from iort.results.report.ending import report_if_able
from iort.results.report.rebuilding import rebuild
from iort.results.report.run import write_run_report
from iort.runtime.loop import run_slots
from iort.scenario.loading import load_scenario


def record(folder, change=lambda links: links):
    scenario = load_scenario("disaster", {"duration_s": 1, "allocator.name": "search"})
    recorder = Recorder(scenario, claim_folder(scenario, folder))
    for outcome in run_slots(scenario):
        recorder.add(replace(outcome, links=change(outcome.links)))
    return recorder.close()


@pytest.mark.parametrize("slots", [1, 80, 81, 700])
def test_a_longer_run_keeps_no_more_frames_and_loses_no_count(slots, tmp_path):
    robots = 1000
    outcome = next(run_slots(load_scenario("disaster", {"allocator.name": "nearest"})))
    arrays = {n: v for n, v in vars(outcome.links).items() if isinstance(v, np.ndarray)}
    links = replace(outcome.links, **{n: v.repeat(robots // 5, 0) for n, v in arrays.items()})
    replay = Replay(load_scenario("disaster", {"fleet.size": robots}))
    for slot in range(slots):
        cell, fault = np.full(robots, slot // 3 % 2), LATE * (slot % 7 == 0)
        replay.add(replace(links, time_s=slot, cell=cell, fault=fault), outcome.motion)
    replay.save(tmp_path)
    kept = np.load(tmp_path / "replay.npz")
    stride = json.loads(kept["metadata"].tobytes())["stride"]
    assert min(slots * robots, MOST_SAMPLES / 2) <= kept["cell"].size <= MOST_SAMPLES
    assert kept["time_s"].tolist() == list(range(0, slots, stride))
    assert kept["handovers"].sum() == robots * ((slots - 1) // 3)
    assert kept["late"].sum() == len(range(0, slots, 7))


def test_the_baseline_is_a3_on_the_same_seed_and_the_report_can_be_rebuilt(iort, tmp_path):
    options = ["simulate", "disaster", "--seed", 3, "--duration", 2, "--json"]
    iort(*options, "--allocator", "search", "--out", "a")
    a3 = json.loads(iort(*options, "--allocator", "a3", "--out", "b").stdout)
    report = tmp_path / "a/report.html"
    first = report.read_text()
    assert f'value="{a3["energy_efficiency"]}" data-key="energy_efficiency" class="b' in first
    report.unlink()
    iort("report", "a")
    assert report.read_text() == first
    assert "is itself the baseline" in (tmp_path / "b/report.html").read_text()


def test_links_csv_leaves_out_absent_robots_and_values_that_are_not_finite(tmp_path):
    names, odd = ("gone", "nancy", "inf", "d", "e"), np.array([1, 0, np.inf, np.nan, 10])
    age_s = np.array([np.inf, 0, 0, 0, 0])
    record(tmp_path, lambda links: replace(links, robot=names, fading=odd, pose_age_s=age_s))
    rows = list(csv.DictReader((tmp_path / "links.csv").read_text().splitlines()))
    assert [(row["robot"], row["fading_db"]) for row in rows] == 10 * list(
        zip(names[1:], ["", "", "", "10.00"], strict=True)
    )


def test_a_killed_stations_rows_give_its_figures_though_a_robot_had_left(tmp_path):
    scenario = load_scenario("disaster", {"duration_s": 1, "allocator.name": "nearest"})
    recorder = Recorder(scenario, claim_folder(scenario, tmp_path), ["pose_age_s"])
    for outcome in run_slots(scenario):
        age_s = np.array([np.inf if outcome.links.slot % 5 < 2 else 0, 0, 0, 0, 0])
        recorder.add(replace(outcome, links=replace(outcome.links, pose_age_s=age_s)), [age_s])
    whole = recorder.close()
    for name in ("summary.json", "replay.npz"):
        (tmp_path / name).unlink()
    assert "no seed can repeat" in rebuild(tmp_path).read_text()
    rebuilt = json.loads((tmp_path / "summary.json").read_text())
    for name in ("slots", "qos_share", "worst_tenth_rate_bps_hz", "distance_m"):
        assert rebuilt[name] == pytest.approx(whole[name], rel=1e-3)


def test_real_robots_get_no_baseline(tmp_path):
    record(tmp_path, lambda links: replace(links, pose_age_s=np.array([np.inf, 0, 0, 0, 0])))
    page = write_run_report(tmp_path).read_text()
    assert "no seed can repeat" in page
    assert 'class="baseline"' not in page


@pytest.mark.parametrize(
    ("keys", "event", "reason"),
    [
        ({"events": [{"time_s": 0.5, "cell": "sbs_1", "action": "fail"}]}, None, ""),
        ({"events": [{"time_s": 9, "cell": "sbs_1", "action": "fail"}]}, "cells", "was asked for"),
        ({}, "cells", "was asked for"),
        ({}, "goals", "a goal came from outside"),
        ({"fleet.robots": [{"name": "a", "sim": {"driver": "own_node"}}]}, None, "node of yours"),
    ],
)
def test_a_baseline_meets_the_same_world_or_is_left_out(keys, event, reason, tmp_path):
    scenario = load_scenario("disaster", {"duration_s": 1, "allocator.name": "search", **keys})
    recorder = Recorder(scenario, claim_folder(scenario, tmp_path))
    for outcome in run_slots(scenario):
        recorder.add(outcome)
    if event:
        recorder.events().add(0.9, event, "event", "sbs_1 fails")
    recorder.close(late_slots=0)  # as under ROS
    page = write_run_report(tmp_path).read_text()
    assert reason in page
    assert ('class="baseline"' in page) == (not reason)


def test_a_baseline_that_was_given_up_is_added_later(tmp_path):
    record(tmp_path)
    assert "iort report</code> adds it" in write_run_report(tmp_path, lambda: True).read_text()
    assert 'class="baseline"' in write_run_report(tmp_path).read_text()


def test_a_report_that_fails_costs_no_results(tmp_path, capsys):
    summary = record(tmp_path)
    (tmp_path / "report.html").mkdir()
    report_if_able(tmp_path, Interruption())
    assert "No report was made" in capsys.readouterr().err
    assert json.loads((tmp_path / "summary.json").read_text()) == summary


def test_without_plotly_a_run_has_its_figures_and_says_what_to_install(tmp_path):
    program = "import sys; sys.modules['plotly'] = None; import iort.__main__"
    arguments = ["simulate", "disaster", "--duration", "0.3", "--out", tmp_path]
    done = subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True)
    assert done.returncode == 0
    assert b"pip install plotly" in done.stderr
    assert 'data-key="qos_share"' in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize(
    ("file", "content", "words"),
    [
        ("summary.json", "{", "damaged"),
        ("replay.npz", "PK", "damaged"),
        ("scenario.yaml", None, "scenario.yaml"),
    ],
)
def test_a_damaged_folder_gets_one_message(file, content, words, iort, tmp_path):
    record(tmp_path)
    (tmp_path / file).write_text(content) if content else (tmp_path / file).unlink()
    (message,) = iort("report", ".", code=2).stderr.splitlines()
    assert words in message


def test_an_evaluation_has_a_report_with_its_table_and_plot(iort, tmp_path):
    options = ["--allocators", "nearest,search", "--seeds", 2, "--duration", 0.3, "--out", "a"]
    done = iort("evaluate", "disaster", *options, "--set", "name=<b>&", "--json")
    page = (tmp_path / "a/report.html").read_text()
    assert "<h1>&lt;b&gt;&amp;</h1>" in page
    assert 'src="data:image/png;base64,iVBOR' in page
    for row in json.loads(done.stdout)["rows"]:
        (shown,) = re.findall(rf"<td>{row['allocator']}</td><td>([\d.]+)", page)
        assert float(shown) == pytest.approx(row["figures"]["energy_efficiency"]["mean"], rel=0.05)
    (tmp_path / "a/report.html").unlink()
    iort("report", "a")
    assert (tmp_path / "a/report.html").read_text() == page


def test_a_stored_baseline_keeps_its_own_name_and_metrics(repository, tmp_path):
    shutil.copytree(repository / "tests/formats/1/disaster", tmp_path, dirs_exist_ok=True)
    stored = json.loads((tmp_path / "baseline.json").read_text())
    page = write_run_report(tmp_path).read_text()
    assert "The baseline is nearest," in page
    assert repr(stored["energy_efficiency"]) in page
