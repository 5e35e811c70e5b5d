"""The keys of a warehouse on a cellular network."""

from dataclasses import dataclass

from iort.access.cellular.keys import BaseStation, CellularRadio, CellularScenario
from iort.scenario.schema import key
from iort.warehouse.shared_scenario import SharedFloorScenario


@dataclass(frozen=True, kw_only=True)
class CellularWarehouseScenario(SharedFloorScenario, CellularScenario):
    DEFAULT_CELL = BaseStation(name="cell", x_m=0, y_m=0)

    radio: CellularRadio = key("The cellular network.", CellularRadio)

    def __post_init__(self) -> None:
        super().__post_init__()
        self.refuse_impossible_network()
