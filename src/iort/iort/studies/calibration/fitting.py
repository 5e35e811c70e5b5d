"""Calibrates a scenario from a survey: its new cells' places, its radio map and its law."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from iort.errors import InputError
from iort.scenario.embedded.radio_map import RadioMap, held_radio_map
from iort.scenario.keys import Scenario
from iort.studies.calibration.mapping import fit_map
from iort.studies.calibration.new_cells import wifi_channels, with_cells_at, with_rsrp_references
from iort.studies.calibration.path_loss import SAME_PLACE_M, LawFit, fit_law
from iort.studies.calibration.squares import UNHEARD, Squares, square_of
from iort.studies.calibration.survey import Survey

LEAST_PLACES = 30
_HIGHEST_FLIGHT_M = 300.0  # of the aerial vehicles of TR 36.777


@dataclass(frozen=True, kw_only=True)
class Calibration:
    metrics: dict[str, Any]  # as `--json` prints them
    scenario: Scenario  # whose channel is the radio map
    radio_map: RadioMap
    law: LawFit
    folder: Path | None = None  # where it was written


def refuse_uninformative(survey: Survey) -> None:
    places = square_of(survey.position_m * (1, 1, 0), SAME_PLACE_M).max(initial=-1) + 1
    if places < LEAST_PLACES:
        in_degrees = len(np.unique(survey.position_m, axis=0)) >= LEAST_PLACES and not survey.datum
        raise InputError(
            f"is too small to fit: it has levels from {places} different places. "
            f"Survey at least {LEAST_PLACES}."
            + " If x and y are in degrees, head them longitude and latitude."
            * in_degrees
        )
    if not np.ptp(survey.rx_dbm):
        level_dbm = survey.rx_dbm[0]
        raise InputError(f"is too flat to fit: every rx_dbm is {level_dbm:g}. Check the radio.")
    if np.median(survey.rx_dbm) > 0:
        raise InputError("most of its levels are above 0 dBm. Check their unit and sign.")


def _rows_off_the_map(scenario: Scenario, survey: Survey) -> int:
    """Refuses a survey whose places are plainly in another frame than the site."""
    place_m, lowest_m = survey.position_m[:, :2], survey.position_m[:, 2].min()
    if survey.new_cells and lowest_m > _HIGHEST_FLIGHT_M:
        raise InputError(
            f"its lowest z is {lowest_m:g} m, which looks like an altitude above the sea. Give "
            "heights above the ground, or leave them out with --column z=."
        )
    if not (site_map := scenario.site.map):
        return 0
    low_m, high_m = np.reshape(site_map.bounds_m, (2, 2))
    on_map = np.count_nonzero(((low_m <= place_m) & (place_m <= high_m)).all(axis=1))
    if on_map < min(LEAST_PLACES, len(place_m) / 2):
        raise InputError(
            f"only {on_map} of its {len(place_m)} levels lie on the map, which spans "
            "({:g}, {:g}) to ({:g}, {:g}). Give places in the map's frame.".format(*low_m, *high_m)
        )
    return len(place_m) - int(on_map)


def calibrate(scenario: Scenario, survey: Survey) -> Calibration:
    """The survey's new cells are the last of the scenario's, and their places are not known."""
    refuse_uninformative(survey)
    off_map_rows = _rows_off_the_map(scenario, survey)
    scenario = with_rsrp_references(scenario) if survey.is_rsrp else scenario
    new = range(len(scenario.cells) - len(survey.new_cells), len(scenario.cells))
    squares, unheard = Squares(), len(survey.unheard_m)
    squares.add(survey.position_m, survey.cell, survey.rx_dbm)
    squares.add(survey.unheard_m, np.full(unheard, UNHEARD), np.full(unheard, np.nan))
    mapped = fit_map(scenario, squares, new)
    channels = wifi_channels(scenario, survey)
    scenario = with_cells_at(scenario, mapped.source_m, channels)
    law = fit_law(scenario, survey)
    radio = replace(law.radio, channel="radio_map", map=held_radio_map(mapped.radio_map))
    metrics = {
        **law.metrics,
        "rows": len(survey.cell),
        "unheard_rows": survey.unheard_rows,
        "placeholders_dbm": survey.placeholders_dbm,
        "unplaced_rows": survey.unplaced_rows,
        "outlier_rows": survey.outlier_rows,
        "off_map_rows": off_map_rows,
        "lowest_z_m": round(float(survey.position_m[:, 2].min()), 2),
        "access": scenario.radio.access,
        "left_out_rows": survey.left_out,
        "unread_columns": list(survey.unread_columns),
        "new_cells": [scenario.cells[index].name for index in new],
        "cells_on_default_channel": [scenario.cells[i].name for i in new if i not in channels],
        "unmapped_cells": [c.name for c in scenario.cells if c.name not in mapped.radio_map.cell],
        "map_square_m": round(mapped.square_m, 2),
        "map_held_out_rmse_db": round(mapped.held_out_rmse_db, 2),
    }
    return Calibration(
        metrics=metrics,
        scenario=replace(scenario, radio=radio),
        radio_map=mapped.radio_map,
        law=law,
    )
