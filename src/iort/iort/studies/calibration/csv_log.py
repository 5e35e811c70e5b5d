"""Reads a log from CSV: a row for each level, or a row for each place and a column for each cell.

A heading that is not known is never guessed at where a wrong guess would pass unnoticed.
"""

import math
import re
from collections import Counter
from pathlib import Path

from iort.errors import InputError
from iort.scenario.keys import Scenario
from iort.studies.calibration.cell_names import cell_index
from iort.studies.calibration.columns import (
    CELL_WORDS,
    LEVEL_WORDS,
    OTHER_WORDS,
    Named,
    headings_of,
    words_of,
)
from iort.studies.calibration.log import DETAILS, Log
from iort.studies.calibration.table import BLANKS, Table, listed, open_table

ONLY_CELL = "cell_1"  # the label of a log's levels if it names no cell and there is no scenario

_USUAL_DBM = (-160.0, -15.0)
_LEADING_NUMBER = re.compile(r"[-+]?\d+")
_LEVEL_WORD = re.compile(rf"(?<![a-z0-9])({'|'.join(LEVEL_WORDS)})(?![a-z0-9])", re.IGNORECASE)


def read_csv_log(path: Path, scenario: Scenario | None, named: Named) -> Log:
    with open_table(path, named) as table:
        levels = table.columns["level"]
        if len(headings_of(named, "level")) > 1:
            return _by_column(table, levels)
        if not levels:
            return _by_column(table, _cells_columns(table, scenario))
        level = table.column("level")
        log = Log(in_degrees=table.in_degrees, is_rsrp="rsrp" in words_of(table.headings[level]))
        cell = table.column("cell") if table.columns["cell"] else None
        details = [(log.details[role], c) for role in DETAILS for c in table.columns[role][:1]]
        if cell is None and "cell" not in named and (details or _unknown_columns(table)):
            raise InputError(_lacks_cells(table))
        label = only_label(scenario) if cell is None else ""
        for fields in table.rows([level, cell or 0]):
            place, rx_dbm = table.place(fields), _level_dbm(table, fields, level)
            if cell is not None and (label := fields[cell]).lower() in BLANKS and rx_dbm < 0:
                raise InputError(f"{table.headings[cell]}: a level has no cell. Fill it in.")
            log.add(place, label, rx_dbm, table.line)
            for by_label, column in details:
                if column < len(fields) and fields[column] and rx_dbm < 0:
                    by_label[label] = fields[column]
        return log


def only_label(scenario: Scenario | None) -> str:
    if scenario and len(scenario.cells) > 1:
        raise InputError("does not say which of the scenario's cells each level is from.")
    return scenario.cells[0].name if scenario else ONLY_CELL


def _level_dbm(table: Table, fields: list[str], column: int) -> float:
    return math.nan if fields[column].lower() in BLANKS else table.number(fields, column)


def _by_column(table: Table, columns: list[int]) -> Log:
    labels = {column: _label(table.headings[column]) for column in columns}
    for label, count in Counter(labels.values()).items():
        if count > 1:
            raise InputError(f"{count} columns are of the cell {label}. Keep one.")
    log = Log(
        in_degrees=table.in_degrees,
        is_rsrp=all("rsrp" in words_of(table.headings[column]) for column in columns),
        unread_columns=[table.headings[c] for c in _other_columns(table) if c not in labels],
    )
    for fields in table.rows(columns):
        place = table.place(fields)
        for column, label in labels.items():
            log.add(place, label, _level_dbm(table, fields, column), table.line)
    return log


def _label(heading: str) -> str:
    """`RSSI ap1 (dBm)` is of the cell `ap1`."""
    return _LEVEL_WORD.sub("", heading).strip(" _-:.()[]/") or heading


def _cells_columns(table: Table, scenario: Scenario | None) -> list[int]:
    """The columns that are headed by a cell of the scenario, or that mostly hold levels."""
    headings, unknown = table.headings, _unknown_columns(table)
    own = [
        column
        for column in _other_columns(table)
        if scenario and cell_index(scenario, _label(headings[column])) is not None
    ]
    votes = dict.fromkeys(unknown, 0)
    for fields in table.rows([0]):
        for column, text in zip(unknown, (fields[c : c + 1] for c in unknown), strict=True):
            votes[column] += _vote(*text) if text else 0
    columns = sorted({*own, *(column for column in unknown if votes[column] > 0)})
    rest = [column for column in unknown if column not in columns and votes[column] < 0]
    names_cells = any(
        c in table.columns["cell"] or words_of(headings[c]) & CELL_WORDS for c in rest
    )
    # One column of levels beside another of unknown meaning may well be a level and its cell.
    if not columns or names_cells or (len(columns) == 1 and rest and not own):
        raise InputError(
            "has no heading rx_dbm, RSSI or RSRP, and no column of levels in dBm for each cell. "
            f"It has {listed(headings)}. Name one with --column level=HEADING, or repeat that "
            "option for each cell's column."
        )
    return columns


def _vote(text: str) -> int:
    """1 for a likely level, 0 for a blank or a placeholder, and -1 for anything else."""
    if not (number := _LEADING_NUMBER.match(text[:20].replace("\N{MINUS SIGN}", "-"))):
        return 0 if text.lower() in BLANKS else -1
    value = int(number[0])
    return 0 if value in (0, 100) or value <= -200 else 1 if _usual(value) else -1


def _usual(level_dbm: float) -> bool:
    return _USUAL_DBM[0] <= level_dbm <= _USUAL_DBM[1]


def _other_columns(table: Table) -> list[int]:
    """All but the places' and the level's. `ap` may head the cells, or be the name of one."""
    roles = table.columns.keys() - {"cell", "channel", "technology"}
    taken = {column for role in roles for column in table.columns[role]}
    return [c for c, heading in enumerate(table.headings) if heading and c not in taken]


def _unknown_columns(table: Table) -> list[int]:
    def known(heading: str) -> bool:
        words = words_of(heading)
        return bool(words & OTHER_WORDS) and not words & {"ap", "cell"}

    return [column for column in _other_columns(table) if not known(table.headings[column])]


def _lacks_cells(table: Table) -> str:
    return (
        f"has no heading cell, BSSID or PCI. It has {listed(table.headings)}. Name one with "
        "--column cell=HEADING, or give --column cell= if all the levels are from one cell."
    )
