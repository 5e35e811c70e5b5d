"""The cells during a run, as events and the robots that carry them leave them."""

from collections import deque
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from iort.access.event_keys import CellEvent
from iort.access.ofdma_keys import OfdmaScenario
from iort.access.shared_keys import SharedScenario
from iort.core.arrays import Floats
from iort.core.slot import Poses
from iort.errors import InputError
from iort.scenario.checking import checked
from iort.scenario.schema import ImpossibleValueError, build, schema_of

_CLOCK_TOLERANCE_S = 1e-9


class CellTimeline:
    """The cells' places and state, which `advance` and `follow` keep up to date."""

    event_type: ClassVar[type[CellEvent]] = CellEvent
    position_m: Floats  # [cell, 3]

    def __init__(self, scenario: SharedScenario | OfdmaScenario) -> None:
        carriers, robots = scenario.cell_carriers, scenario.fleet.members()
        self.eventful = bool(carriers) or not all(cell.up for cell in scenario.cells)
        self._carried = [(c, r, robots[r].kind == "drone") for c, r in carriers.items()]
        self._carried_m: dict[int, Floats] = {}
        self._scenario = scenario
        self._cells = {cell.name: cell for cell in scenario.cells}
        self._due = deque(sorted(scenario.events, key=lambda event: event.time_s))
        self._asked: list[CellEvent] = []
        self._refresh()

    def ask(self, values: dict[str, Any]) -> None:
        """Takes an event's keys, less its time, for the next slot. It may raise `InputError`."""
        try:
            keys = checked({"time_s": 0, **values}, schema_of(self.event_type))
            event = build(self.event_type, keys)
            event.refuse_unfit(self._scenario)
        except ImpossibleValueError as error:
            raise InputError(str(error)) from None
        self._asked.append(event)

    def advance(self, time_s: float) -> tuple[str, ...]:
        """Brings the cells up to this time, and says what happened."""
        events = []
        while self._due and self._due[0].time_s <= time_s + _CLOCK_TOLERANCE_S:
            events.append(self._due.popleft())
        happened = tuple(map(self._apply, events + self._asked))
        if happened:
            self._asked, self.eventful = [], True
            self._refresh()
        return happened

    def follow(self, poses: Poses) -> bool:
        """Moves each carried cell to its robot, and says whether there is any.

        On a ground robot the antenna keeps its height. A cell stays where its robot was last seen.
        """
        if not self._carried:
            return False
        self.position_m, robot_m = self.position_m.copy(), poses.known_position_m
        for cell, robot, flies in self._carried:
            if np.isfinite(place_m := robot_m[robot, : 2 + flies]).all():
                self.position_m[cell, : 2 + flies] = place_m
                self._carried_m[cell] = self.position_m[cell]
        return True

    def link_fields(self) -> dict[str, Any]:
        """The cells' arrays in `Links`, which it has only once they differ from the scenario."""
        return {"cell_position_m": self.position_m, "cell_up": self.up} if self.eventful else {}

    def _refresh(self) -> None:
        self.position_m = np.array([(c.x_m, c.y_m, c.z_m) for c in self._cells.values()])
        for cell, place_m in self._carried_m.items():
            self.position_m[cell] = place_m
        self.up = np.array([cell.up for cell in self._cells.values()])

    def _outcome(self, event: CellEvent) -> tuple[dict[str, Any], str]:
        """The cell's keys that change, and the words for it."""
        return ({"up": False}, "fails") if event.action == "fail" else ({"up": True}, "is restored")

    def _apply(self, event: CellEvent) -> str:
        changes, words = self._outcome(event)
        self._cells[event.cell] = replace(self._cells[event.cell], **changes)
        return f"{event.cell} {words}"
