"""What an evaluation concludes: who is better at what, and whether that is significant."""

import csv
import json
from pathlib import Path

import pytest
from matplotlib.figure import Figure
from scipy.stats import ttest_rel

from iort.results.conclusion import conclusion
from iort.runtime import loop
from iort.studies.evaluation.plots import draw_evaluation

THREE = "disaster --allocators nearest,search,a3 --seeds 5 --duration 0.5 --out out"


@pytest.fixture(autouse=True)
def fixed_decision_times(monkeypatch):
    """On a busy machine, measured times vary too much for a difference to be significant."""
    decide = loop._decide

    def with_fixed_time(policy, observation):
        action, took_s = decide(policy, observation)
        return action, took_s and (0.001 if type(policy).__name__ == "Nearest" else 0.004)

    monkeypatch.setattr(loop, "_decide", with_fixed_time)


def test_the_conclusion_agrees_with_a_paired_t_test(evaluate):
    leads, nearest, a3 = conclusion(evaluate(THREE))
    runs = list(csv.DictReader(Path("out/runs.csv").read_text().splitlines()))

    def compared(metric, first, second):
        a, b = ([float(r[metric]) for r in runs if r["allocator"] == n] for n in (first, second))
        test = ttest_rel(a, b)
        word = "better" if test.statistic > 0 else "worse"
        return f"is significantly {word}" if test.pvalue < 0.05 else "does not differ"

    found = set()
    for name, paragraph in (("nearest", nearest), ("a3", a3)):
        for metric, words in (("energy_efficiency",) * 2, ("worst_tenth_rate_bps_hz", "worst")):
            (sentence,) = (s for s in paragraph.split(". ") if words.replace("_", " ") in s)
            found.add(expected := compared(metric, name, "search"))
            assert expected in sentence
    assert len(found) > 1
    assert "In energy efficiency, search is best, significantly ahead of a3." in leads
    assert "In median decision time, nearest is best" in leads  # lower is better
    assert all(paragraph in Path("out/report.html").read_text() for paragraph in (leads, a3))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("nearest,search", "nearest is significantly better than search in median decision time"),
        ("nearest,search", "energy efficiency, % above search"),
        ("nearest,search --seeds 1", "One seed cannot show"),
        ("nearest", "nothing to compare"),
        ("nearest,search --sweep fleet.size=2,3", "decision time (at 2 of 2 points)"),
    ],
)
def test_the_report_says_what_can_be_concluded(evaluate, options, words):
    evaluate(f"disaster --duration 0.5 --out out --allocators {options}")
    assert words in Path("out/report.html").read_text()


def test_an_evaluation_from_before_there_were_leads_still_has_a_conclusion(evaluate):
    older = json.loads(json.dumps(evaluate(THREE)).replace('"lead"', '"unknown"'))
    assert [paragraph.split()[0] for paragraph in conclusion(older)] == ["nearest", "a3"]


def test_no_bar_passes_100_percent(evaluate, monkeypatch, tmp_path):
    evaluation, drawn = evaluate("disaster --allocators nearest,search --duration 0.1"), []
    evaluation["rows"][0]["figures"]["qos_share"] = {"mean": 0.95, "half_width": 0.2}
    monkeypatch.setattr(Figure, "savefig", lambda figure, *_, **__: drawn.extend(figure.axes))
    draw_evaluation(evaluation, tmp_path)
    (axes,) = (each for each in drawn if "QoS" in each.get_title())
    assert axes.collections[0].get_segments()[0][:, 0] == pytest.approx([75, 100])
    assert axes.get_xlim()[1] == 100 and "higher is better" in axes.get_title()
