# cython: boundscheck=False, wraparound=False, cdivision=True
# cython: infer_types=True, initializedcheck=False
"""The best allocation so far. A candidate's powers are first made to meet QoS exactly."""

import math

import numpy as np

from iort.disaster.allocators.power_control import PowerControl

_PASSES_AFTER_CONCESSION = 12
_BACK_OFFS = 5
_MARGIN = 1.0001  # aiming just above a need meets it in a few iterations
_MOST_ITERATIONS = 200


class Incumbent:
    """`resource` and `power_w` are [robot]."""

    def __init__(self, links: PowerControl) -> None:
        self._links = links
        self.resource = np.full(links.robots, -1)
        self.power_w, self._chosen_w, self._least_w, self._extra_w = np.zeros((4, links.robots))
        self._rate_bps_hz = np.zeros(links.robots)
        self.efficiency, self.utility_bps_hz, self.total_w = 0.0, -1e300, 0.0

    def offer(self, passes: int = 3) -> bool:
        """Keeps the present assignment if it is better. Needs that it cannot meet are conceded."""
        links = self._links
        links.iterate(passes)
        while not self._meets_needs():
            for _ in range(1 + links.robots // 100):
                robot = self._shortest()
                if robot >= 0:
                    least = links.least_sinr[robot]
                    links.need_sinr[robot] = least if links.need_sinr[robot] > least else 0
            links.iterate(_PASSES_AFTER_CONCESSION)

        rate_bps_hz, total_w, rest_bps_hz = 0.0, 0.0, 0.0
        for cell in range(links.cells):
            total_w += links.on_w[cell]
        for robot in range(links.robots):
            resource = links.resource[robot]
            if resource < 0 or not links.power_w[resource]:
                rest_bps_hz += links.unserved_utility(robot)
                continue
            rate_bps_hz += links.weight[robot] * self._rate_bps_hz[robot]
            total_w += links.power_w[resource]
            rest_bps_hz += links.bonus_bps_hz[robot, links.rank[robot]]
            rest_bps_hz -= links.unheard_price * links.power_w[resource]
            rest_bps_hz -= links.outage(robot, math.exp2(self._rate_bps_hz[robot]) - 1)
        better = self.loses_to(rate_bps_hz + rest_bps_hz, total_w)
        if better:
            self.efficiency = rate_bps_hz / total_w if links.counts_power and total_w > 0 else 0
            self.utility_bps_hz, self.total_w = rate_bps_hz + rest_bps_hz, total_w
            for robot in range(links.robots):
                self.resource[robot] = resource = links.resource[robot]
                self.power_w[robot] = links.power_w[resource] if resource >= 0 else 0
        links.iterate(1)  # the prices must fit the powers again
        return better

    def loses_to(self, utility_bps_hz: float, total_w: float) -> bool:
        """Dinkelbach's test: at this one's efficiency, a higher ratio leaves a surplus."""
        extra_bps_hz = utility_bps_hz - self.utility_bps_hz
        return extra_bps_hz - self.efficiency * (total_w - self.total_w) > 1e-9

    def _meets_needs(self) -> bool:
        """Robots above their needs back off, at last to their needs, for one that falls short."""
        links, short = self._links, -1
        for robot in range(links.robots):
            self._chosen_w[robot] = links.power_w[max(links.resource[robot], 0)]
        for attempt in range(_BACK_OFFS + 1):
            for iteration in range(_MOST_ITERATIONS):
                change = self._track_targets()
                if iteration % 3 == 2 or change < 1e-12:
                    self._set_rates()
                    short = self._shortest()
                    if short < 0:
                        return True
                    lack = 1 - self._rate_bps_hz[short] / math.log2(1 + links.need_sinr[short])
                    if change < 1e-3 * lack:  # at this pace it would never get there
                        break
            kept = 1 - math.exp2(attempt + 1 - _BACK_OFFS)
            for cell in range(links.cells):
                resource = cell * links.subchannels + links.resource[short] % links.subchannels
                if links.occupant[resource] >= 0:
                    self._chosen_w[links.occupant[resource]] *= max(kept, 0)
        return False

    def _track_targets(self) -> float:
        """One step of Foschini and Miljanic's iteration. Returns the largest relative change."""
        links, change = self._links, 0.0
        for cell in range(links.cells):
            first, least_w, extra_w = cell * links.subchannels, 0.0, 0.0
            for subchannel in range(links.subchannels):
                robot = links.occupant[first + subchannel]
                if robot >= 0:
                    snr_per_w = links.snr_per_w[robot, subchannel, links.rank[robot]]
                    w_per_sinr = links.link_interference(robot) / snr_per_w
                    sinr = links.sinr[robot]
                    need = 0 if links.spread[robot] else links.need_sinr[robot]
                    least = need * _MARGIN
                    if need * (1 - 1e-9) < sinr < least:  # its backhaul has no room for a margin
                        least = sinr
                    self._least_w[robot] = least * w_per_sinr
                    wanted_w = min(self._chosen_w[robot], sinr * w_per_sinr)
                    self._extra_w[robot] = max(wanted_w - self._least_w[robot], 0)
                    least_w += self._least_w[robot]
                    extra_w += self._extra_w[robot]
            spare_w = links.budget_w[cell] - least_w
            scale = links.budget_w[cell] / least_w if spare_w < 0 else 1
            share = max(spare_w, 0) / extra_w if extra_w > max(spare_w, 0) else 1
            for resource in range(first, first + links.subchannels):
                robot = links.occupant[resource]
                if robot >= 0:
                    power_w = scale * self._least_w[robot] + share * self._extra_w[robot]
                    step_w = math.fabs(power_w - links.power_w[resource])
                    change = max(change, step_w / (power_w + 1e-300))
                    links.power_w[resource] = power_w
        return change

    def _set_rates(self) -> None:
        links = self._links
        for cell in range(links.cells):
            first, load_bps_hz = cell * links.subchannels, 0.0
            for subchannel in range(links.subchannels):
                robot = links.occupant[first + subchannel]
                if robot >= 0:
                    snr_per_w = links.snr_per_w[robot, subchannel, links.rank[robot]]
                    snr = links.power_w[first + subchannel] * snr_per_w
                    self._rate_bps_hz[robot] = math.log2(1 + snr / links.link_interference(robot))
                    load_bps_hz += self._rate_bps_hz[robot]
            backhaul_bps_hz = links.backhaul_bps_hz[cell]
            for resource in range(first, first + links.subchannels):
                if links.occupant[resource] >= 0 and load_bps_hz > backhaul_bps_hz:
                    self._rate_bps_hz[links.occupant[resource]] *= backhaul_bps_hz / load_bps_hz

    def _shortest(self) -> int:
        """Of the robots whose channel is certain, the one furthest below its need, or -1."""
        links, shortest, least = self._links, -1, 1 - 1e-10
        for robot in range(links.robots):
            if links.resource[robot] >= 0 and links.need_sinr[robot] and not links.spread[robot]:
                share = (math.exp2(self._rate_bps_hz[robot]) - 1) / links.need_sinr[robot]
                if share < 1 - 1e-10 and links.need_sinr[robot] <= links.least_sinr[robot]:
                    share = 1 - 2e-10  # its least rate is conceded last
                if share < least:
                    shortest, least = robot, share
        return shortest
