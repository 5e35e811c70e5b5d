import json

import numpy as np
import pandas
import pytest

import iort as api
from iort.allocator import Allocator
from iort.disaster.allocators.nearest import Nearest
from iort.disaster.contract import Allocation
from iort.errors import InputError
from iort.scenario.loading import load_scenario


class Silent(Allocator):
    def allocate(self, observation):
        return Allocation.nobody(len(observation.robot))


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def untimed(summary):
    return {name: value for name, value in summary.items() if not name.startswith("decision_ms")}


@pytest.mark.parametrize("preset", ["disaster_field", "warehouse"])
def test_simulate_gives_what_the_command_writes_and_writes_nothing(iort, tmp_path, preset):
    run = api.simulate(preset, seed=3, duration=2, overrides={"fleet.size": 20})
    assert not list(tmp_path.iterdir())
    iort("simulate", preset, "--seed", 3, "--duration", 2, "--robots", 20, "--out", "run")
    assert untimed(run.summary) == untimed(json.loads((tmp_path / "run/summary.json").read_text()))
    written = pandas.read_csv(tmp_path / "run/links.csv").astype({"qos_met": bool})
    pandas.testing.assert_frame_equal(
        pandas.DataFrame(run.links), written, atol=0.0051, check_dtype=False
    )


def test_simulate_writes_a_whole_folder_when_asked(tmp_path):
    run = api.simulate("disaster", allocator=Silent, duration=1, out="mine")
    assert run.summary["qos_share"] == 0
    assert {"links.csv", "summary.json", "report.html"} <= {f.name for f in run.folder.iterdir()}


def test_evaluate_takes_classes_and_sweeps_and_writes_nothing(tmp_path):
    sweep = {"fleet.size": np.array([2, 3])}
    result = api.evaluate(
        "disaster", allocators=["nearest", Silent], seeds=2, sweep=sweep, duration=0.5
    )
    shares = [row["figures"]["qos_share"]["mean"] for row in result["rows"]]
    assert [share > 0 for share in shares] == [True, False, True, False]
    assert not list(tmp_path.iterdir())


def test_a_class_that_is_defined_again_is_evaluated_again():
    def share(base):
        class Mine(base):
            pass

        result = api.evaluate("disaster", allocators=[Mine], seeds=2, duration=0.2, cache="cache")
        return result["rows"][0]["figures"]["qos_share"]["mean"]

    assert share(Silent) == 0 < share(Nearest)


def test_what_cannot_be_done_is_refused_by_name():
    with pytest.raises(InputError, match="Did you mean 'robots'"):
        api.simulate("disaster", robot=3)
    with pytest.raises(InputError, match="cannot be sent to other processes"):
        api.evaluate("disaster", allocators=[Silent], jobs=2)


def test_train_returns_weights_that_run(tmp_path):
    brief = {"allocator.settings.episodes": 2, "allocator.settings.updates": 1}
    training = api.train("disaster", overrides=brief)
    assert training.curves["episode"] == [1, 2]
    assert not list(tmp_path.iterdir())
    (tmp_path / "mine.npz").write_bytes(training.weights)
    assert api.simulate("disaster", weights="mine.npz", duration=0.3).summary["slots"] == 3


def test_calibrate_returns_a_scenario_with_the_surveyed_law(tmp_path):
    rng, cell = np.random.default_rng(0), load_scenario("disaster").cells[0]
    x_m, y_m = rng.uniform(-400, 400, (2, 150))
    distance_m = np.maximum(np.hypot(x_m - cell.x_m, y_m - cell.y_m), 10)
    rx_dbm = 24 - 40 - 25 * np.log10(distance_m) + rng.normal(0, 1, 150)
    pandas.DataFrame({"x_m": x_m, "y_m": y_m, "cell": cell.name, "rx_dbm": rx_dbm}).to_csv(
        "s.csv", index=False
    )
    calibration = api.calibrate("disaster", "s.csv")
    assert calibration.scenario.radio.path_loss.slope_db == pytest.approx(25, abs=1)
    assert api.simulate(calibration.scenario, duration=0.2).summary["complete"]
    assert [path.name for path in tmp_path.iterdir()] == ["s.csv"]


@pytest.mark.parametrize(
    ("source", "given", "said"),
    [
        ("warehouse_wifi", {"reward": "paper"}, "mpdqn cannot learn from a reward"),
        ("warehouse_wifi", {"planner": "dqn", "reward": len}, "dqn cannot learn .* iort.envs"),
        ("warehouse", {"reward": len}, "These can: dqn_paper"),
        ("warehouse_wifi", {"allocator": "dqn"}, "Name it with --planner"),
    ],
)
def test_training_says_what_does_not_fit_its_learner(source, given, said):
    with pytest.raises(InputError, match=said):
        api.train(source, **given)
