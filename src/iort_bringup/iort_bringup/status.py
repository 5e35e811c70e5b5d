"""`iort status`: the diagnostics of a station or an attached run, and what real robots say."""

import json
import time
from typing import Any

from diagnostic_msgs.msg import DiagnosticStatus
from iort_msgs.srv import Command
from rich import box
from rich.console import Console
from rich.table import Table

from iort.errors import RunError
from iort_bringup.namespaces import DISCOVERY_S, checked_namespace, only_run
from iort_bringup.operating import FIND_STATION_S, NO_STATION, Listener, listening
from iort_ros import topics
from iort_ros.link_diagnostics import LINK_PREFIX

_LISTEN_S = 1.5  # diagnostics are repeated once a second
_LATECOMERS_S = 3.0


class _Observer(Listener):
    def __init__(self) -> None:
        super().__init__()
        self.fleet: list[str] = []  # as the station lists it
        self.diagnostics: dict[str, Any] = {}
        self.client = self.create_client(Command, "iort/stop")  # only a station has it
        topics.COMMANDS.subscribe_best_effort(self, self._on_commands)

    def find_attached_run(self, namespace: str | None) -> str | None:
        """Returns its namespace, or None where there is a station instead, or neither."""

        def runs() -> list[str]:
            return [
                each for each in topics.CLOCK_EVENTS.namespaces(self) if namespace in (None, each)
            ]

        def station() -> bool:
            return not namespace and self.has_station()

        self.wait(lambda: station() or bool(runs()), FIND_STATION_S)
        if self.wait(station, DISCOVERY_S) or not runs():
            return None
        return only_run(runs())

    def follow_diagnostics(self, namespace: str) -> None:
        topics.DIAGNOSTICS.of(namespace).subscribe_best_effort(self, self._on_diagnostics)

    def _on_commands(self, commands: Any) -> None:
        self.fleet = list(commands.robot)

    def _on_diagnostics(self, message: Any) -> None:
        self.diagnostics |= {f"{each.name} {each.hardware_id}": each for each in message.status}

    def has_station(self) -> bool:
        """A station that has crashed seems to keep its services, and a bag can hold commands."""
        return bool(self.fleet) and self.client.service_is_ready()

    def has_everything(self) -> bool:
        names = {each.name for each in self.diagnostics.values()}
        if not self.fleet:  # an attached run gives every link in one message
            return any(name.startswith(LINK_PREFIX) for name in names)
        return all(robot in self.statuses and LINK_PREFIX + robot in names for robot in self.fleet)


def fleet_status(namespace: str | None) -> dict[str, Any]:
    """The content of `iort status --json`."""
    namespace = namespace and checked_namespace(namespace)
    with listening(_Observer) as observer:
        attached = observer.find_attached_run(namespace)
        if namespace and attached is None:
            raise RunError(f"No attached run answered in {namespace} on this ROS domain.")
        station = attached is None and observer.has_station()
        observer.follow_diagnostics(attached or "")
        found_s = time.monotonic()
        observer.wait(observer.has_everything, _LATECOMERS_S)
        observer.wait(lambda: False, found_s + _LISTEN_S - time.monotonic())
    if not (station or observer.statuses) and attached is None:
        raise RunError(NO_STATION)
    diagnostics = observer.diagnostics.values()
    links = {each.hardware_id: each for each in diagnostics if each.name.startswith(LINK_PREFIX)}
    if attached is None:
        robots = {
            robot: _arming([*observer.statuses.get(robot, {}).values()])
            for robot in dict.fromkeys([*observer.fleet, *sorted(observer.statuses)])
        }
    else:
        robots = {robot: {} for robot in links}
    return {
        "station": station,
        "attached": attached is not None,
        "robots": {
            name: about | {"link": _link(links.get(name))} for name, about in robots.items()
        },
        "faults": [
            {
                "level": "warning" if each.level == DiagnosticStatus.WARN else "error",
                "part": each.name.removeprefix(topics.DIAGNOSTICS_PREFIX),
                "message": each.message,
            }
            for each in diagnostics
            if each.name.startswith(topics.DIAGNOSTICS_PREFIX) and each.level != DiagnosticStatus.OK
        ],
    }


def _arming(statuses: list[Any]) -> dict[str, Any]:
    """Of a robot that is not heard, nothing is known but that."""
    about: dict[str, Any] = {"heard": bool(statuses)}
    for name in ("radio_armed", "motion_armed", "stopped", "drives_itself"):
        about[name] = any(getattr(each, name) for each in statuses) if statuses else None
    return about


def _link(link: Any) -> dict[str, Any] | None:
    if link is None:
        return None
    values = {v.key: v.value if v.key == "cell" else float(v.value) for v in link.values}
    return values | {"qos_met": link.level == DiagnosticStatus.OK}


def print_status(status: dict[str, Any], *, as_json: bool) -> None:
    """Raises `RunError` afterwards if there is neither a station nor an attached run."""
    if as_json:
        print(json.dumps(status, indent=2))
    else:
        console = Console(highlight=False, markup=False, emoji=False)
        console.print(_table(status["robots"], arming=not status["attached"]))
        if status["attached"] and not status["robots"]:
            console.print("No robot is on the air. Is the simulation paused?")
        for fault in status["faults"]:
            console.print("{level}: {part}: {message}".format(**fault), soft_wrap=True)
        if not status["faults"]:
            console.print("There are no faults.")
    if not (status["station"] or status["attached"]):
        raise RunError(NO_STATION)


def _table(robots: dict[str, Any], *, arming: bool) -> Table:
    table = Table(box=box.SIMPLE_HEAD, padding=0, show_edge=False)
    for heading in ("robot", *("radio", "motion") * arming, "cell"):
        table.add_column(heading, overflow="fold")
    for heading in ("dBm", "Mbit/s", "delay ms", "QoS"):
        table.add_column(heading, justify="right", min_width=5)
    for name, robot in robots.items():
        armed = _arming_cells(robot) if arming else ()
        table.add_row(name, *armed, *_link_cells(robot["link"] or {}))
    return table


def _arming_cells(robot: dict[str, Any]) -> tuple[str, str]:
    if not robot["heard"]:
        return "not heard", "not heard"
    motion = "stopped" if robot["stopped"] else "armed" if robot["motion_armed"] else "unarmed"
    radio = "armed" if robot["radio_armed"] else "unarmed"
    return radio, "its own" if robot["drives_itself"] else motion


def _link_cells(link: dict[str, Any]) -> list[str]:
    """Goodput and delay are both ways added. A round trip that was measured goes first."""

    def total(ending: str, factor: float, decimals: int) -> str:
        values = [value for name, value in link.items() if name.endswith(ending)]
        return f"{sum(values) * factor:.{decimals}f}" if values else ""

    return [
        link.get("cell", ""),
        total("level_dbm", 1, 0),
        total("goodput_bps", 1e-6, 2),
        total("round_trip_s", 1e3, 1) or total("delay_s", 1e3, 1),
        {True: "yes", False: "no", None: ""}[link.get("qos_met")],
    ]
