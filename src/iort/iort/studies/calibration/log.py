"""A log's levels as they were written, before its places and cells are matched to a scenario."""

from array import array
from dataclasses import dataclass, field

import numpy as np

from iort.core.arrays import Floats
from iort.errors import InputError

MAX_LEVELS = 4_000_000
DETAILS = ("frequency", "channel", "technology")  # the roles of the columns that describe a cell


@dataclass(kw_only=True)
class Log:
    in_degrees: bool  # whether places are latitudes and longitudes
    is_rsrp: bool  # whether the levels' heading says so
    row_word: str = "line"  # what a row's number counts
    unread_columns: list[str] = field(default_factory=list)  # of a table with a column a cell
    labels: dict[str, int] = field(default_factory=dict)  # the cells, as the log calls them
    # For each of `DETAILS`, each label's last value, as written.
    details: dict[str, dict[str, str]] = field(default_factory=lambda: {r: {} for r in DETAILS})
    _values: "array[float]" = field(default_factory=lambda: array("d"))

    def add(self, place: list[float], label: str, rx_dbm: float, number: int) -> None:
        """The place is NaN if it is unknown, and the level if the cell was not heard."""
        if len(self._values) >= 6 * MAX_LEVELS:
            raise InputError(f"has more than the limit of {MAX_LEVELS:,} levels. Thin it.")
        cell = self.labels.setdefault(label, len(self.labels))
        self._values.extend((*place, cell, rx_dbm, number))

    def rows(self) -> Floats:
        """[row, 6]: the place's three coordinates, the label's index, the level and the number."""
        return np.frombuffer(self._values).reshape(-1, 6)
