"""Why robots were below their quality of service (QoS), and how loaded the cells were.

Each access registers one `Diagnosis`. It reads only what `links.csv` holds, so that a reader can
check a cause, and a report that is rebuilt from the rows names the same ones.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from iort.core.arrays import Bools, Floats, Ints
from iort.core.slot import Links


class Cause(NamedTuple):
    name: str
    meaning: str  # a sentence about one robot in one slot


class Slots(dict[str, NDArray[Any]]):
    """Consecutive slots. `slots[name]` is that field of their `Links`, as [slot, ...]."""

    def __init__(self, links: Sequence[Links]) -> None:
        self.links = links

    def __missing__(self, name: str) -> NDArray[Any]:
        return self.setdefault(name, np.array([getattr(each, name) for each in self.links]))


class Diagnosis(ABC):
    """Is made from a scenario, and is given every slot of one run, in order."""

    below_qos: ClassVar[str]  # completes "A robot is below QoS in a slot if ..."
    causes: ClassVar[tuple[Cause, ...]]
    load_title: ClassVar[str]
    loaded: tuple[str, ...]  # the names of the cells, or of the rings

    @abstractmethod
    def load(self, slots: Slots) -> Floats:
        """[slot, loaded], where 1 is full."""

    @abstractmethod
    def sizes(self, slots: Slots) -> dict[Cause, Floats]:
        """[slot, robot] for each of `causes`, on one scale. NaN is a cause that is absent."""

    def largest(self, slots: Slots) -> Ints:
        """[slot, robot]: an index into `causes`, or -1 for a robot that is at QoS or absent.

        Of equal causes the first is taken.
        """
        with np.errstate(all="ignore"):  # a link that is missing has levels of 0
            sizes = self.sizes(slots)
        stacked = np.fmax([sizes[cause] for cause in self.causes], -np.inf)
        return np.where(slots["present"] & ~slots["qos_met"], stacked.argmax(axis=0), -1)


def decisive(holds: Bools) -> Floats:
    """The size of a cause that alone leaves a robot with nothing, wherever it holds."""
    return np.where(holds, np.inf, np.nan)
