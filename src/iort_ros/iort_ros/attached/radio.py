"""The `radio` node of `iort attach`: slots follow the user's clock, and never hold it up."""

import json
import pkgutil
import time
from collections import deque
from dataclasses import replace
from typing import Any

from builtin_interfaces.msg import Time
from std_msgs.msg import String

from iort.allocator import Allocator
from iort.core.slot import LATE, Links, Poses
from iort.deployment.checks import refuse_unlocated
from iort.deployment.slot_counter import SlotCounter
from iort.runtime.setting import Stage
from iort_ros import sim_topics, topics
from iort_ros.attached.fleet import Fleet
from iort_ros.attached.neighbours import refuse_neighbours
from iort_ros.exchange import Exchange
from iort_ros.link_diagnostics import LinkDiagnostics
from iort_ros.polling import PolledClock, Poller
from iort_ros.process import every
from iort_ros.radio import RadioNode
from iort_ros.real.station_node import StationNode
from iort_ros.wire import to_message

_TICK_S = 0.01  # between readings of the clock
_SURVEY_S = 1.0
_DISCOVERY_S = 2.0  # for robots to be found, so that a start is not a list of faults
_LOADING_S = 15.0  # a simulator that starts with iort may take this long to publish /clock
_FIRST_POSE_S = 1.0  # of the run's time, since a simulator's first poses follow its first steps
_LAGGING_S, _LONGEST_LAG_S = 2.0, 30.0  # of the run's time


class AttachedRadioNode(RadioNode, StationNode):
    """It follows /clock with `use_sim_time`, and else the wall clock."""

    def make_stage(self) -> tuple[Stage[Poses, Links], Allocator[Any, Any] | None]:
        refuse_unlocated(self.scenario)
        if self.access.shared:  # it allows for absent robots without the station's part
            return super().make_stage()
        return pkgutil.resolve_name(self.access.station_radio)(self.scenario, False), None

    def listen(self) -> None:
        self._simulated = self.get_parameter("use_sim_time").value
        self._poller = Poller(self)
        self._fleet = Fleet(self, self._poller, self.setting.roster(self.scenario).start)
        self._counter = SlotCounter(self.scenario.slot_s)
        self._followed_clock = PolledClock(self._poller, simulated=self._simulated)
        self._backlog: deque[tuple[Poses, int]] = deque()  # each with its time on the clock
        self._started = self._opening = self._awaiting = self._was_late = False
        self._made_s = self._opened_s = time.monotonic()
        self._offset_ns: int | None = None  # the clock less the run's time
        self._own_links = self.own_copy(topics.LINKS).publisher(self)
        self._link_diagnostics = LinkDiagnostics(self)
        self._slot_clock = sim_topics.SLOT_CLOCK.publisher(self)
        self._clock_events = topics.CLOCK_EVENTS.publisher(self)
        sim_topics.RECORDED.subscribe(self, self._on_recorded)
        self._commands_robots = refuse_neighbours(self)
        every(self, _TICK_S, self._on_tick)
        every(self, _SURVEY_S, self._survey)

    def _on_recorded(self, slots: Any) -> None:
        self._recorded_slots = slots.data

    def _on_tick(self) -> None:
        clock_ns = self._followed_clock.read_ns()
        if clock_ns is None or not (self._started or self._may_start()):
            return
        self._started, counter = True, self._counter
        if slots := counter.advance(clock_ns):
            slot_ns = round(self.scenario.slot_s * 1e9)
            for n, poses in enumerate(self._fleet.advance(slots), start=1 - slots):
                self._backlog.append((poses, counter.slot_start_ns + n * slot_ns))
        elif counter.jump_s:
            self._fleet.on_reset()
        self._open_due_slots()

    def _awaited_policies(self) -> list[Exchange]:
        return [each for each in super()._awaited_policies() if each.client == self.role]

    def _may_start(self) -> bool:
        if not (self._recorder_keeps_up() and self._everyone_is_here()):
            return False
        discovered = time.monotonic() > self._made_s + _DISCOVERY_S
        return discovered or (not self._commands_robots and self._fleet.all_have_appeared())

    def _open_due_slots(self) -> None:
        """Slots that came in a burst wait their turn, so that none is late through no fault."""
        if self._opening:  # a radio that needs no action reports from within `open_slot`
            return
        self._opening = True
        if (lag_s := len(self._backlog) * self.scenario.slot_s) > _LAGGING_S:
            self.health.report("pace", "the simulation runs faster than iort", for_s=2)
        if lag_s > _LONGEST_LAG_S:
            self._backlog = deque([self._backlog[-1]])
        while self._backlog and self._may_open():
            poses, clock_ns = self._backlog.popleft()
            time_s = self.opened_slots * self.scenario.slot_s
            self._publish_clock(time_s, clock_ns)
            self._client.stop_waiting()
            self._awaiting, self._opened_s = True, time.monotonic()
            self.open_slot(replace(poses, time_s=time_s))
        self._opening = False

    def _may_open(self) -> bool:
        """An allocator has a slot of wall-clock time, unless it has just missed that."""
        overdue = self._was_late or time.monotonic() > self._opened_s + self.scenario.slot_s
        return (overdue or not self._awaiting) and self._recorder_keeps_up()

    def _publish_clock(self, time_s: float, clock_ns: int) -> None:
        if not self._simulated or self.opened_slots == self.scenario.slots:
            return
        sec, nanosec = divmod(clock_ns, 10**9)
        self._slot_clock.publish(sim_topics.CLOCK.type(clock=Time(sec=sec, nanosec=nanosec)))
        before_ns = self._offset_ns
        self._offset_ns = clock_ns - self.opened_slots * round(self.scenario.slot_s * 1e9)
        if before_ns is None:
            what = "the run starts"
        elif self._offset_ns < before_ns:
            what = "the simulation was reset"
        elif self._offset_ns > before_ns:
            what = f"{(self._offset_ns - before_ns) / 1e9:g} s were skipped"
        else:
            return
        words = f"{what}, and /clock reads {clock_ns / 1e9:.3f} s"
        self._clock_events.publish(String(data=json.dumps([time_s, words])))
        self.get_logger().info(words)

    def report(self, links: Links, **about_action: Any) -> None:
        super().report(links, **about_action)
        self._own_links.publish(to_message(links, topics.LINKS.type, **about_action))
        self._link_diagnostics.add(links)
        self._awaiting, self._was_late = False, links.fault == LATE
        self._open_due_slots()

    def _survey(self) -> None:
        problems = {f"{name} pose": problem for name, problem in self._fleet.survey().items()}
        if self.opened_slots * self.scenario.slot_s < _FIRST_POSE_S:
            problems = {}
        if self._simulated and (self._started or time.monotonic() > self._made_s + _LOADING_S):
            problems["clock"] = self._clock_problem()
        for part, problem in problems.items():
            self.health.report_change(part, problem)

    def _clock_problem(self) -> str:
        if self._followed_clock.read_ns() is None:
            return "nothing has come on /clock. Bridge it, or follow the wall clock"
        publishers = self.count_publishers(sim_topics.CLOCK.name)
        return f"{publishers} nodes publish /clock. Keep one" if publishers > 1 else ""

    def destroy_node(self) -> None:
        self._poller.close()
        super().destroy_node()
