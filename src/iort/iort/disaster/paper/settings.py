"""What the learners can be told. Defaults are narrow and quick; `PRINTED` has the paper's."""

from dataclasses import dataclass
from typing import Any, Literal

from iort.disaster.paper.policies import MAX_POWER_LEVELS
from iort.disaster.paper.rewards import RewardSettings
from iort.learning.learner import TrainingSettings, refuse_odd_widths
from iort.scenario.schema import key

_WIDTHS = {"minItems": 1, "maxItems": 8}


@dataclass(frozen=True, kw_only=True)
class PaperSettings(TrainingSettings, RewardSettings):
    episodes: int = key("Episodes to gather.", 120, minimum=1)
    updates: int = key("Gradient steps after each episode.", 50, minimum=1)
    batch_size: int = key("Transitions in one step.", 64, minimum=1, maximum=4096)
    replay_size: int = key("Transitions kept.", 20_000, minimum=1, maximum=1_000_000)
    learning_rate: float = key("Of the Q network.", 1e-3, exclusiveMinimum=0, maximum=1)
    final_rate_share: float = key("The share of it left at the end.", 1.0, minimum=0, maximum=1)
    target_rate: float = key(
        "How far each step moves the target networks.", 5e-4, exclusiveMinimum=0, maximum=1
    )
    hidden: tuple[int, ...] = key("The Q network's hidden widths.", (32, 32), **_WIDTHS)
    discount: float = key("Gamma.", 0.95, minimum=0, exclusiveMaximum=1)
    steps: int = key("Slots in an episode.", 50, minimum=1, maximum=10_000)
    worlds: int = key("Stepped together in an episode.", 8, minimum=1, maximum=1024)
    routes: int = key("Runs of the fleet that worlds are drawn from.", 16, minimum=1, maximum=1024)
    last_exploration: float = key("Epsilon falls from 1 to this.", 0.2, minimum=0, maximum=1)
    exploring_share: float = key("Of training, that takes.", 0.4, exclusiveMinimum=0, maximum=1)

    def __post_init__(self) -> None:
        refuse_odd_widths("hidden", self.hidden)


@dataclass(frozen=True, kw_only=True)
class HybridSettings(PaperSettings):
    actor_hidden: tuple[int, ...] = key("The actor's hidden widths.", (32,), **_WIDTHS)
    actor_learning_rate: float = key("Of the actor.", 3e-4, exclusiveMinimum=0, maximum=1)
    actor_loss: Literal["taken", "all"] = key(
        "The actor raises the Q of the association taken (eq. 21), or of all.", "taken"
    )
    noise: float = key("Sigma of the Ornstein-Uhlenbeck noise on parameters.", 0.05, minimum=0)
    noise_pull: float = key("Its theta.", 0.15, minimum=0, maximum=1)

    def __post_init__(self) -> None:
        super().__post_init__()
        refuse_odd_widths("actor_hidden", self.actor_hidden)


@dataclass(frozen=True, kw_only=True)
class QuantisedSettings(PaperSettings):
    episodes: int = key("As in the paper, 1.6 times as many as the others have.", 192, minimum=1)
    hidden: tuple[int, ...] = key("The Q network's hidden widths.", (32, 16), **_WIDTHS)
    power_levels: int = key("For each robot.", 2, minimum=1, maximum=MAX_POWER_LEVELS)


# Table 3 and the text above it.
_PRINTED_FOR_ALL = {"episodes": 2000, "batch_size": 128, "worlds": 1, "routes": 200}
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
