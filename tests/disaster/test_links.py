import json
import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from iort.access import ofdma
from iort.access.network import noise_w, wireless_backhaul_bps_hz
from iort.channel.kinds import make_channel
from iort.core.slot import LATE
from iort.core.units import to_db
from iort.disaster.contract import Allocation
from iort.disaster.radio import DisasterRadio
from iort.mobility.starts import roster
from iort.scenario.loading import load_scenario


def test_links_match_the_reference_vectors(repository):
    path = repository / "tests" / "vectors" / "disaster-links.json"
    for case in json.loads(path.read_text())["cases"]:
        preset = "disaster" if case["path_loss"] == "physical" else "disaster_paper"
        radio, expected = load_scenario(preset).radio, case["expected"]
        cell_m = np.pad(np.array(case["cells_xy"], dtype=float), ((0, 0), (0, 1)))
        mean_gain = make_channel(load_scenario(preset)).mean_gain(
            np.array(case["robots_xyz"], float), cell_m
        )
        gain = mean_gain[..., None] * case["fading_power"]
        allocation = Allocation(**{k: np.array(v) for k, v in case["allocation"].items()})
        backhaul = wireless_backhaul_bps_hz(cell_m, radio)
        sinr = ofdma.sinr(gain, allocation, noise_w(radio))
        rate = ofdma.rate_bps_hz(sinr, allocation.cell, backhaul)
        measured = {
            "gain_db": to_db(gain),
            "backhaul_bps_hz": backhaul,
            "sinr_db": np.where(sinr > 0, to_db(sinr), np.nan),
            "rate_bps_hz": rate,
            "energy_efficiency": ofdma.energy_efficiency(
                rate, allocation, np.full(len(cell_m), 0.5)
            ),
        }
        for name, values in measured.items():
            reference = np.array(expected[name], dtype=float)
            np.testing.assert_allclose(values, reference, rtol=1e-9, err_msg=case["name"])


@given(st.integers(0, 2**32), st.integers(1, 9), st.integers(1, 4), st.integers(1, 3))
def test_batched_rates_equal_the_equations_written_out(seed, robots, cells, subchannels):
    rng, noise_w = np.random.default_rng(seed), 1e-3
    gain = rng.exponential(size=(2, robots, cells, subchannels))
    resources = [*range(cells * subchannels), *[-1] * robots]
    resource = np.array([rng.permutation(resources)[:robots] for _ in gain])
    cell, subchannel = np.where(resource < 0, -1, np.divmod(resource, subchannels))
    power_w, backhaul = rng.random(resource.shape) * (resource >= 0), rng.uniform(0, 12, cells)
    sinr = ofdma.sinr(gain, Allocation(cell, subchannel, power_w), noise_w)
    rate = ofdma.rate_bps_hz(sinr, cell, backhaul)
    for g, k, f, p, got in zip(gain, cell, subchannel, power_w, rate, strict=True):
        air = []
        for u in range(robots):
            others = [w for w in range(robots) if w != u and f[w] == f[u]]
            interference_w = sum(g[u, k[w], f[u]] * p[w] for w in others)
            air.append(math.log2(1 + g[u, k[u], f[u]] * p[u] / (noise_w + interference_w)))
        load = [sum(a for a, other in zip(air, k, strict=True) if other == own) for own in k]
        want = [a and a * min(1, backhaul[c] / s) for a, c, s in zip(air, k, load, strict=True)]
        assert got == pytest.approx(want, rel=1e-9, abs=1e-12)


@pytest.mark.parametrize(
    ("coherence", "speed_mps", "memory"),
    [(2.0, 0.0, math.exp(-0.05)), ("doppler", 0.0, 1.0), ("doppler", 0.3, math.exp(-0.2 / 0.423))],
)
def test_fading_has_unit_power_and_its_memory(coherence, speed_mps, memory):
    scenario = load_scenario("disaster", {"radio.coherence": coherence, "radio.subchannels": 200})
    radio = DisasterRadio(scenario)
    poses = replace(roster(scenario).start, velocity_mps=np.tile([speed_mps, 0, 0], (5, 1)))
    power = np.array([g / mean[..., None] for g, mean in map(radio.measure, [poses] * 30)])
    assert power.mean() == pytest.approx(1, abs=0.05)
    assert np.corrcoef(power[1:].ravel(), power[:-1].ravel())[0, 1] == pytest.approx(
        memory**2, abs=0.02
    )


GOOD = {
    "cell": [0, 0, 1, 2, -1],
    "subchannel": [0, 1, 0, 0, -1],
    "power_w": [0.1, 0.1, 0.2, 0.2, 0],
}


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        (None, LATE),
        ({"cell": [0, 0, 1, 3, -1]}, "does not exist"),
        ({"cell": [0, 0, 1]}, "shape"),
        ({"cell": [0.5, 0, 1, 2, -1]}, "int64"),
        ({"subchannel": [0, 0, 0, 0, -1]}, "shares"),
        ({"subchannel": [0, 1, 0, 3, -1]}, "subchannel"),
        ({"power_w": [0.1, 0.1, math.nan, 0.2, 0]}, "not a number"),
        ({"power_w": [0.1, 0.2, 0.2, 0.2, 0]}, "budget"),
        ({"power_w": [0.1, 0.1, 0.2, 0.2, 0.1]}, "no cell"),
        ({"velocity_mps": np.full((5, 3), np.inf)}, "infinite"),
    ],
)
def test_the_last_allocation_stands_in_place_of_a_late_or_invalid_one(change, fault):
    scenario = load_scenario("disaster")
    radio, poses = DisasterRadio(scenario), roster(scenario).start
    radio.open(poses)
    first = radio.close(Allocation(**GOOD))
    assert radio.open(poses).slots_waited.tolist() == [0, 0, 0, 0, 1]
    second = radio.close(change and Allocation(**GOOD | change))
    assert (first.fault, fault in second.fault) == ("", True)
    assert (second.cell.tolist(), second.power_w.tolist()) == (GOOD["cell"], GOOD["power_w"])
    assert (second.sinr != first.sinr)[:4].all()  # it meets the new channel
