"""Keeps each change on `diagnostics` in `events.csv`, and counts the faults."""

from collections import Counter
from typing import Any

from diagnostic_msgs.msg import DiagnosticStatus

from iort.results.events import EventsFile
from iort_ros import topics


class EventLog:
    def __init__(self, file: EventsFile) -> None:
        self.faults: Counter[str] = Counter()
        self._failing: set[str] = set()
        self._file = file

    def add(self, time_s: float, diagnostics: Any) -> None:
        for status in diagnostics.status:
            part = status.name.removeprefix(topics.DIAGNOSTICS_PREFIX)
            failing = status.level != DiagnosticStatus.OK
            if part == status.name or failing == (part in self._failing):
                continue
            self._failing ^= {part}
            if failing:
                self.faults[part] += 1
            self._file.add(time_s, part, "fault" if failing else "ok", status.message)
