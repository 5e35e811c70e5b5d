"""The scenario keys of Gauss-Markov wandering, and of tasks on a grid."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Literal

from iort.core.units import MPS_PER_KMH
from iort.scenario.embedded.occupancy_map import MAX_COORDINATE_M
from iort.scenario.keys import Scenario
from iort.scenario.schema import ImpossibleValueError, key
from iort.scenario.sections import MobilityKeys
from iort.site.open_ground import OpenGround

MAST_HEIGHT_M = 14.0


@dataclass(frozen=True, kw_only=True)
class GaussMarkovKeys(MobilityKeys):
    model: str = key("gauss_markov, or FILE.py:CLASS for velocities of your own.", "gauss_markov")
    speed_kmh: float = key("The mean speed. 0 keeps robots still.", 10.0, minimum=0)
    memory: float = key("Gauss-Markov memory. 0 is a random walk.", 0.85, minimum=0, maximum=1)
    speed_spread: float = key("Sigma of speed, as a share of the mean.", 0.2, minimum=0, maximum=1)
    heading_spread_rad: float = key("Standard deviation of the heading.", 0.5, minimum=0)
    step_s: float = key("Time between Gauss-Markov steps.", 1.0, exclusiveMinimum=0)
    min_altitude_m: float = key("The lowest that a drone flies.", 20.0, minimum=MAST_HEIGHT_M + 1)
    max_altitude_m: float = key("The highest that a drone flies.", 60.0, maximum=MAX_COORDINATE_M)
    climb_share: float = key("The fastest climb, as a share of the mean speed.", 0.25, minimum=0)
    keep_connected: bool = key("Lead a robot that stays below QoS to a good link.", False)
    patience_s: float = key("Time below QoS before it turns back.", 2.0, minimum=0, maximum=3600)

    def __post_init__(self) -> None:
        if self.keep_connected and not self.speed_kmh:
            raise ImpossibleValueError("keep_connected", "robots return at speed_kmh. Raise that.")
        if self.max_altitude_m < self.min_altitude_m:
            reason = f"must be at least min_altitude_m ({self.min_altitude_m:g})."
            raise ImpossibleValueError("max_altitude_m", reason)

    @property
    def speed_mps(self) -> float:
        return self.speed_kmh * MPS_PER_KMH

    def why_not_flown(self, altitude_m: float) -> str:
        """Empty for an altitude at which drones fly."""
        if self.min_altitude_m <= altitude_m <= self.max_altitude_m:
            return ""
        return (
            f"drones fly at {self.min_altitude_m:g} to {self.max_altitude_m:g} m, not at "
            f"{altitude_m:g}. Change it, or mobility.min_altitude_m and max_altitude_m."
        )


@dataclass(frozen=True, kw_only=True)
class PlacementKeys(GaussMarkovKeys):
    place_cells: bool = key("Steer each robot that carries a cell to where it serves most.", False)
    cell_speed_kmh: float | None = key(
        "The speed of such a robot. Null is speed_kmh.", None, exclusiveMinimum=0
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.place_cells and not (self.cell_speed_kmh or self.speed_kmh):
            raise ImpossibleValueError("place_cells", "speed_kmh is 0. Give a cell_speed_kmh.")


@dataclass(frozen=True, kw_only=True)
class OpenGroundScenario(Scenario, ABC):
    site: OpenGround
    mobility: GaussMarkovKeys

    @abstractmethod
    def obstacles(self) -> list[tuple[float, float, float]]:
        """The circles (x, y, radius) that ground robots keep out of."""


@dataclass(frozen=True, kw_only=True)
class GridTaskKeys(MobilityKeys):
    model: str = key("grid_tasks, or FILE.py:CLASS for goals of your own.", "grid_tasks")
    speed_mps: float = key("Driving speed. A step is the time to cross a tile.", 1.0, minimum=0.001)
    tasks: Literal["random", "given"] = key(
        "After a goal, a robot draws its next from the seed, or stands until it is given one.",
        "random",
    )
    tolerance_m: float = key("A robot this near its tile has arrived.", 0.15, exclusiveMinimum=0)
    margin_m: float = key("The gap between a robot and the one that it follows.", 0.08, minimum=0)
    stuck_after_steps: int = key("Routes go round a robot that is this late.", 3, minimum=1)
