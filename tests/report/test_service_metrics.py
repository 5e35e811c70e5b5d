from dataclasses import replace
from itertools import groupby

import numpy as np
import pytest

import iort
from iort.results.summary import Summary
from iort.runtime.loop import run_slots
from iort.scenario.loading import load_scenario


@pytest.mark.parametrize(("preset", "name"), [("disaster", "nearest"), ("warehouse", "shortest")])
def test_fairness_and_outage_are_those_of_the_rows(preset, name):
    run = iort.simulate(preset, allocator=name, robots=14, duration=3)
    column = {key: values.reshape(-1, 14).T for key, values in run.links.items()}
    mean_bps = column["throughput_bps"].mean(axis=1)
    outages = [
        len(list(part)) for row in column["qos_met"] for met, part in groupby(row) if not met
    ]
    assert run.summary["jain_index"] == pytest.approx(mean_bps.mean() ** 2 / (mean_bps**2).mean())
    assert run.summary["longest_outage_s"] == pytest.approx(max(outages) * run.scenario.slot_s)
    if preset == "disaster":
        share = (column["rate_bps_hz"].mean(axis=1) >= 1).mean()
        assert 0 < run.summary["mean_rate_qos_share"] == share < 1


@pytest.mark.parametrize(("idle", "index"), [(True, 1), (False, 3 / 4)])
def test_fairness_leaves_out_a_robot_with_no_traffic_but_not_one_that_is_starved(idle, index):
    scenario = load_scenario("warehouse_wifi", {"fleet.size": 4, "duration_s": 0.3})
    summary, served = Summary(scenario), np.arange(4) > 0
    for outcome in run_slots(scenario):
        links = replace(outcome.links, throughput_bps=1e6 * served, qos_met=served | idle)
        summary.add(replace(outcome, links=links))
    assert summary.result()["jain_index"] == index


def test_a_robot_that_is_absent_counts_in_none_of_them():
    scenario = load_scenario("disaster", {"allocator.name": "nearest", "duration_s": 0.3})
    summary, here = Summary(scenario), np.arange(5) > 0
    for outcome in run_slots(scenario):
        served = {"rate_bps_hz": 2.0 * here, "throughput_bps": 3e4 * here, "qos_met": here}
        links = replace(outcome.links, pose_age_s=np.where(here, 0, np.inf), **served)
        summary.add(replace(outcome, links=links))
    names = ("jain_index", "mean_rate_qos_share", "longest_outage_s")
    assert [summary.result()[name] for name in names] == [1, 1, 0]
