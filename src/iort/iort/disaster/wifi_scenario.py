"""The keys of a disaster on Wi-Fi."""

from dataclasses import dataclass

from iort.access.wifi.keys import WifiRadio, WifiScenario
from iort.disaster.scenario import GroundScenario
from iort.disaster.shared_fleet import Fleet
from iort.scenario.schema import key


@dataclass(frozen=True, kw_only=True)
class WifiDisasterScenario(GroundScenario, WifiScenario):
    radio: WifiRadio = key("The Wi-Fi network.", WifiRadio)
    fleet: Fleet = key("The robots.", lambda: Fleet(size=5))

    def __post_init__(self) -> None:
        super().__post_init__()
        self.refuse_impossible_network()
