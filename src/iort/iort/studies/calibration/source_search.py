"""Finds a source among walls, where the evidence jumps from one room to the next.

Small random steps cannot cross those jumps, so this tries whole discs of places, each smaller than
the last and about its best.
"""

import math
from collections.abc import Callable

import numpy as np

from iort.core.arrays import Floats

GOLDEN_ANGLE_RAD = math.pi * (3 - math.sqrt(5))
_FIRST_PLACES, _LATER_PLACES, _KEPT = 200, 20, 4
_ROUNDS = 2  # after the first


def likeliest_source(
    log_evidence: Callable[[Floats], Floats], centre_m: Floats, radius_m: float
) -> Floats:
    """[3], within about `radius_m` of `centre_m`. `log_evidence` takes places [place, 3]."""
    place_m = centre_m + _disc_m(radius_m, _FIRST_PLACES)
    found, radius_m = log_evidence(place_m), 2 * radius_m / math.sqrt(_FIRST_PLACES)
    for _ in range(_ROUNDS):
        best_m = place_m[np.argsort(found)[-_KEPT:]]
        near_m = (best_m[:, None] + _disc_m(radius_m, _LATER_PLACES)).reshape(-1, 3)
        place_m, found = np.vstack([place_m, near_m]), np.append(found, log_evidence(near_m))
        radius_m *= 2 / math.sqrt(_LATER_PLACES)
    return place_m[found.argmax()]


def regression_evidence(white: Floats, terms: Floats) -> Floats:
    """[candidate]: the log evidence, up to a constant, for `white` = `terms` @ weights + noise.

    `white` is [candidate, row] and `terms` [candidate, row, term]. Weights and noise are N(0, 1).
    """
    precision = np.einsum("cri,crj->cij", terms, terms) + np.eye(terms.shape[-1])
    pull = np.einsum("cri,cr->ci", terms, white)
    explained = (pull * np.linalg.solve(precision, pull[..., None])[..., 0]).sum(axis=1)
    return (explained - np.square(white).sum(axis=1) - np.linalg.slogdet(precision)[1]) / 2


def _disc_m(radius_m: float, count: int) -> Floats:
    """[count, 3]: level offsets that cover a disc evenly, along a spiral."""
    number = np.arange(count) + 0.5
    spot_m = radius_m * np.sqrt(number / count) * np.exp(1j * GOLDEN_ANGLE_RAD * number)
    return np.column_stack([spot_m.real, spot_m.imag, np.zeros(count)])
