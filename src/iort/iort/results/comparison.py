"""Formats an evaluation as a table, for the terminal and the report."""

import json
from typing import Any, NamedTuple

from rich import box
from rich.console import Console
from rich.table import Table

from iort.results.conclusion import conclusion, verdict
from iort.results.intervals import Estimate
from iort.results.wording import counted

LEAST_TASKS_SHARE = 0.97  # parking near the station improves every radio metric
_WIDE_ENOUGH = 140
_METRIC_WIDTH = 8
_LOG_WIDTH = 200  # a log or a pipe has no edge to wrap at


def plain_console() -> Console:
    """Returns a console without markup, so that brackets and colons in users' names stay text."""
    width = None if Console().is_terminal else _LOG_WIDTH
    return Console(highlight=False, markup=False, emoji=False, width=width)


def point_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def heading(evaluation: dict[str, Any], name: str) -> str:
    label = evaluation["labels"][name]
    return f"{label['label']} ({label['unit']})" if label["unit"] else label["label"]


class ComparisonText(NamedTuple):
    titles: list[str]
    rows: list[list[str]]
    verdicts: list[list[int]]  # for each cell: as `conclusion.verdict`
    observes: list[str]  # a line for each allocator
    method: str
    notes: list[str]


def comparison_text(evaluation: dict[str, Any]) -> ComparisonText:
    """Returns the table's titles and cells, a sentence on its method, and any warnings."""
    names, reference = evaluation["headlines"], evaluation["reference"]
    titles = [heading(evaluation, name) for name in names]
    titles.insert(1, f"{evaluation['labels'][names[0]]['label']}, % above {reference}")
    rows, verdicts, notes = [], [], []
    for row in evaluation["rows"]:
        metrics, cells = row["figures"], []
        for name in names:
            mean = Estimate(metrics[name]["mean"], metrics[name]["half_width"])
            cells.append(mean.text(evaluation["labels"][name]["factor"]))
        gap = metrics[names[0]]["gap"]
        cells.insert(1, Estimate(**gap).text(100, "+") if gap else "")
        point = [point_text(value) for value in row["point"].values()]
        rows.append([*point, row["allocator"], *cells])
        first, *others = (verdict(row, name) for name in names)
        verdicts.append([*[0] * (len(point) + 1), first, 0, *others])
        notes += [f"{' '.join([row['allocator'], *point])}: {note}" for note in _notes(row)]
    counts = {"seed": len(evaluation["seeds"]), "training": len(evaluation["train_seeds"])}
    spanned = " and ".join(counted(n, word) for word, n in counts.items() if n)
    method = (
        f"Means of {spanned}, with 95 % intervals. A difference is paired by seed, and is "
        "significant if its own interval leaves out 0."
    )
    titles = [*evaluation["swept"], evaluation.get("role", "allocator"), *titles]
    observes = (f"{row['allocator']} observes: {row['observes']}" for row in evaluation["rows"])
    return ComparisonText(titles, rows, verdicts, list(dict.fromkeys(observes)), method, notes)


def print_evaluation(evaluation: dict[str, Any]) -> None:
    """In a narrow terminal, intervals go under their means."""
    text, console = comparison_text(evaluation), plain_console()
    narrow, words = console.width < _WIDE_ENOUGH, len(evaluation["swept"]) + 1
    table = Table(box=box.SIMPLE_HEAD, padding=0 if narrow else (0, 1, 0, 0))
    for title in text.titles[:words]:
        table.add_column(title, overflow="fold")
    for title in text.titles[words:]:
        width = max(_METRIC_WIDTH, *map(len, title.split())) if narrow else None
        table.add_column(title, justify="right", overflow="fold", width=width)
    for row in text.rows:
        metrics = [cell.replace(" ±", "\n±") if narrow else cell for cell in row[words:]]
        table.add_row(*row[:words], *metrics)
    console.print(table)
    console.print(*text.observes, text.method, sep="\n")
    for paragraph in conclusion(evaluation):
        console.print(f"\n{paragraph}")
    console.line()
    for note in text.notes:
        console.print(note, style="bold red")


def _notes(row: dict[str, Any]) -> list[str]:
    notes = [f"actions were refused, as in {row['first_refusal']}"] if row["first_refusal"] else []
    tasks = row["figures"].get("tasks_done", {}).get("gap")
    if tasks and tasks["mean"] < LEAST_TASKS_SHARE - 1:
        notes.append(f"{-tasks['mean']:.0%} fewer tasks were done, so its radio metrics are no win")
    return notes
