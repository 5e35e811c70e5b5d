"""Lets each cell's map draw on the shadowing that other cells have shown.

Radios on one mast, or behind the same walls, are shadowed alike. So after each cell has been kriged
alone, it is kriged again with the others' shadowing as covariates, each weighted by how well it
correlates with the cell's own. That is kriging with external drift (Wackernagel, Multivariate
Geostatistics, 2003), which costs far less than kriging all the cells as one system.
"""

import numpy as np

from iort.channel.radio_map_lookup import GridLookup
from iort.core.arrays import LEAST_DIVISOR, Floats, Floats32
from iort.studies.calibration.kriging import CellField, Pool
from iort.studies.calibration.map_grid import Axes, points_m
from iort.studies.calibration.pooling import learn_with_covariates

_MOST_COVARIATES = 50
_LEAST_TOTAL_WEIGHT = 0.2  # keeps weak correlations from being scaled up to strong ones


def cokriged_db(
    fields: list[CellField], pool: Pool, axes: Axes, shadowing_db: Floats32
) -> Floats32:
    """The gains [field, point] on a grid, given each field's own shadowing [point, field] there."""
    grid = GridLookup(*axes, shadowing_db.reshape(*map(len, axes[::-1]), len(fields)))
    chosen = []
    for index, field in enumerate(fields):
        heard_db = np.empty((len(field.position_m), len(fields)))
        grid.interpolate(field.position_m, np.zeros((len(fields), 3)), 0.0, 1.0, heard_db)
        heard_db -= (mean_db := heard_db.mean(axis=0))
        weight = _weights(heard_db, index)
        others = np.argsort(-weight)[: min(np.count_nonzero(weight), _MOST_COVARIATES)]
        field.covariates_db = (heard_db * weight)[:, others].astype(np.float32)
        chosen.append((others, mean_db[others], weight[others]))
    learn_with_covariates(fields, pool)
    gain_db, point_m = np.empty(shadowing_db.shape[::-1], np.float32), points_m(axes)
    for index, (others, mean_db, weight) in enumerate(chosen):
        gain_db[index], coefficients = fields[index].predict_with_covariates(point_m)
        gain_db[index] += (shadowing_db[:, others] - mean_db) @ (weight * coefficients)
    return gain_db


def _weights(shadowing_db: Floats, own: int) -> Floats:
    """[field], from their shadowing [square, field] about its mean. Their norm is under 1."""
    unit = shadowing_db / (np.linalg.norm(shadowing_db, axis=0) + LEAST_DIVISOR)
    correlation = np.maximum(unit[:, own] @ unit, 0)
    correlation[own] = 0
    return correlation / np.sqrt(correlation @ correlation + _LEAST_TOTAL_WEIGHT)
