"""Chooses trajectory and power together: a robot that needs much power drives towards its cell.

The others wander on. Steering still keeps every robot clear of ruins and of each other.
"""

from dataclasses import dataclass, replace

import numpy as np
from strongest import Strongest  # the file beside this one

from iort.allocator_settings import allocator_settings
from iort.disaster.contract import Allocation, Observation
from iort.scenario.keys import Scenario
from iort.scenario.schema import key


@dataclass(frozen=True, kw_only=True)
class HomingSettings:
    margin_db: float = key("Power above what QoS would need without interference.", 20.0)
    dear_w: float = key("A robot given more than this drives to its cell.", 0.002, minimum=0)
    speed_mps: float = key("How fast it drives there.", 5.0, minimum=0)
    arrival_m: float = key("It wanders again this near its cell.", 50.0, exclusiveMinimum=0)


class Homing(Strongest):
    def __init__(self, scenario: Scenario, rng: np.random.Generator) -> None:
        super().__init__(scenario, rng)
        self._settings = allocator_settings(scenario, HomingSettings)
        self._homing = np.zeros(1, dtype=bool)

    def allocate(self, seen: Observation) -> Allocation:
        action, settings = super().allocate(seen), self._settings
        to_cell_m = (seen.cell_position_m[seen.heard_cell[:, 0]] - seen.position_m) * (1, 1, 0)
        distance_m = np.linalg.norm(to_cell_m, axis=-1)
        # It keeps going once it has set out, or fading would have it dither.
        self._homing = self._homing | (action.power_w > settings.dear_w)
        self._homing &= (distance_m > settings.arrival_m) & (seen.heard_cell[:, 0] >= 0)
        per_m = settings.speed_mps / np.where(self._homing, distance_m, np.nan)  # NaN wanders
        return replace(action, velocity_mps=to_cell_m * per_m[:, None])
