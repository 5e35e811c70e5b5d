"""Trains the `dqn` planner of shared access, in the same closed loop as a run.

Each episode is a run on a site drawn at random, under the scenario's allocator. What its links
report fits the outage model, by logistic regression. Q's reward is that model's expectation,
since one move changes the fleet's outage far less than chance does.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from iort.allocator import Allocator
from iort.core.archive import Arrays
from iort.core.arrays import Bools, Floats, Floats32, Ints
from iort.errors import InputError
from iort.perceptron import Networks
from iort.runtime.loop import run_slots
from iort.scenario.schema import ImpossibleValueError, key
from iort.warehouse.contract import Floor, Moves, stacked
from iort.warehouse.grid import WAIT
from iort.warehouse.planners.conflicts import tiles_ahead
from iort.warehouse.planners.dqn import action_mask, move_costs
from iort.warehouse.planners.shared.dqn import POLICY, DqnSettings
from iort.warehouse.planners.shared.features import FeatureTables
from iort.warehouse.planners.shared.outage import outage_logit
from iort.warehouse.scenario import FloorScenario
from iort.warehouse.training.q_learning import QLearner, QSettings

_FIRST_SEED = 2**32  # of the episodes, far above any that a comparison would use
_OUTAGE_RATE_FACTOR = 10  # its few weights must grow far larger than Q's


@dataclass(frozen=True, kw_only=True)
class SharedDqnSettings(QSettings, DqnSettings):
    episodes: int = key("The number of training episodes.", 40, minimum=1)
    updates: int = key("Gradient steps after each episode.", 300, minimum=1)
    batch_size: int = key("Transitions in a minibatch.", 256, minimum=1, maximum=1_000_000)
    hidden: tuple[int, ...] = key("The widths of the hidden layers.", (32, 32), maxItems=8)
    steps: int = key("The length of an episode.", 80, minimum=2, maximum=10_000)
    other_floors: float = key("The share of floors with random racks.", 0.75, minimum=0, maximum=1)
    discount: float = key("The discount for each step, gamma.", 0.8, minimum=0, exclusiveMaximum=1)
    return_steps: int = key("Rewards summed before the target network's value.", 1, minimum=1)
    first_noise: float = key("The scale of the Gumbel noise on Q at the start.", 0.1, minimum=0)
    last_noise: float = key("The scale of that noise at the end.", 0.01, minimum=0)
    cell_shift_m: float = key("Each cell moves up to this far in x and y.", 12.0, minimum=0)
    fleet_spread: float = key("The fleet varies by this share.", 0.3, minimum=0, maximum=0.9)


class _Step(NamedTuple):
    """What the planner saw and chose. Arrays are [world, robot, ...], with one world."""

    floor: Floor
    features: Floats32
    possible: Bools
    move: Ints
    ahead: Ints
    extra_cost: Floats  # [..., move]: the steps lost, and the change in the route's cost to go
    tile_cost: Floats  # where it stands
    terms: Floats
    linked: Bools


class _Explorer(Allocator[Floor, Moves]):
    """The planner with noise on Q, which keeps each step."""

    def __init__(
        self, networks: Networks, tables: FeatureTables, noise: Callable[[Floor], Floats]
    ) -> None:
        self._layers, self._tables, self._noise = networks["q"], tables, noise
        self.steps: list[_Step] = []

    def allocate(self, floor: Floor) -> Moves:
        floor, tables = stacked([floor]), self._tables
        cost, features = move_costs(self._layers, tables, floor, self._noise(floor))
        ahead, sample = tiles_ahead(tables.grid, floor), tables.links.sample[floor.tile]
        to_go = tables.routes.cost_to_go(ahead)
        step = _Step(
            floor=floor,
            features=features,
            possible=action_mask(tables.grid, floor),
            move=cost.argmin(axis=-1),
            ahead=ahead,
            extra_cost=floor.steps_lost + to_go - to_go[..., WAIT, None],
            tile_cost=tables.tile_cost(floor.tile, 0),
            terms=tables.model.terms(sample[0]),
            linked=tables.links.linked[sample],
        )
        self.steps.append(step)
        return Moves.by_cost(cost[0])


class SharedDqnLearner(QLearner):
    policy = POLICY
    role = "planner"
    settings_kind = SharedDqnSettings
    settings: SharedDqnSettings

    def __init__(self, scenario: FloorScenario, settings: SharedDqnSettings) -> None:
        super().__init__(scenario, settings)
        if scenario.mobility.tasks != "random":
            raise InputError(f"{scenario.name}: mobility.tasks: training needs random goals.")
        steps_s = (settings.steps + 1) * scenario.slots_per_step * scenario.slot_s
        self._usual = replace(scenario, duration_s=steps_s)

    def hidden_widths(self, network: str) -> Sequence[int]:
        return self.settings.hidden if network == "q" else ()

    def learning_rate(self, network: str) -> float:
        return self.settings.learning_rate * (1 if network == "q" else _OUTAGE_RATE_FACTOR)

    def episode(self, networks: Networks, progress: float, rng: np.random.Generator) -> Arrays:
        scenario = self._on_some_floor(self._varied(rng), rng)
        tables = FeatureTables(scenario, networks["outage"], self.settings.outage_cost)
        planner = _Explorer(networks, tables, lambda floor: self._noise(floor, progress, rng))
        met = np.array([slot.links.qos_met for slot in run_slots(scenario, planner=planner)])
        below_qos = 1 - met.reshape(len(planner.steps), -1, met.shape[1]).mean(axis=1)
        history = [
            (step.features, step.possible, step.move, *_reward(step, following))
            for step, following in pairwise(planner.steps)
        ]
        transitions = self._transitions(*map(np.array, zip(*history, strict=True)))
        starts = planner.steps[: len(history) - self.settings.return_steps]
        return {
            **transitions,
            "terms": np.concatenate([step.terms for step in starts]),
            "linked": np.concatenate([step.linked[0] for step in starts]),
            "below_qos": below_qos[: len(starts)].ravel(),
            "below_qos_share": below_qos.mean(),
            "mean_reward": transitions["reward"].mean(),
        }

    def losses(
        self, networks: Networks, targets: Networks, batch: Mapping[str, Any]
    ) -> Mapping[str, Any]:
        """Q's, and the outage model's cross-entropy where there is a link to model."""
        logit = outage_logit(networks["outage"], batch["terms"])
        entropy = logit.logaddexp(0 * logit) - batch["below_qos"] * logit
        fit = (entropy * batch["linked"]).mean()
        return {**super().losses(networks, targets, batch), "outage": fit}

    def _varied(self, rng: np.random.Generator) -> FloorScenario:
        """The scenario with another seed, another size of fleet, and its cells moved."""
        usual, settings = self._usual, self.settings
        seeded = replace(usual, seed=int(rng.integers(_FIRST_SEED, 2 * _FIRST_SEED)))
        size = len(usual.fleet.members()) * (1 + settings.fleet_spread * rng.uniform(-1, 1))
        bounds_m = np.reshape(usual.site.bounds_m, (2, 2))
        cells = []
        for cell in usual.cells:
            shift_m = settings.cell_shift_m * rng.uniform(-1, 1, 2)
            x_m, y_m = np.clip(np.add(shift_m, (cell.x_m, cell.y_m)), *bounds_m).tolist()
            cells.append(replace(cell, x_m=x_m, y_m=y_m))
        try:
            fleet = replace(usual.fleet, size=max(1, round(size)))
            changes: dict[str, Any] = {"fleet": fleet, "cells": tuple(cells)}
            varied = replace(seeded, **changes)
            varied.refuse_unworkable()
        except ImpossibleValueError:  # that fleet does not fit
            return seeded
        return varied


def _reward(step: _Step, following: _Step) -> tuple[Floats, Bools]:
    """For the move that the shield let each robot make; and whether that reached its goal.

    The change in the cost to go is potential-based shaping (Ng, Harada and Russell, 1999).
    """
    tile = following.floor.tile
    made = (step.ahead == tile[..., None]).argmax(axis=-1, keepdims=True)
    extra_cost = np.take_along_axis(step.extra_cost, made, axis=-1)[..., 0]
    return -extra_cost - following.tile_cost, tile == step.floor.goal
