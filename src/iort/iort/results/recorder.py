"""Writes `links.csv` as a run goes, and `summary.json` and `replay.npz` when it ends."""

import os
from collections.abc import Sequence
from contextlib import closing, suppress
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from iort.core.arrays import Floats
from iort.core.files import LogFile, write_json, write_whole
from iort.core.slot import Links, SharedLinks
from iort.core.units import to_db
from iort.errors import WriteError
from iort.results.events import CELLS_PART, EventsFile
from iort.results.folder import (
    EVENTS_FILE,
    LINKS_FILE,
    RESERVE_FILE,
    SUMMARY_FILE,
    refuse_overwriting,
)
from iort.results.replay import REPLAY_FILE, Replay
from iort.results.summary import Summary
from iort.results.traffic_columns import TRAFFIC_COLUMNS, traffic_columns
from iort.runtime.loop import Outcome
from iort.runtime.setting import access_of
from iort.scenario.keys import Scenario

_HEADER = (
    "time_s,robot,x_m,y_m,z_m,cell,subchannel,power_w,sinr_db,throughput_bps,"
    "rate_bps_hz,qos_met,queue_packets,path_loss_db,fading_db,interference_dbm,interferer"
)
_AFTER_NAME = "%.3f,%.3f,%.3f,%d,%d,%.9g,%.9g,%.9g,%.9g,%d,%d,%.2f,%.2f,%.2f,%d"
# Disk space that is set aside for the summary. It is random, so no file system can compress it.
_RESERVE_BYTES = 32_768


class Recorder:
    def __init__(self, scenario: Scenario, folder: Path, more_columns: Sequence[str] = ()) -> None:
        self.summary = Summary(scenario)
        self._replay = Replay(scenario)
        self._folder = folder
        self._events: EventsFile | None = None
        self._unrecorded_slots = 0
        refuse_overwriting(folder, (LINKS_FILE, SUMMARY_FILE, EVENTS_FILE, REPLAY_FILE))
        self._links_file = LogFile(folder / LINKS_FILE)
        traffic = TRAFFIC_COLUMNS if access_of(scenario).shared else ()
        self._links_file.append(",".join([_HEADER, *traffic, *more_columns]) + "\n")
        with suppress(WriteError):  # the rows will say that the disk is full
            write_whole(folder / RESERVE_FILE, os.urandom(_RESERVE_BYTES))

    def events(self) -> EventsFile:
        """Opens `events.csv` on first use, so that an offline run without events has none."""
        self._events = self._events or EventsFile(self._folder)
        return self._events

    def add(self, outcome: Outcome, more: Sequence[Floats] = ()) -> None:
        """`more` has an array [robot] for each of `more_columns`.

        A slot that cannot be written raises `WriteError`, and is in neither the rows nor the
        metrics.
        """
        try:
            for event in outcome.links.events:
                self.events().add(outcome.links.time_s, CELLS_PART, "event", event)
            self._links_file.append(_rows(outcome.links, more))
        except WriteError:
            self._unrecorded_slots += 1
            raise
        self.summary.add(outcome)
        self._replay.add(outcome.links, outcome.motion)

    def close(self, **more: Any) -> dict[str, Any]:
        """Writes the summary, with `more` in it, and returns it."""
        if self._events:
            self._events.close()
        result = self.summary.result() | more
        if self._unrecorded_slots:
            result["unrecorded_slots"] = self._unrecorded_slots
        with closing(self._links_file):  # last, since its lock says that the run is going on
            (self._folder / RESERVE_FILE).unlink(missing_ok=True)
            write_json(self._folder / SUMMARY_FILE, result)
            with suppress(WriteError):  # `iort report` rebuilds it from the rows
                self._replay.save(self._folder)
        return result


def link_table(slots: Sequence[Links]) -> dict[str, NDArray[Any]]:
    """The columns of `links.csv`, unrounded. What that file leaves empty is NaN."""
    robots = slots[0].robot
    columns = [
        np.repeat([links.time_s for links in slots], len(robots)),
        np.tile(robots, len(slots)),
    ]
    for column in map(np.concatenate, zip(*map(_columns, slots), strict=True)):
        columns.append(
            np.where(np.isinf(column), np.nan, column) if column.dtype.kind == "f" else column
        )
    traffic = TRAFFIC_COLUMNS if isinstance(slots[0], SharedLinks) else ()
    return dict(zip([*_HEADER.split(","), *traffic], columns, strict=True))


def _columns(links: Any) -> list[NDArray[Any]]:
    return [
        *(*links.position_m.T, links.cell, links.subchannel, links.power_w, to_db(links.sinr)),
        *(links.throughput_bps, links.rate_bps_hz, links.qos_met, links.queue_packets),
        *(-to_db(links.path_gain), to_db(links.fading), to_db(links.interference_w) + 30),
        links.interferer,
        *traffic_columns(links),
    ]


def _rows(links: Links, more: Sequence[Floats]) -> str:
    """One `%` for the whole slot, which is several times faster than the csv module.

    A value that is missing or infinite is left empty.
    """
    columns = [*_columns(links), *more]
    names = links.robot
    if not (present := links.present).all():
        names, columns = tuple(compress(names, present)), [column[present] for column in columns]
    values = [0] * (len(names) * len(columns))
    for index, column in enumerate(columns):
        values[index :: len(columns)] = column.tolist()
    further = ",%.9g" * (len(columns) - _AFTER_NAME.count("%"))
    row = f"{round(links.time_s, 6)},%%s,{_AFTER_NAME}{further}\n"
    numbers = row * len(names) % tuple(values)
    # Names go in last, since one may have `nan` or `inf` in it.
    return numbers.replace("-inf", "").replace("inf", "").replace("nan", "") % names
