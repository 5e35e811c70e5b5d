"""The environments for PettingZoo: each robot is an agent, and all act at once."""

from collections.abc import Mapping
from copy import deepcopy
from typing import Any, ClassVar

from gymnasium import spaces
from gymnasium.error import ResetNeeded
from gymnasium.utils.seeding import np_random

from iort.core.extras import missing
from iort.envs.game import Features, by_robot, make_game, whole_seed
from iort.errors import InputError
from iort.scenario.loading import Source

if _message := missing("pettingzoo", "iort.envs.parallel"):
    raise ModuleNotFoundError(_message, name="pettingzoo")

from pettingzoo import ParallelEnv

ByRobot = dict[str, Any]


class FleetParallelEnv(ParallelEnv):
    """An agent sees its own row of the Gymnasium environment's, and has its own reward."""

    metadata: ClassVar[dict[str, Any]] = {"name": "iort_fleet_v0", "render_modes": []}
    render_mode = None
    _setting = ""

    def __init__(
        self,
        scenario: Source | None = None,
        overrides: Mapping[str, Any] | None = None,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        scenario = scenario or self._setting or "warehouse_wifi"
        self.scenario, game = make_game(
            self._setting, (), scenario, overrides, render_mode, **options
        )
        self._game = by_robot(self.scenario, game)
        codec = self._game.codec
        self.possible_agents = [robot.name for robot in self.scenario.fleet.members()]
        self.agents: list[str] = []
        # Each has its own, since a space holds the generator of its samples.
        self.observation_spaces = {
            a: deepcopy(codec.robot_observation_space) for a in self.possible_agents
        }
        self.action_spaces = {a: deepcopy(codec.robot_action_space) for a in self.possible_agents}
        self.state_space = codec.observation_space
        self._rng, _ = np_random()
        self._state: Features | None = None

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def state(self) -> Features:
        if self._state is None:
            raise ResetNeeded("No episode has started. Call reset().")
        return self._state.copy()

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[ByRobot, ByRobot]:
        if (seed := whole_seed(seed)) is not None:
            self._rng, _ = np_random(seed)
        self.agents, self._steps_left = list(self.possible_agents), self._game.steps
        self._state = self._game.start(seed, self._rng)
        return self._by_robot(self.state()), {agent: {} for agent in self.agents}

    def step(self, actions: ByRobot) -> tuple[ByRobot, ByRobot, ByRobot, ByRobot, ByRobot]:
        if not (agents := self.agents):
            raise ResetNeeded("No episode is under way. Call reset().")
        if absent := [agent for agent in agents if agent not in actions]:
            raise InputError(f"there is no action for {absent[0]}.")
        self._state, reward, metrics = self._game.step_robots(
            self._joined([actions[a] for a in agents])
        )
        self._steps_left -= 1
        self.agents = agents if self._steps_left else []
        infos: list[dict[str, Any]] = [{} for _ in agents]
        for name, column in metrics.items():
            for info, value in zip(infos, column.tolist(), strict=True):
                info[name] = value
        return (
            self._by_robot(self.state()),
            self._by_robot(reward.tolist()),
            dict.fromkeys(agents, False),
            dict.fromkeys(agents, not self._steps_left),
            self._by_robot(infos),
        )

    def _by_robot(self, values: Any) -> ByRobot:
        return dict(zip(self.possible_agents, values, strict=True))

    def _joined(self, actions: list[Any]) -> Any:
        space = self._game.codec.robot_action_space
        if not isinstance(space, spaces.Dict):
            return actions
        try:
            return {part: [action[part] for action in actions] for part in space}
        except (TypeError, LookupError):
            raise InputError(f"a robot's action is not in {space}.") from None


class WarehouseParallelEnv(FleetParallelEnv):
    metadata: ClassVar[dict[str, Any]] = {"name": "iort_warehouse_v0", "render_modes": []}
    _setting = "warehouse"
