"""The poses of a fleet that iort does not drive, sampled once a slot."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from rclpy.qos import DurabilityPolicy

from iort.core.slot import Poses
from iort.deployment.localisation import Odometer
from iort.scenario.keys import Scenario, limits_of
from iort.scenario.sections import Robot
from iort_ros import topics
from iort_ros.node import ScenarioNode
from iort_ros.polling import Poller, Take
from iort_ros.real.mismatches import publisher_mismatch
from iort_ros.real.pose_reader import PoseReader
from iort_ros.real.tf_listener import Subscribe, TfListener

_SETTLING_S = 0.5  # after a reset, poses from before it may still be on their way


class _Reader(PoseReader):
    after_a_jump = "Reset the simulation, or use tf or a pose.map_frame"

    def __init__(
        self,
        scenario: Scenario,
        robot: Robot,
        clock: Callable[[], float],
        subscribe: Subscribe,
        listener: TfListener,
    ) -> None:
        super().__init__(scenario, robot, clock, subscribe, listener)
        self._limits = limits_of(robot, scenario)
        self.may_latch = robot.pose.source == "localiser"
        self.latched: bool | None = None  # None until a latched publisher has been seen
        self.restart()

    def restart(self) -> None:
        """Takes the next reading as it comes, whatever its stamp and however far it lies."""
        self._stamp_ns, self._corrected_s = 0, -math.inf
        if self._robot.pose.counts_from_start:
            self.odometer = Odometer(self._robot, self._limits, None)

    def hold(self, now_s: float) -> None:
        if -math.inf < self.time_s < now_s:
            self._keep(self.pose, now_s)


class Fleet:
    """Its time is the run's, which stands still in a pause and goes on across a reset."""

    def __init__(self, node: ScenarioNode, poller: Poller, start: Poses) -> None:
        self._node, self._poller = node, poller
        self._slot_s, self._slot, self._settled_s = node.scenario.slot_s, -1, 0.0
        self._inputs: list[tuple[Take, Callable[[bytes], None]]] = []
        self._listener = TfListener(self._subscribe, self._now_s)
        self._readers = [
            _Reader(node.scenario, robot, self._now_s, self._subscribe_newest, self._listener)
            for robot in node.scenario.fleet.members()
        ]
        self._last = replace(start, pose_age_s=np.full(len(start.robot), np.inf))

    def _now_s(self) -> float:
        return max(self._slot, 0) * self._slot_s

    def _subscribe(
        self, topic: topics.Topic, callback: Callable[[bytes], None], *, newest_only: bool = False
    ) -> None:
        remapped = replace(topic, name=self._node.resolve_topic_name(topic.name))
        self._inputs.append((self._poller.subscribe(remapped, newest_only=newest_only), callback))

    def _subscribe_newest(self, topic: topics.Topic, callback: Callable[[bytes], None]) -> None:
        self._subscribe(topic, callback, newest_only=True)

    def all_have_appeared(self) -> bool:
        self._read()
        return all(reader.time_s > -math.inf for reader in self._readers)

    def on_reset(self) -> None:
        self._settled_s = self._now_s() + _SETTLING_S
        self._restart()

    def advance(self, slots: int) -> list[Poses]:
        """The poses of each of the next slots. Only the last is read: the rest lie in between."""
        before, first = self._last, self._slot + 1
        self._slot += slots
        self._read()
        if settling := before.time_s < self._settled_s:
            self._restart()
        after = self._last = self._sample(standing=settling)
        step_m = (after.position_m - before.position_m) / slots * (not settling)
        between = [
            replace(
                before, time_s=(first + n) * self._slot_s, position_m=before.position_m + share_m
            )
            for n, share_m in enumerate(np.arange(1, slots)[:, None, None] * step_m)
        ]
        return [*between, after]

    def survey(self) -> dict[str, str]:
        """Looks at who publishes the poses, and returns each robot's problem or an empty string."""
        problems = {}
        for name, reader in zip(self._last.robot, self._readers, strict=True):
            if reader.may_latch:
                self._follow_latch(reader)
            problem = reader.problem(self._now_s())
            problems[name] = problem and (publisher_mismatch(self._node, reader.topic) or problem)
        return problems

    def _follow_latch(self, reader: _Reader) -> None:
        """AMCL latches its pose, and is silent at rest. That pose holds while AMCL is there."""
        name = self._node.resolve_topic_name(reader.topic.name)
        durabilities = [
            each.qos_profile.durability for each in self._node.get_publishers_info_by_topic(name)
        ]
        latched = DurabilityPolicy.TRANSIENT_LOCAL in durabilities
        if latched and reader.latched is None:
            self._subscribe_newest(replace(reader.topic, qos=topics.LATCHED), reader.hear)
        if latched or reader.latched:
            reader.latched = latched

    def _restart(self) -> None:
        self._listener.forget_stamps()
        for reader in self._readers:
            reader.restart()

    def _read(self) -> None:
        for take, callback in self._inputs:
            for content, _ in take():
                callback(content)
        for reader in self._readers:
            reader.look_up()
            if reader.latched:
                reader.hold(self._now_s())

    def _sample(self, *, standing: bool) -> Poses:
        if standing:  # or the leap back to the start would count as a velocity
            for reader in self._readers:
                reader.velocity_mps = (0.0, 0.0, 0.0)
        rows = np.array(
            [(each.time_s, *vars(each.pose).values(), *each.velocity_mps) for each in self._readers]
        )
        age_s = self._now_s() - rows[:, 0]
        return Poses(
            time_s=self._now_s(),
            robot=self._last.robot,
            position_m=np.where(np.isinf(age_s)[:, None], self._last.position_m, rows[:, 1:4]),
            velocity_mps=rows[:, 5:],
            yaw_rad=rows[:, 4],
            pose_age_s=age_s,
        )
