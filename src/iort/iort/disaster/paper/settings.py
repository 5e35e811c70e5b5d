"""The learners' settings. The defaults train small networks quickly; `PRINTED` has the paper's."""

from dataclasses import dataclass
from typing import Any, Literal

from iort.disaster.paper.policies import MAX_POWER_LEVELS
from iort.disaster.paper.rewards import RewardSettings
from iort.learning.learner import TrainingSettings, refuse_odd_widths
from iort.scenario.schema import key

_WIDTHS = {"minItems": 1, "maxItems": 8}


@dataclass(frozen=True, kw_only=True)
class PaperSettings(TrainingSettings, RewardSettings):
    episodes: int = key("The number of training episodes.", 64, minimum=1)
    updates: int = key("Gradient steps after each episode.", 40, minimum=1)
    batch_size: int = key("Transitions in a minibatch.", 128, minimum=1, maximum=4096)
    replay_size: int = key("Replay buffer size.", 20_000, minimum=1, maximum=1_000_000)
    learning_rate: float = key("Q network learning rate.", 4e-3, exclusiveMinimum=0, maximum=1)
    final_rate_share: float = key("Final over initial learning rate.", 1.0, minimum=0, maximum=1)
    target_rate: float = key(
        "Polyak averaging rate (tau) of the target networks.", 5e-4, exclusiveMinimum=0, maximum=1
    )
    hidden: tuple[int, ...] = key("The Q network's hidden widths.", (16, 16), **_WIDTHS)
    discount: float = key("The discount factor, gamma.", 0.95, minimum=0, exclusiveMaximum=1)
    relative_values: bool = key("Subtract the minibatch's mean from next states' values.", True)
    steps: int = key("Slots in an episode.", 50, minimum=1, maximum=10_000)
    worlds: int = key("Worlds that an episode steps together.", 16, minimum=1, maximum=1024)
    routes: int = key("Fleet trajectories to draw worlds from.", 16, minimum=1, maximum=1024)
    last_exploration: float = key("Epsilon falls from 1 to this.", 0.2, minimum=0, maximum=1)
    exploring_share: float = key(
        "The share of training over which epsilon falls.", 0.4, exclusiveMinimum=0, maximum=1
    )

    def __post_init__(self) -> None:
        refuse_odd_widths("hidden", self.hidden)


@dataclass(frozen=True, kw_only=True)
class HybridSettings(PaperSettings):
    actor_hidden: tuple[int, ...] = key("The actor's hidden widths.", (16,), **_WIDTHS)
    actor_learning_rate: float = key("Actor learning rate.", 1e-3, exclusiveMinimum=0, maximum=1)
    actor_loss: Literal["taken", "all"] = key(
        "The actor raises the Q of the association taken (eq. 21), or of all.", "taken"
    )
    noise: float = key("Sigma of the Ornstein-Uhlenbeck noise on parameters.", 0.05, minimum=0)
    noise_pull: float = key("Mean reversion (theta) of that noise.", 0.15, minimum=0, maximum=1)

    def __post_init__(self) -> None:
        super().__post_init__()
        refuse_odd_widths("actor_hidden", self.actor_hidden)


@dataclass(frozen=True, kw_only=True)
class SinglePassSettings(HybridSettings):
    """P-DQN is unsteady at MP-DQN's learning rates."""

    learning_rate: float = key("Q network learning rate.", 1.5e-3, exclusiveMinimum=0, maximum=1)
    actor_learning_rate: float = key("Actor learning rate.", 3e-4, exclusiveMinimum=0, maximum=1)


@dataclass(frozen=True, kw_only=True)
class QuantisedSettings(PaperSettings):
    learning_rate: float = key("Q network learning rate.", 3e-3, exclusiveMinimum=0, maximum=1)
    power_levels: int = key("Power levels for each robot.", 2, minimum=1, maximum=MAX_POWER_LEVELS)


# Table 3 and the text above it.
_PRINTED_FOR_ALL = {
    "episodes": 2000,
    "updates": 50,
    "worlds": 1,
    "routes": 200,
    "relative_values": False,
}
PRINTED: dict[str, dict[str, Any]] = {
    "mpdqn_paper": _PRINTED_FOR_ALL
    | {"hidden": [1024, 512, 256, 128], "actor_hidden": [1024, 512, 256, 128]}
    | {"learning_rate": 1e-4, "actor_learning_rate": 1e-5},
    "pdqn_paper": _PRINTED_FOR_ALL
    | {"hidden": [512, 128, 16], "actor_hidden": [256]}
    | {"learning_rate": 1e-5, "actor_learning_rate": 1e-5},
    "dqn_paper": _PRINTED_FOR_ALL
    | {"hidden": [512, 128, 16], "learning_rate": 1e-3, "episodes": 3200, "power_levels": 5},
}
