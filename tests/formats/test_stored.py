"""What users stored opens in every later release. Each folder is a format's version, as written."""

import json
import shutil
from pathlib import Path

import pytest

STORED = Path(__file__).parent


@pytest.mark.parametrize(
    "run", sorted(STORED.glob("*/*/scenario.yaml")), ids=lambda p: p.parent.name
)
def test_a_stored_run_is_reported_and_its_scenario_runs(run, iort, tmp_path):
    stored = json.loads(run.with_name("summary.json").read_text())
    shutil.copytree(run.parent, tmp_path / "stored")
    iort("report", "stored")
    assert repr(stored["throughput_bps"]) in (tmp_path / "stored" / "report.html").read_text()
    again = json.loads(iort("simulate", run, "--json").stdout)
    assert again.keys() >= stored.keys()
    assert (again["robots"], again["slots"]) == (stored["robots"], stored["slots"])
    assert again["distance_m"] == pytest.approx(stored["distance_m"])


@pytest.mark.parametrize("weights", sorted(STORED.glob("*/mpdqn.npz")), ids=lambda p: p.parent.name)
def test_stored_weights_serve_a_run(weights, iort):
    printed = iort("simulate", "disaster", "--weights", weights, "--duration", 0.3, "--json").stdout
    assert json.loads(printed)["qos_share"] == 1
