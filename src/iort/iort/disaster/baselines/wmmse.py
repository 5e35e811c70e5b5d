"""Power control by weighted minimum mean square error (WMMSE), on the cells of `a3`.

Shi, Razaviyayn, Luo and He, IEEE Trans. Signal Process. 59(9), 2011, for single antennas. It climbs
to a stationary point of `sum(a[k] * log(1 + sinr[k]))`. With `v = sqrt(p)`, and `g[k, j]` the gain
from link `j` to robot `k`, each iteration is:

    u[k] = sqrt(g[k, k]) v[k] / (noise + sum of g[k, j] v[j]^2 over all j)
    w[k] = 1 + sinr[k]
    v[k] = a[k] w[k] u[k] sqrt(g[k, k]) / sum of a[j] w[j] u[j]^2 g[j, k] over all j

`v` is then clipped to the link's limits. The plain sum rate switches weak links off, so the
weights follow the rates: `a = (rate / rate at the target SINR)^-fairness`, the gradient of an
alpha-fair utility.
"""

from dataclasses import dataclass

import numpy as np

from iort.core.arrays import LEAST_DIVISOR, Floats
from iort.core.units import from_db
from iort.disaster.baselines.a3 import A3Association, A3Settings
from iort.disaster.baselines.power_control import InterferenceChannel
from iort.scenario.schema import key

_LEAST_RATE_SHARE = 1e-3  # keeps the weight of a dead link finite


@dataclass(frozen=True, kw_only=True)
class WmmseSettings(A3Settings):
    fairness: float = key(
        "0 maximises the sum of the rates, and 1 the sum of their logarithms.",
        2.0,
        minimum=0,
        maximum=10,
    )
    backoff_db: float = key("How far powers stay below the budget.", 0.0, minimum=0, maximum=100)
    iterations: int = key("The iterations in each slot.", 10, minimum=1, maximum=10_000)


class Wmmse(A3Association[WmmseSettings]):
    settings_kind = WmmseSettings

    def powers_w(self, channel: InterferenceChannel, target_sinr: Floats) -> Floats:
        settings = self.settings
        limit_w = channel.max_power_w * from_db(-settings.backoff_db)
        power_w = np.minimum(super().powers_w(channel, target_sinr), limit_w)
        amplitude_gain, target_rate = np.sqrt(channel.gain), np.log1p(target_sinr)
        for _ in range(settings.iterations):
            signal_w, rest_w = channel.gain * power_w, channel.interference_plus_noise_w(power_w)
            u, w = np.sqrt(signal_w) / (signal_w + rest_w), 1 + signal_w / rest_w
            a = np.maximum(np.log(w) / target_rate, _LEAST_RATE_SHARE) ** -settings.fairness
            weight = a * w * u**2
            price = weight * channel.gain + channel.interference_price(weight)
            v = a * w * u * amplitude_gain / (price + LEAST_DIVISOR)
            power_w = np.minimum(v**2, np.minimum(limit_w, channel.ceiling_w(rest_w)))
        return power_w
