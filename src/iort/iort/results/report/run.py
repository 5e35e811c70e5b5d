"""The report of one run, from its folder."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from iort.core import extras
from iort.results.folder import SCENARIO_FILE, SUMMARY_FILE
from iort.results.metrics import Metric, metrics_in
from iort.results.report import story
from iort.results.report.baseline import baseline_of, why_no_baseline, why_unrepeatable
from iort.results.report.page import (
    Html,
    asset,
    data_block,
    table,
    tag,
    verdict_tag,
    with_code,
    write_page,
)
from iort.results.report.recording import Recording
from iort.results.report.run_data import run_data
from iort.results.wording import counted, in_words
from iort.scenario.keys import LONGEST_RUN_S, Scenario
from iort.scenario.loading import load_scenario

_HEADLINES = 4  # the first metrics of each setting
_SCRIPTS = ("data", "plots", "explain", "map", "coverage", "rows", "charts", "player")


def write_run_report(folder: Path, give_up: Callable[[], bool] = lambda: False) -> Path:
    """Writes the report. The baseline is left out if `give_up` becomes true before it is ready."""
    scenario = load_scenario(folder / SCENARIO_FILE, on_board=True)
    summary = json.loads((folder / SUMMARY_FILE).read_bytes())
    if not summary["slots"]:
        return write_page(folder, scenario.name, "The run ended before its first slot.")
    run, baseline = Recording(scenario, folder), None
    if not run.frames:
        return write_page(folder, scenario.name, "No robot was ever present.")
    note = why_unrepeatable(scenario, summary, folder, real_robots=run.real_robots)
    note = note or why_no_baseline(scenario)
    if not note:
        baseline = baseline_of(scenario, summary["slots"], folder, give_up)
        note = _about_baseline(baseline, summary, folder)
    metrics = metrics_in(summary)
    headlines = metrics[:_HEADLINES]
    opening = [tag("p", each, class_="warning") for each in _warnings(summary, run)]
    if baseline:
        opening.append(tag("p", story.comparison(headlines, summary, baseline)))
    opening += [*story.sentences(run), tag("p", with_code(note), class_="note")]
    all_metrics = tag(
        "section", tag("h2", "All metrics"), _metric_table(metrics, summary, baseline)
    )
    return write_page(
        folder,
        scenario.name,
        _subtitle(summary, scenario),
        tag("section", tag("h2", "What happened"), *opening, id="story"),
        tag("div", *(_card(summary, baseline, each) for each in headlines), class_="cards"),
        *_replay(run),
        tag("div", *story.outage_sections(run), class_="pair"),
        tag("div", all_metrics, *story.event_sections(run), class_="pair"),
    )


def _subtitle(summary: dict[str, Any], scenario: Scenario) -> str:
    used = [
        each for each in summary.get("answers_by_allocator", ()) if each != summary.get("planner")
    ]
    parts = [in_words(used or [summary["allocator"]])]
    if "planner" in summary:
        parts.append(f"routes by {summary['planner']}")
    parts += [
        f"{counted(len(scenario.cells), 'cell')} on {scenario.radio.access}",
        counted(summary["robots"], "robot"),
        f"{summary['slots'] * scenario.slot_s:g} s",
        f"seed {summary['seed']}",
        f"iort {summary['iort_version']}",
    ]
    return " · ".join(parts)


def _warnings(summary: dict[str, Any], run: Recording) -> Iterator[str]:
    scenario = run.scenario
    if not summary["complete"] and scenario.duration_s < LONGEST_RUN_S:
        lasted_s = summary["slots"] * scenario.slot_s
        yield f"The run was cut short, after {lasted_s:g} of its {scenario.duration_s:g} s."
    if summary.get("recovered"):
        yield "The run left no summary, so this report was rebuilt from links.csv."
    if unrecorded := summary.get("unrecorded_slots"):
        yield f"{counted(unrecorded, 'more slot')} could not be written."
    if refused := summary["refused_slots"]:
        slots = counted(refused, "slot")
        yield f"The action was refused in {slots}, first in {summary['first_refusal']}"
    if unseen := summary.get("robots_never_present"):
        others = f" or {counted(len(unseen) - 1, 'other')}" * (len(unseen) > 1)
        yield f"No pose ever came for {unseen[0]}{others}."


def _about_baseline(baseline: dict[str, Any] | None, summary: dict[str, Any], folder: Path) -> str:
    if baseline is None:
        return "The run was stopped before its baseline was ready. `iort report` adds it."
    note = f"The baseline is {baseline['allocator']}, on the same seed and as many slots."
    if "late_slots" in summary or (folder / "logs").is_dir():
        note += " It ran offline, so none of its actions was late"
        note += ", and its robots had no physics." if (folder / "gazebo").is_dir() else "."
    return f"{note} One seed cannot show that a difference is significant: `iort evaluate` can."


def _replay(run: Recording) -> list[Html]:
    if missing := extras.missing("plotly", "The replay"):
        advice = with_code(f"{missing} Then run `iort report` on this folder.")
        return [tag("p", advice, class_="note")]
    # Debian and Ubuntu keep plotly's script outside the package, where only this finds it.
    from plotly.offline import get_plotlyjs  # type: ignore[import-untyped]

    scripts = get_plotlyjs().encode(), b"\n".join(asset(f"{name}.js") for name in _SCRIPTS)
    data = data_block("run", run_data(run))
    return [asset("run.html"), data, *(tag("script", Html(each)) for each in scripts)]


def _value(summary: dict[str, Any], metric: Metric, whose: str) -> Html:
    value = summary.get(metric.key)
    text = "" if value is None else metric.text(value)
    return tag("data", text, value=json.dumps(value), data_key=metric.key, class_=whose)


def _verdict(summary: dict[str, Any], baseline: dict[str, Any], metric: Metric) -> Html:
    theirs = baseline.get(metric.key)
    return verdict_tag(0 if theirs is None else metric.verdict(summary[metric.key], theirs))


def _card(summary: dict[str, Any], baseline: dict[str, Any] | None, metric: Metric) -> Html:
    lines = [tag("h2", metric.label), tag("p", _value(summary, metric, "run"), f" {metric.unit}")]
    if baseline and baseline.get(metric.key) is not None:
        verdict, name = _verdict(summary, baseline, metric), baseline["allocator"]
        against = f" than {name}: " if verdict else f"{name}: "
        lines.append(tag("p", verdict, against, _value(baseline, metric, "baseline")))
    return tag("section", *lines, tag("p", metric.direction, class_="note"))


def _metric_table(
    metrics: list[Metric], summary: dict[str, Any], baseline: dict[str, Any] | None
) -> Html:
    sides = {"run": summary} | ({"baseline": baseline} if baseline else {})
    rows = (
        [
            f"{metric.label} ({metric.unit})" if metric.unit else metric.label,
            *(_value(side, metric, whose) for whose, side in sides.items()),
            _verdict(summary, baseline or {}, metric),
        ]
        for metric in metrics
    )
    return table(["", *(side["allocator"] for side in sides.values()), ""], rows, id="figures")
