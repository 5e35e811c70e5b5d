"""An evaluation as pictures: bars, or a line for each allocator along the last swept key."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from iort.results.charts import band, bars, chart
from iort.results.comparison import heading, point_text
from iort.results.metrics import METRICS

_LONGEST_LABEL = 28
_DIRECTIONS = {metric.key: metric.direction for metric in METRICS}


def draw_evaluation(evaluation: dict[str, Any], folder: Path) -> list[dict[str, str]]:
    """One picture for each value of the other swept keys. Returns their files and titles."""
    groups: dict[str, list[dict[str, Any]]] = {}
    for row in evaluation["rows"]:
        fixed = [f"{key} = {point_text(value)}" for key, value in row["point"].items()][:-1]
        groups.setdefault(", ".join([evaluation["scenario"], *fixed]), []).append(row)
    pictures = []
    for number, (title, rows) in enumerate(groups.items(), 1):
        file = "comparison.png" if number == 1 else f"comparison-{number}.png"
        names = evaluation["headlines"]
        with chart(folder / file, f"{title}: means and 95 % intervals", len(names), 2) as panels:
            for axes, name in zip(panels, names, strict=True):
                axes.set_title(f"{heading(evaluation, name)}\n{_DIRECTIONS.get(name, '')}")
                _draw(axes, rows, name, evaluation["labels"][name])
        pictures.append({"file": file, "title": title})
    return pictures


def _draw(axes: Axes, rows: list[dict[str, Any]], name: str, shown: dict[str, Any]) -> None:
    factor = shown["factor"]
    labels = np.array([row["allocator"] for row in rows])
    mean = np.array([row["figures"][name]["mean"] for row in rows]) * factor
    width = np.array([row["figures"][name]["half_width"] or 0 for row in rows]) * factor
    # Student's interval is symmetric, so it can pass what a metric of ours can reach.
    limits = (0 if name in _DIRECTIONS else -np.inf, 100 if shown["unit"] == "%" else np.inf)
    low, high = (mean - width).clip(*limits), (mean + width).clip(*limits)
    if not rows[0]["point"]:
        bars(axes, [_short(label) for label in labels], mean, low, high)
        axes.set_xlim(right=min(axes.get_xlim()[1], limits[1]))
        return
    *_, key = rows[0]["point"]
    values = [row["point"][key] for row in rows]
    numeric = all(type(value) in (int, float) for value in values)
    x = np.array(values if numeric else [point_text(value) for value in values])
    order = np.argsort(x, kind="stable") if numeric else np.arange(len(x))
    for index, label in enumerate(dict.fromkeys(labels)):
        own = order[labels[order] == label]
        band(axes, index, str(label), x[own], mean[own], low[own], high[own])
    axes.set_xlabel(key)


def _short(label: str) -> str:
    half = _LONGEST_LABEL // 2
    return label if len(label) <= _LONGEST_LABEL else f"{label[:half]}…{label[-half:]}"
