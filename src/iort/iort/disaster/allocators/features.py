"""What the MP-DQN sees of a move. Nothing here depends on the size of the fleet or the site."""

import numpy as np
from numpy.typing import NDArray

from iort.arrays import Ints
from iort.disaster.allocators.moves import Moves
from iort.disaster.allocators.problem import TINY
from iort.disaster.allocators.rounds import score_of
from iort.disaster.allocators.water_filling import sinr_for

FEATURE_VERSION = 1
FEATURES = 59
_LIMIT = 8.0  # an unheard seat, or an odd radio, must not push a network far outside its training


def features(moves: Moves, plan: Ints, mover: Ints, move: Ints) -> NDArray[np.float32]:
    """[chosen, FEATURES] for the chosen moves, each scaled to about 1."""
    filled, prospects = moves.filled, moves.prospects
    plans, coupling, problem = filled.plans, filled.coupling, filled.coupling.problem
    _, robots, options = prospects.price.shape

    # These are [link, chosen], for the four links that a move changes.
    robot, option = moves.links(plan, mover, move)
    row = plan * robots + robot
    link = row * options + option
    seat = problem.option_seat.take(robot * options + option)
    own_cell, subchannel = np.divmod(seat, problem.subchannels)
    cell = plan * problem.cells + own_cell
    disturbance, w_per_sinr = prospects.disturbance.take(link), prospects.w_per_sinr.take(link)
    price, rate_bps_hz = prospects.price.take(link), prospects.rate_bps_hz.take(link)
    power_w = sinr_for(rate_bps_hz) * w_per_sinr
    headroom_bps_hz = problem.backhaul_bps_hz - coupling.by_cell(filled.rate_bps_hz)

    before, after = slice(0, None, 2), slice(1, None, 2)
    stays_on_subchannel = subchannel[before] == subchannel[after]
    changes_cell = cell[before] != cell[after]
    # The estimate counts a robot's harm to itself at its old seat, which the move would end.
    self_harm = plans.hurt.take(row[before]) * (disturbance / w_per_sinr / price)[after]
    own_signal = sinr_for(filled.rate_bps_hz.take(row[before])) * disturbance[before]
    retunes = stays_on_subchannel & changes_cell

    columns = np.concatenate(
        [
            np.log(disturbance) / 4,
            np.log(price * w_per_sinr) / 4,
            np.log(price / plans.price[plan]) / 2,
            np.log(power_w / (problem.budget_w[own_cell] + TINY) + 1e-6) / 4 + 1,
            rate_bps_hz / 4,
            np.arcsinh(prospects.value_bps_hz.take(link)) / 2,
            np.arcsinh(4 * price * power_w) / 2,
            np.log(filled.bit_worth + TINY).take(cell) / 3,
            np.arcsinh(headroom_bps_hz).take(cell) / 3,
            np.log1p(coupling.members()).take(cell),
            plans.need_bps_hz.take(row[before]) / 2,
            filled.shortfall().take(row[before]) * 4,
            np.minimum(self_harm, 1) * retunes,
            np.minimum(own_signal / disturbance[after], 1) * retunes,
            stays_on_subchannel,
            changes_cell,
            [
                robot[0] == robot[2],
                seat[0] == seat[3],
                cell[0] == cell[3],
                subchannel[0] == subchannel[3],
                np.log(plans.price[plan]) - 3,
                score_of(moves.estimate_bps_hz[plan, mover, move]) / 2,
                np.arcsinh(moves.estimate_bps_hz[plan, mover, move] / 4),
            ],
        ],
        dtype=np.float32,
    )
    return np.clip(columns, -_LIMIT, _LIMIT, out=columns).T
