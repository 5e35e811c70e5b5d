"""The ROS domain that this process was started in."""

import os

from iort.errors import InputError

_LAST_DOMAIN = 232


def callers_domain() -> int:
    written = os.environ.get("ROS_DOMAIN_ID", "").strip() or "0"
    if not written.isdecimal() or int(written) > _LAST_DOMAIN:
        raise InputError(
            f"ROS_DOMAIN_ID must be a number from 0 to {_LAST_DOMAIN}, not '{written}'."
        )
    return int(written)
