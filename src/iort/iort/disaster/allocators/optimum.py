"""The reference for small fleets: every assignment of the admitted robots to resources.

An assignment is passed over only if a bound proves that it loses. Each of the rest gets power
control. That problem is not convex, so the leaders start again with each robot favoured in turn.
The result is a local optimum in the powers.
"""

import math

import numpy as np

from iort.allocator import Allocator
from iort.core.arrays import Floats, Ints, sum_by_index
from iort.disaster.allocators.incumbent import Incumbent
from iort.disaster.allocators.power_control import PowerControl
from iort.disaster.allocators.problem import Problem, problem_of
from iort.disaster.contract import Allocation, Observation
from iort.disaster.scenario import DisasterScenario
from iort.errors import InputError

MAX_ASSIGNMENTS = 250_000
_PASSES, _FINAL_PASSES = 12, 100
_LEADERS, _FAVOUR = 16, 10.0
_BLOCK = 64  # assignments tried before the bounds are first tightened


def refuse_large(robots: int, cells: int, subchannels: int, where: str = "") -> None:
    resources = cells * subchannels
    admitted, total = min(robots, resources), 0
    for served in range(admitted + 1):
        total += math.comb(admitted, served) * math.perm(resources, served)
        if total > MAX_ASSIGNMENTS:
            raise InputError(
                f"{where}optimum tries every assignment, and {robots} robots on {resources} "
                f"resources have more than {MAX_ASSIGNMENTS:,}. Use fewer robots, or the "
                "allocator search."
            )


class Optimum(Allocator[Observation, Allocation]):
    observes = "every heard gain, and backhaul"

    def __init__(self, scenario: DisasterScenario, rng: np.random.Generator) -> None:
        super().__init__(scenario, rng)
        sizes = len(scenario.fleet.members()), len(scenario.cells), scenario.radio.subchannels
        refuse_large(*sizes, where=f"{scenario.name}: ")

    def allocate(self, observation: Observation) -> Allocation:
        robots, _, subchannels = observation.heard_gain.shape
        refuse_large(robots, len(observation.power_budget_w), subchannels)
        problem = problem_of(observation)
        if problem is None:
            return Allocation.nobody(robots)
        links = PowerControl(problem)
        best, pending, block = Incumbent(links), _assignments(problem), _BLOCK
        links.save(0)

        def offer(assignment: list[int], passes: int, favoured: int | None = None) -> float:
            links.restore(0)
            for robot, resource in enumerate(assignment):
                links.assign(robot, resource)
            if favoured is not None:  # the others then start backed off
                problem.weight[favoured] = _FAVOUR
                links.iterate(_PASSES)
                problem.weight[favoured] = 1
            best.offer(passes)
            return float(links.efficiency[0] + np.minimum(links.utility, 0).sum())  # less outages

        tried = []
        while len(pending):
            bound_bps_hz = _bound_bps_hz(problem, pending, best.efficiency)
            to_beat_bps_hz = best.utility_bps_hz - best.efficiency * best.total_w
            order = np.argsort(-bound_bps_hz)[: np.count_nonzero(bound_bps_hz > to_beat_bps_hz)]
            for assignment in pending[order[:block]].tolist():
                tried.append((offer(assignment, _PASSES), assignment))
            pending, block = pending[order[block:]], 2 * block
        for assignment in [list(best.resource), *(each for _, each in sorted(tried)[-_LEADERS:])]:
            for favoured in (None, *range(links.robots)):
                offer(assignment, _FINAL_PASSES, favoured)
        return problem.allocation(np.asarray(best.resource), np.asarray(best.power_w))


def _snr_per_w(problem: Problem) -> Floats:
    """[robot, resource], with a last column of 0 for no resource."""
    robots = np.arange(len(problem.rank_of))[:, None]
    by_cell = problem.snr_per_w[robots, :, problem.rank_of] * (problem.rank_of >= 0)[..., None]
    return np.pad(by_cell.reshape(len(robots), -1), ((0, 0), (0, 1)))


def _assignments(problem: Problem) -> Ints:
    """[assignment, robot]: each way to give robots different resources, or -1."""
    resource = np.zeros((1, 0), dtype=np.int64)
    for snr_per_w in _snr_per_w(problem):
        choices = np.append(np.flatnonzero(snr_per_w), -1)
        taken = (resource[..., None] == choices).any(axis=1) & (choices >= 0)
        earlier, choice = np.nonzero(~taken)
        resource = np.column_stack([resource[earlier], choices[choice]])
    return resource


def _bound_bps_hz(problem: Problem, resource: Ints, efficiency: float) -> Floats:
    """[assignment]: the most that `utility - efficiency * power` could be, with no interference."""
    snr_per_w, (robots, subchannels, _) = _snr_per_w(problem) + 1e-300, problem.snr_per_w.shape
    budget_w = np.append(np.repeat(problem.budget_w, subchannels), 0)
    least_w = problem.qos_sinr[:, None] / snr_per_w
    reaches = least_w <= budget_w * (1 + 1e-9)
    power_w = np.clip(1 / (np.log(2) * efficiency + 1e-300) - 1 / snr_per_w, 0, budget_w)
    surplus_bps_hz = np.log2(1 + power_w * snr_per_w) - efficiency * power_w

    link = np.arange(robots), resource
    cell, cells = resource // subchannels, len(problem.budget_w)
    by_air = sum_by_index(surplus_bps_hz[link], cell, cells)
    by_cell = np.minimum(by_air, problem.backhaul_bps_hz) - efficiency * problem.circuit_w
    on = sum_by_index(np.ones(resource.shape), cell, cells) > 0
    return (by_cell * on).sum(axis=1) - ~reaches[link] @ problem.outage_cost_bps_hz
