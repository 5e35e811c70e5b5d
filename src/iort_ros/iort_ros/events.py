"""Keeps each change on `diagnostics` in `events.csv`, and counts the faults."""

import csv
from collections import Counter
from pathlib import Path
from typing import Any

from diagnostic_msgs.msg import DiagnosticStatus

from iort.results.folder import EVENTS_FILE
from iort_ros import topics


class EventLog:
    def __init__(self, folder: Path) -> None:
        self.faults: Counter[str] = Counter()
        self._failing: set[str] = set()
        self._file = (folder / EVENTS_FILE).open("w", encoding="utf-8", newline="", buffering=1)
        self._rows = csv.writer(self._file, lineterminator="\n")
        self._rows.writerow(["time_s", "part", "state", "message"])

    def add(self, time_s: float, diagnostics: Any) -> None:
        for status in diagnostics.status:
            part = status.name.removeprefix(topics.DIAGNOSTICS_PREFIX)
            failing = status.level != DiagnosticStatus.OK
            if part == status.name or failing == (part in self._failing):
                continue
            self._failing ^= {part}
            self.faults.update([part] * failing)
            state = "fault" if failing else "ok"
            self._rows.writerow([f"{time_s:.3f}", _as_text(part), state, _as_text(status.message)])

    def close(self) -> None:
        self._file.close()


def _as_text(words: str) -> str:
    """A spreadsheet would take some first characters as the start of a formula."""
    return words if words[:1].isalnum() else f"'{words}"
