"""The folder of a reproduction: its figures, tables and claims, listed in `reproduction.json`."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from rich import box
from rich.table import Table

from iort.core.arrays import Floats
from iort.core.files import write_json
from iort.core.version import __version__
from iort.results.charts import band, chart
from iort.results.comparison import plain_console
from iort.results.folder import REPRODUCTION_FILE
from iort.results.report.study import verdict_counts, write_reproduction_report
from iort.results.tables import write_csv
from iort.studies.reproduction.verdicts import Finding

REPRODUCTION_FORMAT = 1


def spread(axes: Any, index: int, label: str, x: Any, lines: Floats) -> None:
    """The mean of `lines` [seed, x], shaded from the least to the greatest."""
    band(axes, index, label, x, lines.mean(axis=0), lines.min(axis=0), lines.max(axis=0))


class Report:
    def __init__(self, folder: Path, paper: str, budget: str, sizes: Any) -> None:
        """`sizes` is the budget's dataclass."""
        self._folder = folder
        self._identity = {"paper": paper, "budget": budget, "sizes": asdict(sizes)}
        self._figures: list[dict[str, str]] = []
        self._tables: list[dict[str, Any]] = []
        self._claims: list[dict[str, str]] = []

    @contextmanager
    def figure(self, number: str, title: str, panels: int, columns: int) -> Iterator[list[Any]]:
        """Gives axes to draw on. The points of their lines go to a CSV file beside the picture."""
        name, title = f"figure_{number}", f"Figure {number}. {title}"
        with chart(self._folder / f"{name}.png", title, panels, columns) as axes:
            yield axes
            points = [
                {"panel": one.get_title(), "line": line.get_gid(), "x": x, "y": y}
                for one in axes
                for line in one.lines
                for x, y in line.get_xydata().tolist()
            ]
        write_csv(self._folder / f"{name}.csv", points)
        self._figures.append({"title": title, "file": f"{name}.png", "data": f"{name}.csv"})

    def table(self, name: str, title: str, rows: list[dict[str, Any]]) -> None:
        write_csv(self._folder / f"{name}.csv", rows)
        self._tables.append({"title": title, "file": f"{name}.csv", "rows": rows})

    def claim(self, source: str, claim: str, case: str, finding: Finding) -> None:
        """`source` is where the paper makes it, and `case` is what we tried it on."""
        row = {"source": source, "claim": claim, "case": case}
        self._claims.append(row | {"measured": finding.measured, "verdict": finding.verdict})

    def write(self) -> dict[str, Any]:
        write_csv(self._folder / "claims.csv", self._claims)
        content = {
            "format": REPRODUCTION_FORMAT,
            "iort_version": __version__,
            **self._identity,
            "figures": self._figures,
            "tables": self._tables,
            "claims": self._claims,
        }
        write_json(self._folder / REPRODUCTION_FILE, content)
        write_reproduction_report(self._folder)
        return content

    def show(self) -> None:
        console = plain_console()
        for one in (*self._tables, {"title": "Claims", "rows": self._claims}):
            rows: Any = one["rows"]
            table = Table(*rows[0], title=str(one["title"]), box=box.SIMPLE_HEAD)
            for row in rows:
                table.add_row(*map(str, row.values()))
            console.print(table)
        console.print(verdict_counts(self._claims))
