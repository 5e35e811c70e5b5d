"""The base of the MP-DQN's learners, which have an actor and one or more Q networks."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from iort.learning.learner import Learner, TrainingSettings, refuse_odd_widths
from iort.scenario.schema import key


def widths_key(network: str, *default: int) -> Any:
    return key(f"The widths of the hidden layers of {network}.", default, maxItems=16)


@dataclass(frozen=True, kw_only=True)
class MultiPassSettings(TrainingSettings):
    actor_widths: tuple[int, ...] = widths_key("the actor", 32)
    q_widths: tuple[int, ...] = widths_key("each Q network", 48, 32)

    def __post_init__(self) -> None:
        for name in ("actor_widths", "q_widths"):
            refuse_odd_widths(name, getattr(self, name))


class MultiPassLearner(Learner):
    settings: MultiPassSettings

    def hidden_widths(self, network: str) -> Sequence[int]:
        return self.settings.actor_widths if network == "actor" else self.settings.q_widths
