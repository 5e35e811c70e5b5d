"""The default planner on shared access: the DQN, with features from a learned outage model.

`iort.warehouse.training.shared_learner` trains both.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from iort.allocator import Allocator
from iort.allocator_settings import allocator_settings
from iort.errors import InputError
from iort.scenario.schema import key
from iort.warehouse.contract import Floor, Moves, stacked
from iort.warehouse.planners.dqn import move_costs
from iort.warehouse.planners.shared.features import FEATURE_VERSION, FEATURES, FeatureTables
from iort.warehouse.planners.shared.outage import TERMS
from iort.warehouse.roster import first_floor
from iort.warehouse.scenario import FloorScenario
from iort.weights import NetworkShape, PolicyKind, load_weights

POLICY = PolicyKind(
    setting="warehouse",
    allocator="dqn_shared",
    feature_version=FEATURE_VERSION,
    networks=(NetworkShape("q", FEATURES, 1), NetworkShape("outage", TERMS, 1)),
)


@dataclass(frozen=True, kw_only=True)
class DqnSettings:
    outage_cost: float = key(
        "The cost of the outage that a robot causes on a typical tile, in steps lost.",
        0.5,
        minimum=0,
        maximum=2,
    )


class Dqn(Allocator[Floor, Moves]):
    shipped_weights = Path(__file__).with_name("dqn.npz")
    observes = "routes, radio map, failed cells"
    scenario: FloorScenario

    def __init__(self, scenario: FloorScenario, rng: np.random.Generator) -> None:
        super().__init__(scenario, rng)
        file = self.weights_file(scenario) or self.shipped_weights
        networks = load_weights(file, POLICY).networks
        settings = allocator_settings(scenario, DqnSettings)
        if len(networks["outage"]) > 1:
            raise InputError(f"{file}: its 'outage' network must have no hidden layer.")
        self._layers = networks["q"]
        self._tables = FeatureTables(scenario, networks["outage"], settings.outage_cost)

    def warm_up(self) -> None:
        """Searches the first routes, which for a large fleet takes many slots."""
        self._tables.aim(first_floor(self.scenario))

    def allocate(self, floor: Floor) -> Moves:
        cost, _ = move_costs(self._layers, self._tables, stacked([floor]))
        return Moves.by_cost(cost[0])
