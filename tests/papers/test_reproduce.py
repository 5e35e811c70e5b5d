"""The verdicts' rules, and `iort reproduce` at its smallest."""

import csv
import json

import numpy as np
import pytest
from click.testing import CliRunner

from iort.cli.main import main
from iort.studies.reproduction.verdicts import (
    FAILS,
    HOLDS,
    INCONCLUSIVE,
    NOT_RUN,
    Contender,
    alike,
    exceeds,
    flattened,
    in_order,
    never_converges,
)

EPISODE = np.linspace(0, 1, 100)
NOISE = np.random.default_rng(0).normal(0, 0.02, (3, 100))
SATURATING = 1 - np.exp(-10 * EPISODE) + NOISE


@pytest.mark.parametrize(
    ("curves", "flat"),
    [
        (SATURATING, True),
        (SATURATING[:2], False),
        (EPISODE + NOISE, False),
        (np.vstack([SATURATING[:2], EPISODE]), False),
        (np.zeros((3, 100)), False),
        (SATURATING - (EPISODE > 0.8), False),
    ],
    ids=["saturating", "two seeds", "rising", "one rising", "never rose", "collapsed"],
)
def test_what_counts_as_flattened(curves, flat):
    assert flattened(curves) == flat


def contender(level, settled=True):
    rng = np.random.default_rng(int(level * 1000))
    return Contender("x", rng.normal(level, 0.01, (3, 10)), settled)


@pytest.mark.parametrize(
    ("higher", "lower", "verdict"),
    [
        (contender(2), contender(1), HOLDS),
        (contender(2, settled=False), contender(1), HOLDS),
        (contender(2), contender(1, settled=False), INCONCLUSIVE),
        (contender(1), contender(2), FAILS),
        (contender(1, settled=False), contender(2), INCONCLUSIVE),
        (contender(1), contender(2, settled=False), INCONCLUSIVE),
        (contender(1), Contender("x", contender(1).values[::-1, ::-1]), INCONCLUSIVE),
    ],
)
def test_nothing_fails_until_its_curves_are_flat(higher, lower, verdict):
    assert exceeds(higher, lower).verdict == verdict


def test_an_order_needs_every_step():
    assert in_order(*map(contender, (3, 2, 1))).verdict == HOLDS
    assert in_order(*map(contender, (3, 1, 2))).verdict == FAILS


def test_figures_are_alike_within_five_percent():
    assert alike(contender(1), contender(1.02)).verdict == HOLDS
    assert alike(contender(1), contender(1.2)).verdict == FAILS


def test_a_short_training_cannot_confirm_that_a_learner_never_converges():
    assert never_converges("x", EPISODE + NOISE, True, as_long=False).verdict == INCONCLUSIVE
    assert never_converges("x", EPISODE + NOISE, True, as_long=True).verdict == HOLDS
    assert never_converges("x", SATURATING, True, as_long=False).verdict == FAILS
    assert never_converges("x", SATURATING, False, as_long=False).verdict == NOT_RUN


def test_a_clear_interval_that_decides_nothing_says_why():
    assert "not flat" in exceeds(contender(2), contender(1, settled=False)).measured
    assert "not flat" not in exceeds(contender(2, settled=False), contender(1)).measured


@pytest.mark.parametrize(
    ("paper", "figures"), [("disaster", "5b 6a 6b 7 8 9 10 11 12"), ("warehouse", "5 6 7 8 9")]
)
def test_the_quick_budget_draws_every_figure_and_refutes_nothing(paper, figures, tmp_path):
    pytest.importorskip("torch")
    pytest.importorskip("matplotlib")
    out = tmp_path / "out"
    command = ["reproduce", paper, "--budget", "quick", "--out", out, "--cache", tmp_path / "cache"]
    result = CliRunner().invoke(main, list(map(str, command)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    content = json.loads((out / "reproduction.json").read_text())
    assert [one["file"] for one in content["figures"]] == [
        f"figure_{number}.png" for number in figures.split()
    ]
    for figure in content["figures"]:
        assert (out / figure["file"]).read_bytes().startswith(b"\x89PNG")
        points = list(csv.DictReader((out / figure["data"]).read_text().splitlines()))
        assert points and np.isfinite([float(point["y"]) for point in points]).all()
    assert (out / "report.html").read_text().count("<img ") == len(content["figures"])
    inconclusive = sum(claim["verdict"] == INCONCLUSIVE for claim in content["claims"])
    for text in (result.output, (out / "report.html").read_text()):
        assert f"claims: inconclusive {inconclusive}" in text
    assert not [c for c in content["claims"] if "DQN" in c["claim"] and c["verdict"] == FAILS]
    again = CliRunner().invoke(main, list(map(str, command)))
    assert (again.exit_code, "already holds" in again.output) == (2, True)


def test_an_estimate_starts_nothing(tmp_path, monkeypatch):
    pytest.importorskip("torch")
    pytest.importorskip("matplotlib")
    monkeypatch.chdir(tmp_path)
    result = CliRunner().invoke(main, ["reproduce", "disaster", "--budget", "quick", "--estimate"])
    assert "9 trainings will take about" in result.output
    assert not list(tmp_path.iterdir())
