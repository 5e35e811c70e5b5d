"""Random networks to train on: a scenario's site, with other cells, fleets and traffic."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from iort.access.cellular.keys import BaseStation, CellularRadio, CellularScenario
from iort.access.event_keys import CellEvent
from iort.access.shared_keys import SharedScenario
from iort.roaming.allocators.loads import cell_spacing_m
from iort.runtime.setting import policies_of
from iort.scenario.keys import AllocatorChoice
from iort.scenario.schema import ImpossibleValueError, key
from iort.scenario.sections import Sector

_UPLINK_SHARES = np.array([0.25, 0.4, 0.6, None])
_TRAFFIC_MIXES = np.array([(1, 0.1), (1, 0.1), (1, 1), (0.2, 2)])  # [mix, way]


@dataclass(frozen=True, kw_only=True)
class Layouts:
    """Each range is its least and its most. A factor multiplies the scenario's own value."""

    fleet_factor: tuple[float, float] = key("On the number of robots.", (0.6, 1.4))
    load_factor: tuple[float, float] = key("On the whole fleet's traffic.", (0.7, 1.35))
    wall_factor: tuple[float, float] = key("On the loss of a wall or a rack.", (0.4, 1.6))
    shadowing_factor: tuple[float, float] = key("On the shadowing.", (0.5, 1.6))
    away_factor: tuple[float, float] = key("On the time that a roam takes.", (0.5, 2.0))
    gain_db: tuple[float, float] = key("Added to every transmit power.", (-4.0, 6.0))
    shift: float = key("Sigma of each cell's move, in spacings.", 0.2, minimum=0, maximum=10)
    failure_share: float = key("Of episodes: a cell fails.", 0.15, minimum=0, maximum=1)
    redesign_share: float = key(
        "Of cellular episodes: other sectors, carriers, TDD split and power control.",
        0.0,
        minimum=0,
        maximum=1,
    )

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if isinstance(value, tuple) and value[0] > value[1]:
                raise ImpossibleValueError(name, "must have the least first.")
            if name.endswith("factor") and not 0 < value[0] <= value[1] <= 100:
                raise ImpossibleValueError(name, "must be above 0 and at most 100.")


def random_layout(
    scenario: SharedScenario, layouts: Layouts, duration_s: float, rng: np.random.Generator
) -> SharedScenario:
    def within(bounds: tuple[float, float]) -> float:
        return float(bounds[0] * (bounds[1] / bounds[0]) ** rng.random())

    if isinstance(scenario, CellularScenario) and rng.random() < layouts.redesign_share:
        scenario = _redesigned(scenario, rng)
    radio, traffic, listed = scenario.radio, scenario.traffic, len(scenario.fleet.robots)
    usual = len(scenario.fleet.members())
    robots = max(1, listed, round(usual * within(layouts.fleet_factor)))
    load, gain_db = within(layouts.load_factor) * usual / robots, rng.uniform(*layouts.gain_db)
    cell_m = np.array([(cell.x_m, cell.y_m, cell.z_m) for cell in scenario.cells])
    # The sectors of one mast move together.
    mast = np.unique(cell_m, axis=0, return_inverse=True)[1].ravel()
    shift_m = rng.normal(0, layouts.shift * cell_spacing_m(cell_m), (len(cell_m), 2))[mast]
    cells = tuple(
        replace(cell, x_m=cell.x_m + east_m, y_m=cell.y_m + north_m, power_dbm=power_dbm)
        for cell, (east_m, north_m), power_dbm in zip(
            scenario.cells,
            shift_m.tolist(),
            (scenario.cell_power_dbm() + gain_db).tolist(),
            strict=True,
        )
    )
    failure = CellEvent(
        time_s=rng.uniform(0, duration_s / 2),
        cell=cells[rng.integers(len(cells))].name,
        action="fail",
    )
    planner: dict[str, Any] = {}
    if scenario.planner_choice:  # the plainest, so that these weights depend on no others
        planner = {"planner": AllocatorChoice(name=policies_of(scenario, "planner").baseline)}
    return replace(
        scenario,
        seed=int(rng.integers(2**30, 2**31)),  # far from the seeds that people evaluate on
        duration_s=duration_s,
        cells=cells,
        events=(failure,) if rng.random() < layouts.failure_share else (),
        fleet=replace(scenario.fleet, size=robots),
        traffic=replace(
            traffic, uplink_bps=traffic.uplink_bps * load, downlink_bps=traffic.downlink_bps * load
        ),
        radio=replace(
            radio,
            max_power_dbm=radio.max_power_dbm + gain_db,
            wall_loss_db=radio.wall_loss_db * within(layouts.wall_factor),
            shadowing_db=radio.shadowing_db * within(layouts.shadowing_factor),
            roam_s=radio.roam_s * within(layouts.away_factor),
        ),
        **planner,
    )


def _redesigned(scenario: CellularScenario, rng: np.random.Generator) -> CellularScenario:
    """Some of the same masts on one to three carriers, with traffic that these can about carry."""
    carriers, sectored_share = rng.integers(1, 4), rng.choice([0, 0.5, 1])
    fixed = [i for i in range(len(scenario.cells)) if i not in scenario.cell_carriers]
    removed = rng.permutation(fixed)[: rng.integers(len(fixed) // 2 + 1)]
    cells: list[BaseStation] = []
    for index, cell in enumerate(scenario.cells):
        if index not in fixed:
            cells.append(cell)
        elif index not in removed:
            mast = replace(cell, channel=int(rng.integers(carriers)))
            sectored = not cell.sector and rng.random() < sectored_share
            cells += _sectors(mast, rng.uniform(0, 120)) if sectored else [mast]
    radio = replace(scenario.radio, tdd_uplink_share=rng.choice(_UPLINK_SHARES))
    if rng.random() < 0.7:
        radio = replace(radio, p0_dbm=CellularRadio.p0_dbm, alpha=CellularRadio.alpha)
    capacity = (radio.tdd_uplink_share or 1) / (scenario.radio.tdd_uplink_share or 1)
    capacity *= 1 - len(removed) / len(scenario.cells)
    total_bps = (scenario.traffic.uplink_bps + scenario.traffic.downlink_bps) * capacity
    uplink_bps, downlink_bps = total_bps * rng.uniform(0.3, 0.8) * rng.choice(_TRAFFIC_MIXES)
    traffic = replace(scenario.traffic, uplink_bps=uplink_bps, downlink_bps=downlink_bps)
    return replace(scenario, cells=tuple(cells), radio=radio, traffic=traffic, events=())


def _sectors(mast: BaseStation, azimuth_deg: float) -> list[BaseStation]:
    return [
        replace(mast, name=f"{mast.name}_{i}", sector=Sector(azimuth_deg=azimuth_deg + 120 * i))
        for i in range(3)
    ]
