"""The keys of an event: a change to a cell during a run."""

from dataclasses import dataclass
from typing import Literal

from iort.access.event_keys import CellEvent
from iort.access.ofdma_keys import OfdmaCell
from iort.scenario.keys import Scenario
from iort.scenario.schema import ImpossibleValueError, key
from iort.scenario.sections import COORDINATE

ACTION_KEYS = {"backhaul": ("backhaul_bps_hz",), "deploy": ("x_m", "y_m"), "move": ("x_m", "y_m")}


@dataclass(frozen=True, kw_only=True)
class Event(CellEvent):
    action: Literal["fail", "restore", "backhaul", "deploy", "move"] = key(
        "What happens to the cell. Deploy is a move and a restore at once."
    )
    x_m: float | None = key("The new x, for deploy and move.", None, **COORDINATE)
    y_m: float | None = key("The new y, for deploy and move.", None, **COORDINATE)
    backhaul_bps_hz: float | None = key(
        "The new rate, for backhaul. It holds until the cell is restored.", None, minimum=0
    )

    def __post_init__(self) -> None:
        for name in ("x_m", "y_m", "backhaul_bps_hz"):
            needed, given = name in ACTION_KEYS.get(self.action, ()), getattr(self, name)
            if needed and given is None:
                raise ImpossibleValueError(name, f"'{self.action}' needs it. Add it.")
            if not needed and given is not None:
                raise ImpossibleValueError(name, f"'{self.action}' does not read it. Take it out.")

    def refuse_unfit(self, scenario: Scenario, prefix: str = "") -> None:
        super().refuse_unfit(scenario, prefix)
        vans = (c.name for c in scenario.cells if isinstance(c, OfdmaCell) and c.kind == "mdru")
        if self.x_m is not None and self.cell not in vans:
            reason = f"only a van can {self.action}. Give {self.cell} the kind mdru."
            raise ImpossibleValueError(f"{prefix}action", reason)
