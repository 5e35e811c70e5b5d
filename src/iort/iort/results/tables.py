"""Rows of plain data as a CSV file."""

import csv
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

_FORMULA_STARTS = ("=", "+", "-", "@")


def write_csv(path: Path, rows: Sequence[Mapping[str, Any]]) -> None:
    """Every key of any row is a column. None is an empty cell."""
    columns = list(dict.fromkeys(name for row in rows for name in row))
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(map(inert, columns))
        writer.writerows([inert(row.get(name)) for name in columns] for row in rows)


def inert(value: Any) -> Any:
    """A spreadsheet would run text that starts like a formula, unless a quote comes first."""
    runs = isinstance(value, str) and value.lstrip().startswith(_FORMULA_STARTS)
    return f"'{value}" if runs else value
