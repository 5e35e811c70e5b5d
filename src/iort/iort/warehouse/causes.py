"""The terms of each link's SINR: path gain, fading, interference and the strongest interferer."""

from typing import Any

import numpy as np

from iort.core.arrays import Floats, sum_by_index
from iort.warehouse.uplink import Uplink


def link_causes(
    uplink: Uplink,
    distance_m: Floats,
    fading: Floats,
    sinr: Floats,
    mean_gain: Floats,
) -> dict[str, Any]:
    """The fields of `Links` that explain it. All arrays are [robot].

    Only nearer senders of the same ring interfere, and the farthest of those is the strongest.
    """
    senders = np.flatnonzero(sinr)
    senders = senders[np.argsort(distance_m[senders], kind="stable")]
    sent_m = distance_m[senders]
    ring = uplink.ring(sent_m)
    received_w = uplink.level_w[ring] * sent_m / sum_by_index(sent_m, ring, uplink.rings)[ring]
    behind = np.flatnonzero(ring[1:] == ring[:-1]) + 1
    interfered = senders[behind]
    interferer = np.full(len(sinr), -1)
    interference_w, interferer_w = np.zeros((2, len(sinr)))
    interferer[interfered], interferer_w[interfered] = senders[behind - 1], received_w[behind - 1]
    interference_w[interfered] = received_w[behind] / sinr[interfered] - uplink.noise_w
    return {
        "path_gain": mean_gain,
        "fading": fading,
        "interference_w": interference_w,
        "interferer": interferer,
        "interferer_w": interferer_w,
    }
