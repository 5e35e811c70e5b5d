"""The station's `allocator` node, which outlasts its allocator's failures."""

import faulthandler
from typing import Any

from iort.user_code import what_went_wrong
from iort_ros.allocator import AllocatorNode
from iort_ros.health import Health
from iort_ros.process import run_alone

_HUNG_S = 5.0


class StationAllocatorNode(AllocatorNode):
    """The radio's fallback serves meanwhile. A hang ends this process, which is then restarted."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._health = Health(self)

    def on_question(self, message: Any) -> None:
        faulthandler.dump_traceback_later(_HUNG_S, exit=True)  # works even while the GIL is held
        try:
            super().on_question(message)
            self._health.report("allocator's code", "")
        except Exception as error:
            self._health.report("allocator's code", what_went_wrong(error))
        finally:
            faulthandler.cancel_dump_traceback_later()


def main() -> None:
    run_alone(StationAllocatorNode)
