"""A map as a scenario holds it: with its pixels, so that a run never needs the file again."""

import base64
import functools
import zlib
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from iort.core.arrays import Bools
from iort.scenario.schema import ImpossibleValueError, key

FREE, OCCUPIED, UNKNOWN = 0, 1, 2
MAX_PIXELS = 25_000_000
MAX_PACKED_CHARACTERS = 1_500_000  # leaves a run's scenario.yaml within the limit of a file
MAX_COORDINATE_M = 1e5

Pixels = NDArray[np.uint8]


@dataclass(frozen=True, kw_only=True)
class OccupancyMap:
    """Arrays are [row, column], and row 0 is the southernmost."""

    MAY_BE_A_PATH: ClassVar[bool] = True  # in a file, which loading replaces with these keys

    file: str = key("The name of the file that it came from. It is not read again.", "")
    resolution_m: float = key("The side of a pixel.", minimum=0.001, maximum=100)
    origin_m: tuple[float, float] = key("The south-west corner of what is known.")
    columns: int = key("Pixels from west to east.", minimum=1, maximum=MAX_PIXELS)
    rows: int = key("Pixels from south to north.", minimum=1, maximum=MAX_PIXELS)
    grey_is_free: bool = key("Whether the grey of unknown ground was read as free.", False)
    grey_kept_unknown: bool = key("Whether free_thresh alone would have made it free.", False)
    yaw_was_nan: bool = key("Whether that file's yaw was NaN, and was read as 0.", False)
    turned_rad: float = key("The yaw of that file's origin, which the pixels now include.", 0.0)
    image_origin_m: tuple[float, float] | None = key("The x and y of that file's origin.", None)
    image_size: tuple[int, int] | None = key("The columns and rows of that file's image.", None)
    pixels: str = key("The pixels, in zlib and base64.", maxLength=MAX_PACKED_CHARACTERS)

    def __post_init__(self) -> None:
        if self.columns * self.rows > MAX_PIXELS:
            raise ImpossibleValueError("columns", f"times rows must be at most {MAX_PIXELS:,}.")
        if max(map(abs, self.bounds_m)) > MAX_COORDINATE_M:
            reason = f"the map must lie within {MAX_COORDINATE_M:g} m of (0, 0). Shift its origin."
            raise ImpossibleValueError("origin_m", reason)
        columns, rows = self.image_size or (1, 1)
        if not (min(columns, rows) >= 1 and columns * rows <= MAX_PIXELS):
            raise ImpossibleValueError("image_size", f"must hold 1 to {MAX_PIXELS:,} pixels.")
        if not (self.state == FREE).any():
            raise ImpossibleValueError("pixels", "none is free. Name the map's YAML file again.")

    @property
    def state(self) -> Pixels:
        """`FREE`, `OCCUPIED` or `UNKNOWN`."""
        return _unpacked(self.pixels, self.rows, self.columns)

    @property
    def bounds_m(self) -> tuple[float, float, float, float]:
        """The west, south, east and north edge."""
        (west_m, south_m), side_m = self.origin_m, self.resolution_m
        return west_m, south_m, west_m + self.columns * side_m, south_m + self.rows * side_m

    def coarsened(self, chosen: Bools, side_m: float) -> tuple[Bools, float]:
        """Pools `chosen` [row, column] into squares about `side_m` wide, each true if any pixel is.

        Returns the squares and their exact side, which is a whole number of pixels.
        """
        pixels = max(1, int(side_m / self.resolution_m + 1e-6))
        for axis, size in enumerate(chosen.shape):
            chosen = np.logical_or.reduceat(chosen, np.arange(0, size, pixels), axis=axis)
        return chosen, pixels * self.resolution_m


def packed(state: Pixels) -> str:
    return base64.b64encode(zlib.compress(state.tobytes())).decode()


@functools.lru_cache(maxsize=2)
def _unpacked(text: str, rows: int, columns: int) -> Pixels:
    try:
        content = zlib.decompressobj().decompress(base64.b64decode(text), rows * columns + 1)
        return np.frombuffer(content, np.uint8).reshape(rows, columns)
    except (ValueError, zlib.error):
        reason = "do not fit columns and rows. Name the map's YAML file again."
        raise ImpossibleValueError("pixels", reason) from None
