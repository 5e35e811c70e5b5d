"""A radio map: each cell's level and its uncertainty over a grid, and the file that holds it.

The file is what `numpy.savez` writes for `version` and the fields of `RadioMap`. It is too large
to stand in a scenario, which holds its path and its digest instead.
"""

import functools
import hashlib
import weakref
from dataclasses import dataclass, fields
from pathlib import Path
from typing import IO, ClassVar

import numpy as np

from iort.core.archive import Arrays, read_arrays
from iort.core.arrays import Floats, Floats32
from iort.core.files import whole_file
from iort.core.memory_file import MemoryFile
from iort.errors import InputError, likely_fix
from iort.scenario.embedded.occupancy_map import MAX_COORDINATE_M
from iort.scenario.schema import key

RADIO_MAP_FILE = "radio_map.npz"
RADIO_MAP_VERSION = 1
MAX_LEVELS = 20_000_000  # cells times grid points
MAX_BYTES = 17 * MAX_LEVELS  # the levels and their sigmas in float64, and the axes
LEVEL_RANGE_DBM = (-200.0, 60.0)  # a weaker level counts as the weakest

_HELD = weakref.WeakValueDictionary[str, MemoryFile]()


@dataclass(frozen=True, kw_only=True, eq=False)
class RadioMap:
    """Values stand at the grid's points. Each axis increases, in steps that need not be even."""

    cell: tuple[str, ...]  # the names that the scenario gives them
    power_dbm: Floats  # [cell]: the transmit power at which the levels hold
    x_m: Floats
    y_m: Floats
    z_m: Floats
    rx_dbm: Floats32  # [cell, z, y, x]: the mean level without fading; NaN where it is unknown
    sigma_db: Floats32  # [cell, z, y, x]: the standard deviation of its error


@dataclass(frozen=True, kw_only=True)
class RadioMapFile:
    MAY_BE_A_PATH: ClassVar[bool] = True  # in a file, which loading replaces with these keys

    file: str = key("The radio map's file, relative to this file.")
    sha256: str = key("Its digest. A file that has changed is refused.", maxLength=64)

    def __post_init__(self) -> None:
        if held := _HELD.get(self.file):
            weakref.finalize(self, id, held)  # keeps the file for as long as a scenario names it

    @classmethod
    def of(cls, path: Path) -> "RadioMapFile":
        return cls(file=str(path.absolute()), sha256=hashlib.sha256(_content(path)).hexdigest())

    def content(self) -> bytes:
        content = _content(Path(self.file))
        if hashlib.sha256(content).hexdigest() != self.sha256:
            raise InputError(
                f"{self.file}: has changed since the scenario was written. To use it as it is "
                "now, give its name alone as radio.map."
            )
        return content

    def read(self) -> RadioMap:
        return _read_once(self)


def write_radio_map(path: Path, radio_map: RadioMap) -> RadioMapFile:
    """Writes atomically. The same map gives the same bytes."""
    with whole_file(path) as file:
        _save(file, radio_map)
    return RadioMapFile.of(path)


def held_radio_map(radio_map: RadioMap) -> RadioMapFile:
    """Keeps a map in memory, under a path that this machine's worker processes can open."""
    held = MemoryFile()
    _save(held.file, radio_map)
    held.file.flush()
    _HELD[str(held.path)] = held
    return RadioMapFile.of(held.path)


def read_radio_map(path: Path) -> RadioMap:
    arrays = read_arrays(path, "radio map", MAX_BYTES, kinds="iufU")
    try:
        return _checked(arrays)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _save(file: IO[bytes], radio_map: RadioMap) -> None:
    np.savez_compressed(file, version=RADIO_MAP_VERSION, **vars(radio_map))


@functools.lru_cache(maxsize=2)
def _read_once(source: RadioMapFile) -> RadioMap:
    source.content()
    return read_radio_map(Path(source.file))


def _content(path: Path) -> bytes:
    try:
        if not path.is_file():
            raise InputError(f"{path}: there is no such radio map.")
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path}: is over the limit of {MAX_BYTES // 10**6} MB. Coarsen it.")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: cannot be read as a radio map: {error.strerror}.") from None


def _checked(arrays: Arrays) -> RadioMap:
    _refuse_other_arrays(arrays)
    names = arrays["cell"].ravel()
    if names.dtype.kind != "U" or not 0 < len(names) == len(set(names)):
        raise InputError("cell: must list the cells' names, each once.")
    x_m, y_m, z_m = (_axis(name, arrays.get(name, np.zeros(1))) for name in ("x_m", "y_m", "z_m"))
    shape = (len(names), len(z_m), len(y_m), len(x_m))
    rx_dbm = _grid("rx_dbm", arrays["rx_dbm"], shape)
    if rx_dbm.size > MAX_LEVELS:
        raise InputError(f"rx_dbm: has more than the limit of {MAX_LEVELS:,} levels. Coarsen it.")
    if (rx_dbm > LEVEL_RANGE_DBM[1]).any() or not (rx_dbm < 0).any():
        raise InputError(f"rx_dbm: must be in dBm, up to {LEVEL_RANGE_DBM[1]:g}. Check its unit.")
    sigma_db = arrays.get("sigma_db", np.zeros(()))
    sigma_db = _grid("sigma_db", sigma_db if sigma_db.ndim else np.full(shape, sigma_db), shape)
    if not (np.isnan(rx_dbm) | ((sigma_db >= 0) & (sigma_db <= 100))).all():
        raise InputError("sigma_db: must be from 0 to 100 wherever there is a level.")
    power_dbm = arrays["power_dbm"].ravel().astype(float)
    if len(power_dbm) not in (1, len(names)) or not (np.abs(power_dbm) <= 300).all():
        raise InputError("power_dbm: must be a power in dBm for each cell, or one for all.")
    return RadioMap(
        cell=tuple(names.tolist()),
        power_dbm=np.broadcast_to(power_dbm, len(names)),
        x_m=x_m,
        y_m=y_m,
        z_m=z_m,
        rx_dbm=np.maximum(rx_dbm, np.float32(LEVEL_RANGE_DBM[0])),
        sigma_db=sigma_db,
    )


def _refuse_other_arrays(arrays: Arrays) -> None:
    known = ["version", *(field.name for field in fields(RadioMap))]
    if missing := [name for name in known if name not in (*arrays, "z_m", "sigma_db")]:
        raise InputError(f"is not a radio map: it lacks {', '.join(missing)}.")
    for name, array in arrays.items():
        if name != "cell" and array.dtype.kind == "U":
            raise InputError(f"{name}: must hold numbers, not text.")
    if (version := arrays["version"].ravel()[:2].tolist()) != [RADIO_MAP_VERSION]:
        raise InputError(f"version: this iort reads {RADIO_MAP_VERSION}, not {version}. Upgrade.")
    for name in arrays.keys() - known:
        raise InputError(f"{name}: unknown array. {likely_fix(name, known)}")


def _axis(name: str, values: np.ndarray) -> Floats:
    along_m = np.atleast_1d(values).astype(float)
    least = 1 if name == "z_m" else 2
    if along_m.ndim > 1 or len(along_m) < least or not (np.diff(along_m) > 0).all():
        raise InputError(f"{name}: must be a list of {least} or more increasing coordinates.")
    if not (np.abs(along_m) <= 2 * MAX_COORDINATE_M).all():
        raise InputError(f"{name}: must lie within {2 * MAX_COORDINATE_M:g} m of 0. Shift it.")
    return along_m


def _grid(name: str, values: np.ndarray, shape: tuple[int, int, int, int]) -> Floats32:
    flat = (shape[0], *shape[2:])
    if values.shape != shape and not (values.shape == flat and shape[1] == 1):
        wanted = f"[cell, y, x], {flat}" if shape[1] == 1 else f"[cell, z, y, x], {shape}"
        raise InputError(f"{name}: its shape must be {wanted}, not {values.shape}.")
    return values.reshape(shape).astype(np.float32, copy=False)
