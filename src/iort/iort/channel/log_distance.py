"""The log-distance channel, which both papers use, with walls and shadowing added.

loss_db = intercept_db + slope_db * log10(max(d, min_distance_m) / reference_m)
          + wall_loss_db * obstacles crossed + shadowing - the sector's and the band's gain

The default coefficients are those of Kabir et al., Sensors 23(14), 6448, 2023, with d in metres.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, cast

import numpy as np

from iort.channel import Channel, distance_m
from iort.channel.fading import PropagationKeys
from iort.channel.sectors import Sectors
from iort.channel.shadowing import Shadowing
from iort.core.arrays import Floats
from iort.core.units import from_db
from iort.scenario.keys import Scenario
from iort.scenario.schema import key
from iort.scenario.sections import LEVEL, RadioKeys


@dataclass(frozen=True, kw_only=True)
class PathLoss:
    intercept_db: float = key("Loss at the reference distance.", 30.53, **LEVEL)
    slope_db: float = key("Further loss for each tenfold distance.", 36.71, minimum=0, maximum=100)
    reference_m: float = key("The reference distance.", 1.0, exclusiveMinimum=0)

    def gain(self, distance_m: Floats, min_distance_m: float) -> Floats:
        """The path gain at that distance, as a ratio."""
        relative = np.maximum(distance_m, min_distance_m) / self.reference_m
        return 10 ** (-self.intercept_db / 10) * relative ** (-self.slope_db / 10)


@dataclass(frozen=True, kw_only=True)
class ThreeGppKeys:
    line_of_sight: Literal["site", "random", "always", "never"] = key(
        "With site, it is blocked by the site's ruins, walls or racks, and is random without any.",
        "site",
    )
    shadowing: bool = key("Whether to draw the standard's shadowing.", True)
    robot_height_m: float = key("The lowest that an antenna is.", 1.5, minimum=1.1, maximum=22.5)
    factory: Literal["sparse_low", "dense_low", "sparse_high", "dense_high"] = key(
        "For 3gpp_inf: how dense the clutter is, and whether the cells are above it.", "sparse_high"
    )


@dataclass(frozen=True, kw_only=True)
class LogDistanceKeys(PropagationKeys, RadioKeys):
    wall_loss_db: float = key(
        "Loss for each wall or ruin crossed. On a map the default is 5.",
        0.0,
        minimum=0,
        maximum=100,
    )
    shadowing_db: float = key("Standard deviation of shadowing.", 0.0, minimum=0, maximum=30)
    shadowing_distance_m: float = key("Shadowing's decorrelation distance.", 50.0, minimum=0.01)
    three_gpp: ThreeGppKeys = key("For the channels 3gpp_uma, 3gpp_umi and 3gpp_inf.", ThreeGppKeys)

    if TYPE_CHECKING:  # each paper states its law in its own terms

        @property
        def path_loss(self) -> PathLoss: ...


class LogDistance(Channel):
    def __init__(self, scenario: Scenario, rng: np.random.Generator) -> None:
        super().__init__(scenario, rng)
        self._keys = cast(LogDistanceKeys, scenario.radio)
        self._law, self._sectors = self._keys.path_loss, Sectors(scenario.cells)
        self._shadowing: Shadowing | None = None
        band_db = scenario.band_gain_db
        self._band_gain = from_db(np.array(band_db)) if any(band_db) else None
        self.wall_loss_db = self._keys.wall_loss_db if scenario.site.obstructs_radio else 0.0

    def mean_gain(self, robot_m: Floats, cell_m: Floats) -> Floats:
        keys = self._keys
        losses_db: dict[str, Floats] = {}
        if self.wall_loss_db:
            crossed = self.scenario.site.obstacles_crossed(robot_m, cell_m)
            losses_db["wall_loss_db"] = np.multiply(crossed, self.wall_loss_db, dtype=np.float64)
            self.line_of_sight = crossed == 0
        if keys.shadowing_db:
            self._shadowing = self._shadowing or Shadowing(
                keys.shadowing_db, keys.shadowing_distance_m, (*self.worlds, len(cell_m)), self.rng
            )
            losses_db["shadowing_db"] = self._shadowing.loss_db(robot_m)
        self.losses_db = losses_db
        gain = self._law.gain(distance_m(robot_m, cell_m), keys.min_distance_m)
        if self._band_gain is not None:
            gain *= self._band_gain
        if self._sectors:
            gain *= from_db(self._sectors.gain_db(robot_m, cell_m))
        return gain * from_db(-sum(losses_db.values())) if losses_db else gain

    def law_gain(self, from_m: Floats, to_m: Floats) -> Floats:
        """[..., from, to] between any points: the law and the walls, and nothing else."""
        gain = self._law.gain(distance_m(from_m, to_m), self._keys.min_distance_m)
        if self.wall_loss_db:
            gain *= from_db(-self.wall_loss_db * self.scenario.site.obstacles_crossed(from_m, to_m))
        return gain

    def sigma_db(self, robot_m: Floats, cell_m: Floats) -> Floats:
        return super().sigma_db(robot_m, cell_m) + self._keys.shadowing_db
