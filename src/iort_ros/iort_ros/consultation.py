"""Runs a stage (the radio, the mobility) whose questions go to an allocator over ROS."""

import math
import time
import uuid
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from iort.setting import Stage
from iort.slot import LATE
from iort_ros.exchange import EXCHANGES
from iort_ros.node import ScenarioNode
from iort_ros.wire import from_message, to_message


class Consultation:
    """Calls `deliver(result, decision_s)` once for every slot, answered or not."""

    def __init__(
        self, node: ScenarioNode, stage: Stage[Any, Any], deliver: Callable[[Any, float], None]
    ) -> None:
        self._stage, self._deliver = stage, deliver
        self._exchange = EXCHANGES[node.scenario.setting]
        self._run = uuid.uuid4().hex
        self._awaited_slot: int | None = None
        self._asked_s = 0.0
        self._belated: Any = None
        if node.get_name() == self._exchange.asker:
            self._questions = self._exchange.questions.publisher(node)
            self._exchange.answers.subscribe(node, self._on_answer)

    def open(self, given: Any) -> None:
        self.stop_waiting()
        question = self._stage.open(given)
        if question is None:
            self._deliver(self._stage.close(None), math.nan)
            return
        self._awaited_slot, self._asked_s = question.slot, time.perf_counter()
        self._questions.publish(to_message(question, self._exchange.questions.type, run=self._run))

    def stop_waiting(self) -> None:
        if self._awaited_slot is not None:
            self._deliver(replace(self._close(self._belated), fault=LATE), math.nan)

    def _on_answer(self, message: Any) -> None:
        if message.run != self._run:
            return
        decision_s = time.perf_counter() - self._asked_s
        answer = from_message(message, self._exchange.answer)
        if message.slot == self._awaited_slot:
            self._deliver(self._close(answer), decision_s)
        elif self._exchange.answers_keep and message.slot < (self._awaited_slot or 0):
            self._belated = answer  # or an allocator that is always late would serve nobody

    def _close(self, answer: Any) -> Any:
        self._awaited_slot = self._belated = None
        return self._stage.close(answer)
