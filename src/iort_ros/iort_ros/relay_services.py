"""One relayed service, which is offered at one end only while its real server is at the other."""

from collections.abc import Callable
from functools import partial
from typing import Any

from rclpy.node import Node
from rclpy.serialization import serialize_message

from iort.scenario.relay_keys import RelayedTopic
from iort_ros.relay_clock import PublicationAge

Delivery = Callable[[], object]  # hands a message to the far end
# Takes a queue's name, a size in bytes, and the seconds since the message was published.
Send = Callable[[str, Delivery, int, float], None]


class RelayedService:
    """A call is dropped if its server goes, so that a restarted one never obeys an old request."""

    def __init__(
        self, node: Node, requests: RelayedTopic, responses: RelayedTopic, kind: Any, send: Send
    ) -> None:
        self.requests, self.responses = requests, responses
        self.client = node.create_client(kind, requests.ends[1])
        self.dropped = 0  # calls that crossed the link, and whose server had gone
        self._node, self._send, self._publication = node, send, PublicationAge()
        self._offer: Any = None
        self._unanswered: set[Any] = set()
        self._absences, self._was_ready = 0, False

    def follow_server(self, *, responses_queued: bool) -> None:
        was_ready, self._was_ready = self._was_ready, self.client.service_is_ready()
        if self._was_ready and not self._offer:
            source = self.requests.ends[0]
            # An executor passes its callback's result to `send_response` at once, with the header
            # that names the caller. Taking that call lets a response wait and block nothing.
            offer = self._node.create_service(self.client.srv_type, source, lambda asked, _: asked)
            offer.send_response = partial(self._on_request, offer, offer.send_response)
            self._offer = offer
        if self._was_ready:
            return
        self._absences += 1
        if was_ready:  # its last response may be yet to come
            return
        self.dropped += len(self._unanswered)
        while self._unanswered:
            self.client.remove_pending_request(self._unanswered.pop())
        if self._offer and not responses_queued:  # which only this offer can deliver
            self._node.destroy_service(self._offer)
            self._offer = None

    def _on_request(
        self, offer: Any, respond: Callable[[Any, Any], None], request: Any, header: Any
    ) -> None:
        absences = self._absences

        def call() -> None:
            same_server = offer is self._offer and absences == self._absences
            if same_server and self.client.service_is_ready():
                self._unanswered.add(future := self.client.call_async(request))
                future.add_done_callback(on_response)
            else:
                self.dropped += 1

        def on_response(future: Any) -> None:
            if future in self._unanswered:
                self._unanswered.remove(future)
                delivery = partial(respond, future.result(), header)
                size_bytes = len(serialize_message(future.result()))
                self._send(self.responses.name, delivery, size_bytes, 0.0)

        age_s = self._publication.age_s(header.source_timestamp, header.received_timestamp)
        self._send(self.requests.name, call, len(serialize_message(request)), age_s)
