"""`iort.calibrate`."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from iort.api.arguments import Out, changes, folder_of
from iort.errors import InputError
from iort.results.folder import fresh_folder, refuse_taken
from iort.scenario.embedded.radio_map import RADIO_MAP_FILE, RadioMapFile
from iort.scenario.loading import Source, load_scenario
from iort.studies.calibration import fitting
from iort.studies.calibration.columns import Named
from iort.studies.calibration.folder import write_calibration
from iort.studies.calibration.new_cells import datum_in, surveyed_scenario, with_new_cells
from iort.studies.calibration.survey import read_survey


def calibrate(
    scenario: Source | None = None,
    survey: str | Path | None = None,
    *,
    columns: Named | None = None,
    new_cells: bool = False,
    pose_topic: str | None = None,
    signal_topic: str | None = None,
    overrides: Mapping[str, Any] | None = None,
    out: Out = None,
    **shortcuts: Any,
) -> fitting.Calibration:
    """Fits a radio map and the log-distance law to a survey: a CSV file or a bag.

    Called with the survey alone, it makes a scenario for it. `columns` gives the heading of any
    role, such as x, latitude, cell or level. `new_cells` adds the cells that the scenario lacks,
    whose rows are otherwise left out. The other arguments are those of `simulate`.

    The result has the fit's `metrics`, the `radio_map`, and the calibrated `scenario`.
    """
    if survey is None and isinstance(scenario, str | Path):
        scenario, survey = None, scenario
    if survey is None:
        raise InputError("name a survey: a CSV file or a bag.")
    path, changed = Path(survey).expanduser(), changes(overrides, shortcuts)
    if scenario is None and path.suffix.lower() in (".yaml", ".yml"):
        raise InputError(f"{path}: is not a survey. Name one after it, or a bag by its folder.")
    given = None if scenario is None else load_scenario(scenario, changed)
    if out:
        refuse_taken(folder_of(out), None)
    topics = {"pose_topic": pose_topic, "signal_topic": signal_topic}
    datum = None if given else datum_in(changed)
    rows = read_survey(path, given, columns=columns, new_cells=new_cells, datum=datum, **topics)
    try:
        fitting.refuse_uninformative(rows)
        former = (
            with_new_cells(given, rows) if given else surveyed_scenario(rows, path.stem, changed)
        )
        calibration = fitting.calibrate(former, rows)
    except InputError as error:
        raise InputError(f"{survey}: {error}") from None
    if not out:
        return calibration
    with fresh_folder(folder_of(out), f"calibrate_{former.name}") as folder:
        if lacking := write_calibration(folder, calibration, former):
            logging.getLogger("iort").warning(lacking)
    radio = replace(calibration.scenario.radio, map=RadioMapFile.of(folder / RADIO_MAP_FILE))
    return replace(calibration, scenario=replace(calibration.scenario, radio=radio), folder=folder)
