"""One slot as the solvers see it: the admitted robots, with gains over the noise."""

from dataclasses import dataclass

import numpy as np

from iort.core.arrays import Bools, Floats, Ints
from iort.disaster.allocators.admission import admitted, balanced_order, serving_order
from iort.disaster.contract import Allocation, Observation

_CERTAIN_OUTAGE_COST_BPS_HZ = 300.0  # more than any gain in efficiency, so that QoS comes first
_SNR_PER_W = (1e-30, 1e60)  # the least that counts as heard, and the most
_MOST_BACKHAUL_BPS_HZ = 1000.0  # two to its power must fit a float
_MOST_SPENT_SHARE = 0.4  # of an outage's cost. Under Rayleigh fading the best is at most 1/e
_TOKEN_BPS_HZ = 0.01
_TOKEN_COST_SHARE = 0.2
_MARGIN = 1.0001
_LARGE_FLEET = 500
_SHORT_LIST = 24  # of cells, which is not worth cutting
_UNHEARD_SPREAD = 0.1  # cells beyond a robot's list interfere too
_AGING_PER_SLOT, _MOST_AGING = 0.5, 5.0  # factors on a waiting robot's outage cost
_UNHEARD_PRICE_BPS_HZ = 16.0  # of a signal as strong as the noise where a typical list ends


@dataclass(frozen=True, kw_only=True)
class Problem:
    """Arrays are [robot] unless marked. A rank is a cell's place in a robot's list."""

    fleet_size: int
    fleet_index: Ints
    heard_cell: Ints  # [robot, rank]
    rank_of: Ints  # [robot, cell]; -1 where unheard or down
    snr_per_w: Floats  # [robot, subchannel, rank]; 0 where unusable
    spread: Floats  # of the true SINR about its estimate: 0 if certain, 1 under Rayleigh fading
    qos_sinr: Floats  # 0 where no cell could give its QoS
    least_sinr: Floats  # what it still gets if its need is conceded
    outage_cost_bps_hz: Floats
    most_spent_bps_hz: Floats  # on its target, as power times price
    weight: Floats  # of its rate in the objective
    target_sinr: Floats  # [robot, rank]: the QoS with its margins. A policy may write it
    bonus_bps_hz: Floats  # [robot, rank]: for being in that cell. A policy may write it
    admitted_cell: Ints  # one way to serve everyone
    budget_w: Floats  # [cell]
    circuit_w: Floats  # [cell]
    backhaul_bps_hz: Floats  # [cell]
    unheard_price: float  # bit/s/Hz/W: the interference price of robots that do not report a cell
    counts_power: bool  # whether the rates are divided by the power

    def is_handover(self, serving_cell: Ints) -> Bools:
        """[robot, rank], from the whole fleet's cells. None is, where it could not stay."""
        cell = serving_cell[self.fleet_index]
        could_stay = (cell >= 0) & (self.rank_of[np.arange(len(cell)), cell] >= 0)
        return (self.heard_cell != cell[:, None]) & could_stay[:, None]

    def allocation(self, resource: Ints, power_w: Floats) -> Allocation:
        """For the whole fleet. A robot with no power is not served."""
        allocation, served = Allocation.nobody(self.fleet_size), power_w > 0
        index, subchannels = self.fleet_index[served], self.snr_per_w.shape[1]
        allocation.cell[index], allocation.subchannel[index] = np.divmod(
            resource[served], subchannels
        )
        allocation.power_w[index] = power_w[served]
        return allocation


def sinr_for(rate_bps_hz: Floats) -> Floats:
    return np.exp2(rate_bps_hz) - 1


def problem_of(
    observation: Observation,
    *,
    gain: Floats | None = None,
    spread: Floats | None = None,
    aim: float = 1.0,
    outage_cost_bps_hz: float = _CERTAIN_OUTAGE_COST_BPS_HZ,
    weight: Floats | None = None,
    counts_power: bool = True,
) -> Problem | None:
    """None if nobody can be served. `aim` multiplies each QoS.

    `gain` and `spread` are estimates. Without them the reports are taken as exact.
    """
    gain = observation.heard_gain if gain is None else gain
    (robots, heard, subchannels), cells = gain.shape, len(observation.power_budget_w)
    spread = np.maximum(
        np.zeros(robots) if spread is None else spread, _UNHEARD_SPREAD * (heard < cells)
    )
    backhaul_bps_hz = np.minimum(observation.backhaul_bps_hz, _MOST_BACKHAUL_BPS_HZ, dtype=float)
    budget_w = np.multiply(observation.power_budget_w, backhaul_bps_hz > 0, dtype=float)
    heard_cell = np.maximum(observation.heard_cell, 0, dtype=np.int64)
    heard_budget_w = budget_w[heard_cell] * (observation.heard_cell >= 0)
    snr_per_w = np.divide(gain.transpose(0, 2, 1), observation.noise_w, dtype=float, order="C")
    np.minimum(snr_per_w, _SNR_PER_W[1], out=snr_per_w)
    snr_per_w *= (snr_per_w > _SNR_PER_W[0]) & (heard_budget_w > 0)[:, None]

    # An uncertain link may do better than its estimate.
    best_snr = snr_per_w.max(axis=1, initial=0) * heard_budget_w * (1 + 2 * spread)[:, None]
    best_bps_hz = np.minimum(np.log1p(best_snr) / np.log(2), backhaul_bps_hz[heard_cell])
    most_bps_hz, audible = best_bps_hz.max(axis=1, initial=0), best_snr > 0
    crowded = np.count_nonzero(most_bps_hz) > np.count_nonzero(budget_w) * subchannels
    crowded |= not budget_w.all()  # so it is while a cell is down, which strands its robots
    need_bps_hz, least_bps_hz = _needs_bps_hz(observation.qos_bps_hz, most_bps_hz, crowded)

    if weight is None:
        order = serving_order(observation, most_bps_hz)
    else:
        order = balanced_order(observation, weight)
    order = order[np.argsort(need_bps_hz[order] == 0, kind="stable")]
    reachable = audible & (best_bps_hz >= need_bps_hz[:, None])
    admitted_cell = admitted(observation, reachable, need_bps_hz, order)
    index = np.flatnonzero(admitted_cell >= 0)
    if not len(index):
        return None

    unheard_price = 0.0
    if heard < cells and robots > _LARGE_FLEET:
        unheard_price = _UNHEARD_PRICE_BPS_HZ * float(np.median(snr_per_w[..., -1].mean(axis=1)))
    has_qos = need_bps_hz > least_bps_hz
    target_sinr = sinr_for(need_bps_hz * _MARGIN * np.where(has_qos, aim, 1))[index]
    cost_bps_hz = np.where(spread > 0, outage_cost_bps_hz, _CERTAIN_OUTAGE_COST_BPS_HZ)
    cost_bps_hz *= np.where(has_qos, 1, _TOKEN_COST_SHARE * (need_bps_hz > 0))
    if heard < cells:  # or a robot among cells with full backhauls would never be worth serving
        cost_bps_hz *= np.minimum(1 + _AGING_PER_SLOT * observation.slots_waited, _MOST_AGING)
    rank_of = np.full((robots, cells), -1)
    robot, rank = np.nonzero(audible)
    rank_of[robot, heard_cell[robot, rank]] = rank
    heard = min(heard, max(rank.max() + 1, _SHORT_LIST))  # a log lists unheard cells too
    return Problem(
        fleet_size=robots,
        fleet_index=index,
        heard_cell=heard_cell[index, :heard],
        rank_of=rank_of[index],
        snr_per_w=snr_per_w[index, :, :heard],
        spread=spread[index],
        qos_sinr=sinr_for(need_bps_hz[index]),
        least_sinr=sinr_for(least_bps_hz[index]),
        outage_cost_bps_hz=cost_bps_hz[index],
        most_spent_bps_hz=_MOST_SPENT_SHARE * cost_bps_hz[index] + 0.5,
        weight=np.ones(len(index)) if weight is None else weight[index],
        target_sinr=np.repeat(target_sinr[:, None], heard, axis=1),
        bonus_bps_hz=np.zeros((len(index), heard)),
        admitted_cell=admitted_cell[index],
        budget_w=budget_w,
        circuit_w=np.array(observation.circuit_power_w, dtype=float),
        backhaul_bps_hz=backhaul_bps_hz,
        unheard_price=unheard_price,
        counts_power=counts_power,
    )


def _needs_bps_hz(qos_bps_hz: Floats, most_bps_hz: Floats, crowded: bool) -> tuple[Floats, Floats]:
    """Each robot's need, and the least that it gets. `most_bps_hz` is its rate at best.

    With too few resources, a robot whose turn has come is sent something, even at a loss.
    """
    need_bps_hz = np.where(most_bps_hz >= qos_bps_hz, qos_bps_hz, 0.0)
    least_bps_hz = np.minimum(_TOKEN_BPS_HZ * crowded, most_bps_hz / 2)
    least_bps_hz = np.where(need_bps_hz > 0, np.minimum(least_bps_hz, need_bps_hz), least_bps_hz)
    return np.maximum(need_bps_hz, least_bps_hz), least_bps_hz
