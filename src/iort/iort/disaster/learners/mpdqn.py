"""Trains the MP-DQN in the closed loop, on random sites.

The allocator runs with the networks as they stand, and the radio delivers what the true channel
allows. `value` learns by Q-learning over several slots, `reward` by regression on each slot's
reward, and the actor climbs the slope of `reward`.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch

from iort.core.archive import Arrays
from iort.disaster.allocators import mpdqn
from iort.disaster.allocators.features import SURPLUS
from iort.disaster.learners.experience import Experience, Outcome
from iort.disaster.learners.sites import SiteRadio, Sites, drifting_poses, random_site
from iort.disaster.scenario import DisasterScenario
from iort.learning.multi_pass import parameter_of, q_value, value_of
from iort.learning.multi_pass_learner import MultiPassLearner, MultiPassSettings
from iort.perceptron import Networks
from iort.scenario.keys import AllocatorChoice
from iort.scenario.schema import key, plain
from iort.weights import Weights

_OUTAGE_COSTS_BPS_HZ = (12.0, 120.0)  # drawn for each site, so that users may choose theirs
_HANDOVER_COST_BPS_HZ = 6.0  # in each slot of the horizon, for leaving the cell that was held


@dataclass(frozen=True, kw_only=True)
class MpdqnSettings(MultiPassSettings):
    episodes: int = key("Sites to train on.", 800, minimum=1)
    updates: int = key("Gradient steps after each site.", 24, minimum=1)
    replay_size: int = key("Transitions kept.", 400_000, minimum=1, maximum=10_000_000)
    learning_rate: float = key("Adam's, at the start.", 3e-3, exclusiveMinimum=0, maximum=1)
    slots: int = key("On each site.", 50, minimum=2, maximum=1000)
    hold_slots: int = key("For which an action keeps its cell.", 10, minimum=1, maximum=1000)
    rounds: int = key("Of the search, in each slot.", 2, minimum=0, maximum=1000)
    actor_rate_share: float = key("Of the learning rate.", 0.5, exclusiveMinimum=0, maximum=100)
    discount: float = key("Of each later slot.", 0.95, minimum=0, exclusiveMaximum=1)
    exploration: float = key(
        "The largest sigma of noise on a parameter.", 0.4, minimum=0, maximum=1
    )
    handover_weight: float = key("Multiplies their cost in a return.", 1.0, minimum=0, maximum=100)
    sites: Sites = key("What the sites are drawn from.", Sites)


class MpdqnLearner(MultiPassLearner):
    policy = mpdqn.POLICY
    settings_kind = MpdqnSettings
    scenario: DisasterScenario
    settings: MpdqnSettings

    def learning_rate(self, network: str) -> float:
        share = self.settings.actor_rate_share if network == "actor" else 1.0
        return self.settings.learning_rate * share

    def trained_on(self) -> Mapping[str, Any]:
        return {**plain(self.settings.sites), "radio": plain(self.scenario.radio)}

    def episode(self, networks: Networks, progress: float, rng: np.random.Generator) -> Arrays:
        settings = self.settings
        scenario, wideband = random_site(self.scenario, settings.sites, rng)
        outage_cost_bps_hz = np.exp(rng.uniform(*np.log(_OUTAGE_COSTS_BPS_HZ)))
        effort = {"rounds": settings.rounds, "outage_cost_bps_hz": float(outage_cost_bps_hz)}
        scenario = replace(scenario, allocator=AllocatorChoice(settings=effort))
        allocator = mpdqn.Mpdqn(scenario, rng, Weights(networks, {}))
        radio, slots = SiteRadio(scenario, wideband), settings.slots + settings.hold_slots
        experience, qos_share = Experience(scenario, slots, settings.exploration, rng), []
        # The first slot has no past, and so no action.
        for slot, poses in zip(range(-1, slots), drifting_poses(scenario, rng), strict=False):
            allocator.last_candidates, observation = None, radio.open(poses)
            delivered = radio.close(allocator.allocate(observation))
            qos_share.append(delivered.qos_met.mean())
            if allocator.last_candidates:
                true_snr_per_w = radio.true_gain / observation.noise_w
                outcome = Outcome(*allocator.last_candidates, true_snr_per_w, delivered)
                experience.add(slot, outcome, networks["actor"])
        cost_bps_hz = settings.handover_weight * _HANDOVER_COST_BPS_HZ
        transitions = experience.transitions(settings.hold_slots, settings.discount, cost_bps_hz)
        return {**transitions, "qos_share": np.array(np.mean(qos_share))}

    def losses(
        self, networks: Networks, targets: Networks, batch: Mapping[str, Any]
    ) -> Mapping[str, Any]:
        settings, action, next_action = self.settings, batch["action"], batch["next_action"]
        next_q = value_of(targets["value"], next_action)
        next_best = (next_q - batch["next_cost"]).amax(dim=-1)
        td_target = batch["held_reward"] + settings.discount**settings.hold_slots * next_best

        parameter = parameter_of(networks["actor"], action)
        fixed = [(weight.detach(), bias.detach()) for weight, bias in networks["reward"]]
        # A parameter sets one slot's power, so Q's slope in it is that of the reward.
        now = q_value(fixed, action, parameter, torch.cat)
        tried = action[:, None].expand(-1, batch["parameter"].shape[1], -1)
        reward = q_value(networks["reward"], tried, batch["parameter"], torch.cat)
        return {
            # The network learns only what the first-order surplus gets wrong.
            "reward": (action[:, None, SURPLUS] + reward - batch["reward"]).square().mean(),
            "q": (value_of(networks["value"], action) - td_target).square().mean(),
            # The slight pull toward 0 keeps the actor from drifting where no margin matters.
            "actor": 0.01 * parameter.square().mean() - (now * batch["uncertain"]).mean(),
        }
