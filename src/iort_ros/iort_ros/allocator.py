"""The `allocator` node: asks the chosen allocator, and publishes its answer."""

from typing import Any

from iort.allocator import make_allocator
from iort_ros.exchange import EXCHANGES
from iort_ros.node import POLL_S, ScenarioNode, run_alone
from iort_ros.wire import from_message, to_message


class AllocatorNode(ScenarioNode):
    def __init__(self, **options: Any) -> None:
        super().__init__("allocator", **options)
        self._exchange = EXCHANGES[self.scenario.setting]
        self._allocator = make_allocator(self.scenario)
        self._run = ""
        self._answers = self._exchange.answers.publisher(self)
        self._waiting = self.create_timer(POLL_S, self._listen_once_heard)

    def _listen_once_heard(self) -> None:
        """Subscribing starts the run, and an answer sent before it can be heard would be lost."""
        if self._answers.get_subscription_count() and not self._waiting.is_canceled():
            self._waiting.cancel()
            self._exchange.questions.subscribe(self, self._on_question)

    def _on_question(self, message: Any) -> None:
        if self._run not in ("", message.run):
            self._allocator = make_allocator(self.scenario)
        self._run = message.run
        answer = self._allocator.allocate(from_message(message, self._exchange.question))
        kind = self._exchange.answers.type
        self._answers.publish(to_message(answer, kind, run=message.run, slot=message.slot))


def main() -> None:
    run_alone(AllocatorNode)
