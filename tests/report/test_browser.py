"""What a report shows, in Chromium with no network."""

import csv
import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from iort import simulate
from iort.core.slot import LATE, Motion
from iort.results.folder import claim_folder
from iort.results.recorder import Recorder
from iort.results.report.run import write_run_report
from iort.roaming.client_reports import ClientReport
from iort.roaming.station import MeasuredRadio
from iort.runtime.loop import Outcome, run_slots
from iort.runtime.setting import setting_named
from iort.scenario.loading import load_scenario

TITLE = '</script><b>&"'
ROBOTS = "document.getElementById('map').data.find(trace => trace.name === 'robots')"


def rows_at(folder, time_s):
    with (folder / "links.csv").open() as file:
        return [row for row in csv.DictReader(file) if float(row["time_s"]) == time_s]


def explanation(page):
    return dict(row.split("\t") for row in page.locator("#explanation tr").all_inner_texts())


@pytest.mark.parametrize("preset", ["disaster", "warehouse"])
def test_the_report_shows_the_run(preset, chromium, tmp_path):
    summary = simulate(preset, duration=4, overrides={"name": TITLE}, out=tmp_path).summary
    with chromium(tmp_path) as page:
        assert page.title() == page.inner_text("h1") == TITLE
        assert page.locator("b").count() == 0
        assert page.inner_text(".cards").count("er is better") == 4

        figures = page.locator("#figures data.run").all()
        assert len(figures) >= 8
        for figure in figures:
            value = summary[figure.get_attribute("data-key")]
            assert json.loads(figure.get_attribute("value")) == value
            shown = float(figure.inner_text().replace(",", ""))
            assert min(abs(shown - value * factor) for factor in (1e-3, 1, 100, 1e3)) <= 0.005

        pictures = []
        for slot in (0, 35):
            page.fill("#slider", str(slot))
            rows = rows_at(tmp_path, slot / 10)
            for axis in "xy":
                logged_m = [float(row[f"{axis}_m"]) for row in rows]
                assert page.evaluate(f"{ROBOTS}.{axis}") == pytest.approx(logged_m, abs=1e-3)
            pictures.append(page.inner_html("#map .scatterlayer"))
        assert pictures[0] != pictures[1]

        row = next(row for row in rows[::-1] if row["interferer"] != "-1")
        page.select_option("#robot", row["robot"])
        told = explanation(page)
        for name in ("Path loss", "Fading", "Interference", "SINR"):
            number, unit = told[name].split()
            column = f"{name} {unit}".lower().replace(" ", "_")
            assert float(number) == pytest.approx(float(row[column]), abs=0.06)
        assert rows[int(row["interferer"])]["robot"] in told["Caused by"]
        assert ("Backhaul share" in told) == (preset == "disaster")
        assert page.inner_text("#series-robot") == row["robot"]

        with page.expect_download() as download:
            page.click("[data-save=series]")
        *ground, alpha = Image.open(download.value.path()).convert("RGBA").getpixel((0, 0))
        assert alpha == 255 and max(ground) < 60

        page.click("#play")
        page.wait_for_selector("#clock:text('3.9 s')")


def traces(page, plot):
    return {trace.get("name"): trace for trace in page.evaluate(f"{plot}.data")}


def test_faults_and_absent_robots_reach_the_timeline(chromium, tmp_path):
    scenario = load_scenario("disaster", {"duration_s": 2, "allocator.name": "search"})
    recorder = Recorder(scenario, claim_folder(scenario, tmp_path))
    for outcome in run_slots(scenario):
        fault = {3: LATE, 7: TITLE}.get(outcome.links.slot, "")
        links = replace(outcome.links, fault=fault, pose_age_s=np.array([np.inf, 0, 0, 0, 0]))
        recorder.add(replace(outcome, links=links))
    recorder.events().add(1, "a", "fault", TITLE)
    summary = recorder.close()
    write_run_report(tmp_path)
    with chromium(tmp_path) as page:
        named = traces(page, "timeline")
        times_s = [named[name]["x"][named[name]["y"].index(1)] for name in ("late", "refused")]
        assert [*times_s, *named["events"]["x"]] == [0.3, 0.7, 1]
        per_robot_min = sum(named["Handovers"]["y"][:20]) / 4 / (2 / 60)
        assert per_robot_min == pytest.approx(summary["handovers_per_robot_min"])
        page.select_option("#robot", "ugv_1")
        assert page.inner_text("#verdict").endswith("ugv_1 is absent.")
        assert len(page.evaluate(f"{ROBOTS}.x")) == 4
        assert TITLE in page.inner_text(".warning")
        assert f"a: {TITLE}" in page.text_content("#timeline")
        assert page.locator("b").count() == 0


def test_events_are_named_and_the_map_and_the_coverage_follow_them(chromium, repository, tmp_path):
    simulate(repository / "examples/aftershock.yaml", allocator="a3", duration=41, out=tmp_path)
    with chromium(tmp_path) as page:
        events = traces(page, "timeline")["events"]
        assert events["x"] == [10, 20, 30]
        assert (events["text"][0], events["marker"]["symbol"][0]) == ("school fails", "x")
        assert "fewer subchannels than robots" in page.inner_text("#story")
        for slot, down, up in ((50, "van", "school"), (400, "school", "van")):
            page.fill("#slider", str(slot))
            for plot in ("#map", "#coverage"):
                assert f"{down} (down)" in page.text_content(plot)
                assert f"{up} (down)" not in page.text_content(plot)
            level = page.evaluate("coverage.data[0]")
            assert (level_at(level, 150, 80) > level_at(level, 120, 140) + 10) == (up == "school")
            assert (level_at(level, 150, 80) < level_at(level, 120, 140) - 10) == (up == "van")
        page.click("#story >> text=school fails")
        page.wait_for_selector("#clock:text('10.0 s')")


def level_at(heatmap, x_m, y_m):
    column, row = (abs(np.array(heatmap[a]) - m).argmin() for a, m in (("x", x_m), ("y", y_m)))
    return heatmap["z"][row][column]


def test_a_thinned_row_shows_the_share_of_the_time_below_qos(chromium, monkeypatch, tmp_path):
    """Robots that take turns would seem to be always below QoS, or never, in every second slot."""
    monkeypatch.setattr("iort.results.replay.MOST_FRAMES", 20)
    keys = {"radio.subchannels": 1, "fleet.size": 6, "slot_s": 0.05}
    run = simulate("disaster", allocator="mpdqn", duration=4, overrides=keys, out=tmp_path)
    below = 1 - run.links["qos_met"].reshape(20, 4, 6).mean(axis=1).T
    assert ((below > 0) & (below < 1)).any()
    with chromium(tmp_path) as page:
        assert np.array(traces(page, "timeline")["below QoS"]["z"]) == pytest.approx(below)
        page.fill("#slider", "1")
        assert page.inner_text("#clock") == "0.20 s"


def test_the_report_explains_walls_and_a_handover(chromium, tmp_path):
    keys = {"events": [{"time_s": 0.2, "cell": "sbs_1", "action": "fail"}]}
    simulate("disaster_field", allocator="nearest", duration=0.5, overrides=keys, out=tmp_path)
    moved = next(row["robot"] for row in rows_at(tmp_path, 0.1) if row["cell"] == "0")
    with chromium(tmp_path) as page:
        page.fill("#slider", "2")
        page.select_option("#robot", moved)
        told = explanation(page)
        assert told["Lost to a handover"] == "50 % of the slot"
        assert float(told["...from walls and ruins"].split()[0]) % 8 == 0
        assert "...from shadowing" in told


@pytest.mark.parametrize("preset", ["warehouse_wifi", "disaster_lte"])
def test_shared_access_shows_delay_loss_roams_and_load(preset, chromium, tmp_path):
    cells = load_scenario(preset).cells
    keys = {"events": [{"time_s": 0.5, "cell": cells[0].name, "action": "fail"}]}
    run = simulate(preset, allocator="a3", robots=12, duration=3, overrides=keys, out=tmp_path)
    links = {name: column.reshape(30, -1) for name, column in run.links.items()}
    with chromium(tmp_path) as page:
        delay, loss = (t["y"][:30] for t in page.evaluate("timeline.data") if t["name"] == "uplink")
        named = traces(page, "timeline")
        assert "Mbit/s, delay" in page.text_content("#explanation")
        assert "NaN" not in page.inner_text("body") and "undefined" not in page.inner_text("body")
    sent, lost = links["uplink_goodput_bps"], links["uplink_lost_bps"].sum(axis=1)
    delay_ms = 1000 * np.average(links["uplink_delay_s"], axis=1, weights=sent)
    assert delay == pytest.approx(delay_ms, rel=1e-4)
    assert loss == pytest.approx(100 * lost / (lost + sent.sum(axis=1)), rel=1e-4)
    assert sum(named["Roams"]["y"][:30]) == run.summary["roams"] > 0
    slot, robot = np.nonzero(links["cell"] >= 0)
    load = np.array(named["load"]["z"])[links["cell"][slot, robot], slot]
    assert load == pytest.approx(links["cell_load"][slot, robot], abs=1e-6)


def test_a_measured_link_is_explained_by_only_what_was_measured(chromium, repository, tmp_path):
    scenario = load_scenario(repository / "examples" / "deployment" / "wifi.yaml")
    folder, radio = claim_folder(scenario, tmp_path / "run"), MeasuredRadio(scenario, lambda: 0)
    report = ClientReport(cell_id=scenario.cells[0].radio_id, rssi_dbm=[-61], uplink_loss=[0.1])
    radio.reports.add(0, report, 0)
    start = setting_named(scenario.setting).roster(scenario).start
    recorder = Recorder(scenario, folder)
    for time_s in (0, 0.1, 0.2):
        radio.open(replace(start, time_s=time_s, pose_age_s=np.zeros(2)))
        recorder.add(Outcome(radio.close(None), Motion.standstill(start.robot), None))
    recorder.close()
    write_run_report(folder)
    with chromium(folder) as page:
        page.select_option("#robot", start.robot[0])
        words, series = page.inner_text("#explanation"), traces(page, "series")
        assert "The largest cause: not measured" in page.inner_text("#cause")
        assert "SINR" not in words + page.text_content("#series")
    assert "-61.0 dBm" in words and "not measured" in words and "NaN" not in words
    assert series["Level of its cell, dBm"]["y"][0] == -61


@pytest.mark.parametrize("name", ["disaster", "warehouse"])
def test_a_run_of_the_first_format_has_a_whole_report(name, chromium, repository, tmp_path):
    shutil.copytree(repository / "tests/formats/1" / name, tmp_path, dirs_exist_ok=True)
    write_run_report(tmp_path)
    with chromium(tmp_path) as page:
        assert "Against the baseline" in page.inner_text("#story")
        assert {"below QoS", "load"} <= traces(page, "timeline").keys()
        assert "Path loss" in explanation(page)
