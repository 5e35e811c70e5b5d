# cython: annotation_typing=False, boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False, infer_types=True
"""Random numbers for compiled loops, where a call to numpy would cost more than the loop."""

import numpy as np


class Lehmer:
    """`count` streams of x <- 48271 x mod (2^31 - 1), seeded from `rng` (Park and Miller, 1993).

    Each user has a stream of its own, so what it draws does not depend on when the others do.
    """

    def __init__(self, count: int, rng: np.random.Generator) -> None:
        self._state = rng.integers(1, 2147483647, count, dtype=np.int64)

    def uniform(self, stream: int) -> float:
        """The stream's next number, in (0, 1)."""
        product = self._state[stream] * 48271
        state = (product & 2147483647) + (product >> 31)  # the remainder, without a division
        state = self._state[stream] = state if state < 2147483647 else state - 2147483647
        return state * (1.0 / 2147483647.0)
