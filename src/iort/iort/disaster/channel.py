"""Path loss, fading and backhaul. Leading axes are batch axes."""

import numpy as np

from iort.arrays import Floats
from iort.disaster.scenario import Macro, PathLoss, Radio
from iort.units import from_db, watts_from_dbm

LIGHT_SPEED_MPS = 299_792_458.0
_CLARKE_COHERENCE = 0.423  # coherence time times the largest Doppler shift


def noise_w(radio: Radio) -> float:
    """In one subchannel."""
    return float(watts_from_dbm(radio.noise_dbm_hz)) * radio.bandwidth_hz


def path_gain(distance_m: Floats, law: PathLoss | Macro, min_distance_m: float) -> Floats:
    """As a ratio, for a loss in dB of `intercept + slope * log10(distance / reference)`."""
    relative = np.maximum(distance_m, min_distance_m) / law.reference_m
    return from_db(-law.intercept_db) * relative ** (-law.slope_db / 10)


def cell_path_gain(robot_m: Floats, cell_m: Floats, radio: Radio) -> Floats:
    """[..., robot, cell], without fading, from positions [..., robot, 3] and [..., cell, 3]."""
    offset_m = robot_m[..., :, None, :] - cell_m[..., None, :, :]
    distance_m = np.sqrt(np.einsum("...i,...i", offset_m, offset_m))
    return path_gain(distance_m, radio.path_loss, radio.min_distance_m)


def wireless_backhaul_bps_hz(cell_m: Floats, radio: Radio) -> Floats:
    """[..., cell]: `log2(1 + (antennas - group + 1) / group * snr)`, without fading."""
    macro = radio.macro
    gain = path_gain(np.linalg.norm(cell_m, axis=-1), macro, radio.min_distance_m)
    snr = watts_from_dbm(macro.power_dbm) * gain / noise_w(radio)
    return np.log2(1 + (macro.antennas - macro.beam_group + 1) / macro.beam_group * snr)


def draw_fading(shape: tuple[int, ...], rng: np.random.Generator) -> Floats:
    """CN(0, 1) as [*shape, 2]: the real and the imaginary part."""
    return rng.standard_normal((*shape, 2)) * np.sqrt(0.5)


def fading_memory(speed_mps: Floats, radio: Radio, slot_s: float) -> Floats:
    """[..., robot]: `exp(-slot / coherence)`."""
    if radio.coherence == "doppler":
        doppler_hz = speed_mps * radio.carrier_hz / LIGHT_SPEED_MPS
        return np.exp(-slot_s * doppler_hz / _CLARKE_COHERENCE)
    return np.full_like(speed_mps, np.exp(-slot_s / radio.coherence))


def step_fading(fading: Floats, memory: Floats, rng: np.random.Generator) -> Floats:
    """`h = a * h + sqrt(1 - a^2) * w`, for `fading` [..., robot, cell, subchannel, 2]."""
    memory = memory[..., None, None, None]
    return memory * fading + np.sqrt(1 - memory**2) * draw_fading(fading.shape[:-1], rng)


def faded_gain(mean_gain: Floats, fading: Floats) -> Floats:
    """[..., robot, cell, subchannel]: `|h|^2` times the path gain [..., robot, cell]."""
    return (fading[..., 0] ** 2 + fading[..., 1] ** 2) * mean_gain[..., None]
