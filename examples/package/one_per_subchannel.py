"""Serves robots in turns, one on each subchannel of the whole network, so that none interferes."""

import numpy as np

from iort.allocator import Allocator
from iort.disaster.contract import Allocation, Observation


class OnePerSubchannel(Allocator[Observation, Allocation]):
    def allocate(self, seen: Observation) -> Allocation:
        action, subchannels = Allocation.nobody(len(seen.robot)), seen.gain.shape[-1]
        signal_w = seen.gain * seen.power_budget_w[:, None]
        turns = np.argsort(-seen.slots_waited, kind="stable")
        in_range = turns[signal_w[turns].any(axis=(1, 2))]
        for subchannel, robot in enumerate(in_range[:subchannels]):
            cell = signal_w[robot, :, subchannel].argmax()
            if signal_w[robot, cell, subchannel] > 0:
                action.cell[robot], action.subchannel[robot] = cell, subchannel
                action.power_w[robot] = seen.power_budget_w[cell] / subchannels
        return action
