"""Fits a radio map to a survey's squares. `kriging.py` has the model."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from typing import cast

import numpy as np
from scipy.special import ndtri, stdtrit

from iort.access.network import reference_power_dbm
from iort.access.shared_keys import SharedScenario
from iort.channel.log_distance import LogDistanceKeys
from iort.core.arrays import Floats
from iort.errors import InputError
from iort.scenario.embedded.radio_map import LEVEL_RANGE_DBM, RadioMap
from iort.scenario.keys import Scenario
from iort.studies.calibration import kriging, pooling
from iort.studies.calibration.cokriging import cokriged_db
from iort.studies.calibration.map_grid import grid_axes, points_m
from iort.studies.calibration.squares import UNHEARD, Averages, Squares, square_of
from iort.studies.calibration.unheard import UnheardGround

_SIDES_M = (1.0, 5.0)  # about a hundredth of the survey, unless that makes too many squares
_MOST_SQUARES = 2500  # of one cell
_MOST_PAIRS = 4e7  # of squares of one cell, over all the cells
_MOST_POINTS = 200_000
_MOST_LEVELS = 4_000_000
_MOST_PRODUCTS = 4e11  # of predicting on the grid, where a covariance costs as much as 500
_BLOCK_SQUARES = 8
_LEAST_BLOCKS = 5
_COKRIGED_SHARE = 0.7  # the rest is each cell's fit alone, since a correlation may be chance
_STEP_DB = 1 / 32  # values are rounded to it, which makes the file several times smaller


@dataclass(frozen=True, kw_only=True)
class MapFit:
    radio_map: RadioMap  # of the cells that were heard
    source_m: dict[int, Floats]  # where each cell that was to be located probably is
    square_m: float
    held_out_rmse_db: float  # of squares, with each block of 8 by 8 left out, before cokriging


def fit_map(scenario: Scenario, squares: Squares, unlocated: Collection[int] = ()) -> MapFit:
    """The scenario's law and wall loss are only a prior. `unlocated` cells' places are ignored."""
    averages, extent_m = _averaged(squares)
    keys, site = cast(LogDistanceKeys, scenario.radio), scenario.site
    walled = bool(keys.wall_loss_db and (site.map or len(site.footprints_m)))

    def walls(place_m: Floats, source_m: Floats) -> Floats:
        return site.obstacles_crossed(place_m, source_m[None])[:, 0].astype(float)

    pool = pooling.new_pool(averages.side_m, extent_m, keys.path_loss.slope_db, keys.wall_loss_db)
    power_dbm, fields = reference_power_dbm(scenario), dict[int, kriging.CellField]()
    for index in np.unique(averages.cell[averages.cell != UNHEARD]).tolist():
        own, cell = averages.cell == index, scenario.cells[index]
        fields[index] = kriging.CellField(
            averages.position_m[own],
            averages.rx_dbm[own] - power_dbm[index],
            averages.rows[own],
            None if index in unlocated else np.array([cell.x_m, cell.y_m, cell.z_m], float),
            walls if walled else None,
            pool,
            np.random.default_rng(scenario.seed),
        )
    pooling.learn(list(fields.values()), pool)

    counts = np.array([len(field.gain_db) for field in fields.values()])
    most = min(_MOST_POINTS, _MOST_LEVELS / len(counts), _MOST_PRODUCTS / (counts @ (counts + 500)))
    axes = grid_axes(averages.position_m, averages.side_m, site.outline_m, walled, most)
    (x_m, y_m, z_m), point_m, block_m = axes, points_m(axes), _BLOCK_SQUARES * averages.side_m
    gain_db, sigma_db = np.empty((2, len(fields), len(point_m)), np.float32)
    shadowing_db, held_out = np.empty((len(point_m), len(fields)), np.float32), []
    for row, field in enumerate(fields.values()):
        alone = field.predict(point_m, block_m)
        gain_db[row], sigma_db[row] = alone.gain_db, alone.sigma_db
        shadowing_db[:, row] = alone.shadowing_db
        held_out.append(alone.held_out_db)
    source_m = {i: f.source_m + np.array([0, 0, f.offset_m]) for i, f in fields.items()}
    if len(fields) > 1:
        together_db = cokriged_db(list(fields.values()), pool, axes, shadowing_db)
        gain_db += _COKRIGED_SHARE * (together_db - gain_db)
    unheard, rx_dbm = UnheardGround(averages, squares.averages()), np.empty_like(gain_db)
    min_level_dbm = power_dbm + _least_gain_db(scenario)
    for row, index in enumerate(fields):
        heard_dbm = gain_db[row] + power_dbm[index]
        rx_dbm[row] = unheard.lowered(index, point_m, heard_dbm, min_level_dbm[index])
    error_db, expected_db = np.concatenate(held_out).T
    blocks = square_of(averages.position_m[averages.cell != UNHEARD], block_m).max() + 1
    sigma_db *= _widening(error_db / expected_db, blocks)
    shape = (len(fields), len(z_m), len(y_m), len(x_m))
    return MapFit(
        radio_map=RadioMap(
            cell=tuple(scenario.cells[index].name for index in fields),
            power_dbm=power_dbm[list(fields)],
            x_m=x_m,
            y_m=y_m,
            z_m=z_m,
            rx_dbm=(np.round(rx_dbm.clip(*LEVEL_RANGE_DBM) / _STEP_DB) * _STEP_DB).reshape(shape),
            sigma_db=(np.ceil(sigma_db.clip(max=100) / _STEP_DB) * _STEP_DB).reshape(shape),
        ),
        source_m={index: source_m[index] for index in fields if index in unlocated},
        square_m=averages.side_m,
        held_out_rmse_db=math.sqrt(np.square(error_db).mean()),
    )


def _least_gain_db(scenario: Scenario) -> Floats | float:
    """[cell]: below it there is no link. The papers' radios have no such limit."""
    if not isinstance(scenario, SharedScenario):
        return np.inf
    return scenario.link_model().min_level_dbm - scenario.cell_power_dbm()


def _averaged(squares: Squares) -> tuple[Averages, float]:
    """The finest averages that can be kriged in bounded time, and the survey's diagonal."""
    finest = squares.averages()
    if not (heard := finest.cell != UNHEARD).any():
        raise InputError("there is no level to map.")
    extent_m = math.hypot(*np.ptp(finest.position_m[heard, :2], axis=0))
    side_m = float(np.clip(round(extent_m / 100), *_SIDES_M))
    while True:
        averages = squares.averages(side_m)
        counts = np.bincount(averages.cell[averages.cell != UNHEARD])
        if counts.max() <= _MOST_SQUARES and counts @ counts <= _MOST_PAIRS:
            return averages, extent_m
        side_m = 1.25 * averages.side_m


def _widening(scores: Floats, blocks: int) -> float:
    """The factor on each sigma with which 90 % intervals hold 90 % of the held-out errors.

    Only the blocks are independent, so Student's t allows for how few of them there are.
    """
    measured = np.percentile(np.abs(scores), 90) / ndtri(0.95)
    trust = blocks / (blocks + _LEAST_BLOCKS)
    return float(measured**trust * stdtrit(max(blocks, _LEAST_BLOCKS), 0.95) / ndtri(0.95))
