"""The trained allocators. They see the last slot's rates and nothing else."""

from abc import abstractmethod
from typing import Any, ClassVar

import numpy as np

from iort.allocator import Allocator
from iort.core.arrays import Floats
from iort.disaster.contract import Allocation, Observation, within_reach
from iort.disaster.paper.actions import Actions, state_of
from iort.disaster.paper.networks import multi_pass, propose, single_pass
from iort.disaster.scenario import DisasterScenario
from iort.errors import InputError
from iort.learning.user_trained import TrainedByUser
from iort.perceptron import forward
from iort.weights import ANY_WIDTH, NetworkShape, PolicyKind

MAX_POWER_LEVELS = 10


def policy_kind(name: str, *networks: NetworkShape) -> PolicyKind:
    return PolicyKind(setting="disaster", allocator=name, feature_version=1, networks=networks)


def hybrid_kind(name: str, actions: Actions) -> PolicyKind:
    robots, associations = actions.robots, actions.associations
    q = NetworkShape("q", robots + robots * associations, associations)
    return policy_kind(name, q, NetworkShape("actor", robots, robots * associations))


class FromRates(TrainedByUser, Allocator[Observation, Allocation]):
    observes = "last rates"

    def __init__(self, scenario: DisasterScenario, rng: np.random.Generator) -> None:
        super().__init__(scenario, rng)
        self._actions = Actions(scenario)

    @abstractmethod
    def greedy(self, rate_bps_hz: Floats, budget_w: Floats) -> Allocation:
        """The action of the highest Q in each world, from the last rates [world, robot]."""

    def allocate(self, observation: Observation) -> Allocation:
        best = self.greedy(observation.last_rate_bps_hz[None], observation.power_budget_w)
        wanted = Allocation(best.cell[0], best.subchannel[0], best.power_w[0])
        return within_reach(wanted, observation)


class MpdqnPaper(FromRates):
    name = "mpdqn_paper"
    values: ClassVar[Any] = staticmethod(multi_pass)

    def __init__(self, scenario: DisasterScenario, rng: np.random.Generator) -> None:
        super().__init__(scenario, rng)
        self._networks = self.trained(scenario, hybrid_kind(self.name, self._actions))
        if len(self._networks["q"]) < 2:
            raise InputError(f"{scenario.allocator.weights}: its Q network has no hidden layer.")

    def greedy(self, rate_bps_hz: Floats, budget_w: Floats) -> Allocation:
        state = state_of(rate_bps_hz)
        parameters: Floats = propose(self._networks["actor"], state)
        best = self.values(self._networks["q"], state, parameters).argmax(axis=-1)
        return self._actions.continuous(best, parameters[np.arange(len(best)), best], budget_w)


class PdqnPaper(MpdqnPaper):
    name = "pdqn_paper"
    values = staticmethod(single_pass)


class DqnPaper(FromRates):
    name = "dqn_paper"

    def __init__(self, scenario: DisasterScenario, rng: np.random.Generator) -> None:
        super().__init__(scenario, rng)
        kind = policy_kind(self.name, NetworkShape("q", self._actions.robots, ANY_WIDTH))
        self._q = self.trained(scenario, kind)["q"]
        fitting = {self._actions.quantised_count(n): n for n in range(1, MAX_POWER_LEVELS + 1)}
        self._levels = fitting.get(len(self._q[-1][1]), 0)
        if not self._levels:
            raise InputError(
                f"{scenario.allocator.weights}: was trained for other cells or subchannels. "
                "Make it again with `iort train`."
            )

    def greedy(self, rate_bps_hz: Floats, budget_w: Floats) -> Allocation:
        best = forward(self._q, state_of(rate_bps_hz)).argmax(axis=-1)
        return self._actions.quantised(best, self._levels, budget_w)
