"""Scenarios of 5, 100 and 1000 robots on each kind of network, as overrides of a preset."""

import functools
import math
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from iort.channel.kinds import make_channel
from iort.core.units import to_db
from iort.scenario.loading import load_scenario

SIZES = (5, 100, 1000)
_SPACING_M = 560
_CHANNELS = (36, 40, 44, 48, 149, 153, 157, 161, 165)
_MAP_STEP_M = 2
_FILES = tempfile.TemporaryDirectory()

Keys = dict[str, Any]


def _region(cells: int) -> Keys:
    """The city's jittered lattice, carried on outward."""
    q, r = np.mgrid[-12:13, -12:13].reshape(2, -1)
    place_m = _SPACING_M * (q + r * np.exp(1j * math.pi / 3))
    place_m = place_m[np.argsort(np.abs(place_m), kind="stable")[:cells]]
    radius_m = float(np.abs(place_m).max()) + 130
    place_m += np.random.default_rng(0).uniform(-70, 70, (cells, 2)) @ (1, 1j) + 80 * (place_m == 0)
    listed = [
        {"name": f"sbs_{n}", "x_m": p.real, "y_m": p.imag} for n, p in enumerate(place_m.tolist())
    ]
    return {"cells": listed, "site.radius_m": radius_m}


def _disaster(robots: int) -> tuple[str, Keys]:
    return "disaster" if robots <= 5 else "disaster_city", _region(190) if robots > 100 else {}


def _warehouse(robots: int) -> tuple[str, Keys]:
    """For over 100 robots, as much room for each, and a station that reaches as much of it.

    With the preset's radio, a third of this floor would be out of range. So the noise is lowered
    by the path loss that the larger distances add.
    """
    if robots <= 100:
        return "warehouse", {}
    preset: Any = load_scenario("warehouse")
    tiles = 316
    added_loss_db = 10 * preset.radio.path_loss_exponent * math.log10(tiles / preset.site.columns)
    noise_dbm_hz = preset.radio.noise_dbm_hz - added_loss_db
    keys = {"site.columns": tiles, "site.rows": tiles, "radio.noise_dbm_hz": noise_dbm_hz}
    return "warehouse", keys


def _wifi(robots: int) -> tuple[str, Keys]:
    """The preset's racks, an access point and 900 m² for every ten robots, and telemetry."""
    across = max(2, round(math.sqrt(robots / 10)))
    cells = [
        {"name": f"ap_{i}_{j}", "x_m": 30 * i + 17.5, "y_m": 30 * j + 15.5, "z_m": 6}
        | {"channel": _CHANNELS[i % 3 + 3 * (j % 3)]}
        for i in range(across)
        for j in range(across)
    ]
    floor = {"cells": cells, "site.columns": 30 * across, "site.rows": 30 * across}
    return "warehouse_wifi", floor | {"traffic.uplink_bps": 2e5, "traffic.downlink_bps": 2e4}


@functools.cache
def _radio_map(robots: int) -> tuple[str, Keys]:
    """That Wi-Fi, with a radio map of its own channel."""
    preset, keys = _wifi(robots)
    scenario: Any = load_scenario(preset, keys)
    axis_m = np.arange(0.0, scenario.site.columns + 1, _MAP_STEP_M)
    place_m = np.stack([*np.meshgrid(axis_m, axis_m), np.zeros((len(axis_m),) * 2)], axis=-1)
    cell_m = np.array([(cell.x_m, cell.y_m, cell.z_m) for cell in scenario.cells])
    gain = np.moveaxis(make_channel(scenario).mean_gain(place_m, cell_m), -1, 0)
    levels = {"cell": [cell.name for cell in scenario.cells], "rx_dbm": 20 + to_db(gain)}
    file = Path(_FILES.name, f"{robots}.npz")
    np.savez(file, version=1, power_dbm=20, x_m=axis_m, y_m=axis_m, **levels)
    return preset, keys | {"radio.channel": "radio_map", "radio.map": file}


def _cellular(robots: int) -> tuple[str, Keys]:
    """For over 5 robots, a cell that stands still for every ten, on three carriers."""
    if robots <= 5:
        return "disaster_lte", {}
    keys = _region(robots // 10)
    keys["cells"] = [
        each | {"z_m": 14, "channel": 1 + n % 3} for n, each in enumerate(keys["cells"])
    ]
    standing = {"fleet.robots": [], "mobility.place_cells": False, "events": []}
    return "disaster_lte", keys | standing | {"traffic.uplink_bps": 2e5}


KINDS = {
    "disaster": _disaster,
    "warehouse": _warehouse,
    "wifi": _wifi,
    "radio_map": _radio_map,
    "cellular": _cellular,
}


def scenario_of(kind: str, robots: int, **overrides: Any) -> Any:
    preset, keys = KINDS[kind](robots)
    return load_scenario(preset, {**keys, "fleet.size": robots, "seed": 2000, **overrides})
