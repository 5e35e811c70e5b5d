"""A circle of open ground about the origin, with ruins on it."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from iort.core.arrays import Floats, Ints
from iort.scenario.embedded.occupancy_map import MAX_COORDINATE_M, OccupancyMap
from iort.scenario.schema import ImpossibleValueError, key
from iort.scenario.sections import COORDINATE, Site
from iort.site.crossings import walls_crossed
from iort.site.outlines import box_outline_m, circle
from iort.site.ruin_crossings import count_ruins


@dataclass(frozen=True, kw_only=True)
class Ruin:
    x_m: float = key("The centre, east of the macro station.", **COORDINATE)
    y_m: float = key("The centre, north of the macro station.", **COORDINATE)
    length_m: float = key("Its size along its own x axis.", 30.0, exclusiveMinimum=0)
    width_m: float = key("Its size along its own y axis.", 20.0, exclusiveMinimum=0)
    height_m: float = key("The height of its highest point.", 10.0, exclusiveMinimum=0)
    yaw_deg: float = key("The direction of its x axis, anticlockwise from east.", 0.0)

    @property
    def radius_m(self) -> float:
        return math.hypot(self.length_m, self.width_m) / 2


@dataclass(frozen=True, kw_only=True)
class OpenGround(Site):
    radius_m: float = key(
        "Robots stay in this circle about the macro station.",
        500.0,
        minimum=20,
        maximum=MAX_COORDINATE_M,
    )
    ruins: tuple[Ruin, ...] = key("Buildings that ground robots drive round.", (), maxItems=2000)

    def __post_init__(self) -> None:
        if self.map and self.ruins:
            raise ImpossibleValueError("ruins", "a map takes their place. Draw them in its image.")

    @classmethod
    def keys_under(cls, site_map: OccupancyMap) -> dict[str, Any]:
        west_m, south_m, east_m, north_m = site_map.bounds_m
        farthest_m = math.hypot(max(-west_m, east_m), max(-south_m, north_m))
        return {"ruins": [], "radius_m": min(max(20, math.ceil(farthest_m)), MAX_COORDINATE_M)}

    @property
    def outline_m(self) -> Floats:
        return box_outline_m(self.map.bounds_m) if self.map else self.radius_m * circle(128)

    @property
    def footprints_m(self) -> Floats:
        corners = [
            complex(ruin.x_m, ruin.y_m)
            + complex(x * ruin.length_m, y * ruin.width_m) / 2 * 1j ** (ruin.yaw_deg / 90)
            for ruin in self.ruins
            for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))
        ]
        return np.array(corners, dtype=complex).view(np.float64).reshape(-1, 4, 2)

    @property
    def tallest_m(self) -> float:
        return max((ruin.height_m for ruin in self.ruins), default=0.0)

    def obstacles_crossed(self, robot_m: Floats, cell_m: Floats) -> Ints:
        if self.map:
            return walls_crossed(self.map, robot_m[..., None, :], cell_m)
        starts, ends = np.asarray(robot_m, float).reshape(-1, 3), np.asarray(cell_m, float)
        crossed = np.zeros((len(starts), len(ends)), dtype=np.int64)
        count_ruins(self._ruin_rows, starts, ends, crossed)
        return crossed.reshape(*robot_m.shape[:-1], len(ends))

    @cached_property
    def _ruin_rows(self) -> Floats:
        turns = [1j ** (ruin.yaw_deg / 90) for ruin in self.ruins]
        rows = [
            (r.x_m, r.y_m, turn.real, turn.imag, r.length_m / 2, r.width_m / 2, r.height_m)
            for r, turn in zip(self.ruins, turns, strict=True)
        ]
        return np.array(rows, float).reshape(-1, 7)
