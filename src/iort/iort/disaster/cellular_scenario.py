"""The keys of a disaster on a cellular network, in which robots may carry cells."""

from dataclasses import dataclass
from functools import cached_property

from iort.access.cellular.backhaul import WirelessBackhaul
from iort.access.cellular.keys import BaseStation, CellularRadio, CellularScenario
from iort.core.arrays import Floats
from iort.disaster.scenario import GroundScenario
from iort.disaster.shared_fleet import Fleet
from iort.errors import likely_fix
from iort.mobility.keys import PlacementKeys
from iort.scenario.schema import ImpossibleValueError, key
from iort.scenario.sections import MAX_CELLS


@dataclass(frozen=True, kw_only=True)
class Cell(BaseStation):
    carried_by: str | None = key(
        "The listed robot that carries it. That robot starts at the cell's x_m and y_m, and a "
        "drone at its z_m. With a backhaul_bps of null, its backhaul is radio.backhaul.",
        None,
    )


@dataclass(frozen=True, kw_only=True)
class Radio(CellularRadio):
    backhaul: WirelessBackhaul = key("The link from a carried cell to a gateway.", WirelessBackhaul)


@dataclass(frozen=True, kw_only=True)
class CellularDisasterScenario(GroundScenario, CellularScenario):
    cells: tuple[Cell, ...] = key("The base stations.", (), maxItems=MAX_CELLS)
    radio: Radio = key("The cellular network.", Radio)
    mobility: PlacementKeys = key("How robots wander, and where cells go.", PlacementKeys)
    fleet: Fleet = key("The robots.", lambda: Fleet(size=5))

    def __post_init__(self) -> None:
        super().__post_init__()
        self.refuse_impossible_network()
        for cell, robot in self.cell_carriers.items():
            self._refuse_unfit_start(cell, robot)
        if self.cell_carriers and self.radio.channel.lower() == "radio_map":
            raise ImpossibleValueError("radio.channel", "a map holds no cell that a robot carries.")

    @cached_property
    def cell_carriers(self) -> dict[int, int]:
        listed, carriers = [robot.name for robot in self.fleet.robots], dict[int, int]()
        for index, cell in enumerate(self.cells):
            if cell.carried_by is None:
                continue
            where = f"cells.{index}.carried_by"
            if cell.carried_by not in listed:
                fix = likely_fix(cell.carried_by, listed) if listed else "List it there."
                raise ImpossibleValueError(where, f"fleet.robots has no '{cell.carried_by}'. {fix}")
            if (robot := listed.index(cell.carried_by)) >= len(self.fleet.members()):
                reason = f"fleet.size leaves {cell.carried_by} out. Raise it, or list that first."
                raise ImpossibleValueError(where, reason)
            if robot in carriers.values():
                raise ImpossibleValueError(where, f"{cell.carried_by} carries another cell.")
            carriers[index] = robot
        return carriers

    @cached_property
    def wireless_cells(self) -> list[int]:
        """Those whose backhaul is `radio.backhaul`."""
        return [cell for cell in self.cell_carriers if self.cells[cell].backhaul_bps is None]

    def backhaul_bps(self, cell_m: Floats) -> Floats:
        backhaul_bps = super().backhaul_bps(cell_m)
        if cells := self.wireless_cells:
            backhaul_bps[..., cells] = self.radio.backhaul.rate_bps(
                cell_m[..., cells, :], self.site
            )
        return backhaul_bps

    def _refuse_unfit_start(self, cell_index: int, robot_index: int) -> None:
        cell, robot = self.cells[cell_index], self.fleet.robots[robot_index]
        if robot.start_m not in (None, (cell.x_m, cell.y_m)):
            reason = f"it starts where its cell {cell.name} is. Take this out."
            raise ImpossibleValueError(f"fleet.robots.{robot_index}.start_m", reason)
        if reason := self._why_unreachable(robot, (cell.x_m, cell.y_m)):
            raise ImpossibleValueError(f"cells.{cell_index}", reason)
        if robot.kind == "drone" and (reason := self.mobility.why_not_flown(cell.z_m)):
            raise ImpossibleValueError(f"cells.{cell_index}.z_m", reason)
