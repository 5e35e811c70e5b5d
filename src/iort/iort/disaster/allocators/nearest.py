"""The paper's baseline."""

import numpy as np

from iort.allocator import Allocator
from iort.disaster.allocators.admission import serving_order
from iort.disaster.contract import Allocation, Observation


class Nearest(Allocator[Observation, Allocation]):
    """The nearest cell with room, and a random power up to an even share of its budget."""

    observes = "which cells are nearest"

    def allocate(self, observation: Observation) -> Allocation:
        robots, _, subchannels = observation.heard_gain.shape
        allocation = Allocation.nobody(robots)
        free = np.repeat(observation.power_budget_w[:, None] > 0, subchannels, axis=1)
        for robot in serving_order(observation):
            heard = observation.heard_cell[robot]
            open_resources = np.argwhere(free[heard] & (observation.heard_gain[robot] > 0))
            if len(open_resources):
                rank, subchannel = open_resources[0]
                allocation.cell[robot], allocation.subchannel[robot] = heard[rank], subchannel
                free[heard[rank], subchannel] = False
        share_w = observation.power_budget_w[allocation.cell] / subchannels
        allocation.power_w[:] = self.rng.random(robots) * share_w * (allocation.cell >= 0)
        return allocation
