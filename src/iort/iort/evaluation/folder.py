"""The folder of an evaluation. It is written once all the work is done, and only if it is empty."""

import itertools
import json
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from iort import extras
from iort.errors import InputError, RunError
from iort.evaluation.comparison import Runs
from iort.evaluation.terminal import point_text
from iort.report.study import write_evaluation_report
from iort.results.folder import EVALUATION_FILE
from iort.scenario.keys import Scenario
from iort.scenario.reading import to_yaml
from iort.scenario.schema import plain
from iort.tables import write_csv


def refuse_taken(folder: Path | None, cache: Path | None) -> None:
    """Before the work, so that none is wasted. The folder may hold the cache."""
    if folder is None:
        return
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise InputError(f"{folder}: cannot write results there.")
    held = folder.iterdir() if folder.exists() else ()
    if any(not (cache and cache.resolve().is_relative_to(path.resolve())) for path in held):
        raise InputError(f"{folder} already holds results or other files. Choose another folder.")


@contextmanager
def fresh_folder(chosen: Path | None, title: str, cache: Path | None = None) -> Iterator[Path]:
    """`chosen`, or a new one under runs/."""
    refuse_taken(chosen, cache)
    stem = re.sub(r"\W+", "_", title)[:60] + time.strftime("-%Y%m%d-%H%M%S")
    fresh = (Path("runs", f"{stem}-{n}" if n > 1 else stem) for n in itertools.count(1))
    folder = chosen or next(path for path in fresh if not path.exists())
    try:
        folder.mkdir(parents=True, exist_ok=chosen is not None)
        yield folder
    except OSError as error:
        raise RunError(f"{folder}: cannot be written: {error.strerror}.") from None


def write_evaluation(
    folder: Path, scenario: Scenario, evaluation: dict[str, Any], runs: list[Runs]
) -> dict[str, Any]:
    """Returns what `evaluation.json` holds. Without matplotlib that lists no plots."""
    (folder / "scenario.yaml").write_text(to_yaml(plain(scenario)), encoding="utf-8")
    write_csv(folder / "table.csv", list(map(_table_line, evaluation["rows"])))
    write_csv(folder / "runs.csv", list(_run_lines(evaluation, runs)))
    plots = []
    if not extras.missing("matplotlib", "A plot"):
        from iort.evaluation.plots import draw_evaluation

        plots = draw_evaluation(evaluation, folder)
    evaluation = evaluation | {"plots": plots}
    (folder / EVALUATION_FILE).write_text(json.dumps(evaluation, indent=2) + "\n")
    write_evaluation_report(folder)
    return evaluation


def _identity(row: dict[str, Any]) -> dict[str, Any]:
    point = {k: v if type(v) in (int, float) else point_text(v) for k, v in row["point"].items()}
    return point | {"allocator": row["allocator"]}


def _table_line(row: dict[str, Any]) -> dict[str, Any]:
    line = _identity(row) | {"observes": row["observes"]}
    for name, figure in row["figures"].items():
        for suffix, part in (("", figure), ("_gap", figure["gap"] or {})):
            line[name + suffix] = part.get("mean")
            line[f"{name}{suffix}_ci95"] = part.get("half_width")
    return line


def _run_lines(evaluation: dict[str, Any], runs: list[Runs]) -> Iterator[dict[str, Any]]:
    for row, own in zip(evaluation["rows"], runs, strict=True):
        train_seeds = evaluation["train_seeds"] if row["retrained"] else [None]
        for train_seed, summaries in zip(train_seeds, own, strict=True):
            for summary in summaries:
                seeds = {"train_seed": train_seed, "seed": summary["seed"]}
                yield _identity(row) | seeds | {name: summary[name] for name in row["figures"]}
