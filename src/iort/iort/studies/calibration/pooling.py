"""Fits all the cells' variances and laws together, by stochastic expectation-maximisation.

The model is hierarchical. Each cell's values are drawn toward the mean of all the cells', so a cell
with few levels is still fitted well.
"""

import math

import numpy as np

from iort.core.arrays import Floats
from iort.studies.calibration.kriging import CellField, Pool

_ROUNDS, _ROUNDS_WITH_COVARIATES = 10, 4
_RESAMPLED_ROUND = 3  # by now the variances are about right, so the source is sought afresh
_POOLING = 2.0  # the weight of all the cells' variances in one's own, in degrees of freedom
_PRIOR_CELLS = 2.0  # the weight of the scenario's law in the cells' mean slope and wall loss
_FIRST_VARIANCES_DB2 = (2.0, 2.0, 1.0, 6.0, 24.0, 24.0)  # shadowing grows with its range
_FIRST_COVARIATE_VARIANCE = 0.4
_LEAST_VARIANCE_DB2 = 0.01


def new_pool(side_m: float, extent_m: float, slope_db: float, wall_loss_db: float) -> Pool:
    """The ranges run from three squares to about half of the survey."""
    count = int(np.clip(1 + round(math.log(max(extent_m, side_m) / 2 / (3 * side_m), 4)), 2, 4))
    return Pool(
        ranges_m=3 * side_m * 4.0 ** np.arange(count),
        variances_db2=np.array(_FIRST_VARIANCES_DB2[: 2 + count]),
        intercept_db=0.0,
        slope_db=slope_db,
        wall_loss_db=wall_loss_db,
    )


def learn(fields: list[CellField], pool: Pool) -> None:
    """Fits the fields' variances and sources, and the pool that they share."""
    usual_db = np.array([pool.slope_db, pool.wall_loss_db])
    pool.intercept_db = float(np.mean([field.rough_intercept_db() for field in fields]))
    for number in range(_ROUNDS):
        laws = _learn_variances(fields, pool, afresh=number in (0, _RESAMPLED_ROUND))
        pool.intercept_db = float(laws[:, 0].mean())
        pooled_db = (laws[:, 1:].sum(axis=0) + _PRIOR_CELLS * usual_db) / (len(laws) + _PRIOR_CELLS)
        pool.slope_db, pool.wall_loss_db = np.maximum(pooled_db, 0).tolist()


def learn_with_covariates(fields: list[CellField], pool: Pool) -> None:
    """Fits the variances again, once every field has its covariates."""
    pool.variances_db2 = np.append(pool.variances_db2, _FIRST_COVARIATE_VARIANCE)
    for field in fields:
        field.variances_db2 = np.append(field.variances_db2, _FIRST_COVARIATE_VARIANCE)
    for _ in range(_ROUNDS_WITH_COVARIATES):
        _learn_variances(fields, pool, afresh=False)


def _learn_variances(fields: list[CellField], pool: Pool, afresh: bool) -> Floats:
    """One round. Returns each field's law [field, 3]."""
    steps = [field.learn(afresh) for field in fields]
    raising, lowering, laws = map(np.array, zip(*steps, strict=True))
    # All cells' variances move together, and then each by what its own squares add.
    together = raising.sum(axis=0) / lowering.sum(axis=0)
    own_db2 = np.array([field.variances_db2 for field in fields])
    own_db2 = own_db2 * raising + _POOLING * pool.variances_db2 * together
    own_db2 = np.maximum(own_db2 / (lowering + _POOLING), _LEAST_VARIANCE_DB2)
    for field, variances_db2 in zip(fields, own_db2, strict=True):
        field.variances_db2 = variances_db2
    pool.variances_db2 = np.exp(np.average(np.log(own_db2), 0, lowering / (lowering + _POOLING)))
    return laws
