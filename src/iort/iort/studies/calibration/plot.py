"""The picture of a calibration. Importing this needs matplotlib."""

from pathlib import Path
from typing import Any, cast

import numpy as np
from matplotlib import ticker

from iort.channel.log_distance import LogDistanceKeys
from iort.core.units import to_db
from iort.results import charts
from iort.scenario.keys import Scenario
from iort.studies.calibration.fitting import Calibration

_LAGS = 12
_LEAST_PAIRS = 20


def draw_fit(path: Path, calibration: Calibration, former: Scenario) -> None:
    with charts.chart(path, f"Path loss and shadowing of {former.name}", 3) as panels:
        _draw_law(panels[0], calibration, former)
        _draw_variogram(panels[1], calibration)
        _draw_ground(panels[2], calibration)


def _draw_law(axes: Any, calibration: Calibration, former: Scenario) -> None:
    radio, distance_m = calibration.law.radio, calibration.law.distance_m
    along_m = np.geomspace(distance_m.min(), distance_m.max())
    fitted_db, former_db = (
        -to_db(each.path_loss.gain(along_m, each.min_distance_m))
        for each in (radio, cast(LogDistanceKeys, former.radio))
    )
    axes.scatter(distance_m, calibration.law.open_loss_db, s=3, color="0.55", lw=0)
    sigma_db = radio.shadowing_db
    charts.band(axes, 0, "fit", along_m, fitted_db, fitted_db - sigma_db, fitted_db + sigma_db)
    charts.band(axes, 1, "the scenario before", along_m, former_db)
    axes.set(xscale="log", xlabel="distance, m", ylabel="dB", title="Loss, less that of walls")
    axes.xaxis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_formatter(ticker.NullFormatter())


def _draw_variogram(axes: Any, calibration: Calibration) -> None:
    metrics, rows, residual_db = (
        calibration.metrics,
        calibration.law.rows,
        calibration.law.residual_db,
    )
    range_m, place = metrics["shadowing_distance_m"], rows.position_m[:, :2] @ (1, 1j)
    first, second = np.nonzero(np.triu(rows.cell[:, None] == rows.cell, 1))
    apart_m, span = np.abs(place[first] - place[second]), (0, 4 * range_m)
    pairs, edges_m = np.histogram(apart_m, _LAGS, span)
    halves = np.square(residual_db[first] - residual_db[second]) / 2
    sums, enough = np.histogram(apart_m, _LAGS, span, weights=halves)[0], pairs >= _LEAST_PAIRS
    lag_m = (edges_m[:-1] + edges_m[1:]) / 2
    axes.scatter(lag_m[enough], sums[enough] / pairs[enough], s=14, color="0.4", lw=0)
    along_m = np.linspace(*span)
    shadowed = metrics["shadowing_db"] ** 2 * -np.expm1(-along_m / range_m)
    charts.band(axes, 0, "fit", along_m, shadowed + metrics["scatter_db"] ** 2)
    title = "Half the squared difference of residuals"
    axes.set(xlabel="distance between rows, m", ylabel="dB²", title=title, ylim=(0, None))


def _draw_ground(axes: Any, calibration: Calibration) -> None:
    rows = calibration.law.rows
    index = int(np.bincount(rows.cell).argmax())
    own, cell = rows.cell == index, calibration.scenario.cells[index]
    most_db = np.abs(calibration.law.residual_db[own]).max()
    scale = {"cmap": "RdBu_r", "vmin": -most_db, "vmax": most_db}
    dots = axes.scatter(
        *rows.position_m[own, :2].T, c=calibration.law.residual_db[own], s=10, **scale
    )
    axes.scatter(cell.x_m, cell.y_m, marker="h", color="black")
    axes.figure.colorbar(dots, ax=axes, label="dB")
    axes.set(xlabel="x, m", ylabel="y, m", title=f"Residuals of {cell.name}")
    axes.set_aspect("equal", adjustable="datalim")
