"""Writes `events.csv`: what befell the cells and, under ROS, each fault and its end."""

import csv
from pathlib import Path

from iort.results.folder import EVENTS_FILE


class EventsFile:
    def __init__(self, folder: Path) -> None:
        self._file = (folder / EVENTS_FILE).open("w", encoding="utf-8", newline="", buffering=1)
        self._rows = csv.writer(self._file, lineterminator="\n")
        self._rows.writerow(["time_s", "part", "state", "message"])

    def add(self, time_s: float, part: str, state: str, message: str) -> None:
        self._rows.writerow([f"{time_s:.3f}", _as_text(part), state, _as_text(message)])

    def close(self) -> None:
        self._file.close()


def _as_text(words: str) -> str:
    """A spreadsheet would take some first characters as the start of a formula."""
    return words if words[:1].isalnum() else f"'{words}"
