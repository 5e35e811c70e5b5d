"""Makes the scenario that a survey needs: a site if there is none, and the cells that it adds."""

import math
import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from iort.access.wifi.keys import WifiScenario
from iort.access.wifi.phy import BANDS_GHZ, RUNS, ChannelKeys
from iort.core.arrays import Floats
from iort.errors import InputError
from iort.scenario.deployment_keys import Datum
from iort.scenario.embedded.occupancy_map import FREE, MAX_COORDINATE_M, OccupancyMap, packed
from iort.scenario.keys import Scenario
from iort.scenario.loading import load_scenario
from iort.scenario.schema import plain
from iort.site.open_ground import OpenGround
from iort.studies.calibration.cell_names import name_of, radio_id_of
from iort.studies.calibration.survey import Survey

_LEAST_MARGIN_M = 3.0
_PIXELS_ALONG = 400
_ROBOT_RADIUS_M = 0.25
_FREQUENCY = re.compile(r"(\d+\.?\d*)([MG]Hz)?", re.IGNORECASE)
_MOST_GHZ = 10  # a higher frequency is in MHz


def datum_in(overrides: Mapping[str, Any]) -> Datum | None:
    own = {path: value for path, value in overrides.items() if path.split(".")[0] == "deployment"}
    return load_scenario("disaster", own).deployment.datum if own else None


def surveyed_scenario(survey: Survey, name: str, overrides: Mapping[str, Any]) -> Scenario:
    """Three ground robots among the survey's cells, on Wi-Fi or, if it logged RSRP, cellular.

    Unless `overrides` names a map, the site is a bare floor a little larger than the survey.
    """
    keys = {
        "name": name,
        "radio.access": "cellular" if survey.is_rsrp else "wifi",
        "radio.min_distance_m": 1,
        "cells": _new_cells(survey),
        "fleet": {"size": 3, "drone_share": 0, "limits": {"radius_m": _ROBOT_RADIUS_M}},
        "mobility.speed_kmh": 3,
        "deployment.datum": survey.datum,
    }
    if "site.map" not in overrides:
        keys |= {"site": _bare_floor(survey.position_m), "radio.wall_loss_db": 0}
    elif survey.datum and not datum_in(overrides):
        raise InputError(
            "has latitudes and longitudes, so it must be said where the map's (0, 0) is on Earth. "
            "Set deployment.datum.latitude_deg and deployment.datum.longitude_deg."
        )
    return load_scenario("disaster", keys | dict(overrides))


def with_new_cells(scenario: Scenario, survey: Survey) -> Scenario:
    if not survey.new_cells:
        return scenario
    if "cells" not in (values := plain(scenario)):
        raise InputError(f"--new-cells: radio.access: {scenario.radio.access} has only one cell.")
    return load_scenario(scenario, {"cells": values["cells"] + _new_cells(survey)})


def with_cells_at(
    scenario: Scenario, source_m: Mapping[int, Floats], channels: Mapping[int, dict[str, float]]
) -> Scenario:
    changes = {
        f"cells.{index}": dict(zip(("x_m", "y_m", "z_m"), _allowed_m(place_m), strict=True))
        | channels.get(index, {})
        for index, place_m in source_m.items()
    }
    return load_scenario(scenario, changes, on_board=True)


def wifi_channels(scenario: Scenario, survey: Survey) -> dict[int, dict[str, float]]:
    """The band and channel of each new cell that has a logged Wi-Fi frequency or channel."""
    if not isinstance(scenario, WifiScenario):
        return {}
    by_mhz = {
        ChannelKeys(band_ghz=band, channel=channel).centre_mhz(): (band, channel)
        for band in BANDS_GHZ[scenario.radio.standard]
        for run in RUNS.get(band, [range(1, 14)])
        for channel in run
    }
    # A number that two bands use is taken as the lower band's.
    by_number = {channel: (band, channel) for band, channel in reversed(by_mhz.values())}
    found, first = {}, len(scenario.cells) - len(survey.new_cells)
    for index, label in enumerate(survey.new_cells, start=first):
        frequency, number = (
            survey.details[role].get(label, "") for role in ("frequency", "channel")
        )
        if logged := by_mhz.get(_in_mhz(frequency)) or by_number.get(radio_id_of(number) or 0):
            found[index] = {"band_ghz": logged[0], "channel": logged[1]}
    return found


def _in_mhz(frequency: str) -> float:
    """NaN if the text is no frequency."""
    written = _FREQUENCY.fullmatch("".join(frequency.split()).replace(",", "."))
    value = float(written[1]) if written else math.nan
    return round(value * 1000) if value < _MOST_GHZ else value


def with_rsrp_references(scenario: Scenario) -> Scenario:
    """Gives each cell that has none the power of the reference signal that RSRP measures."""
    references_dbm = (scenario.cell_power_dbm() - scenario.rsrp_offset_db).round(2)
    changes = {
        f"cells.{index}.reference_power_dbm": references_dbm[index]
        for index, cell in enumerate(scenario.cells)
        if scenario.rsrp_offset_db and cell.reference_power_dbm is None
    }
    return load_scenario(scenario, changes)


def _allowed_m(place_m: Floats) -> list[float]:
    limit_m = MAX_COORDINATE_M
    return place_m.clip((-limit_m, -limit_m, 0), (limit_m, limit_m, 1000)).round(2).tolist()


def _new_cells(survey: Survey) -> list[dict[str, Any]]:
    """Until it is located, each stands where its level was highest."""
    cells, first = [], survey.cell.max() + 1 - len(survey.new_cells)
    for index, label in enumerate(survey.new_cells, start=first):
        best = np.where(survey.cell == index, survey.rx_dbm, -np.inf).argmax()
        x_m, y_m, _ = survey.position_m[best].tolist()
        cells.append(
            {"name": name_of(label), "x_m": x_m, "y_m": y_m, "radio_id": radio_id_of(label)}
        )
    return cells


def _bare_floor(position_m: Floats) -> dict[str, Any]:
    low_m, high_m = position_m[:, :2].min(axis=0), position_m[:, :2].max(axis=0)
    margin_m = max(_LEAST_MARGIN_M, 0.05 * math.dist(low_m, high_m))
    low_m = np.floor(low_m - margin_m).clip(-MAX_COORDINATE_M)
    size_m = (high_m + margin_m).clip(max=MAX_COORDINATE_M) - low_m
    side_m = min(math.ceil(size_m.max() / _PIXELS_ALONG * 10) / 10, 100)
    columns, rows = np.maximum(size_m // side_m, 1).astype(int).tolist()
    floor = OccupancyMap(
        resolution_m=side_m,
        origin_m=tuple(low_m.tolist()),
        columns=columns,
        rows=rows,
        pixels=packed(np.full((rows, columns), FREE, np.uint8)),
    )
    return {"map": floor, **OpenGround.keys_under(floor)}
