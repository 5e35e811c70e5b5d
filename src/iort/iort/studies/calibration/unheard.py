"""Lowers a cell's level on ground where a radio listened for it and heard nothing.

Receivers drop the levels under some floor, so the rows that remain are too optimistic about the
rest. But a log of the serving cell alone, or of the strongest few, lacks strong levels too. So a
missing cell counts only where nothing at all was heard, or if the log is of whole scans and the
cell had faded to near the floor on the way there.
"""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from iort.core.arrays import Floats
from iort.studies.calibration.squares import UNHEARD, Averages, square_of

_FLOOR_PERCENTILE = 1
_LEAST_SCANNED_SHARE = 0.3  # of places with rows of several cells, heard or not
_FADED_DB = 10.0  # above the floor
# Distances from a cell's nearest level, in squares. A nearer gap may be a lost frame.
_SILENT_SQUARES, _MISSING_SQUARES, _EDGE_SQUARES = 1.5, 2.0, 6.0


@dataclass(frozen=True, kw_only=True)
class _Limit:
    """The most that a level can be, near ground that did not hear its cell."""

    below_floor_db: float
    rise_db: float  # for each square away from that ground
    # How many times nearer to it than to a level a place is, where the limit starts and is whole.
    ratios: tuple[float, float]


# A cell that is merely missing often comes back round the next corner.
_MISSING = _Limit(below_floor_db=0, rise_db=2, ratios=(2, 4))
_SILENT = _Limit(below_floor_db=3, rise_db=1, ratios=(1, 2))


class UnheardGround:
    def __init__(self, squares: Averages, finest: Averages) -> None:
        entries = np.bincount(square_of(finest.position_m, finest.side_m))
        self._has_scans = np.mean(entries > 1) > _LEAST_SCANNED_SHARE
        square, heard = square_of(squares.position_m, squares.side_m), squares.cell != UNHEARD
        self._squares = squares
        self._visited_m = squares.position_m[np.unique(square, return_index=True)[1]]
        self._silent = np.bincount(square, heard) == 0
        self._floor_dbm = np.percentile(squares.rx_dbm[heard], _FLOOR_PERCENTILE)

    def lowered(
        self, cell: int, place_m: Floats, rx_dbm: Floats, min_level_dbm: float = np.inf
    ) -> Floats:
        """The cell's levels [place], limited at places much nearer to unheard ground than heard.

        A link needs `min_level_dbm`. Silent ground is put under that too, whatever the log's floor.
        """
        squares, own = self._squares, self._squares.cell == cell
        heard = KDTree(squares.position_m[own])
        apart_m, last = heard.query(self._visited_m)
        apart = apart_m / squares.side_m
        missing = apart > _MISSING_SQUARES
        edge_dbm = squares.rx_dbm[own][last[missing & (apart < _EDGE_SQUARES)]]
        faded = self._has_scans and len(edge_dbm) > 0
        faded = faded and np.median(edge_dbm) < self._floor_dbm + _FADED_DB
        silent = self._silent & (apart > _SILENT_SQUARES)
        for unheard, floor_dbm, limit in (
            (missing & faded, self._floor_dbm, _MISSING),
            (silent, min(self._floor_dbm, min_level_dbm), _SILENT),
        ):
            limit_dbm = floor_dbm - limit.below_floor_db
            if unheard.any() and len(above := np.flatnonzero(rx_dbm > limit_dbm)):
                near_m = KDTree(self._visited_m[unheard]).query(place_m[above])[0]
                ratio = heard.query(place_m[above])[0] / np.maximum(near_m, squares.side_m / 4)
                excess_db = rx_dbm[above] - limit_dbm - limit.rise_db * near_m / squares.side_m
                rx_dbm = rx_dbm.copy()
                rx_dbm[above] -= np.interp(ratio, limit.ratios, (0, 1)) * np.maximum(excess_db, 0)
        return rx_dbm
