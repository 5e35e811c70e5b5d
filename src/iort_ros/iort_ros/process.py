"""Starts ROS, keeps time, and runs one node as a process."""

import sys
from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any

import rclpy
from rclpy.clock import Clock, ClockType
from rclpy.experimental import EventsExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from iort.core.interruption import Interruption
from iort.errors import InputError, RunError

POLL_S = 0.05  # how long a signal, or the end of a run, may go unnoticed


def every(node: Node, period_s: float, callback: Callable[[], None]) -> Any:
    """A timer on the steady clock, which no change to the time of day disturbs."""
    return node.create_timer(period_s, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))


def start_ros(arguments: list[str] | None = None) -> Any:
    """Returns an executor. Signals stay ours, so that a node can still publish as it ends."""
    rclpy.init(args=arguments, signal_handler_options=SignalHandlerOptions.NO)
    return EventsExecutor()


class ProgramNode(Node):
    """A node that can be a process of its own. `main` is its entry point."""

    finished = False
    failure: RunError | None = None  # from a callback. Whoever spins the node raises it

    def create_subscription(
        self, kind: Any, name: str, callback: Callable[..., object], *rest: Any, **options: Any
    ) -> Any:
        return super().create_subscription(kind, name, self._guarded(callback), *rest, **options)

    def create_timer(self, period_s: float, callback: Callable[..., object], **options: Any) -> Any:
        return super().create_timer(period_s, self._guarded(callback), **options)

    def _guarded(self, callback: Callable[..., object]) -> Callable[..., None]:
        """Keeps a `RunError` from the executor, which would log it with a traceback."""

        @wraps(callback)  # rclpy reads its signature
        def guarded(*arguments: Any) -> None:
            try:
                if not self.failure:
                    callback(*arguments)
            except RunError as error:
                self.failure = error

        return guarded

    @classmethod
    def main(cls) -> None:
        run_alone(cls)


def spin_once(executor: Any, nodes: Iterable[ProgramNode]) -> None:
    executor.spin_once(timeout_sec=POLL_S)
    for node in nodes:
        if node.failure:
            raise node.failure


def run_alone(node_class: type[Any]) -> Any:
    """Spins one node until it is finished or the process is signalled, and returns it."""
    with Interruption() as interrupted:
        executor = start_ros()
        try:
            node = node_class()
        except InputError as error:
            print(f"Error: {error}", file=sys.stderr)
            sys.exit(2)
        executor.add_node(node)
        try:
            while not (interrupted or node.finished):
                spin_once(executor, [node])
        except RunError as error:
            sys.exit(f"Error: {error}")
        finally:
            executor.shutdown()
            node.destroy_node()
            rclpy.shutdown()
    return node
