"""Reads a map's YAML file and its image by the rules of `nav2_map_server`, within limits."""

import warnings
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Literal

import numpy as np

from iort.arrays import Floats
from iort.errors import InputError
from iort.occupancy.keys import (
    FREE,
    MAX_PACKED_CHARACTERS,
    MAX_PIXELS,
    OCCUPIED,
    UNKNOWN,
    OccupancyMap,
    Pixels,
    packed,
)
from iort.occupancy.turning import turned
from iort.scenario.checking import checked
from iort.scenario.reading import path_from, read_yaml
from iort.scenario.schema import ImpossibleValueError, build, key, schema_of

MAX_IMAGE_BYTES = 100_000_000
_FORMATS = ("PPM", "PNG", "BMP", "JPEG")  # PPM covers PGM. Some others would start a program.
_SAVED_UNKNOWN = 205 / 255  # the grey in which a map saver writes unknown ground
_BAND_PIXELS = 500_000  # converted at a time
_MOST_RUNS = 2_000_000  # of equal pixels: more could not be packed, and trying takes seconds
_LEAST_YAW_RAD = 1e-6  # less is a saver's rounding


@dataclass(frozen=True, kw_only=True)
class _MapFile:
    image: str = key("Relative to the YAML file.")
    resolution: float = key("Metres to a pixel.", minimum=0.001, maximum=100)
    origin: tuple[float, float, float] = key("x, y and yaw of the lower left pixel's corner.")
    negate: int | bool = key("Whether white is occupied.")
    occupied_thresh: float = key("This likely or more is a wall.", minimum=0, maximum=1)
    free_thresh: float = key("This likely or less is free.", minimum=0, maximum=1)
    mode: Literal["trinary", "scale", "raw"] = key("What a shade means.", "trinary")


def read_map(path: Path) -> OccupancyMap:
    """The map along the axes of `map`, less any border of unknown pixels."""
    values = read_yaml(path) if path.suffix.lower() not in (".pgm", ".png") else None
    if not isinstance(values, dict):
        raise InputError(f"{path}: not a map's YAML file. Name the one that has 'image:' in it.")
    known = {field.name for field in fields(_MapFile)}  # Nav2 passes over any other key
    values = {name: value for name, value in values.items() if str(name).lower() in known}
    try:
        described = build(_MapFile, checked(values, schema_of(_MapFile)))
        image = path_from(path.parent, described.image)
        state, grey_is_free = _read_image(image, described, f"{path}: image: {image}")
        if not (state == FREE).any():
            raise InputError(f"{path}: no pixel is free. Check negate and free_thresh.")
        return _placed(state, grey_is_free, described, path)
    except ImpossibleValueError as error:
        raise InputError(f"{path}: {str(error).removeprefix(': ')}") from None


def _read_image(path: Path, described: _MapFile, where: str) -> tuple[Pixels, bool]:
    """Each pixel's state, the southernmost row first, and whether unknown grey was read as free."""
    from PIL import Image

    too_large = f"{where}: more than the limit of {MAX_PIXELS:,} pixels. Crop it, or scale it down."
    try:
        if not path.is_file():
            raise InputError(f"{where}: no such file. Put it there, or correct the name.")
        if path.stat().st_size > MAX_IMAGE_BYTES:
            raise InputError(f"{where}: over the limit of {MAX_IMAGE_BYTES:,} bytes. Save as PNG.")
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=_FORMATS) as image:
            columns, rows = image.size
            if columns * rows > MAX_PIXELS:
                raise InputError(too_large)
            state, grey_is_free = np.empty((rows, columns), np.uint8), False
            for top in range(0, rows, band_rows := max(1, _BAND_PIXELS // columns)):
                band = image.crop((0, top, columns, min(top + band_rows, rows)))
                state[top : top + band_rows], grey = _classified(band, described)
                grey_is_free |= grey
    except Image.DecompressionBombError:
        raise InputError(too_large) from None
    except (OSError, ValueError, SyntaxError) as error:
        reason = getattr(error, "strerror", None) or "not a whole PGM, PNG, BMP or JPEG image"
        raise InputError(f"{where}: {reason}. Save the map again.") from None
    return state[::-1], grey_is_free


def _classified(image: Any, described: _MapFile) -> tuple[Pixels, bool]:
    """Each possible shade is judged once, and the pixels look theirs up."""
    opaque: Any = True
    if image.mode.startswith("I"):
        level, white = np.asarray(image).clip(0, 2**16 - 1), 2**16 - 1
    elif image.mode == "L" and "transparency" not in image.info:
        level, white = np.asarray(image), 255
    else:
        level, alpha = map(np.asarray, image.convert("RGBA").convert("LA").split())
        white, opaque = 255, alpha == 255
    state = _states(np.arange(white + 1) / white, described)[level]
    if described.mode != "raw":
        state = np.where(opaque, state, np.uint8(UNKNOWN))
    grey = (level == round(_SAVED_UNKNOWN * white)) & (state == FREE)
    return state, bool(grey.any())


def _states(shade: Floats, described: _MapFile) -> Pixels:
    """What lies between the thresholds is not driven on, in `scale` and `raw` too."""
    if described.mode == "raw":
        percent = np.round(shade * 255)
        likelihood = np.where(percent <= 100, percent / 100, np.nan)
    else:
        likelihood = shade if described.negate else 1 - shade
    judged = [likelihood <= described.free_thresh, likelihood >= described.occupied_thresh]
    return np.select(judged, [FREE, OCCUPIED], UNKNOWN).astype(np.uint8)


def _cropped(state: Pixels) -> tuple[Pixels, complex]:
    """What is known, and its south-west corner in pixels, as x + iy."""
    rows, columns = (np.flatnonzero((state != UNKNOWN).any(axis=axis)) for axis in (1, 0))
    return state[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1], complex(columns[0], rows[0])


def _placed(state: Pixels, grey_is_free: bool, described: _MapFile, path: Path) -> OccupancyMap:
    side_m, (x_m, y_m, yaw_rad) = described.resolution, described.origin
    yaw_rad = yaw_rad if abs(yaw_rad) > _LEAST_YAW_RAD else 0.0
    state, corner = _cropped(state)
    if yaw_rad:
        state, corner = turned(state, corner, yaw_rad)
    runs = np.count_nonzero(state[:, 1:] != state[:, :-1])
    if runs > _MOST_RUNS or len(pixels := packed(state)) > MAX_PACKED_CHARACTERS:
        raise InputError(
            f"{path}: too speckled to pack into the limit of {MAX_PACKED_CHARACTERS:,} bytes. "
            "Clean the image, crop it, or scale it down."
        )
    return OccupancyMap(
        file=path.name,
        resolution_m=side_m,
        origin_m=(round(x_m + corner.real * side_m, 9), round(y_m + corner.imag * side_m, 9)),
        columns=state.shape[1],
        rows=state.shape[0],
        grey_is_free=grey_is_free,
        turned_rad=yaw_rad,
        pixels=pixels,
    )
