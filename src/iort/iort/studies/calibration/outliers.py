"""Finds stray levels, such as the -8 that is left of -85 when a logger is killed.

Levels are averaged in watts and draw the source toward them, so one such row would make a dead room
the best-covered place.
"""

import numpy as np

from iort.core.arrays import Bools, Floats, Ints

_SUSPECTS = 3  # of each cell's strongest rows
_NEIGHBOURS = 8
_LEAST_EXCESS_DB = 35.0  # more than fading, or one step toward an antenna, adds


def outliers(rx_dbm: Floats, position_m: Floats, cell: Ints) -> Bools:
    """Marks each row that is far stronger than all the nearest rows of its cell."""
    found, order = np.zeros(len(cell), dtype=bool), np.lexsort((-rx_dbm, cell))
    for rows in np.split(order, np.flatnonzero(np.diff(cell[order])) + 1):
        for rank in range(min(_SUSPECTS, len(rows) - _NEIGHBOURS - 1)):
            suspect, others = rows[rank], np.delete(rows, rank)
            apart_m = np.linalg.norm(position_m[others] - position_m[suspect], axis=1)
            nearest = others[np.argpartition(apart_m, _NEIGHBOURS)[:_NEIGHBOURS]]
            found[suspect] = rx_dbm[suspect] > rx_dbm[nearest].max() + _LEAST_EXCESS_DB
    return found
