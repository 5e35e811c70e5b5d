"""The keys of a warehouse on Wi-Fi."""

from dataclasses import dataclass

from iort.access.wifi.keys import AccessPoint, WifiRadio, WifiScenario
from iort.scenario.schema import key
from iort.warehouse.shared_scenario import SharedFloorScenario


@dataclass(frozen=True, kw_only=True)
class WifiWarehouseScenario(SharedFloorScenario, WifiScenario):
    DEFAULT_CELL = AccessPoint(name="ap", x_m=0, y_m=0)

    radio: WifiRadio = key("The Wi-Fi network.", WifiRadio)

    def __post_init__(self) -> None:
        super().__post_init__()
        self.refuse_impossible_network()
