"""Makes the game behind an environment, and checks the arguments that all environments take."""

import pkgutil
from collections.abc import Mapping
from numbers import Integral
from typing import Any, cast

from iort.core.arrays import Floats32
from iort.envs.own_reward import OwnReward, Reward
from iort.envs.protocols import Game, RobotGame
from iort.errors import InputError
from iort.runtime.setting import access_of
from iort.scenario.keys import Scenario
from iort.scenario.loading import Source, load_scenario

Features = Floats32  # an agent's observation


def by_robot(scenario: Scenario, game: Game) -> RobotGame:
    if not hasattr(game.codec, "robot_action_space"):
        raise InputError(
            f"{scenario.name}: on {scenario.radio.access}, one agent acts for all robots."
        )
    return cast(RobotGame, game)


def make_game(
    setting: str,
    batch: tuple[int, ...],
    scenario: Source | None = None,
    overrides: Mapping[str, Any] | None = None,
    render_mode: str | None = None,
    reward: Reward | None = None,
    **options: Any,
) -> tuple[Scenario, Game]:
    """Takes the arguments of `gymnasium.make`. The access's own go on to its game.

    `setting` is the one that the scenario must have, and names the default. Empty is any.
    """
    refuse_rendering(render_mode)
    loaded = load_scenario(scenario or setting, overrides)
    if setting not in ("", loaded.setting):
        raise InputError(f"{loaded.name} is a {loaded.setting} scenario, not a {setting} one.")
    if not access_of(loaded).shared:
        _refuse_waypoints(loaded)
    game = construct(access_of(loaded).game, loaded, batch, **options)
    if reward is None:
        return loaded, game
    return loaded, OwnReward(game, reward, (*batch, len(loaded.fleet.members())))


def construct(name: str, scenario: Scenario, *arguments: Any, **options: Any) -> Any:
    """An access's game or codec. A compiled one has no signature to check `options` against."""
    try:
        return pkgutil.resolve_name(name)(scenario, *arguments, **options)
    except TypeError as error:
        for option in options:
            if f"unexpected keyword argument '{option}'" in str(error):
                reason = f"an environment on {scenario.radio.access} has no argument '{option}'."
                raise InputError(f"{scenario.name}: {reason}") from None
        raise


def _refuse_waypoints(scenario: Scenario) -> None:
    for index, robot in enumerate(scenario.fleet.robots[: scenario.fleet.size]):
        if robot.sim.waypoints_m:
            path = f"fleet.robots.{index}.sim.waypoints_m"
            raise InputError(
                f"{scenario.name}: {path}: this environment follows no waypoints. "
                f"Clear them, as with overrides={{'{path}': []}}."
            )


def whole_seed(seed: object) -> int | None:
    """Gymnasium takes Python's own integers alone, and seeds often come out of a NumPy array."""
    if seed is None:
        return None
    if not isinstance(seed, Integral) or int(seed) < 0:
        raise InputError(f"the seed must be one whole number, 0 or more, not {seed!r}.")
    return int(seed)


class RenderModeError(InputError, TypeError):
    """Stable-Baselines3 asks every environment for pictures, and asks again after a TypeError."""


def refuse_rendering(render_mode: str | None) -> None:
    if render_mode is not None:
        raise RenderModeError("iort's environments draw nothing. Watch an agent with `iort run`.")
