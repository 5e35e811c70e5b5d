"""A radio driver that replays a run's `channels.jsonl`, and applies whatever it is asked to.

    python replay_driver.py SCENARIO ROBOT channels.jsonl

A real driver keeps these three topics, and talks to its modem in place of the log.
"""

import itertools
import json
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import rclpy
from iort_msgs.msg import Applied, Assignment, CellReport
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node

from iort.scenario.loading import load_scenario


class ReplayDriver(Node):
    def __init__(self, scenario: Any, robot: str, log: Path) -> None:
        super().__init__("radio_driver", namespace=robot)
        self._robot, self._cells = robot, scenario.cells
        self._lines = itertools.cycle(log.read_text().splitlines())
        self._reports = self.create_publisher(CellReport, "radio/report", 10)
        self._applied = self.create_publisher(Applied, "radio/applied", 10)
        self.create_subscription(Assignment, "radio/assignment", self._apply, 1)
        self.create_timer(scenario.slot_s, self._report)

    def _report(self) -> None:
        line = json.loads(next(self._lines))
        gain_db = np.array(line["gain_db"][line["robot"].index(self._robot)], dtype=float)
        rsrp_dbm = gain_db + [[cell.reference_power_dbm] for cell in self._cells]  # NaN if unheard
        ids = [cell.radio_id for cell in self._cells]
        self._reports.publish(CellReport(cell_id=ids, rsrp_dbm=rsrp_dbm.ravel().tolist()))

    def _apply(self, asked: Assignment) -> None:
        done = Applied(cell_id=asked.cell_id, subchannel=asked.subchannel, power_w=asked.power_w)
        self._applied.publish(done)


if __name__ == "__main__":
    scenario_file, robot_name, log_file = sys.argv[1:]
    rclpy.init()
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(ReplayDriver(load_scenario(scenario_file), robot_name, Path(log_file)))
