# cython: annotation_typing=False, boundscheck=False, infer_types=True
"""The antenna pattern of a sector (3GPP TR 38.901, table 7.3-1).

gain_db = gain_dbi - min(12 (across / beamwidth)^2 + 12 (up / vertical beamwidth)^2, 30)

The angles are those off the boresight, in the frame of the tilted antenna.
"""

import math
from collections.abc import Sequence

import numpy as np

from iort.core.arrays import Floats
from iort.scenario.sections import Cell, Sector

_FRONT_TO_BACK_DB = 30.0
_RAD_PER_DEG = np.pi / 180


class Sectors:
    """A cell with no `sector` radiates equally in every direction."""

    def __init__(self, cells: Sequence[Cell]) -> None:
        self._sectors = [(index, cell.sector) for index, cell in enumerate(cells) if cell.sector]

    def __bool__(self) -> bool:
        return bool(self._sectors)

    def gain_db(self, robot_m: Floats, cell_m: Floats) -> Floats:
        """[..., robot, cell], toward [..., robot, 3] from [cell, 3]."""
        rows_m = np.asarray(robot_m, float).reshape(-1, 3)
        gain_db = np.zeros((len(rows_m), len(cell_m)))
        for cell, sector in self._sectors:
            _fill_gains(sector, rows_m - cell_m[cell], gain_db[:, cell])
        return gain_db.reshape(*robot_m.shape[:-1], len(cell_m))


def _fill_gains(sector: Sector, offset_m: Floats, gain_db: Floats) -> None:
    """Fills `gain_db` [robot], from the way to each robot [robot, 3]."""
    azimuth_rad, tilt_rad = sector.azimuth_deg * _RAD_PER_DEG, sector.downtilt_deg * _RAD_PER_DEG
    cos, sin = math.cos(azimuth_rad), math.sin(azimuth_rad)
    tilt_cos, tilt_sin = math.cos(tilt_rad), math.sin(tilt_rad)
    width_rad = sector.beamwidth_deg * _RAD_PER_DEG
    height_rad, gain_dbi = sector.vertical_beamwidth_deg * _RAD_PER_DEG, sector.gain_dbi
    for robot in range(offset_m.shape[0]):
        east_m, north_m, z_m = offset_m[robot, 0], offset_m[robot, 1], offset_m[robot, 2]
        level_m, left_m = east_m * cos + north_m * sin, north_m * cos - east_m * sin
        ahead_m, up_m = level_m * tilt_cos - z_m * tilt_sin, level_m * tilt_sin + z_m * tilt_cos
        across = math.atan2(left_m, ahead_m) / width_rad
        up = math.atan2(up_m, math.hypot(ahead_m, left_m)) / height_rad
        gain_db[robot] = gain_dbi - min(12 * (across * across + up * up), _FRONT_TO_BACK_DB)
