"""What a robot is allowed to do, kept on board, and the station's orders that change it."""

import uuid
from dataclasses import dataclass
from typing import Any

from iort.deployment.state_file import StateFile
from iort.errors import InputError, likely_fix

ACTIONS = ("arm_radio", "arm_motion", "disarm", "stop", "clear")
ALWAYS_OBEYED = ("stop", "disarm")  # these only take away, so they never expire
PERMISSION_LIFE_S = 2.0  # the others do, or a mended link could start a robot
_STATUS_LIFE_S = 2.0


def confirms(status: Any, action: str) -> bool:
    """Whether a robot's status shows `action` done."""
    return {
        "arm_radio": status.radio_armed,
        "arm_motion": status.motion_armed,
        "disarm": not (status.radio_armed or status.motion_armed),
        "stop": status.stopped,
        "clear": not status.stopped,
    }[action]


class Arming:
    """Starts unarmed. An order that grants something must quote the present `token`."""

    def __init__(self, file: StateFile) -> None:
        self._file = file
        self.radio_armed = self.motion_armed = False
        self.stopped = file.damaged or bool(file.values.get("stopped"))
        self.token = uuid.uuid4().hex
        file.update(stopped=self.stopped)

    def obey(self, action: str, token: str, *, can_move: bool) -> None:
        if action not in ACTIONS or (action not in ALWAYS_OBEYED and token != self.token):
            return
        if action == "arm_radio":
            self.radio_armed = True
        elif action == "arm_motion":
            self.motion_armed |= can_move and not self.stopped
        elif action == "disarm":
            self.radio_armed = False
            self.disarm_motion()
        elif action == "stop":  # it stays served
            self.stopped = True
            self.disarm_motion()
        elif self.stopped:
            self.stopped = False
            self.disarm_motion()

    def disarm_motion(self) -> None:
        self.motion_armed, self.token = False, uuid.uuid4().hex

    def save(self) -> None:
        """Apart from `obey`, so that a slow disk never delays the zero command."""
        if self.stopped != self._file.values["stopped"] or self._file.problem:
            self._file.update(stopped=self.stopped)


@dataclass(frozen=True)
class _Pending:
    token: str  # the robot's, when the order was given
    expires_s: float


class OrderBook:
    """The station's orders, each repeated until its robot confirms it. Stops survive a restart."""

    def __init__(self, robots: tuple[str, ...], file: StateFile) -> None:
        self.robots, self._file = robots, file
        self._statuses: dict[str, tuple[Any, float]] = {}
        stopping = robots if file.damaged else file.values.get("stopping", ())
        self._pending = {(r, "stop"): _Pending("", float("inf")) for r in stopping if r in robots}

    def give(self, action: str, robot: str, now_s: float) -> tuple[list[str], list[str]]:
        """The robots that will be told, and why each other one will not. No `robot` is all."""
        if robot and robot not in self.robots:
            raise InputError(f"no robot is called '{robot}'. {likely_fix(robot, self.robots)}")
        told, refusals = [], []
        for name in (robot,) if robot else self.robots:
            status = self.status(name, now_s)
            if reason := self._why_not(action, name, status):
                refusals.append(f"{name}: {reason}")
                continue
            for other in _overruled_by(action):
                self._pending.pop((name, other), None)
            life_s = float("inf") if action in ALWAYS_OBEYED else PERMISSION_LIFE_S
            self._pending[name, action] = _Pending(status.token if status else "", now_s + life_s)
            told.append(name)
        return told, refusals

    def hear(self, status: Any, now_s: float) -> None:
        if status.robot not in self.robots:
            return
        self._statuses[status.robot] = (status, now_s)
        for action in ACTIONS:
            order = self._pending.get((status.robot, action))
            # An unchanged token is a status from before the stop, which a clear may yet undo.
            news = order and (action not in ALWAYS_OBEYED or status.token != order.token)
            if news and confirms(status, action):
                del self._pending[status.robot, action]

    def status(self, robot: str, now_s: float) -> Any:
        """None for a robot that has not been heard lately."""
        status, heard_s = self._statuses.get(robot, (None, now_s))
        return status if now_s - heard_s < _STATUS_LIFE_S else None

    def due(self, now_s: float) -> list[tuple[str, str, str]]:
        """The robot, action and token of each order to send now."""
        self._pending = {key: o for key, o in self._pending.items() if o.expires_s > now_s}
        return [(robot, action, order.token) for (robot, action), order in self._pending.items()]

    def unconfirmed_stops(self) -> list[str]:
        return sorted(robot for robot, action in self._pending if action == "stop")

    def save(self) -> None:
        if (stopping := self.unconfirmed_stops()) != self._file.values.get("stopping"):
            self._file.update(stopping=stopping)

    def _why_not(self, action: str, robot: str, status: Any) -> str:
        if action in ALWAYS_OBEYED:
            return ""
        if status is None:
            return "it is not being heard. Is `iort robot` running on it?"
        if action == "arm_motion" and (status.stopped or (robot, "stop") in self._pending):
            return "it is stopped. Run `iort clear` first."
        return status.why_not_motion if action == "arm_motion" else ""


def _overruled_by(action: str) -> tuple[str, ...]:
    return {
        "stop": ("arm_motion", "clear"),
        "disarm": ("arm_motion", "arm_radio"),
        "clear": ("stop",),
    }.get(action, ("disarm",))
