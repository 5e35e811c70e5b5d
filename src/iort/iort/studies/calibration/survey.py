"""A survey: a log's levels, with its places in metres and its cells matched to a scenario's."""

import re
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from iort.access.cellular.keys import CellularScenario
from iort.core.arrays import Bools, Floats, Ints
from iort.deployment.localisation import tangent_plane_m
from iort.errors import InputError
from iort.scenario.deployment_keys import Datum
from iort.scenario.embedded.occupancy_map import MAX_COORDINATE_M
from iort.scenario.keys import Scenario
from iort.scenario.sections import MAX_CELLS
from iort.studies.calibration.bag_log import BAG_SUFFIXES, read_bag_log
from iort.studies.calibration.cell_names import cell_index, name_of, not_cells
from iort.studies.calibration.columns import Named
from iort.studies.calibration.csv_log import read_csv_log
from iort.studies.calibration.log import Log
from iort.studies.calibration.outliers import outliers
from iort.studies.calibration.placeholders import placeholders
from iort.studies.calibration.table import listed

SURVEY_FILE = "survey.csv"
COLUMNS = ("x_m", "y_m", "z_m", "cell", "rx_dbm")
MAX_SURVEY_BYTES = 20_000_000  # of the one that a station writes
LEAST_ROWS_OF_NEW_CELL = 3


@dataclass(frozen=True, kw_only=True)
class Survey:
    """Arrays are [row]."""

    position_m: Floats  # [row, 3]
    cell: Ints  # among the scenario's cells, and then `new_cells`
    rx_dbm: Floats
    unheard_rows: int  # left out, because they have no level, or a placeholder for one
    placeholders_dbm: list[float]
    unheard_m: Floats = field(default_factory=lambda: np.empty((0, 3)))  # where those rows are
    new_cells: tuple[str, ...] = ()  # as the log calls them
    details: dict[str, dict[str, str]] = field(default_factory=dict)  # as the log has them
    left_out: dict[str, int] = field(default_factory=dict)  # the rows of each other cell
    unplaced_rows: int = 0  # left out, because they have no position
    outlier_rows: int = 0  # left out, because they are far stronger than their neighbours
    unread_columns: tuple[str, ...] = ()
    datum: Datum | None = None  # where the origin is, if the log was in degrees
    is_rsrp: bool = False


def read_survey(
    path: Path,
    scenario: Scenario | None,
    *,
    columns: Named | None = None,
    new_cells: bool = False,
    datum: Datum | None = None,
    pose_topic: str | None = None,
    signal_topic: str | None = None,
) -> Survey:
    """Cells that the scenario lacks are left out, unless `new_cells` or there is no scenario.

    Degrees are taken about the scenario's datum, or without one about `datum` or their middle.
    """
    if (path / "metadata.yaml").is_file() or path.suffix.lower() in BAG_SUFFIXES:
        log = read_bag_log(path, scenario, columns or {}, pose_topic or "", signal_topic or "")
    elif pose_topic or signal_topic:
        raise InputError(f"{path}: is not a bag, so it has no topics.")
    else:
        log = read_csv_log(path, scenario, columns or {})
    try:
        return _matched(log, scenario, new_cells or not scenario, datum)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def in_metres(fixes: Floats, datum: Datum | None) -> Floats:
    """[row, 3], from latitudes, longitudes and heights above the ground."""
    if datum is None:
        raise InputError(
            "has latitudes and longitudes, so the scenario must say where its origin is on "
            "Earth. Give it deployment.datum."
        )
    level = np.column_stack([fixes[:, :2], np.full(len(fixes), datum.altitude_m)])
    position_m = tangent_plane_m(level, datum)
    if (far := np.linalg.norm(position_m, axis=1) > MAX_COORDINATE_M).any():
        raise InputError(
            "the latitude {:g} and longitude {:g} are ".format(*fixes[far.argmax(), :2])
            + f"over {MAX_COORDINATE_M / 1000:g} km from the origin at {datum.latitude_deg:g}, "
            f"{datum.longitude_deg:g}. Check their order, their signs and deployment.datum."
        )
    return np.column_stack([position_m[:, :2], fixes[:, 2]])


def _matched(log: Log, scenario: Scenario | None, adding: bool, origin: Datum | None) -> Survey:
    rows, datum = log.rows(), None
    placed = ~np.isnan(rows[:, 0]) & (
        rows[:, :2].any(axis=1) | (not log.in_degrees)
    )  # 0, 0: no fix
    unplaced_rows, rows = int((~placed).sum()), rows[placed]
    if unplaced_rows and not len(rows):
        raise InputError(f"none of its {unplaced_rows} levels has a position.")
    position_m, label, rx_dbm = rows[:, :3], rows[:, 3].astype(np.int64), rows[:, 4]
    if log.in_degrees and len(rows):
        datum = scenario.deployment.datum if scenario else origin or _middle(rows)
        position_m = in_metres(position_m, datum)
    heard = rx_dbm > -np.inf
    stands_in = np.zeros(len(rows), dtype=bool)
    stands_in[heard] = placeholders(rx_dbm[heard], position_m[heard], rows[heard, 5], log.row_word)
    heard &= ~stands_in
    counts = np.bincount(label[heard], minlength=len(log.labels))
    index, new_cells = _indices(log, counts, scenario, adding)
    left_out = {name: int(counts[i]) for name, i in log.labels.items() if index[i] < 0 < counts[i]}
    used: Bools = heard & (index[label] >= 0)
    if left_out and not used.any() and not adding:
        raise InputError(
            f"has no level from a cell of the scenario, but from {listed(list(left_out))}. Give "
            "your cells those names or radio_ids, or add the log's cells with --new-cells."
        )
    stray = np.flatnonzero(used)[outliers(rx_dbm[used], position_m[used], index[label[used]])]
    used[stray] = False
    return Survey(
        position_m=position_m[used],
        cell=index[label[used]],
        rx_dbm=rx_dbm[used],
        unheard_rows=int((~heard).sum()),
        placeholders_dbm=np.unique(rx_dbm[stands_in]).tolist(),
        unheard_m=position_m[~heard],
        new_cells=new_cells,
        details=log.details,
        left_out=left_out,
        unplaced_rows=unplaced_rows,
        outlier_rows=len(stray),
        unread_columns=tuple(log.unread_columns),
        datum=datum,
        is_rsrp=log.is_rsrp,
    )


def _middle(rows: Floats) -> Datum:
    """A place on the survey. A mean would not be, across the 180th meridian."""
    latitude, longitude = np.percentile(rows[:, :2], 50, axis=0, method="lower").round(6).tolist()
    return Datum(latitude_deg=latitude, longitude_deg=longitude)


def _indices(
    log: Log, counts: Ints, scenario: Scenario | None, adding: bool
) -> tuple[Ints, tuple[str, ...]]:
    """The cell of each label, or -1, and the labels of the new cells: those most often heard."""
    labels, cellular = list(log.labels), log.is_rsrp or isinstance(scenario, CellularScenario)
    unfit = not_cells(labels, log.details["technology"], cellular)
    index, spellings = np.full(len(labels), -1), dict[str, list[int]]()
    for number in np.flatnonzero(counts).tolist():
        if scenario and (known := cell_index(scenario, labels[number])) is not None:
            index[number] = known
        elif adding and labels[number] not in unfit:
            spellings.setdefault(name_of(labels[number]).lower(), []).append(number)
    rows = {name: counts[numbers].sum() for name, numbers in spellings.items()}
    first = len(scenario.cells) if scenario else 0
    often = sorted(rows, key=lambda name: (-rows[name], name))[: MAX_CELLS - first]
    names = [name for name in often if rows[name] >= LEAST_ROWS_OF_NEW_CELL]
    names.sort(key=lambda name: re.sub(r"\d+", lambda digits: digits[0].zfill(20), name))  # 2 < 10
    for cell, name in enumerate(names, start=first):
        index[spellings[name]] = cell
    return index, tuple(labels[spellings[name][0]] for name in names)
