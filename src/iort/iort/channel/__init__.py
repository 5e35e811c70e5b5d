"""The channel: the mean gain from any position to each cell. Fading goes on top of it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping

import numpy as np

from iort.channel.distances import pairwise_m
from iort.core.arrays import Bools, Floats
from iort.scenario.keys import Scenario


class Channel(ABC):
    """The base of every channel model. Write `mean_gain`, and name the class with `--channel`.

    Runs, environments, training and pictures each make their own, so a place must have the same
    gain however often it is asked for. Draw anything random from `rng`, in `__init__`.
    """

    worlds: tuple[int, ...] = ()  # the shape of the batch, where it serves several worlds at once
    # Parts of the last gains, [..., robot, cell] each, by the name of their field in `Links`.
    losses_db: Mapping[str, Floats] = {}
    # Whether `mean_gain` estimates a real site's, and does not hold a draw of `sigma_db` already.
    is_estimate = False
    line_of_sight: Bools | bool = True  # of the last gains; Rician fading needs it

    def __init__(self, scenario: Scenario, rng: np.random.Generator) -> None:
        self.scenario, self.rng = scenario, rng

    @abstractmethod
    def mean_gain(self, robot_m: Floats, cell_m: Floats) -> Floats:
        """Received over transmitted power [..., robot, cell], as a ratio and without fading.

        `robot_m` is [..., robot, 3], with any leading axes, and `cell_m` is [cell, 3].
        """

    def sigma_db(self, robot_m: Floats, cell_m: Floats) -> Floats:
        """[..., robot, cell]: the standard deviation of a real site's mean gain about this one.

        It takes the arguments of `mean_gain`. By default a model claims no uncertainty.
        """
        return np.zeros((*robot_m.shape[:-1], len(cell_m)))


def distance_m(robot_m: Floats, cell_m: Floats) -> Floats:
    """[..., robot, cell], between [..., robot, 3] and [cell, 3]."""
    rows_m = np.asarray(robot_m, float).reshape(-1, robot_m.shape[-1])
    return pairwise_m(rows_m, np.asarray(cell_m, float)).reshape(*robot_m.shape[:-1], len(cell_m))
