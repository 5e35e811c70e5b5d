"""Trains the MP-DQN in the closed loop, on random networks.

Q learns by double Q-learning from each decision to the robot's next (a semi-Markov process), and
the actor descends Q's cost, summed over a robot's actions as in Bester et al., arXiv:1905.04388.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch

from iort.access.shared_keys import SharedScenario
from iort.core.archive import Arrays
from iort.learning.multi_pass import parameter_of, q_value
from iort.learning.multi_pass_learner import MultiPassLearner, MultiPassSettings, widths_key
from iort.perceptron import Networks
from iort.roaming.allocators import mpdqn
from iort.roaming.allocators.mpdqn import backoff_share
from iort.roaming.learners.experience import Explorer
from iort.roaming.learners.layouts import Layouts, random_layout
from iort.runtime.loop import run_slots
from iort.scenario.keys import AllocatorChoice
from iort.scenario.schema import key, plain
from iort.weights import Weights

_ACTOR_ROWS = 256  # of a batch's transitions, which is plenty for so small a network
_EXPLORING = mpdqn.MpdqnSettings(hysteresis=0.2, scan_hysteresis=0.01, max_gap_db=None)


@dataclass(frozen=True, kw_only=True)
class MpdqnSettings(MultiPassSettings):
    episodes: int = key("Networks to train on.", 160, minimum=1)
    updates: int = key("Gradient steps after each.", 100, minimum=1)
    replay_size: int = key("Transitions kept.", 200_000, minimum=1, maximum=10_000_000)
    target_rate: float = key("Tau of the target networks.", 0.02, exclusiveMinimum=0, maximum=1)
    episode_s: float = key("Simulated time on each network.", 40.0, minimum=1, maximum=3600)
    horizon_s: float = key("A cost this far ahead counts 1/e.", 4.0, minimum=0.1, maximum=600)
    elasticity: float = key("Of a cell's outages to its load.", 3.0, minimum=0, maximum=100)
    congested_load: float = key("Below it, no outage is due to load.", 0.0, minimum=0, maximum=1)
    exploration: float = key("The share of random actions.", 0.12, minimum=0, maximum=1)
    actor_widths: tuple[int, ...] = widths_key("the actor", 16)
    q_widths: tuple[int, ...] = widths_key("Q", 64, 32)
    layouts: Layouts = key("What the networks are drawn from.", Layouts)


class MpdqnLearner(MultiPassLearner):
    policy = mpdqn.POLICY
    settings_kind = MpdqnSettings
    scenario: SharedScenario
    settings: MpdqnSettings

    def trained_on(self) -> Mapping[str, Any]:
        site = {"scenario": self.scenario.name, "access": self.scenario.radio.access}
        return site | plain(self.settings.layouts)

    def episode(self, networks: Networks, progress: float, rng: np.random.Generator) -> Arrays:
        settings = self.settings
        scenario = random_layout(self.scenario, settings.layouts, settings.episode_s, rng)
        scenario = replace(scenario, allocator=AllocatorChoice(settings=plain(_EXPLORING)))
        weights = Weights(networks, {})
        explorer = Explorer(
            scenario,
            rng,
            weights,
            settings.exploration,
            settings.elasticity,
            settings.congested_load,
        )
        qos_share = np.mean([slot.links.qos_met for slot in run_slots(scenario, explorer)])
        return {**explorer.transitions(settings.horizon_s), "qos_share": np.array(qos_share)}

    def losses(
        self, networks: Networks, targets: Networks, batch: Mapping[str, Any]
    ) -> Mapping[str, Any]:
        following, allowed = batch["next_actions"], batch["next_allowed"]
        with torch.no_grad():
            cost = torch.full(allowed.shape, torch.inf, device=allowed.device)
            cost[allowed] = _log_cost(networks["actor"], networks["q"], following[allowed])
            cost += torch.tensor(_EXPLORING.cost_bias(), device=cost.device)
            best = following[torch.arange(len(cost)), cost.argmin(dim=1)]
            next_cost = _log_cost(targets["actor"], targets["q"], best).exp()
            td_target = batch["cost"] + batch["discount"] * next_cost
        backoff = backoff_share(batch["parameter"])
        taken = q_value(networks["q"], batch["action"], backoff, torch.cat)
        fixed = [(weight.detach(), bias.detach()) for weight, bias in networks["q"]]
        actions = following[:_ACTOR_ROWS][allowed[:_ACTOR_ROWS]]
        parameter = parameter_of(networks["actor"], actions)
        proposed = q_value(fixed, actions, backoff_share(parameter), torch.cat)
        return {
            # The Poisson deviance is least at the mean, and weighs errors by their relative size.
            "q": (taken.exp() - td_target + td_target * (td_target.log() - taken)).mean(),
            # The slight pull keeps the actor where its power still has a slope.
            "actor": proposed.mean() + 0.01 * (parameter - 0.75).square().mean(),
        }


def _log_cost(actor: Any, q: Any, actions: Any) -> Any:
    return q_value(q, actions, backoff_share(parameter_of(actor, actions)), torch.cat)
