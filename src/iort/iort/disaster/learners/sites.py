"""Random sites to train on: a scenario's radio, with any cells, fleet, backhaul and reports."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from iort.access.ofdma_keys import OfdmaCell
from iort.core.arrays import Floats
from iort.core.slot import Poses
from iort.core.units import MPS_PER_KMH
from iort.disaster.radio import DisasterRadio
from iort.disaster.scenario import DisasterScenario, Robot
from iort.scenario.schema import ImpossibleValueError, key

_CANDIDATES = 4  # each cell takes the one of this many places that is farthest from the others
_SPEED_SHARES = (0.5, 2.0)  # of the scenario's


@dataclass(frozen=True, kw_only=True)
class Sites:
    """Each range is its least and its most, and is drawn evenly in the logarithm."""

    cells: tuple[int, int] = key("The number of cells.", (2, 20))
    subchannels: tuple[int, int] = key("The number of subchannels.", (2, 9))
    robots_per_seat: tuple[float, float] = key("The robots for each resource.", (0.35, 1.1))
    spacing_m: tuple[float, float] = key(
        "The side of the square that each cell has.", (300.0, 750.0)
    )
    qos_bps_hz: tuple[float, float] = key("The QoS, where it is not the scenario's.", (0.3, 3.5))
    weak_backhaul_bps_hz: tuple[float, float] = key("The backhaul of a weak cell.", (2.0, 12.0))
    fibre_bps_hz: float = key("The backhaul of a cell on fibre.", 1000.0, exclusiveMinimum=0)
    other_qos_share: float = key("The share of sites with such a QoS.", 0.55, minimum=0, maximum=1)
    weak_share: float = key("The share of sites with weak cells.", 0.2, minimum=0, maximum=1)
    fibre_share: float = key("The share of sites on fibre.", 0.45, minimum=0, maximum=1)
    impaired_share: float = key(
        "The share of sites that are shadowed and noisier, with late and noisy reports.",
        0.55,
        minimum=0,
        maximum=1,
    )
    doppler_share: float = key("The share of those with Doppler fading.", 0.7, minimum=0, maximum=1)
    wideband_share: float = key(
        "The share of sites with wideband reports.", 0.18, minimum=0, maximum=1
    )
    noise_rise_db: tuple[float, float] = key("The extra noise on an impaired site.", (6.0, 22.0))
    shadowing_db: tuple[float, float] = key("The shadowing on an impaired site.", (3.0, 9.0))

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if isinstance(value, tuple) and not 0 < value[0] <= value[1]:
                raise ImpossibleValueError(name, "must be above 0, with the least first.")


class SiteRadio(DisasterRadio):
    """Keeps each slot's true gain, and can report one level for each cell."""

    def __init__(self, scenario: DisasterScenario, wideband: bool) -> None:
        super().__init__(scenario)
        self._wideband = wideband

    def reported(self, gain: Floats, poses: Poses) -> Floats:
        self.true_gain, report = gain, super().reported(gain, poses)
        return report.mean(axis=-1, keepdims=True) + 0 * report if self._wideband else report


def random_site(
    scenario: DisasterScenario, sites: Sites, rng: np.random.Generator
) -> tuple[DisasterScenario, bool]:
    """Open ground with the scenario's radio, and whether its reports are wideband.

    A radio map describes one site, so with it the ground and the cells stay the scenario's.
    """

    def within(bounds: tuple[float, float]) -> float:
        return bounds[0] * (bounds[1] / bounds[0]) ** rng.random()

    count, subchannels = round(within(sites.cells)), round(within(sites.subchannels))
    mapped = scenario.radio.channel.lower() == "radio_map"
    count = len(scenario.cells) if mapped else count
    robots = max(1, round(count * subchannels * within(sites.robots_per_seat)))
    radius_m = within(sites.spacing_m) * (count / np.pi) ** 0.5
    radio = replace(scenario.radio, subchannels=max(1, subchannels))
    radio = replace(radio, qos_margin=None, handover_cost_bps_hz=None)
    if rng.random() < sites.fibre_share:
        radio = replace(radio, backhaul_bps_hz=sites.fibre_bps_hz)
    if rng.random() < sites.impaired_share:
        radio = replace(
            radio,
            noise_dbm_hz=radio.noise_dbm_hz + within(sites.noise_rise_db),
            shadowing_db=within(sites.shadowing_db),
            coherence="doppler" if rng.random() < sites.doppler_share else radio.coherence,
            measurement_delay_s=scenario.slot_s * int(rng.choice([1, 1, 1, 2, 3])),
            measurement_noise_db=rng.uniform(0, 2),
            handover_interruption_s=scenario.slot_s * rng.uniform(0, 0.8),
        )
    weak_share = rng.uniform(0.3, 1.2) * (rng.random() < sites.weak_share)
    cells = tuple(
        OfdmaCell(
            name=f"cell_{number}",
            x_m=x_m,
            y_m=y_m,
            backhaul_bps_hz=within(sites.weak_backhaul_bps_hz)
            if rng.random() < weak_share
            else None,
        )
        for number, (x_m, y_m, _) in enumerate(
            _spread_cells_m(count, 0.85 * radius_m, rng).tolist()
        )
    )
    needs: list[float | None] = [None] * robots
    if rng.random() < sites.other_qos_share:
        differ = rng.random() < 0.3
        needs = (
            [within(sites.qos_bps_hz) for _ in needs]
            if differ
            else [within(sites.qos_bps_hz)] * robots
        )
    fleet = tuple(
        Robot(name=f"robot_{number}", qos_bps_hz=need) for number, need in enumerate(needs)
    )
    site = replace(
        scenario,
        seed=int(rng.integers(2**30, 2**31)),  # far from the seeds that people evaluate on
        site=replace(scenario.site, radius_m=radius_m, ruins=(), map=None),
        cells=cells,
        radio=radio,
        fleet=replace(scenario.fleet, size=robots, robots=fleet),
        mobility=replace(scenario.mobility, keep_connected=False),
        events=(),
        relay=(),
    )
    if mapped:
        site = replace(site, site=scenario.site, cells=scenario.cells)
    return site, rng.random() < sites.wideband_share


def drifting_poses(scenario: DisasterScenario, rng: np.random.Generator) -> Iterator[Poses]:
    """Slot after slot. In the few seconds of an episode, straight lines are wandering enough."""
    names, mobility = tuple(robot.name for robot in scenario.fleet.members()), scenario.mobility
    start_m = _on_disc_m(len(names), scenario.site.radius_m, rng)
    flying = rng.random(len(names)) < scenario.fleet.drone_share
    start_m[:, 2] = (
        rng.uniform(mobility.min_altitude_m, mobility.max_altitude_m, len(names)) * flying
    )
    speed_mps = mobility.speed_kmh * MPS_PER_KMH * rng.uniform(*_SPEED_SHARES)
    yaw_rad = rng.uniform(-np.pi, np.pi, len(names))
    velocity_mps = speed_mps * np.column_stack([np.cos(yaw_rad), np.sin(yaw_rad), 0 * yaw_rad])
    for slot in itertools.count():
        time_s = slot * scenario.slot_s
        position_m = start_m + time_s * velocity_mps
        yield Poses(
            time_s=time_s,
            robot=names,
            position_m=position_m,
            velocity_mps=velocity_mps,
            yaw_rad=yaw_rad,
        )


def _on_disc_m(count: int, radius_m: float, rng: np.random.Generator) -> Floats:
    spot_m = radius_m * np.sqrt(rng.random(count)) * np.exp(2j * np.pi * rng.random(count))
    return np.column_stack([spot_m.real, spot_m.imag, np.zeros(count)])


def _spread_cells_m(count: int, radius_m: float, rng: np.random.Generator) -> Floats:
    cell_m = _on_disc_m(1, radius_m, rng)
    for _ in range(count - 1):
        spot_m = _on_disc_m(_CANDIDATES, radius_m, rng)
        clearance_m = np.linalg.norm(spot_m[:, None] - cell_m, axis=-1).min(axis=1)
        cell_m = np.vstack([cell_m, spot_m[clearance_m.argmax()]])
    return cell_m
