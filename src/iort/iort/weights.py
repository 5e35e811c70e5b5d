"""A trained policy as a file: its networks, and what they are for."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from iort.core.archive import Arrays, read_archive, write_archive
from iort.core.arrays import Floats32
from iort.core.version import __version__
from iort.errors import InputError
from iort.perceptron import Layers, Networks, named_arrays

FORMAT_VERSION = 1
MAX_BYTES = 256_000_000
ANY_WIDTH = -1  # as a network's outputs: its allocator will check them


@dataclass(frozen=True)
class NetworkShape:
    """A network's name and its numbers of inputs and outputs. The file sets the hidden widths."""

    name: str
    inputs: int
    outputs: int


@dataclass(frozen=True, kw_only=True)
class PolicyKind:
    """What a weights file must be for an allocator to use it."""

    setting: str
    allocator: str
    feature_version: int  # of its inputs and outputs
    networks: tuple[NetworkShape, ...]
    earlier: tuple["PolicyKind", ...] = ()  # versions that the allocator still runs


@dataclass(frozen=True)
class Weights:
    networks: Networks  # read-only, because every allocator in the process shares them
    metadata: Mapping[str, Any]


def save_weights(
    path: Path, kind: PolicyKind, networks: Networks, provenance: Mapping[str, Any]
) -> None:
    """Writes a weights file. `provenance` holds the command, the seed and the training ranges."""
    metadata = {
        "format": FORMAT_VERSION,
        "iort": __version__,
        "setting": kind.setting,
        "allocator": kind.allocator,
        "feature_version": kind.feature_version,
        **provenance,
    }
    write_archive(path, named_arrays(networks), metadata)


def load_weights(path: Path, kind: PolicyKind) -> Weights:
    """Reads a weights file, cached until it changes. Raises `InputError` if it is not a `kind`."""
    try:
        status = path.stat()
    except OSError:
        return _load.__wrapped__(path, kind, ())  # raises the reader's own InputError
    return _load(path, kind, (status.st_ino, status.st_size, status.st_mtime_ns))


def outside_ranges(values: Mapping[str, list[float]], trained_on: Mapping[str, Any]) -> list[str]:
    """A sentence for each name with a value outside the least and the most that training saw."""
    sentences = []
    for name in [name for name in values if name in trained_on]:
        least, most = trained_on[name]
        if outside := [value for value in values[name] if not least <= value <= most]:
            sentences.append(
                f"The weights were trained with {name} from {least:g} to {most:g}, "
                f"and here it is {round(outside[0], 2):g}."
            )
    return sentences


@functools.lru_cache(maxsize=8)
def _load(path: Path, kind: PolicyKind, _file_identity: tuple[int, ...]) -> Weights:
    arrays, metadata = read_archive(path, "weights file", MAX_BYTES)
    version = metadata.get("format")
    if not isinstance(version, int):
        raise InputError(f"{path}: is not a weights file. `iort train` writes weights.npz.")
    if version > FORMAT_VERSION:
        raise InputError(f"{path}: format {version} is from a newer iort. Upgrade iort.")
    setting, allocator = metadata.get("setting"), metadata.get("allocator")
    if (setting, allocator) != (kind.setting, kind.allocator):
        raise InputError(
            f"{path}: holds weights for the {setting}'s {allocator}, "
            f"not for the {kind.setting}'s {kind.allocator}."
        )
    features = metadata.get("feature_version")
    kind = next((each for each in kind.earlier if each.feature_version == features), kind)
    if features != kind.feature_version:
        raise InputError(
            f"{path}: was trained on version {features} of the features, "
            f"and this iort has version {kind.feature_version}. Make it again with `iort train`."
        )
    return Weights({shape.name: _layers(path, arrays, shape) for shape in kind.networks}, metadata)


def _layers(path: Path, arrays: Arrays, shape: NetworkShape) -> Layers:
    mismatch = InputError(
        f"{path}: its '{shape.name}' network does not lead from {shape.inputs} inputs to "
        f"{shape.outputs} outputs. Make it again with `iort train`."
    )
    layers: list[tuple[Floats32, Floats32]] = []
    width = shape.inputs
    while (weight := arrays.get(f"{shape.name}.{len(layers)}.weight")) is not None:
        bias = arrays.get(f"{shape.name}.{len(layers)}.bias")
        if bias is None or bias.ndim != 1 or weight.shape != (width, len(bias)):
            raise mismatch
        layers.append((_usable(path, weight), _usable(path, bias)))
        width = len(bias)
    if not layers or shape.outputs not in (width, ANY_WIDTH):
        raise mismatch
    return layers


def _usable(path: Path, array: NDArray[Any]) -> Floats32:
    if not (np.abs(array) <= np.finfo(np.float32).max).all():
        raise InputError(f"{path}: holds weights that are NaN or infinite. Train it again.")
    array = array.astype(np.float32)
    array.flags.writeable = False
    return array
