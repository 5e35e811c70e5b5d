"""The handover rule of LTE and 5G, on filtered levels: see `iort.access.a3`.

A robot changes cell once `level[other] > level[serving] + hysteresis` has held for the time to
trigger. A level is a cell's budget times the filtered gain. A cell that is full is no target.
"""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from iort.access.a3 import A3Rule
from iort.core.arrays import Ints
from iort.core.units import to_db
from iort.disaster.baselines.association import associate
from iort.disaster.baselines.baseline import Baseline, BaselineSettings
from iort.disaster.baselines.measurements import Estimate, by_cell
from iort.disaster.contract import Observation
from iort.disaster.scenario import DisasterScenario
from iort.scenario.schema import key


@dataclass(frozen=True, kw_only=True)
class A3Settings(BaselineSettings):
    filter_s: float = key("Time constant of the filter on reported gains.", 0.25, minimum=0)
    hysteresis_db: float = key("How much stronger another cell must be.", 2.0, minimum=0)
    time_to_trigger_s: float = key("How long it must stay stronger.", 0.1, minimum=0)


Settings = TypeVar("Settings", bound=A3Settings)


class A3Association(Baseline[Settings]):
    def __init__(self, scenario: DisasterScenario, rng: np.random.Generator) -> None:
        super().__init__(scenario, rng)
        self._rule = A3Rule(self.settings.hysteresis_db, self.settings.time_to_trigger_s)
        self._cell: Ints = np.empty(0, dtype=np.int64)  # also of robots that got no subchannel

    def cells(self, observation: Observation, estimate: Estimate) -> Ints:
        level_db = to_db(by_cell(estimate.mean_gain, observation) * observation.power_budget_w)
        serving, capacity = observation.last_cell, self.capacity(observation)
        if len(self._cell) == len(serving):
            serving = np.where(serving >= 0, serving, self._cell)
        member = serving[:, None] == np.arange(level_db.shape[1])
        open_db = np.where(member | (member.sum(axis=0) < capacity), level_db, -np.inf)
        wanted = self._rule.next_cells(open_db, serving, observation.time_s)
        self._cell = associate(observation, level_db, serving, wanted, capacity)
        return self._cell


class A3(A3Association[A3Settings]):
    settings_kind = A3Settings
