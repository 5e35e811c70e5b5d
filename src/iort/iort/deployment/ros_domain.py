"""The ROS domain that this process was started in."""

import os

from iort.errors import InputError, RunError

_LAST_DOMAIN = 232


class NeighbourError(RunError):
    """Another run or a real robot is on the domain, so an attached run may not go on."""


def callers_domain() -> int:
    written = os.environ.get("ROS_DOMAIN_ID", "").strip() or "0"
    if not written.isdecimal() or int(written) > _LAST_DOMAIN:
        raise InputError(
            f"ROS_DOMAIN_ID must be a number from 0 to {_LAST_DOMAIN}, not '{written}'."
        )
    return int(written)
