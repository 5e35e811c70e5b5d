"""Algorithm 1 and its two baselines. They differ only in how they choose, and in their losses."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from iort.core.archive import Arrays
from iort.disaster.contract import Allocation
from iort.disaster.paper.actions import Actions, state_of
from iort.disaster.paper.networks import one_output, one_pass, propose, propose_one, single_pass
from iort.disaster.paper.policies import DqnPaper, MpdqnPaper, PdqnPaper, hybrid_kind, policy_kind
from iort.disaster.paper.rewards import PaperRewards
from iort.disaster.paper.settings import (
    HybridSettings,
    PaperSettings,
    QuantisedSettings,
    SinglePassSettings,
)
from iort.disaster.paper.worlds import Routes, Worlds
from iort.disaster.scenario import DisasterScenario
from iort.errors import InputError
from iort.learning.learner import Learner
from iort.perceptron import Layers, Networks, forward
from iort.weights import MAX_BYTES, NetworkShape

# From the states [world, robot] and who explores: the allocation, and what the replay keeps of it.
Choose = Callable[[Any, Any], tuple[Allocation, Arrays]]


class _PaperLearner(Learner):
    takes_user_reward = True
    fused_adam = True

    def __init__(self, scenario: DisasterScenario, settings: PaperSettings) -> None:
        super().__init__(scenario, settings)
        self._actions = Actions(scenario)
        self._reward = PaperRewards(scenario, settings).chosen()
        self._routes = Routes(scenario, settings.routes)
        self._budget_w = self._routes.service.network.power_budget_w

    @abstractmethod
    def chooser(self, networks: Networks, rng: np.random.Generator) -> Choose:
        """The epsilon-greedy behaviour policy for one episode."""

    def hidden_widths(self, network: str) -> Sequence[int]:
        return self.settings.actor_hidden if network == "actor" else self.settings.hidden

    def episode(self, networks: Networks, progress: float, rng: np.random.Generator) -> Arrays:
        settings, choose = self.settings, self.chooser(networks, rng)
        epsilon = np.interp(progress, (0, settings.exploring_share), (1, settings.last_exploration))
        worlds = Worlds(self._routes, settings.worlds, settings.steps, rng)
        state = state_of(np.zeros((settings.worlds, self._actions.robots)))
        steps, slots = [], []
        for _ in range(settings.steps):
            allocation, action = choose(state, rng.random(settings.worlds) < epsilon)
            slots.append(served := worlds.step(allocation))
            after, reward = state_of(served.rate_bps_hz), self._reward(served)
            steps.append({"state": state, **action, "reward": reward, "next_state": after})
            state = after
        transitions = {name: np.concatenate([step[name] for step in steps]) for name in steps[0]}
        metrics = {
            "mean_reward": transitions["reward"].mean(),
            "energy_efficiency": np.mean([served.energy_efficiency for served in slots]),
            "qos_share": np.mean([served.qos_met for served in slots]),
        }
        return transitions | metrics

    def _q_loss(self, value: Any, next_values: Any, batch: Mapping[str, Any]) -> Any:
        """`(reward + gamma * max Q' - Q)^2` (eq. 18 to 20, and 22). No state is terminal."""
        best = next_values.amax(-1)
        if self.settings.relative_values:  # or each action's output climbs to r / (1 - gamma)
            best = best - best.mean()
        return (batch["reward"] + self.settings.discount * best - value).square()


class PdqnLearner(_PaperLearner):
    settings_kind: ClassVar[type[HybridSettings]] = SinglePassSettings
    settings: HybridSettings
    allocator: ClassVar[type[MpdqnPaper]] = PdqnPaper

    def __init__(self, scenario: DisasterScenario, settings: HybridSettings) -> None:
        super().__init__(scenario, settings)
        self.policy = hybrid_kind(self.allocator.name, self._actions)

    def learning_rate(self, network: str) -> float:
        settings = self.settings
        return settings.actor_learning_rate if network == "actor" else settings.learning_rate

    def values(self, q: Layers, state: Any, parameters: Any) -> Any:
        """[batch, association]: the Q value of each association."""
        return self.allocator.values(q, state, parameters)

    def value_taken(self, q: Layers, state: Any, parameters: Any, association: Any) -> Any:
        """[batch]: the Q value of the association that was taken, from its `needed` parameters."""
        return single_pass(q, state, parameters).gather(1, association[:, None])[:, 0]

    def needed(self, parameters: Any, association: Any) -> Any:
        """Those of `parameters` [batch, association, robot] that the association's Q depends on."""
        return parameters

    def propose_needed(self, actor: Layers, state: Any, association: Any) -> Any:
        """The `needed` parameters, as the actor now proposes them."""
        return propose(actor, state)

    def chooser(self, networks: Networks, rng: np.random.Generator) -> Choose:
        settings, actions = self.settings, self._actions
        world, noise = np.arange(settings.worlds), np.zeros((settings.worlds, actions.robots))

        def choose(state: Any, exploring: Any) -> tuple[Allocation, Arrays]:
            parameters = propose(networks["actor"], state)
            best = self.values(networks["q"], state, parameters).argmax(axis=-1)
            taken = np.where(exploring, rng.integers(actions.associations, size=len(state)), best)
            noise[:] += rng.normal(-settings.noise_pull * noise, settings.noise)
            noisy = np.clip(parameters[world, taken] + noise, -1, 1)
            own = np.where(exploring[:, None], rng.uniform(-1, 1, noise.shape), noisy)
            parameters[world, taken] = own
            kept = {"association": taken, "parameters": self.needed(parameters, taken)}
            return actions.continuous(taken, own, self._budget_w), kept

        return choose

    def losses(
        self, networks: Networks, targets: Networks, batch: Mapping[str, Any]
    ) -> Mapping[str, Any]:
        state, taken, after = batch["state"], batch["association"], batch["next_state"]
        next_values = self.values(targets["q"], after, propose(targets["actor"], after))
        value = self.value_taken(networks["q"], state, batch["parameters"], taken)
        # Eq. 21 with its missing minus sign. It must not change the Q network.
        critic = [(weight.detach(), bias.detach()) for weight, bias in networks["q"]]
        if self.settings.actor_loss == "all":
            actor_value = self.values(critic, state, propose(networks["actor"], state))
        else:
            proposed = self.propose_needed(networks["actor"], state, taken)
            actor_value = self.value_taken(critic, state, proposed, taken)
        return {"q": self._q_loss(value, next_values, batch).mean(), "actor": -actor_value.mean()}


class MpdqnLearner(PdqnLearner):
    """An association's Q depends on its own parameters alone, so the rest are never worked out."""

    settings_kind = HybridSettings
    allocator = MpdqnPaper

    def value_taken(self, q: Layers, state: Any, parameters: Any, association: Any) -> Any:
        return one_pass(q, state, parameters, association)

    def needed(self, parameters: Any, association: Any) -> Any:
        return parameters[np.arange(len(association)), association]

    def propose_needed(self, actor: Layers, state: Any, association: Any) -> Any:
        return propose_one(actor, state, association)


class DqnLearner(_PaperLearner):
    settings_kind = QuantisedSettings
    settings: QuantisedSettings

    def __init__(self, scenario: DisasterScenario, settings: QuantisedSettings) -> None:
        super().__init__(scenario, settings)
        self._count = self._actions.quantised_count(settings.power_levels)
        if 4 * self._count * (settings.hidden[-1] + 1) > MAX_BYTES / 2:
            raise InputError(
                f"{scenario.name}: allocator.settings.power_levels: {self._count:,} actions are "
                "too many for a weights file. Use fewer levels, or a narrower last layer."
            )
        shape = NetworkShape("q", self._actions.robots, self._count)
        self.policy = policy_kind(DqnPaper.name, shape)

    def chooser(self, networks: Networks, rng: np.random.Generator) -> Choose:
        def choose(state: Any, exploring: Any) -> tuple[Allocation, Arrays]:
            best = forward(networks["q"], state).argmax(axis=-1)
            action = np.where(exploring, rng.integers(self._count, size=len(state)), best)
            allocation = self._actions.quantised(action, self.settings.power_levels, self._budget_w)
            return allocation, {"action": action}

        return choose

    def losses(
        self, networks: Networks, targets: Networks, batch: Mapping[str, Any]
    ) -> Mapping[str, Any]:
        value = one_output(networks["q"], batch["state"], batch["action"])
        next_values = forward(targets["q"], batch["next_state"])
        return {"q": self._q_loss(value, next_values, batch).mean()}
