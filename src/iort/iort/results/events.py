"""Writes `events.csv`: what befell the cells and, under ROS, each fault and its end."""

import csv
from pathlib import Path

from iort.results.folder import EVENTS_FILE
from iort.results.tables import inert


class EventsFile:
    def __init__(self, folder: Path) -> None:
        self._file = (folder / EVENTS_FILE).open("w", encoding="utf-8", newline="", buffering=1)
        self._rows = csv.writer(self._file, lineterminator="\n")
        self._rows.writerow(["time_s", "part", "state", "message"])

    def add(self, time_s: float, part: str, state: str, message: str) -> None:
        self._rows.writerow([f"{time_s:.3f}", inert(part), state, inert(message)])

    def close(self) -> None:
        self._file.close()
