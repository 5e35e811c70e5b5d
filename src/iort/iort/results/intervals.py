"""95 % confidence intervals of a metric, from its values [training seed, seed].

An allocator that is not retrained has one row.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from iort.core.arrays import Floats

CONFIDENCE = 0.95


@dataclass(frozen=True)
class Estimate:
    mean: float
    half_width: float | None  # None from a single run

    @property
    def sign(self) -> int:
        """The sign of the whole interval. It is 0 if the interval holds 0, or if there is none."""
        clear = self.half_width is not None and abs(self.mean) > self.half_width
        return int(np.sign(self.mean)) if clear else 0

    def text(self, factor: float = 1, sign: str = "") -> str:
        """Formats the mean and the half-width to about three digits."""
        mean, width = self.mean * factor, (self.half_width or 0) * factor
        size = max(abs(mean), width)
        places = int(np.clip(2 - np.floor(np.log10(size)), 0, 1 if sign else 6)) if size else 0
        spread = "" if self.half_width is None else f" ± {width:.{places}f}"
        return f"{mean:{sign}.{places}f}{spread}"


def estimate(values: Floats) -> Estimate:
    """Student's interval. Every training meets every seed, so each axis adds its own variance.

    Noise that belongs to neither is counted in both, which errs on the wide side. The degrees of
    freedom are Satterthwaite's.
    """
    mean = float(values.mean())
    margins = [means for means in (values.mean(axis=0), values.mean(axis=1)) if len(means) > 1]
    if not margins:
        return Estimate(mean, None)
    variances = np.array([means.var(ddof=1) / len(means) for means in margins])
    if not variances.any():
        return Estimate(mean, 0.0)
    shares = variances / variances.sum()
    freedom = 1 / (shares**2 / [len(means) - 1 for means in margins]).sum()
    return Estimate(mean, float(stdtrit(freedom, (1 + CONFIDENCE) / 2) * variances.sum() ** 0.5))


def difference(values: Floats, reference: Floats) -> Estimate:
    """Estimates the difference paired by seed, so that the effect of each seed's world cancels."""
    return estimate(values - reference)


def gap(values: Floats, reference: Floats) -> Estimate | None:
    """Estimates the ratio of the means less 1, paired by seed, by the delta method.

    It is None unless the reference's mean is positive. Values that are all 0 would give an
    interval of no width, so they need the reference's whole interval to be positive.
    """
    base = float(reference.mean())
    if base <= 0 or not (values.any() or estimate(reference).sign):
        return None
    ratio = float(values.mean()) / base
    return Estimate(ratio - 1, estimate((values - ratio * reference) / base).half_width)
