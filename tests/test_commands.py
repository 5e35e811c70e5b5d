import csv
import json
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

STRONGEST = f"{Path(__file__).parent.parent}/examples/strongest.py:Strongest"
COLUMNS = "time_s,robot,x_m,y_m,z_m,cell,subchannel,power_w,sinr_db,throughput_bps"


def figures(summary):
    return {key: value for key, value in summary.items() if not key.startswith("decision_ms")}


@pytest.mark.parametrize("preset", ["disaster", "warehouse"])
def test_a_run_writes_a_folder_whose_scenario_repeats_it(preset, iort, tmp_path):
    options = ["--robots", 11, "--seed", 4, "--duration", 2, "--json"]
    summary = json.loads(iort("simulate", preset, *options, "--out", "a").stdout)
    assert summary == json.loads((tmp_path / "a/summary.json").read_text())
    assert (summary["robots"], summary["slots"], summary["seed"]) == (11, 20, 4)
    assert len(summary["weights_sha256"]) == 64
    lines = (tmp_path / "a/links.csv").read_text().splitlines()
    assert lines[0].startswith(COLUMNS)
    rows = list(csv.DictReader(lines))
    assert len(rows) == 11 * 20
    mean_bps = np.mean([float(row["throughput_bps"]) for row in rows])
    assert mean_bps == pytest.approx(summary["throughput_bps"])
    assert {row["sinr_db"] for row in rows if row["cell"] == "-1"} <= {""}

    again = json.loads(iort("simulate", "a/scenario.yaml", "--out", "b", "--json").stdout)
    assert figures(again) == figures(summary)
    assert (tmp_path / "b/links.csv").read_text().splitlines() == lines


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["disaster"], None),
        (
            ["disaster", "--set", "radio.subchannels=12"],
            "subchannels from 2 to 9, and here it is 12",
        ),
        (["disaster", "--set", "radio.bandwidth_hz=180e3"], None),  # training meets that noise
        (["disaster", "--set", "radio.bandwidth_hz=18e6"], "noise_rise_db from 0 to 22"),
        (["warehouse", "--robots", 2], "robots from 5 to 100, and here it is 2"),
    ],
)
def test_a_scenario_unlike_the_training_is_named_at_the_start(arguments, words, iort):
    printed = iort("simulate", *arguments, "--duration", 0.1).stderr
    assert words in printed if words else "trained" not in printed


def test_results_are_never_overwritten(iort, tmp_path):
    iort("simulate", "disaster", "--duration", 0.2, "--out", "a")
    before = (tmp_path / "a/links.csv").read_bytes()
    assert "already holds results" in iort("simulate", "disaster", "--out", "a", code=2).stderr
    assert (tmp_path / "a/links.csv").read_bytes() == before


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["simulate", "disastr"], "Did you mean 'disaster'?"),
        (["simulate", "disaster", "--allocator", "serch"], "Did you mean 'search'?"),
        (["simulate", "disaster", "--allocator", "external"], "under ROS"),
        (["simulate", "disaster", "--robots", "0"], "fleet.size: must be at least 1"),
        (["simulate", "disaster", "--set", "radio"], "key.path=value"),
        (["simulate", "disaster", "--weights", "none.npz"], "none.npz"),
        (["simulate", "disaster", "--allocator", STRONGEST, "--weights", "none.npz"], "none.npz"),
        (["simulate", "~nobody_at_all/a.yaml"], "neither a scenario file nor a preset"),
        (["simulate", "disaster", "--allocator", "search", "--weights", "a.npz"], "no weights"),
        (["simulate", "disaster_city", "--allocator", "optimum"], "100 robots"),
        (["run", "disaster", "--lockstep"], "kinematic"),
        (["run", "disaster", "--set", "radio.subchanels=2"], "Did you mean 'subchannels'?"),
    ],
)
def test_a_bad_request_gets_one_message_and_leaves_nothing(arguments, words, iort, tmp_path):
    message = iort(*arguments, code=2).stderr
    assert words in message
    assert len(message.splitlines()) == 1
    assert list(tmp_path.iterdir()) == []


def test_an_interrupted_simulation_keeps_whole_slots(tmp_path, until):
    command = [sys.executable, "-m", "iort", "simulate", "disaster", "--duration", "1e5"]
    run = subprocess.Popen([*command, "--out", tmp_path], stderr=subprocess.DEVNULL)
    links = tmp_path / "links.csv"
    try:
        until(lambda: links.exists() and links.stat().st_size > 2000)
        run.send_signal(signal.SIGINT)
        assert run.wait(120) == 130
    finally:
        run.kill()
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert not summary["complete"]
    assert len(links.read_text().splitlines()) == 1 + 5 * summary["slots"]


def test_allocate_answers_each_line_by_itself(iort):
    lone = {"gain_db": [[[None, -100]]], "backhaul_bps_hz": [3], "note": "ignored"}
    many = {"gain_db": np.random.default_rng(0).uniform(-125, -95, (7, 4, 2)).tolist()}
    deaf = {"gain_db": [[[None]], [[-110]]]}
    log = "\ufeff" + "\r\n\r\n".join(map(json.dumps, [many, lone, deaf, many]))
    answers = list(
        map(json.loads, iort("allocate", "disaster", "-", input=log).stdout.splitlines())
    )
    assert answers[0] == answers[3]
    assert min(answers[0]["rate_bps_hz"]) >= 1 - 1e-9
    assert (answers[1]["cell"], answers[1]["subchannel"]) == ([0], [1])
    assert answers[1]["energy_efficiency"] == pytest.approx(3 / 0.5, rel=0.01)
    assert answers[2]["cell"] == [-1, 0]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("{", "not JSON"),
        ("[" * 100_000, "not JSON"),
        ('{"gain": 1}', "needs gain_db[robot][cell][subchannel]"),
        ('{"gain_db": [[[1], [1, 2]]]}', "equal length"),
        ('{"gain_db": [[[-90]]], "backhaul_bps_hz": [1, 2]}', "each of 1 cells"),
    ],
    ids=range(5),
)
def test_allocate_names_the_line_that_it_cannot_read(line, words, iort):
    done = iort("allocate", "disaster", "-", input=f'{{"gain_db": [[[-90]]]}}\n{line}', code=2)
    assert "line 2" in done.stderr
    assert words in done.stderr
    assert len(done.stdout.splitlines()) == 1


def test_the_help_loads_no_numpy():
    command = [sys.executable, "-X", "importtime", "-m", "iort", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "simulate" in done.stdout
    assert "numpy" not in done.stderr
