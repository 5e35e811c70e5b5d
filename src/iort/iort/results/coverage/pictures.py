"""Heat maps of coverage over the site. Importing this needs matplotlib."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib import patheffects, ticker
from matplotlib.collections import PolyCollection
from matplotlib.colors import ListedColormap
from matplotlib.patches import Polygon

from iort.core.arrays import Floats
from iort.results import charts
from iort.runtime.coverage import Coverage
from iort.runtime.coverage.grid import CoverageGrid
from iort.scenario.embedded.occupancy_map import FREE, OCCUPIED
from iort.scenario.sections import Site

_WALL, _DEAD, _NO_CELL = "#333b46", "#d7191c", "#d9d9d9"
_HALO: Any = [patheffects.withStroke(linewidth=2.2, foreground="white")]
_DPI = 130
_MOST_LARGE_MARKS = 30
_NAMED_AREAS = 20
_NUMBERED_ZONES = 10
_LEAST_LABELLED_SHARE = 0.002  # of the floor: a label would hide a smaller area
_MOST_PIXELS_ACROSS = 1500
_CELL_COLOURS = (1, 3, 5, 7, 9, 11, 13, 17, 19, 0, 2, 4, 8, 10, 12, 16, 18)  # tab20 without grey

Panel = Callable[[Any, Coverage, CoverageGrid], None]


def draw_coverage(folder: Path, coverage: Coverage, grid: CoverageGrid) -> None:
    """One picture of each quantity, and `coverage.png` with all four."""
    panels: dict[str, Panel] = {
        "level": _draw_level,
        "best_cell": _draw_best_cell,
        "goodput": _draw_goodput,
        "uncertainty": _draw_uncertainty,
    }
    pictures = {name: [panel] for name, panel in panels.items()} | {"coverage": [*panels.values()]}
    aspect = float(np.clip(grid.raster.rows / grid.raster.columns, 0.25, 1.5))
    for name, chosen in pictures.items():
        width = 5.6 if len(chosen) > 1 else 8.0
        inches = (width, (width - 1.5) * aspect + 0.5)
        title = f"Coverage of {coverage.scenario.name}"
        with charts.chart(folder / f"{name}.png", title, len(chosen), 2, inches, _DPI) as all_axes:
            all_axes[0].figure.get_layout_engine().set(w_pad=0.12, h_pad=0.08)
            for axes, panel in zip(all_axes, chosen, strict=True):
                panel(axes, coverage, grid)
                _draw_site(axes, coverage)


def _draw_level(axes: Any, coverage: Coverage, grid: CoverageGrid) -> None:
    low_dbm, high_dbm = _range_of(grid.rx_dbm, grid)
    image = _paint(axes, grid, grid.rx_dbm.clip(low_dbm), vmin=low_dbm, vmax=high_dbm)
    _add_scale(axes, image, "dBm", extend="both")
    axes.set_title("Level of the best cell" + ", with dead zones in red" * bool(grid.dead_m2))
    _mark_dead_zones(axes, grid)


def _draw_best_cell(axes: Any, coverage: Coverage, grid: CoverageGrid) -> None:
    colours: list[Any] = [matplotlib.colormaps["tab20"](index) for index in _CELL_COLOURS]
    served = grid.floor & ~grid.dead
    cells, squares = coverage.scenario.cells, np.bincount(grid.cell[served], minlength=1)
    largest = np.argsort(-squares, kind="stable")[: np.count_nonzero(squares)]
    rank = np.arange(len(cells))
    rank[largest] = np.arange(len(largest))  # so that the largest areas differ in colour
    shade = np.where(grid.dead, len(colours), rank[grid.cell] % len(colours))
    scale = ListedColormap([*colours, _NO_CELL])
    _paint(axes, grid, shade, cmap=scale, vmin=-0.5, vmax=len(colours) + 0.5)
    axes.set_title("Best cell" + ", with dead zones in grey" * bool(grid.dead_m2))
    centres_m = grid.raster.centres_m()
    for index in largest[:_NAMED_AREAS]:
        if squares[index] >= _LEAST_LABELLED_SHARE * grid.floor.sum():
            places_m = centres_m[served & (grid.cell == index)]
            middle = np.abs(places_m - np.median(places_m, axis=0)).sum(axis=1).argmin()
            x_m, y_m = places_m[middle]
            _label(axes, x_m, y_m, cells[index].name)


def _draw_goodput(axes: Any, coverage: Coverage, grid: CoverageGrid) -> None:
    most_bps = max(grid.goodput_bps.max(where=grid.floor, initial=0), 1.0)
    unit, unit_bps = ("Mbit/s", 1e6) if most_bps >= 2e6 else ("kbit/s", 1e3)
    scale = {"cmap": _lighter("YlGnBu"), "vmin": 0, "vmax": most_bps / unit_bps}
    _add_scale(axes, _paint(axes, grid, grid.goodput_bps / unit_bps, **scale), unit)
    axes.set_title("Goodput of a robot that has the cell to itself")


def _draw_uncertainty(axes: Any, coverage: Coverage, grid: CoverageGrid) -> None:
    low_db, high_db = _range_of(grid.sigma_db, grid)
    even = high_db - low_db < 0.05
    scale = {"vmin": 0, "vmax": max(2 * high_db, 15)} if even else {"vmin": low_db, "vmax": high_db}
    _add_scale(axes, _paint(axes, grid, grid.sigma_db, cmap=_lighter("Oranges"), **scale), "dB")
    title = f": {high_db:.1f} dB everywhere" if even else ", as a standard deviation"
    axes.set_title(f"Uncertainty of the level{title}")


def _lighter(name: str) -> ListedColormap:
    """The colour map without its dark end, in which walls would not show."""
    return ListedColormap(matplotlib.colormaps[name](np.linspace(0, 0.75, 256)))


def _range_of(values: Floats, grid: CoverageGrid) -> list[float]:
    """Leaves out the extremes, such as the few squares under an antenna."""
    shown = values[grid.floor & np.isfinite(values)]
    return np.percentile(shown, (0.5, 99.5)).tolist() if len(shown) else [-200.0, -199.0]


def _paint(axes: Any, grid: CoverageGrid, values: np.ndarray, **scale: Any) -> Any:
    (west_m, south_m), side_m = grid.raster.origin_m, grid.raster.side_m
    east_m, north_m = west_m + grid.raster.columns * side_m, south_m + grid.raster.rows * side_m
    extent_m = (west_m, east_m, south_m, north_m)
    return axes.imshow(values, origin="lower", extent=extent_m, interpolation="nearest", **scale)


def _add_scale(axes: Any, image: Any, unit: str, **options: str) -> None:
    beside = axes.inset_axes((1.03, 0, 0.035, 1))
    axes.figure.colorbar(image, cax=beside, label=unit, **options).outline.set_visible(False)


def _mark_dead_zones(axes: Any, grid: CoverageGrid) -> None:
    if not grid.dead_m2:
        return
    tint = np.ma.masked_array(grid.dead, ~grid.dead)
    _paint(axes, grid, tint, cmap=ListedColormap([_DEAD]), alpha=0.75)
    for number, zone in enumerate(grid.dead_zones[:_NUMBERED_ZONES], start=1):
        if zone.area_m2 < _LEAST_LABELLED_SHARE * grid.floor_m2:
            break
        _label(axes, zone.x_m, zone.y_m, str(number), weight="bold")


def _label(axes: Any, x_m: float, y_m: float, text: str, **style: str) -> None:
    axes.text(
        x_m, y_m, text, ha="center", va="center", size=8, zorder=6, path_effects=_HALO, **style
    )


def _draw_site(axes: Any, coverage: Coverage) -> None:
    site, cells = coverage.scenario.site, coverage.cells
    edge = axes.add_patch(Polygon(site.outline_m, fill=False, lw=0))
    for image in axes.images:
        image.set_clip_path(edge)
    _draw_obstacles(axes, site)
    fill = np.where(cells.cell_up, "white", _WALL)
    mark = {"marker": "^", "s": 45 if len(fill) <= _MOST_LARGE_MARKS else 12, "linewidths": 0.9}
    axes.scatter(*cells.cell_position_m[:, :2].T, c=fill, edgecolors="black", zorder=5, **mark)
    low_m, high_m = site.outline_m.min(axis=0), site.outline_m.max(axis=0)
    axes.set(xlim=(low_m[0], high_m[0]), ylim=(low_m[1], high_m[1]), xlabel="x, m", ylabel="y, m")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(ticker.MaxNLocator(6, steps=(1, 2, 5, 10)))
    axes.grid(False)
    axes.spines[:].set_visible(False)


def _draw_obstacles(axes: Any, site: Site) -> None:
    if not site.map:
        axes.add_collection(PolyCollection(list(site.footprints_m), facecolor=_WALL, lw=0))
        return
    west_m, south_m, east_m, north_m = site.map.bounds_m
    side_m = max(east_m - west_m, north_m - south_m) / _MOST_PIXELS_ACROSS
    unknown, _ = site.map.coarsened(site.map.state != FREE, side_m)
    walls, _ = site.map.coarsened(site.map.state == OCCUPIED, side_m)
    colours = ListedColormap(["white", _WALL])(walls.astype(int), bytes=True)
    colours[..., 3] *= unknown
    axes.imshow(colours, origin="lower", extent=(west_m, east_m, south_m, north_m), zorder=2)
