"""The station's `mobility` node, which alone commands robots, and takes the operator's orders."""

import math
import pkgutil
import sys
import time
from dataclasses import asdict
from functools import partial
from typing import Any, cast

from iort_msgs.srv import Command

from iort.access.shared_keys import SharedScenario
from iort.core.slot import Links, Motion
from iort.core.state_file import StateFile
from iort.deployment.agreement import radio_ids
from iort.deployment.arming import ACTIONS
from iort.deployment.dispatcher import Dispatcher
from iort.deployment.pilot import PERIOD_S
from iort.deployment.ros_domain import callers_domain
from iort.deployment.stop_line import StopLine
from iort.errors import InputError
from iort.runtime.setting import Stage
from iort_ros import topics
from iort_ros.mobility import MobilityNode
from iort_ros.process import every
from iort_ros.real.base import Base
from iort_ros.real.station_node import StationNode
from iort_ros.wire import to_message

_LONGEST_QUIET_S = 0.2  # between slots, robots still need their clocks quoted


class StationMobilityNode(MobilityNode, StationNode):
    goal_life_s = 10.0

    def __init__(self, **options: Any) -> None:
        self._file = StateFile(f"station-{callers_domain()}")
        super().__init__(**options)
        self._dispatcher = Dispatcher(self.scenario, self._file, self.run)
        self._book = self._dispatcher.book
        self._stop_line = StopLine()
        self._radio_ids = [*radio_ids(self.scenario), -1]  # the last is for cell -1
        self._links: Any = topics.LINKS.type(slot=-1)
        self._measurements: Any = None
        if self.access.shared:
            topics.MEASUREMENTS.subscribe(self, self._on_measurements)
        self._commanded_s = -math.inf
        # For zeros alone, where a robot's own node may be dead.
        driven = (robot for robot in self.scenario.fleet.members() if robot.motion != "self")
        self._bases = {robot.name: Base(self, robot) for robot in driven}
        self._lost: set[str] = set()
        self._zero(self._book.unconfirmed("stop"))
        self._orders, self._commands = (t.publisher(self) for t in (topics.ORDERS, topics.COMMANDS))
        self._own_motion = self.own_copy(topics.MOTION).publisher(self)
        topics.STATUS.subscribe_best_effort(
            self, lambda status: self._book.hear(status, time.monotonic())
        )
        for action in ACTIONS:
            self.create_service(Command, f"iort/{action}", partial(self._on_command, action))
        every(self, PERIOD_S, self._on_timer)
        every(self, _LONGEST_QUIET_S, self._report)

    def make_stage(self) -> Stage[Links, Motion]:
        stage = pkgutil.resolve_name(self.setting.station_mobility)(self.scenario, self._file)
        self._note_armed = getattr(stage, "note_armed", None)
        return stage

    def _on_links(self, message: Any) -> None:
        if message.slot > self._links.slot:  # else it is from a bag that holds hidden topics
            self._links = message
            super()._on_links(message)

    def _on_measurements(self, message: Any) -> None:
        if not self._measurements or message.slot > self._measurements.slot:
            self._measurements = message

    def _assignments(self) -> dict[str, Any]:
        """On shared access the links say what is, and the measurements what is asked."""
        links, robots = self._links, len(self._links.robot)
        cell, subchannel, power_w, scan = links.cell, links.subchannel, links.power_w, None
        if self.access.shared:
            cell = subchannel = [-1] * robots
            power_w = [cast(SharedScenario, self.scenario).max_power_w] * robots
            if asked := self._measurements:
                cell, power_w, scan = asked.asked_cell, asked.asked_power_w, asked.asked_scan
        return {
            "cell_id": [self._radio_ids[each] for each in cell],
            "subchannel": subchannel,
            "power_w": power_w,
            "scan": scan or [False] * robots,
        }

    def _move(self, motion: Motion, **about_action: Any) -> None:
        self._command(
            slot=motion.slot,
            velocity_mps=motion.velocity_mps.ravel().tolist(),
            target_m=motion.target_m.ravel().tolist(),
            **self._assignments(),
        )
        super()._move(motion, **about_action)
        self._own_motion.publish(to_message(motion, topics.MOTION.type, **about_action))

    def _command(self, slot: int = -1, **fields: Any) -> None:
        self._commanded_s = time.monotonic()
        header = self._dispatcher.header(self._commanded_s)
        self._commands.publish(topics.COMMANDS.type(slot=slot, **header, **fields))

    def _on_command(self, action: str, request: Any, response: Any) -> Any:
        try:
            response.robots, response.refusals = self._give(action, request.robot)
        except InputError as error:
            response.refusals = [str(error)]
        return response

    def _give(self, action: str, robot: str) -> tuple[list[str], list[str]]:
        told, refusals = self._book.give(action, robot, time.monotonic())
        self._repeat_orders()
        if action == "stop":
            self._zero(told)
        self._book.save()
        return told, refusals

    def _zero(self, robots: list[str]) -> None:
        for robot in self._bases.keys() & robots:
            self._bases[robot].stop()

    def _repeat_orders(self) -> None:
        for order in self._book.due(time.monotonic()):
            self._orders.publish(topics.ORDERS.type(sender=self.run, **asdict(order)))

    def _on_timer(self) -> None:
        for robot in set(self._stop_line.calls()) & {"", *self._book.robots}:
            self._give("stop", robot)
        self._repeat_orders()
        now_s = time.monotonic()
        lost = self._dispatcher.lost(now_s)
        armed = {each for each in self._dispatcher.armed() if not self._book.withholds_motion(each)}
        self._zero(list(lost - self._lost))
        self._lost = lost
        for robot, base in self._bases.items():
            if robot in armed - lost:  # its own node drives it again
                base.zeros_due = 0
            base.release()
        if self._note_armed:
            self._note_armed(armed)
        if now_s - self._commanded_s > _LONGEST_QUIET_S:
            self._command()
        self._book.save()

    def _report(self) -> None:
        now_s, waiting = time.monotonic(), ", ".join(self._book.unconfirmed("stop"))
        unknown = ", ".join(sorted(self._book.board.robots(now_s) - set(self._book.robots)))
        self.health.report("stop", waiting and f"not yet confirmed by {waiting}")
        self.health.report("fleet", unknown and f"the station's scenario lacks {unknown}")
        self.health.report("station's state file", self._file.problem, error=True)
        for robot in self._book.robots:
            radio, motion = self._dispatcher.objections(robot, now_s)
            self.health.report(f"{robot} identity", radio or motion, error=True)

    def destroy_node(self) -> None:
        if sys.exception() is None:  # after a crash, a restart resumes
            self._book.end()
            for _ in range(3):
                self._command(ended=True)
                time.sleep(PERIOD_S / 2)
        super().destroy_node()
