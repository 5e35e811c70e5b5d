"""Coverage sampled over the whole site, and its dead zones."""

import math
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np
from scipy import ndimage
from scipy.special import ndtr

from iort.core.arrays import Bools, Floats, chunks
from iort.errors import InputError
from iort.runtime.coverage import Coverage, Prediction
from iort.site.raster import Raster, floor_of

# In simulated buildings this misses a tenth of the dead floor, and gives up a tenth of the good.
USUAL_CONFIDENCE = 0.9
USUAL_SQUARES = 90_000
MAX_SQUARES = 4_000_000
_USUAL_LINKS = 2_000_000  # squares times cells
_MAX_LINKS = 100_000_000
_FINEST_USUAL_M = 0.1
_ROUND_SIDES = (1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10)  # times a power of ten
_TEMPORARIES = 8  # values for each link that a prediction holds at once


@dataclass(frozen=True)
class DeadZone:
    area_m2: float
    x_m: float  # x and y of the place in it that is farthest from its edge
    y_m: float
    bounds_m: tuple[float, float, float, float]  # the west, south, east and north edge


@dataclass(frozen=True, kw_only=True)
class CoverageGrid(Prediction):
    """The prediction at the centre of each square of `raster`. Arrays are [row, column]."""

    raster: Raster
    floor: Bools  # where a robot can be
    risk: Floats  # the chance of too small a margin, over the chance that is tolerated; at most 1

    @cached_property
    def dead(self) -> Bools:
        """On the floor or not."""
        return self.risk == 1

    @property
    def floor_m2(self) -> float:
        return float(self.floor.sum() * self.raster.side_m**2)

    @property
    def dead_m2(self) -> float:
        return float((self.floor & self.dead).sum() * self.raster.side_m**2)

    @cached_property
    def dead_zones(self) -> list[DeadZone]:
        """The connected parts of the dead floor, the largest first."""
        zone, _ = ndimage.label(self.floor & self.dead, np.ones((3, 3)))
        zones = [
            self._zone(zone[box] == number, box)
            for number, box in enumerate(ndimage.find_objects(zone), start=1)
        ]
        return sorted(zones, key=lambda each: -each.area_m2)

    def _zone(self, inside: Bools, box: tuple[slice, slice]) -> DeadZone:
        side_m, centres_m = self.raster.side_m, self.raster.centres_m(*box)
        depth = ndimage.distance_transform_edt(np.pad(inside, 1))[1:-1, 1:-1]
        x_m, y_m = centres_m.reshape(-1, 2)[depth.argmax()].round(3).tolist()
        edges_m = np.append(centres_m[0, 0] - side_m / 2, centres_m[-1, -1] + side_m / 2)
        area_m2 = round(float(inside.sum() * side_m**2), 6)
        return DeadZone(area_m2, x_m, y_m, tuple(edges_m.round(3).tolist()))


def coverage_grid(
    coverage: Coverage,
    *,
    height_m: float = 0.0,
    margin_db: float = 0.0,
    confidence: float = USUAL_CONFIDENCE,
    step_m: float | None = None,
    squares: int = USUAL_SQUARES,
) -> CoverageGrid:
    """A place is dead unless its margin is at least `margin_db`, with that `confidence`.

    Without `step_m` there are about `squares` squares, or fewer.
    """
    site, cells = coverage.scenario.site, len(coverage.scenario.cells)
    area_m2 = float(np.ptp(site.outline_m, axis=0).prod())
    least_m = math.sqrt(area_m2 / min(MAX_SQUARES, _MAX_LINKS / cells))
    if step_m is not None and step_m < least_m:
        raise InputError(f"step: is too fine for this site. Use {_rounded_up(least_m):g} or more.")
    usual_m = max(_FINEST_USUAL_M, math.sqrt(area_m2 / min(squares, _USUAL_LINKS / cells)))
    raster = Raster.over(site, step_m or _rounded_up(usual_m))
    place_m = np.insert(raster.centres_m().reshape(-1, 2), 2, height_m, axis=1)
    parts = [coverage.at(place_m[some]) for some in chunks(len(place_m), cells * _TEMPORARIES)]
    arrays: dict[str, np.ndarray] = {
        field.name: np.concatenate([vars(part)[field.name] for part in parts]).reshape(raster.shape)
        for field in fields(Prediction)
    }
    spare_db = arrays["margin_db"] - margin_db
    sigma_db = arrays["sigma_db"] * coverage.is_estimate
    chance = np.where(sigma_db > 0, ndtr(-spare_db / np.maximum(sigma_db, 1e-9)), spare_db < 0)
    risk = np.minimum(chance / (1 - confidence), 1)
    return CoverageGrid(**arrays, raster=raster, floor=floor_of(site, raster), risk=risk)


def _rounded_up(side_m: float) -> float:
    decade = 10.0 ** math.floor(math.log10(side_m))
    return next(round(n * decade, 9) for n in _ROUND_SIDES if n * decade >= side_m * (1 - 1e-9))
