"""Brings a scenario's radio map up to date where the fleet has been, and keeps the rest of it."""

import numpy as np
from scipy.spatial import KDTree

from iort.access.lone_link import CellState
from iort.access.network import reference_power_dbm
from iort.channel.radio_map import RadioMapChannel
from iort.core.arrays import LEAST_DIVISOR, Floats, chunks
from iort.core.units import to_db
from iort.scenario.embedded.radio_map import LEVEL_RANGE_DBM, MAX_LEVELS, RadioMap
from iort.scenario.keys import Scenario
from iort.studies.calibration.map_grid import points_m
from iort.studies.calibration.mapping import fit_map
from iort.studies.calibration.squares import UNHEARD, Squares

_REACH_SQUARES = (2, 6)  # between these distances from a new level, the old map takes over
_TEMPORARIES = 8


def updated_map(scenario: Scenario, squares: Squares) -> RadioMap:
    """Near the new levels it is their fit. Elsewhere the two maps count by their precisions."""
    fit = fit_map(scenario, squares)
    if not (scenario.radio.map and scenario.radio.channel.lower() == "radio_map"):
        return fit.radio_map
    old, new, names = scenario.radio.map.read(), fit.radio_map, [c.name for c in scenario.cells]
    kept = [index for index, name in enumerate(names) if name in old.cell + new.cell]
    x_m, y_m = _refined(old.x_m, new.x_m), _refined(old.y_m, new.y_m)
    if len(kept) * len(x_m) * len(y_m) * len(old.z_m) > MAX_LEVELS:
        x_m, y_m = old.x_m, old.y_m
    point_m = points_m((x_m, y_m, old.z_m))
    before, after = (_values(scenario, each, point_m) for each in (old, new))
    averages = squares.averages(fit.square_m)
    for cell in kept:
        if names[cell] not in new.cell:
            continue
        old_variance, new_variance = np.square([before[1, cell], after[1, cell]], dtype=float)
        weight = old_variance / (old_variance + new_variance + LEAST_DIVISOR)
        listened_m = averages.position_m[np.isin(averages.cell, (cell, UNHEARD))]
        apart = KDTree(listened_m).query(point_m)[0] / fit.square_m
        weight = np.maximum(weight, np.interp(apart, _REACH_SQUARES, (1, 0)))
        before[:, cell] += (after[:, cell] - before[:, cell]) * (
            weight if names[cell] in old.cell else 1
        )
    rx_dbm, sigma_db = before[:, kept].reshape(2, len(kept), len(old.z_m), len(y_m), len(x_m))
    return RadioMap(
        cell=tuple(names[cell] for cell in kept),
        power_dbm=reference_power_dbm(scenario)[kept],
        x_m=x_m,
        y_m=y_m,
        z_m=old.z_m,
        rx_dbm=rx_dbm,
        sigma_db=sigma_db,
    )


def _refined(old_m: Floats, new_m: Floats) -> Floats:
    """The old axis, with the new one's points that are at least half a step from any of its own."""
    apart_m = KDTree(old_m[:, None]).query(new_m[:, None])[0]
    return np.union1d(old_m, new_m[apart_m > 0.55 * np.gradient(new_m)])


def _values(scenario: Scenario, radio_map: RadioMap, point_m: Floats) -> np.ndarray:
    """[2, cell, point]: the level in dBm, and its sigma."""
    channel = RadioMapChannel(scenario, np.random.default_rng(scenario.seed), radio_map)
    cell_m, power_dbm = CellState.listed(scenario).cell_position_m, reference_power_dbm(scenario)
    values = np.empty((2, len(cell_m), len(point_m)), np.float32)
    for some in chunks(len(point_m), _TEMPORARIES * len(cell_m)):
        rx_dbm = to_db(channel.mean_gain(point_m[some], cell_m)) + power_dbm
        values[0, :, some] = rx_dbm.clip(*LEVEL_RANGE_DBM).T
        values[1, :, some] = channel.sigma_db(point_m[some], cell_m).T
    return values
