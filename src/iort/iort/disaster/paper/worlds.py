"""Many disasters stepped together, for allocators that do not move the robots."""

import functools
from dataclasses import dataclass, replace

import numpy as np

from iort.access import ofdma
from iort.access.network import network_of
from iort.allocator import Allocator
from iort.channel import fading
from iort.channel.kinds import make_channel
from iort.core.arrays import Bools, Floats, sum_by_index
from iort.core.seeds import Stream, generator
from iort.core.slot import Poses
from iort.disaster.contract import Allocation, Observation
from iort.disaster.observation import needs_bps_hz
from iort.disaster.scenario import DisasterScenario, Radio
from iort.runtime.loop import run_slots
from iort.scenario.keys import AllocatorChoice, refuse_unmodelled
from iort.scenario.loading import from_json, to_json

_UNMODELLED = (
    "radio.measurement_delay_s",
    "radio.measurement_noise_db",
    "radio.handover_interruption_s",
)
_MAX_ROUTE_SLOTS = 600
_ROUTE_SEEDS = 2**32  # a substream of training that no episode's number reaches


@dataclass(frozen=True, kw_only=True)
class Served:
    """What an allocation did in one slot: all that a reward may use."""

    allocation: Allocation
    rate_bps_hz: Floats  # [world, robot], after the backhaul has scaled it
    qos_bps_hz: Floats  # [robot]
    qos_met: Bools  # [world, robot]
    backhaul_met: Bools  # [world, cell]: whether it can carry the cell's air rates
    energy_efficiency: Floats  # [world]

    @property
    def shape(self) -> tuple[int, ...]:
        """Of the reward: [world]."""
        return self.energy_efficiency.shape


class Service:
    """Adds the backhaul test and the energy efficiency to a delivery, for the rewards."""

    def __init__(self, scenario: DisasterScenario) -> None:
        self.network, self.qos_bps_hz = network_of(scenario), needs_bps_hz(scenario)

    def served(self, allocation: Allocation, delivery: ofdma.Delivery) -> Served:
        backhaul_bps_hz, circuit_w = self.network.backhaul_bps_hz, self.network.circuit_power_w
        load_bps_hz = sum_by_index(np.log2(1 + delivery.sinr), allocation.cell, len(circuit_w))
        return Served(
            allocation=allocation,
            rate_bps_hz=delivery.rate_bps_hz,
            qos_bps_hz=self.qos_bps_hz,
            qos_met=delivery.qos_met,
            backhaul_met=load_bps_hz <= backhaul_bps_hz,
            energy_efficiency=ofdma.energy_efficiency(delivery.rate_bps_hz, allocation, circuit_w),
        )


class _Idle(Allocator[Observation, Allocation]):
    def allocate(self, observation: Observation) -> Allocation:
        return Allocation.nobody(len(observation.robot))


def route(scenario: DisasterScenario) -> tuple[Poses, ...]:
    """The poses in each slot of a run. The radio does not change them, so runs can share them."""
    return _route(to_json(replace(scenario, name="", allocator=AllocatorChoice(), radio=Radio())))


@functools.lru_cache(maxsize=1024)
def _route(scenario_json: str) -> tuple[Poses, ...]:
    scenario = from_json(scenario_json)
    idle = _Idle(scenario, generator(scenario.seed, Stream.POLICY))
    names = Poses.__dataclass_fields__
    outcomes = run_slots(scenario, idle)
    return tuple(Poses(**{n: getattr(outcome.links, n) for n in names}) for outcome in outcomes)


class Routes:
    """Path gains and fading memories along runs whose seeds come from the training stream."""

    def __init__(self, scenario: DisasterScenario, count: int) -> None:
        unmodelled = (*_UNMODELLED, "events", "mobility.keep_connected")
        refuse_unmodelled(scenario, "the training of the paper's learners", *unmodelled)
        self.service, radio = Service(scenario), scenario.radio
        self.subchannels = radio.subchannels
        slots = 1 if scenario.mobility.speed_kmh == 0 else min(scenario.slots, _MAX_ROUTE_SLOTS)
        seeds = generator(scenario.seed, Stream.TRAINING, _ROUTE_SEEDS).integers(2**63, size=count)
        short = replace(scenario, duration_s=slots * scenario.slot_s)
        worlds = [replace(short, seed=seed) for seed in seeds.tolist()]
        runs, cell_m = list(map(route, worlds)), self.service.network.position_m
        position_m = np.array([[poses.position_m for poses in run] for run in runs])
        velocity_mps = np.array([[poses.velocity_mps for poses in run] for run in runs])
        # [route, slot, robot, cell] and [route, slot, robot]
        self.mean_gain = np.array(
            [make_channel(w).mean_gain(position_m[i], cell_m) for i, w in enumerate(worlds)]
        )
        speed_mps = np.linalg.norm(velocity_mps, axis=-1)
        self.memory = fading.fading_memory(speed_mps, radio, scenario.slot_s)


class Worlds:
    """Each follows `steps` slots from somewhere on a route, with fading of its own."""

    def __init__(self, routes: Routes, count: int, steps: int, rng: np.random.Generator) -> None:
        self._routes, self._rng = routes, rng
        known, self._slots, robots, cells = routes.mean_gain.shape
        self._route = rng.integers(known, size=count)
        self._slot = rng.integers(max(1, self._slots - steps + 1), size=count)
        self._fading = fading.draw_fading((count, robots, cells, routes.subchannels), rng)

    def step(self, allocation: Allocation) -> Served:
        routes, place = self._routes, (self._route, np.minimum(self._slot, self._slots - 1))
        self._slot = self._slot + 1
        self._fading = fading.step_fading(self._fading, routes.memory[place], self._rng)
        gain = fading.faded_gain(routes.mean_gain[place], self._fading)
        delivery = ofdma.deliver(
            gain, allocation, routes.service.network, routes.service.qos_bps_hz
        )
        return routes.service.served(allocation, delivery)
