"""`iort.coverage`."""

import logging
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, overload

from iort.access.lone_link import CellState
from iort.api.arguments import Out, changes, folder_of
from iort.errors import InputError
from iort.results.coverage.folder import summary_of, write_coverage
from iort.results.folder import fresh_folder, refuse_taken
from iort.runtime.coverage import Coverage
from iort.runtime.coverage.grid import USUAL_CONFIDENCE, CoverageGrid, coverage_grid
from iort.runtime.setting import access_of
from iort.scenario.embedded.occupancy_map import MAX_COORDINATE_M
from iort.scenario.keys import Scenario
from iort.scenario.loading import Source, load_scenario
from iort.studies.levels_at import Columns, levels_at


@dataclass(frozen=True)
class SiteCoverage:
    scenario: Scenario
    summary: dict[str, Any]  # as coverage.json
    grid: CoverageGrid = field(repr=False)
    folder: Path | None = None


@overload
def coverage(scenario: Source, *, at: str | Path, **others: Any) -> Columns: ...
@overload
def coverage(scenario: Source, *, at: None = None, **others: Any) -> SiteCoverage: ...
def coverage(
    scenario: Source,
    *,
    at: str | Path | None = None,
    height_m: float = 0.0,
    margin_db: float = 0.0,
    confidence: float = USUAL_CONFIDENCE,
    step_m: float | None = None,
    time_s: float = 0.0,
    overrides: Mapping[str, Any] | None = None,
    out: Out = None,
    **shortcuts: Any,
) -> SiteCoverage | Columns:
    """Predicts the link of a lone robot over the whole site, and finds the dead zones.

    The robot is at `height_m`, and the cells are as events have left them by `time_s`. A place is
    dead where the level is less than `margin_db` above what the robot needs. On a radio map
    it must be above that with the probability `confidence`. `step_m` is the distance between
    samples. The other arguments are those of `simulate`.

    With `at`, a CSV file with the columns x_m, y_m and cell, it returns those columns with rx_dbm
    and sigma_db instead, as a dict of arrays.
    """
    _refuse_outside("height", height_m, -MAX_COORDINATE_M, MAX_COORDINATE_M)
    _refuse_outside("margin", margin_db, -100, 100)
    _refuse_outside("confidence", confidence, 0.001, 0.999)
    _refuse_outside("step", 1.0 if step_m is None else step_m, 0.001, MAX_COORDINATE_M)
    _refuse_outside("time", time_s, 0, math.inf)
    if at is not None and out:
        raise InputError(
            "--at: its rows are returned or printed, and never saved. Leave out --out."
        )
    # No robot is placed, so the fleet need not fit the site.
    scenario = load_scenario(scenario, changes(overrides, shortcuts), on_board=True)
    model = Coverage(scenario, _cells_at(scenario, time_s))
    if at is not None:
        return levels_at(Path(at).expanduser(), model, height_m)
    if out:
        refuse_taken(folder_of(out), None)
    settings = {"height_m": height_m, "margin_db": margin_db, "confidence": confidence}
    grid = coverage_grid(model, step_m=step_m, **settings)  # type: ignore[arg-type]
    summary = summary_of(grid, time_s=time_s, **settings)
    if not out:
        return SiteCoverage(scenario, summary, grid)
    with fresh_folder(folder_of(out), f"coverage_{scenario.name}") as folder:
        if lacking := write_coverage(folder, model, grid, summary):
            logging.getLogger("iort").warning(lacking)
    return SiteCoverage(scenario, summary, grid, folder)


def _refuse_outside(name: str, value: float, low: float, high: float) -> None:
    if not low <= value <= high:
        raise InputError(f"{name}: must be from {low:g} to {high:g}, not {value:g}.")


def _cells_at(scenario: Scenario, time_s: float) -> CellState | None:
    if not (make_timeline := access_of(scenario).timeline):
        return None
    timeline = make_timeline(scenario)
    timeline.advance(time_s)
    return CellState.in_timeline(timeline)
