"""Reads a table of places from CSV, as spreadsheets and loggers save it."""

import csv
import itertools
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from iort.errors import InputError, likely_fix
from iort.scenario.embedded.occupancy_map import MAX_COORDINATE_M
from iort.studies.calibration import columns
from iort.studies.calibration.columns import Named, normalised

MAX_TABLE_BYTES = 100_000_000
BLANKS = frozenset(
    ("", "nan", "-inf", "na", "n/a", "#n/a", "null", "none", "-", "--", "-infinity", "\N{EM DASH}")
)

_DELIMITERS = ",;\t|"
_MOST_TITLE_LINES = 50
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE)
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_TOTALS = {"total", "totals", "grand total", "sum", "average", "mean"}  # a spreadsheet's last row
_OTHER_UNITS = {"mm", "cm", "km", "ft", "feet", "in", "px", "pixels", "rad"}
_LIMITS = {"latitude": 90.0, "longitude": 180.0}


@contextmanager
def open_table(path: Path, named: Named) -> Iterator["Table"]:
    """An `InputError` from within gets the file's name, and the line if a row is being read."""
    table = None
    try:
        if not path.is_file():
            raise InputError("there is no such file.")
        if path.stat().st_size > MAX_TABLE_BYTES:
            raise InputError(f"larger than the limit of {MAX_TABLE_BYTES // 10**6} MB. Thin it.")
        with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
            yield (table := Table(file, named))
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}.") from None
    except csv.Error as error:
        raise InputError(f"{path}: is not CSV ({error}). Look for a stray quote.") from None
    except InputError as error:
        where = f"line {table.line}: " if table and table.line else ""
        raise InputError(f"{path}: {where}{error}") from None


class Table:
    """The header is the first line that names a place. Lines above it are taken as a title."""

    def __init__(self, file: TextIO, named: Named) -> None:
        self._file, self._mark = file, ""
        self.line = 0  # that of the row being read
        self._header_line, self._delimiter, self.headings = _header(file, named)
        self.columns = columns.candidates(self.headings, named)
        known = list(map(normalised, self.headings))
        for heading in (each for role in named for each in columns.headings_of(named, role)):
            if normalised(heading) not in known:
                raise InputError(f"has no heading {heading}. {likely_fix(heading, self.headings)}")
        roles = columns.place_roles(self.columns, self.headings, named)
        self.in_degrees = roles[0] == "latitude"
        roles += ["z"] * bool(self.columns["z"])
        self._place = [(self.column(r), _LIMITS.get(r, MAX_COORDINATE_M)) for r in roles]
        self.has_heights = len(roles) == 3

    def column(self, role: str) -> int:
        return columns.only(role, self.columns[role], self.headings)

    def rows(self, needed: list[int]) -> Iterator[list[str]]:
        """Each row from the first, which must reach the `needed` columns. Values are stripped."""
        self._file.seek(0)
        lines = itertools.islice(self._file, self._header_line, None)
        reader, width = csv.reader(lines, delimiter=self._delimiter), len(self.headings)
        first = self._place[0][0]
        least = 1 + max(*needed, *(column for column, _ in self._place))
        for fields in reader:
            fields = [field.strip() for field in fields]
            if not any(fields) or fields[0].startswith("# ") or fields[0].lower() in _TOTALS:
                continue
            self.line = self._header_line + reader.line_num
            if reader.line_num == 1 and not re.search(r"\d", "".join(fields)):
                self._refuse_other_units(fields)
            elif len(fields) < least or any(fields[width:]):
                raise InputError(
                    f"has {len(fields)} values under {width} headings. Correct or delete it."
                )
            elif fields[first].lstrip("\ufeff") != self.headings[first]:
                yield fields
            elif [each.lstrip("\ufeff") for each in fields] != self.headings:  # in joined files
                raise InputError("is a header with other columns. Give the file one layout.")
        self.line = 0

    def place(self, fields: list[str]) -> list[float]:
        """x and y, or latitude and longitude, and the height. NaN where there is no place."""
        (first, _), (second, _), *_ = self._place
        if fields[first].lower() in BLANKS and fields[second].lower() in BLANKS:
            return [math.nan] * 3
        place = [self.number(fields, column, limit) for column, limit in self._place[:2]]
        if self.has_heights and fields[self._place[2][0]]:
            return [*place, self.number(fields, *self._place[2])]
        return [*place, 0.0]

    def number(self, fields: list[str], column: int, limit: float = math.inf) -> float:
        """A file keeps to one decimal mark, or one of the two might be grouping thousands."""
        name, written = self.headings[column], fields[column][:40]
        text = fields[column].replace("\N{MINUS SIGN}", "-")
        if not _NUMBER.fullmatch(text):
            raise InputError(
                f"{name}: {written!r} is not a number. Write it with no unit or grouping."
            )
        mark = "," if "," in text else "." if "." in text else self._mark
        grouped = self._delimiter == "," and self._mark != "," and _GROUPED.fullmatch(text)
        if grouped or self._mark not in ("", mark):
            raise InputError(
                f"{name}: the mark in '{written}' may group thousands or start decimals. "
                "Write decimal points throughout, and no grouping."
            )
        self._mark, value = mark, float(text.replace(",", "."))
        if abs(value) > limit:
            fix = "Check its unit" + " and its origin" * (limit == MAX_COORDINATE_M)
            raise InputError(f"{name}: {value:g} is outside {-limit:g} to {limit:g}. {fix}.")
        return value

    def _refuse_other_units(self, units: list[str]) -> None:
        for column, _ in self._place:
            if column < len(units) and normalised(units[column]) in _OTHER_UNITS:
                wanted = "degrees" if self.in_degrees else "metres"
                raise InputError(f"{self.headings[column]} is in {units[column]}. Give {wanted}.")


def _header(file: TextIO, named: Named) -> tuple[int, str, list[str]]:
    """The header's line number, delimiter and headings."""
    likeliest: tuple[int, list[str]] = (0, [])
    for number, line in enumerate(itertools.islice(file, _MOST_TITLE_LINES), start=1):
        for delimiter in _DELIMITERS:
            fields = next(csv.reader([line.replace("\0", "?")], delimiter=delimiter), [])
            headings = [field.strip() for field in fields]
            found = columns.candidates(headings, named)
            if columns.place_roles(found, headings, named):
                return number, delimiter, headings
            if (roles := sum(map(bool, found.values()))) > likeliest[0]:
                likeliest = (roles, headings)
    raise InputError(
        "has no headings for the place: x_m and y_m, or latitude and longitude. "
        + (
            f"It has {listed(likeliest[1])}. Name them with --column x=HEADING --column y=HEADING."
            if likeliest[0]
            else "Save it as CSV in UTF-8, with a header such as x_m,y_m,cell,rx_dbm."
        )
    )


def listed(names: list[str], most: int = 8) -> str:
    shown = ", ".join(repr(name[:40])[1:-1] for name in names[:most])
    return shown + (f" and {len(names) - most} more" if len(names) > most else "")
