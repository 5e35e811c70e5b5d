"""Applies scheduled and live events to the cells, as time passes."""

from typing import Any, cast

from iort.access.event_keys import CellEvent
from iort.access.events import CellTimeline
from iort.access.network import network_of
from iort.access.ofdma_keys import OfdmaCell
from iort.disaster.event_keys import Event
from iort.disaster.scenario import DisasterScenario


class Timeline(CellTimeline):
    """Keeps `network` up to date. `eventful` is false while every cell is up and unchanged."""

    event_type = Event
    _scenario: DisasterScenario

    def __init__(self, scenario: DisasterScenario) -> None:
        super().__init__(scenario)
        self._first = {cell.name: cell for cell in scenario.cells}

    def link_fields(self) -> dict[str, Any]:
        backhaul = {"backhaul_bps_hz": self.network.backhaul_bps_hz} if self.eventful else {}
        return super().link_fields() | backhaul

    def _refresh(self) -> None:
        super()._refresh()
        cells = cast(tuple[OfdmaCell, ...], tuple(self._cells.values()))
        self.network = network_of(self._scenario, cells)

    def _outcome(self, event: CellEvent) -> tuple[dict[str, Any], str]:
        event = cast(Event, event)
        place = {"x_m": event.x_m, "y_m": event.y_m}
        restored = {"up": True, "backhaul_bps_hz": self._first[event.cell].backhaul_bps_hz}
        outcomes: dict[str, tuple[dict[str, Any], str]] = {
            "fail": ({"up": False}, "fails"),
            "restore": (restored, "is restored"),
            "backhaul": (
                {"backhaul_bps_hz": event.backhaul_bps_hz},
                "has a backhaul of {backhaul_bps_hz:g} bit/s/Hz",
            ),
            "deploy": (place | restored, "is deployed at ({x_m:g}, {y_m:g})"),
            "move": (place, "moves to ({x_m:g}, {y_m:g})"),
        }
        changes, words = outcomes[event.action]
        return changes, words.format(**changes)
