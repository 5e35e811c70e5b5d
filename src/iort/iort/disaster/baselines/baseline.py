"""The steps of every baseline: filter the reports, then choose cells, subchannels and powers."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from iort.allocator import Allocator
from iort.allocator_settings import allocator_settings
from iort.core.arrays import LEAST_DIVISOR, Floats, Ints
from iort.core.units import from_db
from iort.disaster.baselines.measurements import Estimate, MeasurementFilter
from iort.disaster.baselines.power_control import InterferenceChannel, target_sinr_powers_w
from iort.disaster.baselines.scheduling import schedule
from iort.disaster.contract import Allocation, Observation
from iort.disaster.scenario import DisasterScenario
from iort.scenario.schema import key

_RATE_RANGE_BPS_HZ = (0.1, 100)  # a QoS of 0 still gets a link, and no target overflows


@dataclass(frozen=True, kw_only=True)
class BaselineSettings:
    filter_s: float = key("Time constant of the filter on reported gains.", 0.5, minimum=0)
    margin_db: float = key("Target SINR over what QoS needs.", 0.0, minimum=-30, maximum=100)
    fade_margin_db: float = key(
        "Added to the target, in full when reports are too old to show the fading.",
        6.0,
        minimum=0,
        maximum=100,
    )
    compensation: float = key(
        "Exponent of the power control: 1 meets the target, 0 is full power.",
        0.4,
        minimum=0,
        maximum=1,
    )
    overbooking: float = key(
        "A link's rate may be this many times its share of the backhaul.",
        1.2,
        minimum=1,
        maximum=1000,
    )


Settings = TypeVar("Settings", bound=BaselineSettings)


class Baseline(Allocator[Observation, Allocation], Generic[Settings]):
    observes = "reported gains"
    settings_kind: type[Settings]

    def __init__(self, scenario: DisasterScenario, rng: np.random.Generator) -> None:
        super().__init__(scenario, rng)
        self.settings = allocator_settings(scenario, self.settings_kind)
        self._filter = MeasurementFilter(scenario.radio, scenario.slot_s, self.settings.filter_s)

    def allocate(self, observation: Observation) -> Allocation:
        estimate = self._filter.update(observation)
        cell = self.cells(observation, estimate)
        subchannel = schedule(observation, estimate.gain, cell, self.utility)
        settings = self.settings
        need_bps_hz = np.clip(self.need_bps_hz(observation, cell), *_RATE_RANGE_BPS_HZ)
        cell = np.where(subchannel >= 0, cell, -1)
        share = need_bps_hz / np.bincount(cell + 1, need_bps_hz)[cell + 1]
        ceiling_bps_hz = settings.overbooking * share * observation.backhaul_bps_hz[cell]
        ceiling_sinr = 2 ** np.clip(ceiling_bps_hz, *_RATE_RANGE_BPS_HZ) - 1
        channel = InterferenceChannel(observation, estimate.gain, cell, subchannel, ceiling_sinr)
        margin_db = settings.margin_db + (1 - estimate.correlation) * settings.fade_margin_db
        target_sinr = (2**need_bps_hz - 1) * from_db(margin_db)
        power_w = np.zeros(len(cell))
        power_w[channel.robot] = self.powers_w(channel, target_sinr[channel.robot])
        return Allocation(cell, subchannel, power_w)

    @abstractmethod
    def cells(self, observation: Observation, estimate: Estimate) -> Ints:
        """[robot]; -1 for none."""

    def capacity(self, observation: Observation) -> Ints:
        """[cell]: one robot for each subchannel, as far as the backhaul carries their mean QoS."""
        need_bps_hz = max(observation.qos_bps_hz.mean(), _RATE_RANGE_BPS_HZ[0])
        carried = observation.backhaul_bps_hz / need_bps_hz
        return np.clip(carried, 1, observation.heard_gain.shape[-1]).astype(np.int64)

    def utility(self, robots: Ints, sinr: Floats) -> Floats:
        """[robot, subchannel]: by default, the schedule maximises the product of the SINRs."""
        return np.log(sinr + LEAST_DIVISOR)

    def need_bps_hz(self, observation: Observation, cell: Ints) -> Floats:
        """[robot]: the rate that each needs in a slot in which it is served."""
        return observation.qos_bps_hz

    def powers_w(self, channel: InterferenceChannel, target_sinr: Floats) -> Floats:
        """[link]."""
        return target_sinr_powers_w(channel, target_sinr, self.settings.compensation)
