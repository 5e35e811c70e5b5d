"""The paper's metrics in each slot of the runs that `iort simulate` makes from some seeds."""

import functools
from dataclasses import replace
from typing import cast

import numpy as np

from iort.access import ofdma
from iort.core.arrays import Floats, sum_by_index
from iort.core.slot import Links
from iort.disaster.contract import Allocation
from iort.disaster.paper.policies import FromRates
from iort.disaster.paper.rewards import PaperRewards, RewardSettings
from iort.disaster.paper.worlds import Served, Service, route
from iort.disaster.radio import DisasterRadio
from iort.disaster.scenario import DisasterScenario
from iort.runtime.allocators import make_allocator
from iort.scenario.keys import AllocatorChoice
from iort.scenario.loading import from_json, to_json

Trace = dict[str, list[list[float]]]  # each metric, [seed, slot]


def trace(scenario: DisasterScenario, seeds: int, every: int = 1) -> Trace:
    """Only each `every`th slot is allocated and reported: for an allocator with no memory."""
    served = _served(scenario, seeds, stale=False, every=every)
    cell, rewards = served.allocation.cell, _rewards(_world_json(scenario))
    active = (sum_by_index(np.ones(cell.shape), cell, len(scenario.cells)) > 0).sum(axis=-1)
    metrics = {
        "rfo": rewards.rfo(served),
        "rft": rewards.rft(served),
        "efficiency": served.energy_efficiency,
        "throughput": served.rate_bps_hz.mean(axis=-1),
        "cell_throughput": served.rate_bps_hz.sum(axis=-1) / np.maximum(active, 1),
        "qos": served.qos_met.mean(axis=-1),
    }
    return {name: values.tolist() for name, values in metrics.items()}


def mean_throughput(scenario: DisasterScenario, seeds: int, stale: bool) -> Trace:
    """Each run counts as one slot. With `stale`, the allocator is told the last slot's gains."""
    rate_bps_hz = _served(scenario, seeds, stale, every=1).rate_bps_hz
    return {"throughput": rate_bps_hz.mean(axis=(1, 2))[:, None].tolist()}


def _served(scenario: DisasterScenario, seeds: int, stale: bool, every: int) -> Served:
    service, allocator = Service(scenario), make_allocator(scenario)
    if isinstance(allocator, FromRates):
        return _all_seeds_at_once(allocator, service, _gains(_world_json(scenario), seeds))
    return _seed_by_seed(_runs(scenario, seeds), service, stale, every)


def _world_json(scenario: DisasterScenario) -> str:
    return to_json(replace(scenario, allocator=AllocatorChoice()))


def _world(world_json: str) -> DisasterScenario:
    return cast(DisasterScenario, from_json(world_json))


def _runs(scenario: DisasterScenario, seeds: int) -> list[DisasterScenario]:
    return [replace(scenario, seed=scenario.seed + n) for n in range(seeds)]


@functools.lru_cache(maxsize=64)
def _rewards(world_json: str) -> PaperRewards:
    return PaperRewards(_world(world_json), RewardSettings())


@functools.lru_cache(maxsize=64)
def _gains(world_json: str, seeds: int) -> Floats:
    """[seed, slot, robot, cell, subchannel]. No allocation changes them, so all can share them."""
    radios = ((DisasterRadio(run), route(run)) for run in _runs(_world(world_json), seeds))
    return np.array([[radio.measure(poses)[0] for poses in run] for radio, run in radios])


def _all_seeds_at_once(allocator: FromRates, service: Service, gains: Floats) -> Served:
    """This leaves out what training refuses, such as events. These allocators read no gains."""
    network, qos_bps_hz = service.network, service.qos_bps_hz
    rate_bps_hz, slots = np.zeros((len(gains), len(qos_bps_hz))), []
    for gain in gains.swapaxes(0, 1):
        slots.append(allocation := allocator.greedy(rate_bps_hz, network.power_budget_w))
        rate_bps_hz = ofdma.deliver(gain, allocation, network, qos_bps_hz).rate_bps_hz
    whole = Allocation(
        np.stack([slot.cell for slot in slots], axis=1),
        np.stack([slot.subchannel for slot in slots], axis=1),
        np.stack([slot.power_w for slot in slots], axis=1),
    )
    return service.served(whole, ofdma.deliver(gains, whole, network, qos_bps_hz))


def _seed_by_seed(
    scenarios: list[DisasterScenario], service: Service, stale: bool, every: int
) -> Served:
    runs = [_links(scenario, stale, every) for scenario in scenarios]
    cell, subchannel, power_w, sinr, rate_bps_hz, qos_met = (
        np.array([[getattr(links, name) for links in run] for run in runs])
        for name in ("cell", "subchannel", "power_w", "sinr", "rate_bps_hz", "qos_met")
    )
    return service.served(
        Allocation(cell, subchannel, power_w), ofdma.Delivery(sinr, rate_bps_hz, qos_met)
    )


def _links(scenario: DisasterScenario, stale: bool, every: int) -> list[Links]:
    radio, allocator = DisasterRadio(scenario), make_allocator(scenario)
    links, last = [], None
    for poses in route(scenario):
        seen = fresh = radio.open(poses)
        if stale and last:
            seen = replace(fresh, heard_cell=last.heard_cell, heard_gain=last.heard_gain)
        links.append(radio.close(None if fresh.slot % every else allocator.allocate(seen)))
        last = fresh
    return links[::every]
