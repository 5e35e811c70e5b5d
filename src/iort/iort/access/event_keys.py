"""The keys of an event that any access has: a cell fails, or returns."""

from dataclasses import dataclass

from iort.errors import likely_fix
from iort.scenario.keys import Scenario
from iort.scenario.schema import ImpossibleValueError, key

MAX_EVENTS = 1000


@dataclass(frozen=True, kw_only=True)
class CellEvent:
    time_s: float = key("It holds from the first slot at or after this time.", minimum=0)
    cell: str = key("The name of one of the cells.")
    action: str = key("The cell stops sending, or starts again.", enum=["fail", "restore"])

    def refuse_unfit(self, scenario: Scenario, prefix: str = "") -> None:
        names = [cell.name for cell in scenario.cells]
        if self.cell not in names:
            reason = f"none is called '{self.cell}'. {likely_fix(self.cell, names)}"
            raise ImpossibleValueError(f"{prefix}cell", reason)
