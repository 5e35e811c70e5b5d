"""The commented scenario that `iort init` writes, from its setting's and its access's parts."""

import json
import math
import os
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from string import Template

import numpy as np

from iort.core.arrays import Floats
from iort.errors import InputError, likely_fix
from iort.runtime.setting import setting_named
from iort.scenario.embedded.map_file import read_map
from iort.scenario.embedded.occupancy_map import OccupancyMap
from iort.scenario.loading import load_scenario
from iort.scenario.reading import path_from
from iort.scenario.sections import WALL_LOSS_DB
from iort.scenario.settings import access_names

_ACCESS_ON_A_MAP = "wifi"  # what nearly every real building has
_INDOOR_RADIUS_M = 0.25
_INDOOR_TILE_M = 0.9
_FLOOR_M2_PER_ACCESS_POINT = 250  # as offices are planned at 5 GHz
_MOST_ACCESS_POINTS = 64
_MOST_PLACES = 50_000  # among which the cells' are chosen
_GROUND_M2_PER_BASE_STATION = 260_000  # about 500 m apart
_CHANNELS = (36, 40, 44, 48)  # at 5 GHz, and allowed indoors nearly everywhere
_FLOOR_M2_PER_ROBOT = 12
# The macro station is at (0, 0), which on a map is an arbitrary place, perhaps far away.
_WIRED_BACKHAUL_BPS_HZ = 100


def write_starter(
    file: Path, setting: str, map_file: Path | None, access: str | None = None
) -> None:
    choices = access_names(setting)
    access = (access or (_ACCESS_ON_A_MAP if map_file else choices[0])).lower()
    if access not in choices:
        raise InputError(f"--access: a {setting} has no '{access}'. {likely_fix(access, choices)}")
    if map_file is None:
        values = {"map": "null", "wall_loss_db": 0, **setting_named(setting).starter}
        outline_m = load_scenario(setting).site.outline_m
        x_m, y_m = np.linspace(outline_m.min(axis=0), outline_m.max(axis=0), 40).T
        places_m = np.dstack(np.meshgrid(x_m, y_m)).reshape(-1, 2)
        values["access_points"] = _access_points(places_m, 4)
        values["base_stations"] = _base_stations(places_m, np.ptp(x_m) * np.ptp(y_m))
    else:
        values = _on_map(path_from(Path(), map_file), file.parent)
    network = _filled("access", f"starter_{access}", values).rstrip()
    text = _filled(setting, "starter", values | {"network": network})
    try:
        with file.open("x", encoding="utf-8") as written:
            written.write(text)
    except FileExistsError:
        raise InputError(f"{file} exists, and is left as it is. Name another file.") from None
    except OSError as error:
        raise InputError(f"{file}: cannot write there: {error.strerror}.") from None


def _filled(package: str, name: str, values: Mapping[str, object]) -> str:
    template = files(f"iort.{package}").joinpath(f"assets/{name}.yaml.in")
    return Template(template.read_text(encoding="utf-8")).substitute(values)


def _on_map(map_file: Path, folder: Path) -> dict[str, object]:
    """Small, slow robots, and two places on the main floor, a quarter in from either end."""
    from iort.site.clearance import clearance_of  # it brings scipy

    site_map = read_map(map_file)
    clearance, tile_m = clearance_of(site_map), _tile_m(site_map)
    floor = clearance.main_floor(2 * _INDOOR_RADIUS_M)
    if not floor.any():
        raise InputError(f"{map_file}: no free floor is 1 m wide. Check resolution and negate.")
    corners = np.flatnonzero(floor)
    places_m = clearance.position_m(corners[:: math.ceil(len(corners) / _MOST_PLACES)])
    middles_m = _middles_m(places_m, 2)
    floor_m2 = floor.sum() * clearance.side_m**2
    room_for = floor_m2 / _FLOOR_M2_PER_ROBOT
    return {
        "map": json.dumps(os.path.relpath(map_file, folder), ensure_ascii=False),
        "robots": int(np.clip(room_for, 1, 5)),
        "radius_m": _INDOOR_RADIUS_M,
        "tile_m": tile_m,
        "speed_mps": round(tile_m / math.ceil(tile_m), 6),
        "speed_kmh": 3,
        "drone_share": 0,
        "min_distance_m": 1,
        "wall_loss_db": WALL_LOSS_DB,
        "access_points": _access_points(places_m, math.ceil(floor_m2 / _FLOOR_M2_PER_ACCESS_POINT)),
        "base_stations": _base_stations(places_m, floor_m2),
        "backhaul_bps_hz": _WIRED_BACKHAUL_BPS_HZ,
        **dict(zip(("x1", "y1", "x2", "y2"), np.round(middles_m, 2).ravel().tolist(), strict=True)),
    }


def _middles_m(places_m: Floats, count: int) -> list[Floats]:
    """The middle place of each of `count` equal parts, cut across their longer sides."""
    if count == 1 or len(places_m) == 1:
        return [places_m[np.abs(places_m - places_m.mean(axis=0)).sum(axis=1).argmin()]] * count
    in_order = np.argsort(places_m[:, np.ptp(places_m, axis=0).argmax()], kind="stable")
    first, rest = np.split(places_m[in_order], [math.ceil(len(places_m) * (count // 2) / count)])
    return _middles_m(first, count // 2) + _middles_m(rest, count - count // 2)


def _access_points(places_m: Floats, count: int) -> str:
    """As items of a YAML list. Each takes the channel whose nearest user is farthest away."""
    users_m: dict[int, list[Floats]] = {channel: [] for channel in _CHANNELS}
    lines = []
    for number, place_m in enumerate(_middles_m(places_m, min(count, _MOST_ACCESS_POINTS)), 1):
        nearest_m = [
            min((math.dist(place_m, m) for m in used), default=np.inf) for used in users_m.values()
        ]
        users_m[channel := _CHANNELS[np.argmax(nearest_m)]].append(place_m)
        place = "x_m: {:.2f}, y_m: {:.2f}".format(*place_m)
        lines.append(f"  - {{name: ap_{number}, {place}, z_m: 2.5, channel: {channel}}}")
    return "\n".join(lines)


def _base_stations(places_m: Floats, area_m2: float) -> str:
    """As items of a YAML list."""
    count = min(math.ceil(area_m2 / _GROUND_M2_PER_BASE_STATION), _MOST_ACCESS_POINTS)
    return "\n".join(
        f"  - {{name: cell_{number}, x_m: {x_m:.2f}, y_m: {y_m:.2f}, z_m: 10}}"
        for number, (x_m, y_m) in enumerate(_middles_m(places_m, count), 1)
    )


def _tile_m(site_map: OccupancyMap) -> float:
    """Whole pixels, so that on a coarse map the tiles line up with every door at once."""
    pixels = math.ceil(_INDOOR_TILE_M / site_map.resolution_m - 1e-6)
    return round(pixels * site_map.resolution_m, 6)
