"""At the station: the operator's orders, each repeated until its robot confirms it."""

import math
import uuid
from dataclasses import dataclass

from iort.core.state_file import StateFile
from iort.deployment.arming import ACTIONS, ALWAYS_OBEYED, PERMISSION_LIFE_S
from iort.deployment.status_board import Status, StatusBoard
from iort.errors import InputError, likely_fix

_KEPT_AS = {"stop": "stopping", "disarm": "disarming"}  # in the state file


def confirms(status: Status, action: str) -> bool:
    """Whether a robot's status shows `action` done."""
    return {
        "arm_radio": status.radio_armed,
        "arm_motion": status.motion_armed,
        "disarm": not (status.radio_armed or status.motion_armed),
        "stop": status.stopped,
        "clear": not status.stopped,
    }[action]


@dataclass(frozen=True)
class PendingOrder:
    robot: str
    action: str
    # The robot's, when the order was given.
    token: str = ""
    robot_clock_s: float = 0.0


class OrderBook:
    """Stops and disarms survive any restart. `station`, its identity, survives only a crash."""

    def __init__(self, robots: tuple[str, ...], file: StateFile, run: str) -> None:
        self.robots, self._file = robots, file
        self.board = StatusBoard(run)
        self.station = str(file.values.get("station") or uuid.uuid4().hex)
        self._pending: dict[tuple[str, str], tuple[PendingOrder, float]] = {}
        for action, key in _KEPT_AS.items():
            kept = robots if file.damaged and action == "stop" else file.values.get(key, ())
            for robot in set(kept) & set(robots):
                self._pending[robot, action] = (PendingOrder(robot, action), math.inf)
        file.update(station=self.station, **self._kept())

    def give(self, action: str, robot: str, now_s: float) -> tuple[list[str], list[str]]:
        """Returns the robots that will get the order, and the reason for each that will not.

        An empty `robot` means all of them.
        """
        if robot and robot not in self.robots:
            raise InputError(f"no robot is called '{robot}'. {likely_fix(robot, self.robots)}")
        told, refusals = [], []
        for name in (robot,) if robot else self.robots:
            if reason := self._why_not(action, name, now_s):
                refusals.append(f"{name}: {reason}")
                continue
            for other in _overruled_by(action):
                self._pending.pop((name, other), None)
            status = self.board.last_status(name)
            quoted = (status.token, status.clock_s) if status else ()
            life_s = math.inf if action in ALWAYS_OBEYED else PERMISSION_LIFE_S
            self._pending[name, action] = (PendingOrder(name, action, *quoted), now_s + life_s)
            told.append(name)
        return told, refusals

    def hear(self, status: Status, now_s: float) -> None:
        if not self.board.hear(status, now_s) or self.board.shares_its_name(status.robot, now_s):
            return
        for action in ACTIONS:
            order, _ = self._pending.get((status.robot, action), (None, 0))
            # An unchanged token is a status from before the stop, which a clear may yet undo.
            is_new = order and (action not in ALWAYS_OBEYED or status.token != order.token)
            if is_new and confirms(status, action):
                del self._pending[status.robot, action]

    def due(self, now_s: float) -> list[PendingOrder]:
        """The orders to send now."""
        self._pending = {key: each for key, each in self._pending.items() if each[1] > now_s}
        return [order for order, _ in self._pending.values()]

    def unconfirmed(self, action: str) -> list[str]:
        return sorted(robot for robot, pending in self._pending if pending == action)

    def withholds_motion(self, robot: str) -> bool:
        """Whether a stop or disarm is unconfirmed. It may be lost while later commands arrive."""
        return any((robot, action) in self._pending for action in ALWAYS_OBEYED)

    def save(self) -> None:
        kept = self._kept()
        if any(self._file.values[key] != robots for key, robots in kept.items()):
            self._file.update(**kept)

    def end(self) -> None:
        """Drops this station's identity, so that every robot sees the next one as new."""
        self._file.update(station="", **self._kept())
        if self._file.problem:
            self._file.invalidate()

    def _kept(self) -> dict[str, list[str]]:
        return {key: self.unconfirmed(action) for action, key in _KEPT_AS.items()}

    def _why_not(self, action: str, robot: str, now_s: float) -> str:
        if action in ALWAYS_OBEYED:
            return ""
        status = self.board.status(robot, now_s)
        if status is None:
            return "it is not being heard. Is `iort robot` running on it?"
        if action == "arm_motion" and (status.stopped or (robot, "stop") in self._pending):
            return "it is stopped. Run `iort clear` first."
        reasons = {"arm_motion": status.why_not_motion, "arm_radio": status.why_not_radio}
        return reasons.get(action, "")


def _overruled_by(action: str) -> tuple[str, ...]:
    return {
        "stop": ("arm_motion", "clear"),
        "disarm": ("arm_motion", "arm_radio"),
        "clear": ("stop",),
    }.get(action, ("disarm",))
