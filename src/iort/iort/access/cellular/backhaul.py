"""The wireless backhaul of a cell that a robot carries."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from iort.access.cellular.carrier import BLOCKS, Carrier, CarrierKeys
from iort.channel import distance_m
from iort.channel.log_distance import PathLoss
from iort.core.arrays import Floats
from iort.core.units import from_db, watts_from_dbm
from iort.scenario.schema import key
from iort.scenario.sections import COORDINATE, LEVEL, Site


@dataclass(frozen=True, kw_only=True)
class WirelessBackhaul(PathLoss):
    """A link to the gateway on a channel of its own, with half of the time for each way."""

    x_m: float = key("The gateway, east of the origin.", 0.0, **COORDINATE)
    y_m: float = key("The gateway, north of the origin.", 0.0, **COORDINATE)
    z_m: float = key("The height of its antenna.", 14.0, minimum=0, maximum=1000)
    bandwidth_mhz: float = key("The width of each link's channel.", 20.0, enum=list(BLOCKS))
    power_dbm: float = key("Transmit power plus the gains of both antennas.", 36.0, **LEVEL)
    intercept_db: float = key("Loss at the reference distance: free space at 5 GHz.", 46.7, **LEVEL)
    slope_db: float = key("Further loss for each tenfold distance.", 22.0, minimum=0, maximum=100)
    wall_loss_db: float = key("Loss for each wall or ruin crossed.", 15.0, minimum=0, maximum=100)

    def rate_bps(self, cell_m: Floats, site: Site) -> Floats:
        """[..., cell] each way, from [..., cell, 3]. The rates are those of an LTE downlink."""
        gateway_m = np.array([[self.x_m, self.y_m, self.z_m]])
        gain = self.gain(distance_m(cell_m, gateway_m), 1.0)
        gain *= from_db(-self.wall_loss_db * site.obstacles_crossed(cell_m, gateway_m))
        return self._carrier.downlink_bps(watts_from_dbm(self.power_dbm) * gain[..., 0])

    @cached_property
    def _carrier(self) -> Carrier:
        return Carrier(CarrierKeys(bandwidth_mhz=self.bandwidth_mhz, tdd_uplink_share=0.5))
