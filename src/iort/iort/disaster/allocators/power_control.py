# cython: boundscheck=False, wraparound=False, cdivision=True
# cython: infer_types=True, initializedcheck=False
"""Power control for a given assignment, by Dinkelbach's method with interference pricing.

Maximises sum(rate) / (circuit power + sum(power)), subject to each robot's SINR target and each
cell's power budget and backhaul. The cells water-fill in turn under the current prices. A fixed
point satisfies the KKT conditions, so it is a local optimum.

Every change is added to `lagrangian`, in bit/s/Hz. The prices stand for the robots that were not
updated, so a local search can judge a move by updating only the cells that it touches.
"""

import math

import numpy as np

from iort.disaster.allocators.problem import Problem

LN2 = math.log(2)
_SNAPSHOTS = 2
_LEAST_PRICE = 1e-3  # bit/s/Hz/W. Where power is free, it still must not be wasted
_BISECTIONS, _NEWTON_STEPS = 14, 40
_DAMPING = 0.6
_MOST_SPENT_BPS_HZ = 200.0  # above any robot's power times its price


class PowerControl:
    """A resource is `cell * subchannels + subchannel`. Arrays are by robot, resource or cell.

    `interference` is interference plus noise, over the noise. `price` is what a watt on a resource
    costs the robots of other cells. `rate_weight` is 1 less the backhaul's Lagrange multiplier.
    """

    def __init__(self, problem: Problem) -> None:
        self.robots, self.subchannels, self.heard = problem.snr_per_w.shape
        self.cells = len(problem.budget_w)
        self.snr_per_w, self.heard_cell = problem.snr_per_w, problem.heard_cell
        self.rank_of, self.spread = problem.rank_of, problem.spread
        self.qos_sinr, self.least_sinr = problem.qos_sinr, problem.least_sinr
        self.target_sinr, self.bonus_bps_hz = problem.target_sinr, problem.bonus_bps_hz
        self.weight, self.outage_cost = problem.weight, problem.outage_cost_bps_hz
        self.budget_w, self.circuit_w = problem.budget_w, problem.circuit_w
        self.backhaul_bps_hz, self.unheard_price = problem.backhaul_bps_hz, problem.unheard_price
        self.counts_power, self.most_spent = problem.counts_power, problem.most_spent_bps_hz
        self.lagrangian, self.kept_on = 0.0, -1

        # All that a move changes lies in the first row of two arrays. The others are snapshots.
        robots, cells, resources = self.robots, self.cells, self.cells * self.subchannels
        reals = np.zeros((1 + _SNAPSHOTS, 5 * robots + 2 * resources + 4 * cells + 1))
        integers = np.full((1 + _SNAPSHOTS, 2 * robots + resources), -1)
        self._reals, self._integers = reals, integers
        by_robot = reals[0, : 5 * robots].reshape(5, -1)
        self.need_sinr, self.sinr, self.interference, self.sensitivity, self.utility = by_robot
        self.power_w, self.price = reals[0, 5 * robots : -4 * cells - 1].reshape(2, -1)
        by_cell = reals[0, -4 * cells - 1 : -1].reshape(4, -1)
        self.rate_weight, self.budget_price, self.on_w, self.overload_cost = by_cell
        self.efficiency = reals[0, -1:]
        self.resource, self.rank = integers[0, : 2 * robots].reshape(2, -1)
        self.occupant = integers[0, 2 * robots :]
        self._floor, self._w_per_sinr, self._slope, self._next_w = np.zeros((4, self.subchannels))
        by_cell[0], self.efficiency[0] = 1, 1 / self.circuit_w[0] if self.counts_power else 0
        for robot in range(robots):
            self.utility[robot] = self.unserved_utility(robot)

    def save(self, snapshot: int) -> None:
        self._reals[1 + snapshot, :] = self._reals[0, :]
        self._integers[1 + snapshot, :] = self._integers[0, :]

    def restore(self, snapshot: int) -> None:
        self._reals[0, :] = self._reals[1 + snapshot, :]
        self._integers[0, :] = self._integers[1 + snapshot, :]

    def assign(self, robot: int, resource: int) -> None:
        """To a free resource that it hears, or to none with -1. It sends nothing as yet."""
        if self.resource[robot] >= 0:
            self.set_link(robot, 0, self.link_interference(robot), 0, self.unserved_utility(robot))
            self.occupant[self.resource[robot]] = -1
        self.resource[robot], self.need_sinr[robot] = resource, self.qos_sinr[robot]
        if resource >= 0:
            self.occupant[resource] = robot
            self.rank[robot] = self.rank_of[robot, resource // self.subchannels]

    def iterate(self, passes: int) -> None:
        """Updates every cell, and after each pass the efficiency, which is the price of power."""
        for _ in range(passes):
            rate_bps_hz, total_w = 0.0, 0.0
            for cell in range(self.cells):
                rate_bps_hz += self.update_cell(cell)
                total_w += self.on_w[cell]
            for resource in range(self.cells * self.subchannels):
                total_w += self.power_w[resource]
            if self.counts_power:
                self.efficiency[0] = rate_bps_hz / total_w if total_w > 0 else 0

    def update_cell(self, cell: int) -> float:
        """Sets the cell's powers, given everyone else's. Returns its weighted sum of rates."""
        first, budget_w = cell * self.subchannels, self.budget_w[cell]
        self._set_floors(cell)
        low = high = self.power_price()
        spent_w = self._water_fill(cell, low)
        if spent_w > budget_w:
            high += self.subchannels * _MOST_SPENT_BPS_HZ / budget_w
            for _ in range(_BISECTIONS):
                middle = math.sqrt(low * high)
                if self._water_fill(cell, middle) > budget_w:
                    low = middle
                else:
                    high = middle
            self._water_fill(cell, high)
        self.budget_price[cell] = high - self.power_price()

        total_bps_hz, on_w = 0.0, self.circuit_w[cell] if cell == self.kept_on else 0
        for subchannel in range(self.subchannels):
            robot, power_w = self.occupant[first + subchannel], self._next_w[subchannel]
            if robot < 0:
                continue
            rank, w_per_sinr = self.rank[robot], self._w_per_sinr[subchannel]
            interference = w_per_sinr * self.snr_per_w[robot, subchannel, rank]
            self.sinr[robot] = sinr = power_w / w_per_sinr
            rate_bps_hz = self.weight[robot] * math.log2(1 + sinr)
            utility = rate_bps_hz + self.bonus_bps_hz[robot, rank] - self.outage(robot, sinr)
            # To hold its SINR, a robot's power must grow in step with its interference.
            sensitivity = (high + max(self.price[first + subchannel], 0)) * power_w / interference
            if spent_w > budget_w / 3:  # undamped, it would oscillate from pass to pass
                sensitivity += _DAMPING * max(self.sensitivity[robot] - sensitivity, 0)
            self.set_link(robot, power_w, interference, sensitivity, utility)
            total_bps_hz += rate_bps_hz
            on_w = self.circuit_w[cell] if power_w > 0 else on_w
        self.lagrangian -= self.efficiency[0] * (on_w - self.on_w[cell])
        self.on_w[cell] = on_w
        return total_bps_hz

    def _set_floors(self, cell: int) -> None:
        """Each robot's SINR target, with as much of its margin as the backhaul has room for."""
        first, needs, targets, cost = cell * self.subchannels, 1.0, 1.0, 0.0
        for subchannel in range(self.subchannels):
            robot = self.occupant[first + subchannel]
            if robot >= 0:
                rank, need = self.rank[robot], self.need_sinr[robot]
                snr_per_w = self.snr_per_w[robot, subchannel, rank]
                self._w_per_sinr[subchannel] = self.link_interference(robot) / snr_per_w
                conceded = need < self.qos_sinr[robot]
                self._floor[subchannel] = need * 1.01 if conceded else self.target_sinr[robot, rank]
                needs, targets = needs * (1 + need), targets * (1 + self._floor[subchannel])
                cost += self.outage_cost[robot]
        capacity = math.exp2(self.backhaul_bps_hz[cell])
        if targets > capacity:
            share = (
                math.log(capacity / needs) / math.log(targets / needs) if needs < capacity else 0
            )
            for subchannel in range(self.subchannels):
                if self.occupant[first + subchannel] >= 0:
                    need = 1 + self.need_sinr[self.occupant[first + subchannel]]
                    margin = math.pow((1 + self._floor[subchannel]) / need, share)
                    self._floor[subchannel] = need * margin - 1
        cost = 3 * cost if needs > capacity * (1 + 1e-11) else 0
        self.lagrangian -= cost - self.overload_cost[cell]
        self.overload_cost[cell] = cost

    def _water_fill(self, cell: int, power_price: float) -> float:
        """Puts the best powers at this price in `_next_w`, and returns their sum."""
        first, total_w, heaviest = cell * self.subchannels, 0.0, 0.0
        for subchannel in range(self.subchannels):
            robot = self.occupant[first + subchannel]
            if robot >= 0:
                price = power_price + max(self.price[first + subchannel], 0)
                self._slope[subchannel] = 1 / (LN2 * price * self._w_per_sinr[subchannel])
                heaviest = max(heaviest, self.weight[robot])
        level = self._water_level(cell, heaviest) if heaviest else 1.0
        self.rate_weight[cell] = level / heaviest if heaviest else 1
        for subchannel in range(self.subchannels):
            robot, slope = self.occupant[first + subchannel], self._slope[subchannel]
            if robot >= 0:
                floor = min(self._floor[subchannel], self.most_spent[robot] * LN2 * slope)
                sinr = max(floor, (level + (self.weight[robot] - heaviest)) * slope - 1)
                self._next_w[subchannel] = sinr * self._w_per_sinr[subchannel]
                total_w += self._next_w[subchannel]
        return total_w

    def _water_level(self, cell: int, heaviest: float) -> float:
        """The heaviest weight less the backhaul's Lagrange multiplier, by Newton's method."""
        first, capacity = cell * self.subchannels, math.exp2(self.backhaul_bps_hz[cell])
        low, high, level = 0.0, heaviest, heaviest
        for _ in range(_NEWTON_STEPS):
            load, elasticity = 1 / capacity, 0.0  # the product of 1 + SINR, and its log-log slope
            for subchannel in range(self.subchannels):
                robot = self.occupant[first + subchannel]
                if robot >= 0:
                    weight, floor = level + (self.weight[robot] - heaviest), self._floor[subchannel]
                    load *= max(weight * self._slope[subchannel], 1 + floor)
                    elasticity += (
                        level / weight if weight * self._slope[subchannel] > 1 + floor else 0
                    )
            if load < 1 + 1e-11 and (level == heaviest or load > 1 - 1e-6):
                break
            low, high = (low, level) if load > 1 else (level, high)
            if load > 1 and not elasticity:
                break
            level = level * math.pow(load, -1 / elasticity) if elasticity else high
            level = level if low < level < high else (low + high) / 2
        return level

    def set_link(
        self, robot: int, power_w: float, interference: float, sensitivity: float, utility: float
    ) -> None:
        """`sensitivity` is what the robot loses to one more noise's worth of interference."""
        resource, subchannel = self.resource[robot], self.resource[robot] % self.subchannels
        price = self.power_price() + self.price[resource]
        self.lagrangian += (
            utility - self.utility[robot] - price * (power_w - self.power_w[resource])
        )
        # The prices have already charged the others for the change in its interference.
        self.lagrangian += self.sensitivity[robot] * (interference - self.interference[robot])
        change = sensitivity - self.sensitivity[robot]
        for rank in range(self.heard):
            if rank != self.rank[robot]:
                other = self.resource_at(robot, rank, subchannel)
                self.price[other] += change * self.snr_per_w[robot, subchannel, rank]
        self.power_w[resource], self.interference[robot] = power_w, interference
        self.sensitivity[robot], self.utility[robot] = sensitivity, utility

    def surplus(self, robot: int, rank: int, subchannel: int) -> float:
        """The robot's best utility on that resource, were it free, less the price of the power.

        It leaves the price and the interference there in `quoted_price` and `quoted_interference`.
        """
        own, resource = self.resource[robot], self.resource_at(robot, rank, subchannel)
        cell, snr_per_w = self.heard_cell[robot, rank], self.snr_per_w[robot, subchannel, rank]
        interference, price = self.interference_at(robot, rank, subchannel), self.price[resource]
        if own >= 0 and own != resource and own % self.subchannels == subchannel:
            price -= self.sensitivity[robot] * snr_per_w  # it would not interfere with itself
            if self.occupant[resource] < 0:
                own_snr = self.power_w[own] * self.snr_per_w[robot, subchannel, self.rank[robot]]
                interference = max(interference - own_snr, 1)
        self.quoted_price = self.power_price() + self.budget_price[cell] + max(price, 0)
        self.quoted_interference = interference
        cost = self.quoted_price * interference / snr_per_w  # of one unit of SINR
        weight = self.weight[robot] * self.rate_weight[cell]
        sinr = min(self.target_sinr[robot, rank], self.most_spent[robot] / cost)
        sinr = max(sinr, weight / (LN2 * cost) - 1)
        sinr = min(sinr, self.budget_w[cell] * snr_per_w / interference)
        return weight * math.log2(1 + sinr) - cost * sinr - self.outage(robot, sinr)

    def resource_at(self, robot: int, rank: int, subchannel: int) -> int:
        return self.heard_cell[robot, rank] * self.subchannels + subchannel

    def interference_at(self, robot: int, own_rank: int, subchannel: int) -> float:
        total = 1.0
        for rank in range(self.heard):
            if rank != own_rank:
                other = self.resource_at(robot, rank, subchannel)
                total += self.power_w[other] * self.snr_per_w[robot, subchannel, rank]
        return total

    def link_interference(self, robot: int) -> float:
        subchannel = self.resource[robot] % self.subchannels
        return self.interference_at(robot, self.rank[robot], subchannel)

    def outage(self, robot: int, sinr: float) -> float:
        """The expected cost of missing QoS at this mean SINR."""
        need, spread = self.qos_sinr[robot], self.spread[robot]
        if not (spread and sinr > 0):
            return self.outage_cost[robot] if sinr < need * (1 - 1e-9) else 0
        # At a spread of 1 this is exact for Rayleigh fading with two equal interferers.
        odds = 1 + math.pow(need / sinr, 1 / spread) / 2
        return self.outage_cost[robot] * (1 - 1 / (odds * odds))

    def unserved_utility(self, robot: int) -> float:
        return -self.outage_cost[robot] * (2 if self.least_sinr[robot] else 1)

    def power_price(self) -> float:
        return self.efficiency[0] + self.unheard_price + _LEAST_PRICE
