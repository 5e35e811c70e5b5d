"""The keys that describe the floor. Tile (i, j) is in column i, from the west, and row j."""

from dataclasses import dataclass

import numpy as np

from iort.arrays import Bools
from iort.occupancy.keys import OccupancyMap, map_key
from iort.scenario.schema import ImpossibleValueError, key

MAX_TILES = 250_000


@dataclass(frozen=True, kw_only=True)
class Rack:
    i: int = key("The column of its lower left tile.", minimum=0)
    j: int = key("The row of its lower left tile.", minimum=0)
    columns: int = key("Its size from west to east, in tiles.", 1, minimum=1)
    rows: int = key("Its size from south to north, in tiles.", 1, minimum=1)


@dataclass(frozen=True, kw_only=True)
class RackPattern:
    i: int = key("The column of the first rack's lower left tile.", 4, minimum=0)
    j: int = key("The row of the first rack's lower left tile.", 2, minimum=0)
    columns: int = key("A rack's size from west to east, in tiles.", 2, minimum=1)
    rows: int = key("A rack's size from south to north, in tiles.", 8, minimum=1)
    aisle_columns: int = key("Free tiles between a rack and the next to the east.", 3, minimum=1)
    aisle_rows: int = key("Free tiles between a rack and the next to the north.", 3, minimum=1)


@dataclass(frozen=True, kw_only=True)
class Site:
    columns: int = key("Tiles from west to east.", 100, minimum=1, maximum=MAX_TILES)
    rows: int = key("Tiles from south to north.", 100, minimum=1, maximum=MAX_TILES)
    tile_m: float = key("The side of a tile.", 1.0, minimum=0.05, maximum=100)
    rack_pattern: RackPattern | None = key(
        "Racks repeated as often as fits with a tile left before the far walls. Null is none.", None
    )
    racks: tuple[Rack, ...] = key("Racks besides the pattern's.", (), maxItems=5000)
    rack_height_m: float = key("Only drawn: racks do not block the radio.", 2.0, exclusiveMinimum=0)
    map: OccupancyMap | None = map_key()

    def __post_init__(self) -> None:
        if self.columns * self.rows > MAX_TILES:
            reason = f"columns times rows must be at most {MAX_TILES:,}. Use fewer, larger tiles."
            raise ImpossibleValueError("columns", reason)
        for index, rack in enumerate(self.racks):
            if rack.i + rack.columns > self.columns or rack.j + rack.rows > self.rows:
                reason = f"is outside the floor of {self.columns} by {self.rows} tiles. Move it in."
                raise ImpossibleValueError(f"racks.{index}", reason)

    @property
    def size_m(self) -> tuple[float, float]:
        """The floor runs from the origin to this corner."""
        return self.columns * self.tile_m, self.rows * self.tile_m

    def all_racks(self) -> tuple[Rack, ...]:
        if (first := self.rack_pattern) is None:
            return self.racks
        repeated = (
            Rack(i=i, j=j, columns=first.columns, rows=first.rows)
            for i in range(
                first.i, self.columns - first.columns, first.columns + first.aisle_columns
            )
            for j in range(first.j, self.rows - first.rows, first.rows + first.aisle_rows)
        )
        return (*repeated, *self.racks)

    def racks_m(self) -> list[tuple[float, float, float, float]]:
        """Each rack's west, south, east and north edge."""
        side = self.tile_m
        return [
            (r.i * side, r.j * side, (r.i + r.columns) * side, (r.j + r.rows) * side)
            for r in self.all_racks()
        ]

    def free_tiles(self) -> Bools:
        """[row, column]."""
        free = np.ones((self.rows, self.columns), dtype=bool)
        for rack in self.all_racks():
            free[rack.j : rack.j + rack.rows, rack.i : rack.i + rack.columns] = False
        return free
