"""The report of one run, from its folder."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from iort.core import extras
from iort.results.folder import SCENARIO_FILE, SUMMARY_FILE
from iort.results.metrics import Metric, metrics_in
from iort.results.recovery import read_replay
from iort.results.report.baseline import baseline_of, why_no_baseline, why_unrepeatable
from iort.results.report.page import Html, asset, data_block, table, tag, write_page
from iort.results.report.run_data import coverage_data, run_data
from iort.scenario.loading import load_scenario

_CARDS = 4  # the first metrics of each setting are its headline
_SCRIPTS = ("data.js", "explain.js", "map.js", "charts.js", "player.js")


def write_run_report(folder: Path, give_up: Callable[[], bool] = lambda: False) -> Path:
    """Writes the report. The baseline is left out if `give_up` becomes true before it is ready."""
    scenario = load_scenario(folder / SCENARIO_FILE, on_board=True)
    summary = json.loads((folder / SUMMARY_FILE).read_bytes())
    if not summary["slots"]:
        return write_page(folder, scenario.name, "The run ended before its first slot.")
    frames, about = read_replay(folder, scenario)
    baseline = None
    note = why_unrepeatable(scenario, summary, folder, real_robots=about["real_robots"])
    note = note or why_no_baseline(scenario)
    if not note:
        baseline = baseline_of(scenario, summary["slots"], folder, give_up)
        note = _about_baseline(baseline, summary, folder)
    if missing := extras.missing("plotly", "The replay"):
        plots = [tag("p", f"{missing} Then run `iort report` on this folder.", class_="note")]
    else:
        data = run_data(scenario, frames, about["stride"], folder) | {"slots": summary["slots"]}
        data["cell_changes"] = about.get("cell_changes", [])
        data["coverage"] = coverage_data(scenario, data["cell_changes"])
        script = Html(b"\n".join(map(asset, _SCRIPTS)))
        plots = [asset("run.html"), data_block("run", data), _plotly(), tag("script", script)]
    metrics = metrics_in(summary)
    return write_page(
        folder,
        scenario.name,
        _subtitle(summary, scenario.slot_s),
        tag("div", *(_card(summary, baseline, each) for each in metrics[:_CARDS]), class_="cards"),
        tag("p", note, class_="note", id="baseline-note"),
        *plots,
        tag("section", tag("h2", "All metrics"), _metric_table(metrics, summary, baseline)),
    )


def _subtitle(summary: dict[str, Any], slot_s: float) -> str:
    allocators = " and ".join(summary.get("answers_by_allocator") or [summary["allocator"]])
    parts = [allocators, f"{summary['robots']} robots", f"{summary['slots'] * slot_s:g} s"]
    if "planner" in summary:
        parts.insert(1, f"routes by {summary['planner']}")
    parts.append(f"seed {summary['seed']}")
    if summary["refused_slots"]:
        parts.append(f"{summary['refused_slots']} actions refused, from {summary['first_refusal']}")
    if summary.get("recovered"):
        parts.append("rebuilt from links.csv")
    if unrecorded := summary.get("unrecorded_slots"):
        parts.append(f"{unrecorded} more slots could not be written")
    return " · ".join(parts)


def _about_baseline(baseline: dict[str, Any] | None, summary: dict[str, Any], folder: Path) -> str:
    if baseline is None:
        return "The run was stopped before its baseline was ready. `iort report` adds it."
    note = f"The baseline is {baseline['allocator']}, on the same seed and as many slots."
    if "late_slots" in summary or (folder / "logs").is_dir():
        note += " It ran offline, so none of its actions was late"
        note += ", and its robots had no physics." if (folder / "gazebo").is_dir() else "."
    return note


def _value(summary: dict[str, Any], metric: Metric, whose: str) -> Html:
    value = summary.get(metric.key)
    text = "" if value is None else metric.text(value)
    return tag("data", text, value=json.dumps(value), data_key=metric.key, class_=whose)


def _card(summary: dict[str, Any], baseline: dict[str, Any] | None, metric: Metric) -> Html:
    lines = [tag("h2", metric.label), tag("p", _value(summary, metric, "run"), f" {metric.unit}")]
    if baseline and baseline.get(metric.key) is not None:
        other = _value(baseline, metric, "baseline")
        lines.append(tag("p", f"{baseline['allocator']}: ", other, class_="note"))
    return tag("section", *lines)


def _metric_table(
    metrics: list[Metric], summary: dict[str, Any], baseline: dict[str, Any] | None
) -> Html:
    sides = {"run": summary} | ({"baseline": baseline} if baseline else {})
    rows = (
        [metric.label, *(_value(side, metric, whose) for whose, side in sides.items()), metric.unit]
        for metric in metrics
    )
    return table(["", *(side["allocator"] for side in sides.values()), ""], rows, id="figures")


def _plotly() -> Html:
    """Asks plotly for its script, which Debian and Ubuntu keep outside the package."""
    from plotly.offline import get_plotlyjs  # type: ignore[import-untyped]

    return tag("script", Html(get_plotlyjs().encode()))
