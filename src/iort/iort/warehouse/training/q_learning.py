"""Deep Q-learning for the `dqn` planners. Every robot's experience trains the one network.

As in Mnih et al. (2015), with replay and a target network, here on n-step returns:

    loss = (sum of gamma^k * reward[t + k] + gamma^n * max Q_target[t + n] - Q[t])^2
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from iort.core.archive import Arrays
from iort.core.arrays import Bools, Floats, Floats32, Ints
from iort.learning.learner import Learner, TrainingSettings, refuse_odd_widths
from iort.perceptron import Networks, forward
from iort.scenario.schema import ImpossibleValueError, key
from iort.site.floor import RackPattern
from iort.warehouse.contract import Floor
from iort.warehouse.scenario import FloorScenario

AnyFloor = TypeVar("AnyFloor", bound=FloorScenario)

_IMPOSSIBLE = 1e6  # taken from the value of a masked move


@dataclass(frozen=True, kw_only=True)
class QSettings(TrainingSettings):
    episodes: int = key("The number of training episodes.", 60, minimum=1)
    updates: int = key("Gradient steps after each episode.", 500, minimum=1)
    hidden: tuple[int, ...] = key("The widths of the hidden layers.", (64, 64), maxItems=8)
    steps: int = key("The length of an episode.", 120, minimum=2, maximum=10_000)
    other_floors: float = key("The share of floors with random racks.", 0.25, minimum=0, maximum=1)
    discount: float = key("The discount for each step, gamma.", 0.93, minimum=0, exclusiveMaximum=1)
    return_steps: int = key("Rewards summed before the target network's value.", 3, minimum=1)
    first_noise: float = key("The scale of the Gumbel noise on Q at the start.", 0.3, minimum=0)
    last_noise: float = key("The scale of that noise at the end.", 0.03, minimum=0)
    exploration: float = key("The chance of a random move.", 0.02, minimum=0, maximum=1)

    def __post_init__(self) -> None:
        if self.return_steps >= self.steps:
            raise ImpossibleValueError("return_steps", f"must be less than steps ({self.steps}).")
        refuse_odd_widths("hidden", self.hidden)


class QLearner(Learner):
    """A robot's episode is one task: its value ends at the goal."""

    settings: QSettings

    def hidden_widths(self, network: str) -> Sequence[int]:
        return self.settings.hidden

    def losses(
        self, networks: Networks, targets: Networks, batch: Mapping[str, Any]
    ) -> Mapping[str, Any]:
        """Eq. 7 and 8."""
        later = forward(targets["q"], batch["next_features"])[..., 0]
        best = (later - _IMPOSSIBLE * ~batch["next_possible"]).amax(-1)
        value = forward(networks["q"], batch["features"])[..., 0]
        return {"q": ((batch["reward"] + batch["discount"] * best - value) ** 2).mean()}

    def _noise(self, floor: Floor, progress: float, rng: np.random.Generator) -> Floats:
        """[world, robot, move]: added to the moves' costs, to explore."""
        settings = self.settings
        scale = settings.first_noise + progress * (settings.last_noise - settings.first_noise)
        at_random = rng.random((*floor.tile.shape, 1)) < settings.exploration
        return -rng.gumbel(size=floor.steps_to_go.shape) * np.where(at_random, 1e3, scale)

    def _on_some_floor(self, scenario: AnyFloor, rng: np.random.Generator) -> AnyFloor:
        if rng.random() >= self.settings.other_floors:
            return scenario
        columns, rows, aisle_columns, aisle_rows = rng.integers(
            (1, 1, 2, 2), (12, 12, 9, 9)
        ).tolist()
        pattern = RackPattern(
            columns=columns, rows=rows, aisle_columns=aisle_columns, aisle_rows=aisle_rows
        )
        try:
            other = replace(scenario, site=replace(scenario.site, rack_pattern=pattern))
            other.refuse_unworkable()
        except ImpossibleValueError:  # those racks leave no room for the fleet
            return scenario
        return other

    def _transitions(
        self, features: Floats32, possible: Bools, move: Ints, reward: Floats, arrived: Bools
    ) -> Arrays:
        """From arrays [step, world, robot, ...], with returns over several steps."""
        span = self.settings.return_steps
        starts = len(move) - span
        total, discount = np.zeros_like(reward[:starts]), np.ones_like(reward[:starts])
        for offset in range(span):
            total += discount * reward[offset : offset + starts]
            discount *= self.settings.discount * ~arrived[offset : offset + starts]
        of_the_move = np.take_along_axis(features, move[..., None, None], axis=3)[..., 0, :]
        columns: Arrays = {
            "features": of_the_move[:starts],
            "reward": total,
            "discount": discount,
            "next_features": features[span:],
            "next_possible": possible[span:],
        }
        return {name: column.reshape(-1, *column.shape[3:]) for name, column in columns.items()}
