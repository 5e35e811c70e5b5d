"""Writes a survey from what real radios report, and learns a radio map from the same rows."""

from pathlib import Path
from typing import cast

import numpy as np

from iort.access.network import reference_power_dbm
from iort.access.ofdma_keys import OfdmaScenario
from iort.core.arrays import Floats
from iort.core.files import LogFile
from iort.core.units import to_db
from iort.disaster.contract import Observation
from iort.roaming import contract as shared
from iort.runtime.coverage.live_map import LEARNED_MAP_FILE
from iort.scenario.keys import Scenario
from iort.studies.calibration.learned_map import MapLearner
from iort.studies.calibration.survey import COLUMNS, MAX_SURVEY_BYTES, SURVEY_FILE

_STEP_M = 0.5  # a robot that stands still has nothing to add


class SurveyLog:
    """The file stops growing at `MAX_SURVEY_BYTES`. The learner goes on."""

    def __init__(self, scenario: Scenario, folder: Path) -> None:
        self._scenario, self.learner = scenario, MapLearner(scenario, folder / LEARNED_MAP_FILE)
        self._cells = [cell.name for cell in scenario.cells]
        self._pose_timeout_s = scenario.deployment.pose_timeout_s
        self._logged_m = np.full((len(scenario.fleet.members()), len(self._cells), 3), np.inf)
        self._file = LogFile(folder / SURVEY_FILE)
        self._file.append(",".join([*COLUMNS, "robot", "time_s"]) + "\n")

    def add(self, seen: Observation | shared.Observation, pose_age_s: Floats) -> None:
        """A row for each cell heard at a new place. Where a scan heard none, they have no level."""
        rx_dbm = self._new_levels_dbm(seen)
        logged = np.isfinite(rx_dbm)
        if isinstance(seen, shared.Observation):
            logged |= ((seen.scan_age_s == 0) & ~logged.any(axis=1))[:, None] & seen.cell_up
        logged &= np.linalg.norm(seen.position_m[:, None] - self._logged_m, axis=-1) >= _STEP_M
        robots, cells = np.nonzero(logged & (pose_age_s < self._pose_timeout_s)[:, None])
        self._logged_m[robots, cells] = seen.position_m[robots]
        self.learner.add(seen.position_m[robots], cells, rx_dbm[robots, cells])
        for robot, cell in zip(robots, cells, strict=True):
            x_m, y_m, z_m = seen.position_m[robot]
            level = f"{rx_dbm[robot, cell]:.2f}" if np.isfinite(rx_dbm[robot, cell]) else ""
            row = (
                f"{x_m:.2f},{y_m:.2f},{z_m:.2f},{self._cells[cell]},{level},"
                f"{seen.robot[robot]},{seen.time_s:.2f}\n"
            )
            if self._file.size_bytes + len(row) <= MAX_SURVEY_BYTES:
                self._file.append(row)

    def _new_levels_dbm(self, seen: Observation | shared.Observation) -> Floats:
        """[robot, cell]: -inf for a level that was not measured in this slot."""
        if isinstance(seen, shared.Observation):
            serving = seen.cell[:, None] == np.arange(len(self._cells))
            return np.where(serving | (seen.scan_age_s == 0)[:, None], seen.rssi_dbm, -np.inf)
        heard = np.count_nonzero(seen.gain, axis=-1)
        mean_gain = seen.gain.sum(axis=-1) / np.maximum(heard, 1)  # over the subchannels
        return to_db(mean_gain) + reference_power_dbm(cast(OfdmaScenario, self._scenario))

    def close(self) -> None:
        self._file.close()
