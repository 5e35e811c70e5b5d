"""The maps of `iort coverage` at some moments of a run, with the cells as they then were."""

import numpy as np

from iort.access.lone_link import CellState
from iort.results.report.recording import Recording
from iort.runtime.coverage import Coverage, live_map
from iort.runtime.coverage.grid import CoverageGrid, coverage_grid

_MOST_MAPS = 12
_SQUARES = 20_000  # of one map
_MOST_LINKS = 600_000  # squares times cells, in all maps: this bounds the time that they take


def coverage_maps(run: Recording) -> dict[float, CoverageGrid]:
    """By the time from which each holds. They all have one raster."""
    times_s = _moments_s(run)
    squares = max(1, min(_SQUARES, _MOST_LINKS // (len(times_s) * len(run.site.cell))))
    followed = live_map.followed
    live_map.follow(run.learned_map)
    try:
        return {
            time_s: coverage_grid(Coverage(run.scenario, _cells_at(run, time_s)), squares=squares)
            for time_s in times_s
        }
    finally:
        live_map.follow(followed)


def _moments_s(run: Recording) -> list[float]:
    """The start, the changes to the cells, and then, if robots carry cells, evenly spaced times."""
    changes_s = _spread(sorted({run.times_s[0], *(c[0] for c in run.cell_changes)}), _MOST_MAPS)
    spare = (_MOST_MAPS - len(changes_s)) * bool(run.site.cell_carriers)
    return sorted({*changes_s, *_spread(run.times_s, spare + 2)[1:-1]})


def _spread(values: list[float], most: int) -> list[float]:
    """Some that are evenly spaced, with the first and the last."""
    chosen = np.unique(np.linspace(0, len(values) - 1, most).round().astype(int))
    return [values[index] for index in chosen]


def _cells_at(run: Recording, time_s: float) -> CellState:
    """A change is a time, a cell, x, y, whether it is up, and perhaps its backhaul."""
    listed = CellState.listed(run.scenario)
    position_m, up, backhaul = listed.cell_position_m, listed.cell_up, {}
    for changed_s, cell, x_m, y_m, is_up, *rest in run.cell_changes:
        if changed_s <= time_s:
            position_m[int(cell), :2], up[int(cell)], backhaul[cell] = (x_m, y_m), is_up, rest
    frames = int(np.searchsorted(run.times_s, time_s, side="right"))
    for carried, robot in run.site.cell_carriers.items():
        axes = 3 if run.site.kind[robot] == "drone" else 2  # on the ground it keeps its height
        path_m = run.frames["position_m"][:frames, robot, :axes]
        if len(seen_m := path_m[np.isfinite(path_m[:, 0])]):
            position_m[carried, :axes] = seen_m[-1]
    given = np.array([bps_hz for cell in sorted(backhaul) for bps_hz in backhaul[cell]])
    backhaul_bps_hz = given if len(given) == len(up) else None
    return CellState(cell_position_m=position_m, cell_up=up, backhaul_bps_hz=backhaul_bps_hz)
