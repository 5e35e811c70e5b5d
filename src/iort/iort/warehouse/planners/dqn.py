"""The default planner: one Q network, shared by all robots, values each move.

Q is a multilayer perceptron on the features of one robot and one move. A robot ranks its moves by
Q, and the shield makes the rankings safe. `iort.warehouse.training.learner` trains it.
"""

from pathlib import Path
from typing import Protocol

import numpy as np

from iort.allocator import Allocator
from iort.core.arrays import Bools, Floats, Floats32, Ints
from iort.perceptron import Layers, forward
from iort.warehouse.contract import Floor, Moves, stacked
from iort.warehouse.grid import Grid
from iort.warehouse.planners.features import FEATURE_VERSION, FEATURES, FeatureTables
from iort.warehouse.planners.shortest import shortest_cost, unless_stalled
from iort.warehouse.roster import first_floor
from iort.warehouse.scenario import WarehouseScenario
from iort.weights import NetworkShape, PolicyKind, load_weights, outside_ranges

POLICY = PolicyKind(
    setting="warehouse",
    allocator="dqn",
    feature_version=FEATURE_VERSION,
    networks=(NetworkShape("q", FEATURES, 1),),
)
# Robots choose in this many groups, each seeing what the earlier ones intend, so that they do not
# all take a ring's last place at once.
_TURNS = 8
# Other robots for each free tile. The shipped weights were trained below it.
_CROWDED_DENSITY = 0.03


class Forecast(Protocol):
    """One step's features, which change as robots say what they intend."""

    def features(self, robots: slice) -> Floats32: ...

    def intend(self, robots: slice, move: Ints) -> None: ...


class Tables(Protocol):
    """What an access's features keep from step to step."""

    grid: Grid

    def forecast(self, floor: Floor) -> Forecast: ...


def is_crowded(grid: Grid, floor: Floor) -> bool:
    return floor.tile.shape[-1] - 1 > _CROWDED_DENSITY * len(grid.reachable_tiles)


def action_mask(grid: Grid, floor: Floor) -> Bools:
    """[..., robot, move]: the moves that Q chooses among. In a crowd, those on a shortest path.

    Q is one robot's own return, so it waits or backs off where it would be blocked. The shield
    clears a crowd only if robots ask for the tiles that they need, and push.
    """
    possible = floor.steps_to_go >= 0
    if not is_crowded(grid, floor):
        return possible
    steps = np.where(possible, floor.steps_to_go, np.inf)
    return steps == steps.min(axis=-1, keepdims=True)


def move_costs(
    layers: Layers, tables: Tables, floor: Floor, noise: Floats | float = 0.0
) -> tuple[Floats, Floats32]:
    """The costs [world, robot, move] that rank the moves by `noise - Q`, and the features seen."""
    forecast, width = tables.forecast(floor), len(layers[0][0])
    cost = np.where(action_mask(tables.grid, floor), noise, np.inf)
    seen = np.empty((*cost.shape, width), dtype=np.float32)
    for turn in range(min(_TURNS, cost.shape[1])):
        robots = slice(turn, None, _TURNS)
        seen[:, robots] = features = forecast.features(robots)
        value = forward(layers, features.reshape(-1, width))
        cost[:, robots] -= value.reshape(features.shape[:-1])
        forecast.intend(robots, cost[:, robots].argmin(axis=-1))
    if is_crowded(tables.grid, floor):
        # Q is learned for a first choice. In a crowd the shield often needs the later ones.
        best = cost.argmin(axis=-1, keepdims=True)
        cost = shortest_cost(tables.grid, floor)
        np.put_along_axis(cost, best, -1, axis=-1)
    return unless_stalled(tables.grid, floor, cost), seen


class Dqn(Allocator[Floor, Moves]):
    shipped_weights = Path(__file__).with_name("dqn.npz")
    observes = "routes, ring loads, queues"
    scenario: WarehouseScenario

    def __init__(self, scenario: WarehouseScenario, rng: np.random.Generator) -> None:
        super().__init__(scenario, rng)
        weights = load_weights(self.weights_file(scenario) or self.shipped_weights, POLICY)
        self._layers, self._tables = weights.networks["q"], FeatureTables(scenario)
        robots = {"robots": [float(len(scenario.fleet.members()))]}
        self._warnings = outside_ranges(robots, weights.metadata.get("trained_on", {}))

    def warnings(self) -> list[str]:
        return self._warnings

    def warm_up(self) -> None:
        """Searches the first routes, which for a large fleet takes many slots."""
        self._tables.routes.aim(first_floor(self.scenario))

    def allocate(self, floor: Floor) -> Moves:
        cost, _ = move_costs(self._layers, self._tables, stacked([floor]))
        return Moves.by_cost(cost[0])
