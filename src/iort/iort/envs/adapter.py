"""Makes an allocator of an agent that was trained on one of the environments."""

from abc import abstractmethod
from typing import Any, ClassVar

import numpy as np

from iort.allocator import Allocator
from iort.envs.game import Features, construct
from iort.envs.protocols import Codec
from iort.runtime.setting import access_of
from iort.scenario.keys import Scenario


class AgentAllocator(Allocator[Any, Any]):
    """Implement `act`. The environment's own code encodes its input and decodes its action."""

    # The environment's arguments of these names, if it had them.
    actions: ClassVar[str | None] = None
    movement: ClassVar[str | None] = None
    observes = "its environment's observation"

    def __init__(self, scenario: Scenario, rng: np.random.Generator) -> None:
        super().__init__(scenario, rng)
        given = {"actions": self.actions, "movement": self.movement}
        options = {name: value for name, value in given.items() if value}
        self._codec: Codec = construct(access_of(scenario).codec, scenario, **options)
        self.observation_space = self._codec.observation_space
        self.action_space = self._codec.action_space

    @abstractmethod
    def act(self, observation: Features) -> Any:
        """An action of `action_space`, for an observation of `observation_space`."""

    def allocate(self, observed: Any) -> Any:
        return self._codec.decode(self.act(self._codec.encode(observed)), observed)
