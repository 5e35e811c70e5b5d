"""What a learner supplies: experience, and the losses on a batch of it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from iort.core.archive import Arrays
from iort.perceptron import Networks
from iort.scenario.keys import Scenario
from iort.scenario.schema import ImpossibleValueError, key
from iort.weights import PolicyKind

MAX_WIDTH = 4096


@dataclass(frozen=True, kw_only=True)
class TrainingSettings:
    """The keys that the loop reads. A learner's subclass adds its own, and changes defaults."""

    episodes: int = key("The number of training episodes.", 1000, minimum=1)
    updates: int = key("Gradient steps after each episode.", 10, minimum=1)
    batch_size: int = key("Transitions in a minibatch.", 512, minimum=1, maximum=1_000_000)
    replay_size: int = key("Replay buffer size.", 200_000, minimum=1, maximum=10_000_000)
    learning_rate: float = key("Adam's initial learning rate.", 2e-3, exclusiveMinimum=0, maximum=1)
    final_rate_share: float = key("Final over initial learning rate.", 0.05, minimum=0, maximum=1)
    target_rate: float = key(
        "Polyak averaging rate (tau) of the target networks.", 0.01, exclusiveMinimum=0, maximum=1
    )


class Learner(ABC):
    """The base of every learner. It keeps no state between episodes, so training can resume."""

    policy: PolicyKind  # set in `__init__` where the scenario decides the networks' sizes
    settings_kind: ClassVar[type[TrainingSettings]] = TrainingSettings
    role: ClassVar[str] = "allocator"  # the scenario's section that takes its weights
    takes_user_reward: ClassVar[bool] = False  # as its `reward` setting, through `reward_named`
    fused_adam: ClassVar[bool] = False  # quicker, but it rounds differently and so moves weights

    def __init__(self, scenario: Scenario, settings: Any) -> None:
        """`settings` is a `settings_kind`. Raises `InputError` for a scenario it cannot use."""
        self.scenario = scenario
        self.settings = settings

    @abstractmethod
    def hidden_widths(self, network: str) -> Sequence[int]: ...

    @abstractmethod
    def episode(self, networks: Networks, progress: float, rng: np.random.Generator) -> Arrays:
        """Transitions as named arrays [transition, ...], from acting with numpy `networks`.

        `progress` runs from 0 to 1. Everything random must come from `rng`. An array with no
        axes is a metric for the learning curves; without any, they show the mean reward.
        """

    @abstractmethod
    def losses(
        self, networks: Networks, targets: Networks, batch: Mapping[str, Any]
    ) -> Mapping[str, Any]:
        """Named scalar losses, whose sum is minimised. Every array here is a torch tensor."""

    def learning_rate(self, network: str) -> float:
        return float(self.settings.learning_rate)

    def updates_after(self, episode: int) -> int:
        """The number of gradient steps after that episode. Episodes count from 0."""
        return int(self.settings.updates)

    def trained_on(self) -> Mapping[str, Any]:
        """The ranges that episodes are drawn from, as plain data for the weights file."""
        return {}


def refuse_odd_widths(name: str, widths: Sequence[int]) -> None:
    """Checks a list of hidden widths, in a settings class's `__post_init__`."""
    if not all(1 <= width <= MAX_WIDTH for width in widths):
        raise ImpossibleValueError(name, f"each must be from 1 to {MAX_WIDTH}.")
