"""Trains the `dqn` planner of the NOMA uplink, in many warehouses stepped together."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from iort.core.archive import Arrays
from iort.core.arrays import Floats
from iort.errors import InputError
from iort.perceptron import Layers, Networks
from iort.scenario.schema import ImpossibleValueError, key
from iort.scenario.sections import MAX_ROBOTS
from iort.warehouse.contacts import nearest_robot
from iort.warehouse.contract import Floor, Moves
from iort.warehouse.planners.dqn import POLICY, action_mask, move_costs
from iort.warehouse.planners.features import FeatureTables
from iort.warehouse.rewards import distance_weight, slot_reward
from iort.warehouse.scenario import WarehouseScenario
from iort.warehouse.training.q_learning import QLearner, QSettings
from iort.warehouse.training.worlds import Step, Worlds


@dataclass(frozen=True, kw_only=True)
class DqnSettings(QSettings):
    """Costs and weights are in steps lost."""

    fleet_sizes: tuple[int, ...] = key(
        "The sizes of fleet in each episode.", (5, 25, 50, 100), minItems=1
    )
    robots: int = key(
        "Each size is run in as many worlds as hold this many robots.", 100, minimum=1
    )
    reward: Literal["costs", "paper"] = key(
        "The costs of power and backlog, or the paper's eq. 13.", "costs"
    )
    cost_per_w: float = key("The cost of a watt of expected power.", 100.0, minimum=0)
    backlog_cost: float = key("The cost of the root of the ring's backlog.", 0.3, minimum=0)
    paper_weight: float = key("The weight of the paper's reward.", 0.02, minimum=0)

    def __post_init__(self) -> None:
        super().__post_init__()
        if not all(1 <= size <= MAX_ROBOTS for size in self.fleet_sizes):
            raise ImpossibleValueError("fleet_sizes", f"each must be from 1 to {MAX_ROBOTS}.")


class DqnLearner(QLearner):
    policy = POLICY
    settings_kind = DqnSettings
    settings: DqnSettings

    def __init__(self, scenario: WarehouseScenario, settings: DqnSettings) -> None:
        super().__init__(scenario, settings)
        try:
            self._fleets = [
                replace(scenario, fleet=replace(scenario.fleet, size=size, robots=()))
                for size in settings.fleet_sizes
            ]
            for fleet in self._fleets:
                fleet.refuse_unworkable()
        except ImpossibleValueError as error:
            where = "allocator.settings.fleet_sizes"
            raise InputError(f"{scenario.name}: {where}: {error.reason}") from None

    def trained_on(self) -> Mapping[str, Any]:
        return {"robots": [min(self.settings.fleet_sizes), max(self.settings.fleet_sizes)]}

    def episode(self, networks: Networks, progress: float, rng: np.random.Generator) -> Arrays:
        parts = [
            self._play(networks["q"], self._on_some_floor(fleet, rng), progress, rng)
            for fleet in self._fleets
        ]
        return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}

    def _play(
        self, layers: Layers, scenario: WarehouseScenario, progress: float, rng: np.random.Generator
    ) -> Arrays:
        settings = self.settings
        count = max(1, settings.robots // len(scenario.fleet.members()))
        worlds, tables = Worlds(scenario, count, rng), FeatureTables(scenario, count)
        history = []
        for _ in range(settings.steps):
            floor = worlds.floor()
            cost, features = move_costs(layers, tables, floor, self._noise(floor, progress, rng))
            moves = Moves.by_cost(cost)
            step = worlds.step(moves)
            reward = self._reward(tables, worlds, floor, step)
            possible = action_mask(tables.grid, floor)
            history.append((features, possible, moves.ranking[..., 0], reward, step.arrived))
        return self._transitions(*map(np.array, zip(*history, strict=True)))

    def _reward(self, tables: FeatureTables, worlds: Worlds, floor: Floor, step: Step) -> Floats:
        """[world, robot], for the move that the shield let the robot make."""
        settings, lost = self.settings, step.steps_lost
        if settings.reward == "paper":
            position_m = worlds.links.position_m(step.origin, step.tile)
            return settings.paper_weight * _paper_reward(tables, step, position_m) - lost
        extra_w = tables.routes.extra_power_w(floor.tile, step.tile)
        # Every robot in a ring prolongs its backlog. The root keeps a rare long jam from drowning
        # out the many short ones.
        backlog = tables.backlog(step.tile, step.sent.queue_packets[-1])
        delay = np.sqrt(np.take_along_axis(backlog, tables.ring[step.tile], axis=-1))
        return -lost - settings.cost_per_w * extra_w - settings.backlog_cost * delay


def _paper_reward(tables: FeatureTables, step: Step, position_m: Floats) -> Floats:
    """Each robot's term of eq. 13: the step's mean, with its change of ring counted throughout."""
    uplink, power_w = tables.uplink, step.sent.power_w
    distance_m = uplink.distance_m(position_m)
    before, after = tables.ring[step.origin][None], tables.ring[step.tile][None]
    reward = slot_reward(uplink, before, after, uplink.sinr(distance_m, power_w > 0), power_w)
    return (distance_weight(nearest_robot(position_m)[0], distance_m) * reward).mean(axis=0)
