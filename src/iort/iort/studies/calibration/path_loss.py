"""Fits a scenario's path loss, wall loss and shadowing to a survey.

The model is the log-distance law with log-normal shadowing, in dB:

    loss = intercept + slope * log10(distance / reference) + wall_loss * walls + shadowing + scatter

Shadowing's correlation falls exponentially with distance (Gudmundson, Electronics Letters 27(23),
1991), and scatter is independent for each row. `regression.py` has the method.
"""

from dataclasses import dataclass
from typing import Any, cast

import numpy as np

from iort.access.network import reference_power_dbm
from iort.channel.log_distance import LogDistanceKeys
from iort.core.arrays import Floats, Ints, length
from iort.errors import InputError
from iort.scenario.checking import checked
from iort.scenario.keys import Scenario
from iort.scenario.schema import ImpossibleValueError, build, plain, schema_of
from iort.studies.calibration.regression import Rows, coefficients, posterior
from iort.studies.calibration.survey import Survey

LEAST_DISTANCE_RATIO = 2.0
MOST_ROWS_PER_CELL = 400  # the work grows with the cube of this
MOST_ROWS = 2000
SAME_PLACE_M = 0.05

_LEAST_SHARE_BEHIND_WALLS = 0.05
_FOLDS = 5
_SQUARES_ACROSS = 6


@dataclass(frozen=True, kw_only=True)
class LawFit:
    metrics: dict[str, Any]
    radio: LogDistanceKeys  # the scenario's, with the fitted values
    distance_m: Floats  # [row], for the rows that were fitted
    rows: Rows
    open_loss_db: Floats  # [row]: as measured, less the loss from walls
    residual_db: Floats  # [row]


def fit_law(scenario: Scenario, survey: Survey) -> LawFit:
    """Where the survey does not show a slope, the scenario's is kept and the rest is fitted."""
    rng = np.random.default_rng(scenario.seed)
    return _fit(scenario, survey, _thinned(survey, rng), rng, sloped=True)


def _fit(
    scenario: Scenario, survey: Survey, chosen: Ints, rng: np.random.Generator, sloped: bool
) -> LawFit:
    radio = cast(LogDistanceKeys, scenario.radio)
    position_m, cell = survey.position_m[chosen], survey.cell[chosen]
    cell_m = np.array([(each.x_m, each.y_m, each.z_m) for each in scenario.cells], float)
    distance_m = np.maximum(length(position_m - cell_m[cell]), radio.min_distance_m)
    sent_dbm = reference_power_dbm(scenario) + scenario.band_gain_db
    loss_db = sent_dbm[cell] - survey.rx_dbm[chosen]
    near_m, far_m = np.percentile(distance_m, (5, 95))
    sloped = sloped and far_m >= LEAST_DISTANCE_RATIO * near_m

    walls = np.zeros(len(cell))
    for index in np.unique(cell) if radio.wall_loss_db else ():
        own = cell == index
        walls[own] = scenario.site.obstacles_crossed(position_m[own], cell_m[[index]])[:, 0]
    every_term = {
        "intercept_db": np.ones(len(cell)),
        "slope_db": np.log10(distance_m / radio.path_loss.reference_m),
        "wall_loss_db": walls,
    }
    former = {**vars(radio.path_loss), "wall_loss_db": radio.wall_loss_db}
    terms = {name: every_term[name] for name in ("intercept_db", "slope_db")[: 1 + sloped]}
    differ = np.mean(walls != np.sort(walls)[len(walls) // 2]) >= _LEAST_SHARE_BEHIND_WALLS
    if differ and np.linalg.matrix_rank(np.array([*terms.values(), walls])) > len(terms):
        terms["wall_loss_db"] = walls
    held_db = sum(former[name] * term for name, term in every_term.items() if name not in terms)
    columns = np.column_stack(list(terms.values()))
    rows = Rows(position_m=position_m, cell=cell, terms=columns, loss_db=loss_db - held_db)

    found = posterior(rows, rng)
    draws = dict(zip(terms, found.coefficients.T, strict=True)) | {
        "shadowing_db": found.shadowing_db,
        "shadowing_distance_m": found.range_m,
        "scatter_db": found.scatter_db,
    }
    best = {name: round(float(np.median(each)), 2) for name, each in draws.items()}
    intervals = {n: np.percentile(each, (2.5, 97.5)).round(2).tolist() for n, each in draws.items()}
    if sloped and intervals["slope_db"][1] < 0 and not survey.new_cells:
        raise InputError(
            "its levels rise with distance (the slope is {:g} to {:g} dB). Check the cells' "
            "places, and that these are levels in dBm.".format(*intervals["slope_db"])
        )
    if sloped and intervals["slope_db"][0] <= 0:
        return _fit(scenario, survey, chosen, rng, sloped=False)
    best.setdefault("slope_db", radio.path_loss.slope_db)
    share = float(np.median(1 / (1 + (found.scatter_db / found.shadowing_db) ** 2)))
    metrics = {
        **best,
        "intervals": intervals,
        "held_out_rmse_db": _held_out_rmse_db(rows, float(np.median(found.range_m)), share, rng),
        "former_rmse_db": _rms(rows.loss_db - columns @ [former[name] for name in terms]),
        "fitted_rows": len(rows),
    }
    return LawFit(
        metrics=metrics,
        radio=_radio_with(radio, best),
        distance_m=distance_m,
        rows=rows,
        open_loss_db=loss_db - best.get("wall_loss_db", radio.wall_loss_db) * walls,
        residual_db=rows.loss_db - columns @ [best[name] for name in terms],
    )


def _thinned(survey: Survey, rng: np.random.Generator) -> Ints:
    """Picks one row for each cell and place, and a random share of those if there are too many."""
    square = np.round(survey.position_m / SAME_PLACE_M)
    _, distinct = np.unique(np.column_stack([survey.cell, square]), axis=0, return_index=True)
    distinct = rng.permutation(distinct)
    cell = survey.cell[distinct]
    turn = np.zeros(len(cell), dtype=np.int64)
    for index in np.unique(cell):
        turn[cell == index] = np.arange(np.count_nonzero(cell == index))
    in_turn = np.argsort(turn, kind="stable")
    return distinct[in_turn[turn[in_turn] < MOST_ROWS_PER_CELL][:MOST_ROWS]]


def _held_out_rmse_db(rows: Rows, range_m: float, share: float, rng: np.random.Generator) -> float:
    """Whole squares of ground are held out, because a row's neighbours share its shadowing."""
    place_m = rows.position_m[:, :2]
    side_m = np.ptp(place_m, axis=0).max() / _SQUARES_ACROSS
    square = np.unique(place_m // side_m @ (1, 1j), return_inverse=True)[1]
    fold = rng.permutation(square.max() + 1)[square] % _FOLDS
    error_db = np.zeros(len(rows))
    for held in (fold == number for number in np.unique(fold)):
        predicted_db = rows.terms[held] @ coefficients(rows[~held], range_m, share)
        error_db[held] = rows.loss_db[held] - predicted_db
    return _rms(error_db)


def _rms(values_db: Floats) -> float:
    return round(float(np.sqrt(np.mean(np.square(values_db)))), 2)


def _radio_with(radio: LogDistanceKeys, best: dict[str, float]) -> LogDistanceKeys:
    """The NOMA uplink's law has no intercept to take the fitted one, and so it stays as it is."""
    values, kind = plain(radio), type(radio)
    for name, value in best.items():
        if name in values.get("path_loss", ()):
            values["path_loss"][name] = value
        elif name in values:
            values[name] = max(value, 0.0)  # a wall that seems to amplify is no wall
    try:
        return build(kind, checked(values, schema_of(kind)))
    except ImpossibleValueError as error:
        raise InputError(f"fits no radio: {error} Check its units and the cells' places.") from None
