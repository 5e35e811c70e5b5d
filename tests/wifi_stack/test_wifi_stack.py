"""The real station and robot on Linux's own Wi-Fi stack. One boot runs `drill.py` for all tests."""

import csv
import json
from pathlib import Path

import machine
import pytest

WATCHING = {"PKTCNT_POLL", "SIGNAL_POLL"}  # its log leaves out STATUS and BSS, which only read


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    if missing := machine.missing():
        pytest.skip(f"the Wi-Fi stack needs {', '.join(missing)}. .ci/run installs them")
    folder = tmp_path_factory.mktemp("guest")
    machine.run(Path(__file__).with_name("drill.py"), folder, limit_s=2400)
    return folder


@pytest.fixture(scope="module")
def noted(folder):
    def note(name):
        file = folder / "notes.json"
        notes = json.loads(file.read_text()) if file.exists() else {}
        logs = [folder / "console.log", *(folder / "work").glob("[rs]*.log")]
        assert name in notes, "\n".join(log.read_text(errors="replace") for log in logs)
        return notes[name]

    return note


def test_unarmed_it_asks_for_nothing_though_the_policy_wants_a_roam(noted):
    commands, access_point, power_dbm = noted("unarmed")
    assert set(commands) == WATCHING
    assert (access_point, power_dbm) == ("near", 20)


def test_armed_it_moves_to_the_access_point_that_the_policy_chose(noted):
    assert noted("armed") == ["wide", ["wide"]]
    assert noted("with no capability") == ["wide", ["wide"], 20]
    assert noted("cmd_vel publishers") == 0


def test_power_is_lowered_where_the_scenario_asks_and_restored_after_a_kill(noted):
    assert (noted("lowered power"), noted("restored power")) == (10, 20)


@pytest.mark.parametrize("case", ["node killed", "station killed"])
def test_it_roams_by_itself_after_a_kill(noted, case):
    assert noted(case) == ["near", []]


def test_it_ends_up_connected_when_the_target_is_gone(noted):
    assert noted("target gone") == ["wide", ["near"]]


def test_it_reconnects_after_a_kill_in_a_scan_that_displaced_its_own(noted):
    assert noted("killed in a scan") == "wide"


def test_it_never_changes_the_configuration(noted):
    assert set(noted("commands")) == WATCHING | {"SCAN", "ROAM"}


def test_the_station_records_what_really_happened(folder, noted):
    noted("station killed")
    with (folder / "work" / "run" / "links.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["cell"] in ("0", "1")]
    assert any((row["cell"], row["asked_cell"]) == ("0", "1") for row in rows)
    assert rows[-1]["cell"] == "1"
    assert {row["rssi_dbm"] for row in rows} - {""} == {"-30"}
    assert {row["power_w"] for row in rows} == {"", "0.01"}
    assert max(float(row["uplink_goodput_bps"] or 0) for row in rows) > 0
