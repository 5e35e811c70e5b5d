"""Reports each problem, and its end, on `diagnostics` and in the log."""

import math
import time

from diagnostic_msgs.msg import DiagnosticStatus
from rclpy.node import Node

from iort_ros import topics
from iort_ros.process import every

_REPEAT_S = 1.0


class Health:
    def __init__(self, node: Node, hardware_id: str = "") -> None:
        self._node, self._hardware_id = node, hardware_id or node.get_name()
        self._levels: dict[str, bytes] = {}
        self._problems: dict[str, str] = {}
        self._until_s: dict[str, float] = {}
        self._publisher = topics.DIAGNOSTICS.publisher(node)
        every(node, _REPEAT_S, self._publish)

    def report(
        self, part: str, problem: str, for_s: float = math.inf, *, error: bool = False
    ) -> None:
        """Sets the problem of `part`. It clears after `for_s`, or when `problem` is empty.

        An `error` is a problem that keeps a robot from working until someone attends to it.
        """
        self._levels[part] = DiagnosticStatus.ERROR if error else DiagnosticStatus.WARN
        self._until_s[part] = time.monotonic() + for_s
        before, self._problems[part] = self._problems.get(part, ""), problem
        if problem == before:
            return
        self._publish()
        if problem:
            self._node.get_logger().warning(f"{part}: {problem}", throttle_duration_sec=1)

    def report_change(self, part: str, problem: str) -> None:
        """As `report`, but a part that has never had a problem stays off `diagnostics`."""
        if problem != self._problems.get(part, ""):
            self.report(part, problem)

    def _publish(self) -> None:
        now_s = time.monotonic()
        self._problems |= {part: "" for part, until_s in self._until_s.items() if until_s < now_s}
        message = topics.DIAGNOSTICS.type()
        message.header.stamp = self._node.get_clock().now().to_msg()
        message.status = [
            DiagnosticStatus(
                level=self._levels[part] if problem else DiagnosticStatus.OK,
                name=f"{topics.DIAGNOSTICS_PREFIX}{part}",
                message=problem or "ok",
                hardware_id=self._hardware_id,
            )
            for part, problem in self._problems.items()
        ]
        if message.status:
            self._publisher.publish(message)
