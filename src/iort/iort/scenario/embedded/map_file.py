"""Reads a map's YAML file and its image by the rules of `nav2_map_server`, within limits.

One rule differs: the grey that a map saver writes for unknown ground stays unknown. Savers have
written a `free_thresh` of 0.25 beside it, under which all the ground outside a building is free.
"""

import os
import warnings
from dataclasses import dataclass, fields, replace
from pathlib import Path, PureWindowsPath
from typing import TYPE_CHECKING, Literal

import numpy as np

from iort.core.arrays import Bools, Floats
from iort.errors import InputError
from iort.scenario.checking import checked
from iort.scenario.embedded.map_rotation import turned
from iort.scenario.embedded.occupancy_map import (
    FREE,
    MAX_PACKED_CHARACTERS,
    MAX_PIXELS,
    OCCUPIED,
    UNKNOWN,
    OccupancyMap,
    Pixels,
    packed,
)
from iort.scenario.reading import one_line, path_from, read_yaml
from iort.scenario.schema import ImpossibleValueError, build, key, schema_of

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_IMAGE_BYTES = 100_000_000
# PPM covers PGM. Some other formats would start a program.
_FORMATS = ("PPM", "PNG", "BMP", "JPEG", "TIFF", "GIF")
_IMAGE_SUFFIXES = (".pgm", ".png", ".bmp", ".jpg", ".jpeg", ".tif", ".tiff", ".gif")
_SAVED_UNKNOWN = 205 / 255  # the grey in which a map saver writes unknown ground
_JPEG_ERROR = 12 / 255  # how far compression moves that grey beside a wall
_BAND_PIXELS = 500_000  # converted at a time
_MOST_RUNS = 2_000_000  # of equal pixels: more could not be packed, and trying takes seconds
_LEAST_YAW_RAD = 1e-6  # less is a saver's rounding


@dataclass(frozen=True, kw_only=True)
class _MapFile:
    image: str = key("The image, relative to the YAML file.")
    resolution: float = key("The side of a pixel, in metres.", minimum=0.001, maximum=100)
    origin: tuple[float, float, float] = key("x, y and yaw of the lower left pixel's corner.")
    negate: int | bool = key("Whether white is occupied.")
    occupied_thresh: float = key("From this occupancy, a pixel is a wall.", minimum=0, maximum=1)
    free_thresh: float = key("Up to this occupancy, a pixel is free.", minimum=0, maximum=1)
    mode: Literal["trinary", "scale", "raw"] = key("What a shade means.", "trinary")
    grey_is_free: bool = key("Leaves the saver's grey to free_thresh. Nav2 ignores it.", False)


def read_map(path: Path) -> OccupancyMap:
    """The map along the axes of `map`, less any border of unknown pixels."""
    values = read_yaml(path) if path.suffix.lower() not in _IMAGE_SUFFIXES else None
    if not isinstance(values, dict):
        raise InputError(f"{path}: not a map's YAML file. Name the one that has 'image:' in it.")
    known = {field.name for field in fields(_MapFile)}  # Nav2 passes over any other key
    values = {str(n).lower(): value for n, value in values.items() if str(n).lower() in known}
    # A saver that is given a map with no orientation writes this.
    origin = values.get("origin")
    yaw_was_nan = isinstance(origin, list) and len(origin) == 3 and _is_nan(origin[2])
    if yaw_was_nan:
        values["origin"][2] = 0
    try:
        described = build(_MapFile, checked(values, schema_of(_MapFile)))
        image = _image_path(path.parent, described.image)
        state, doubtful_grey = _read_image(image, described, f"{path}: image: {image}")
        if not (state == FREE).any():
            fix = (
                "If its grey is floor, add 'grey_is_free: true'."
                if doubtful_grey
                else "Check negate and free_thresh."
            )
            raise InputError(f"{path}: no pixel is free. {fix}")
        return replace(
            _placed(state, described, path),
            grey_is_free=doubtful_grey and described.grey_is_free,
            grey_kept_unknown=doubtful_grey and not described.grey_is_free,
            yaw_was_nan=yaw_was_nan,
        )
    except ImpossibleValueError as error:
        raise InputError(f"{path}: {str(error).removeprefix(': ')}") from None


def _is_nan(written: object) -> bool:
    return str(written).lower().lstrip("+-.") in ("nan", "nan(ind)")


def _image_path(folder: Path, written: str) -> Path:
    """Savers write the path that the image had on their own machine, and maps get copied."""
    named, beside = path_from(folder, written), folder / PureWindowsPath(written).name
    return beside if os.path.isfile(beside) and not os.path.isfile(named) else named  # noqa: PTH113  Path's own raises in a folder that may not be read


def _read_image(path: Path, described: _MapFile, where: str) -> tuple[Pixels, bool]:
    """Each pixel's state, from the south, and whether free_thresh frees a saver's grey."""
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
            state, doubtful_grey = np.empty((rows, columns), np.uint8), False
            grey_error = _JPEG_ERROR if image.format == "JPEG" else 0.0
            for top in range(0, rows, band_rows := max(1, _BAND_PIXELS // columns)):
                band = image.crop((0, top, columns, min(top + band_rows, rows)))
                state[top : top + band_rows], grey = _classified(band, described, grey_error)
                doubtful_grey |= grey
    except Image.DecompressionBombError:
        raise InputError(too_large) from None
    except (OSError, ValueError, SyntaxError) as error:
        reason = (
            getattr(error, "strerror", None) or "not a whole PGM, PNG, BMP, JPEG, TIFF or GIF image"
        )
        raise InputError(f"{where}: {reason}. Save the map again.") from None
    return state[::-1], doubtful_grey


def _classified(image: "Image", described: _MapFile, grey_error: float) -> tuple[Pixels, bool]:
    """The pixels' states, from a table of every shade, and whether any is a saver's grey."""
    opaque: Bools | bool = True
    if image.mode.startswith("I"):
        level, white = np.asarray(image).clip(0, 2**16 - 1), 2**16 - 1
    elif image.mode == "L" and "transparency" not in image.info:
        level, white = np.asarray(image), 255
    else:
        level, alpha = map(np.asarray, image.convert("RGBA").convert("LA").split())
        white, opaque = 255, alpha == 255
    shade = np.arange(white + 1) / white
    states = _states(shade, described)
    if described.mode == "raw":
        return states[level], False
    unknown = 1 - _SAVED_UNKNOWN if described.negate else _SAVED_UNKNOWN
    grey = (np.abs(shade - unknown) <= grey_error + 0.5 / 255) & (states == FREE)
    if not described.grey_is_free:
        states[grey] = UNKNOWN
    doubtful = grey.any() and (grey[level] & opaque).any()
    return np.where(opaque, states[level], np.uint8(UNKNOWN)), bool(doubtful)


def _states(shade: Floats, described: _MapFile) -> Pixels:
    """What lies between the thresholds is not driven on, in `scale` and `raw` too."""
    if described.mode == "raw":
        percent = np.round(shade * 255)
        likelihood = np.where(percent <= 100, percent / 100, np.nan)
    else:
        likelihood = shade if described.negate else 1 - shade
    conditions = [likelihood <= described.free_thresh, likelihood >= described.occupied_thresh]
    return np.select(conditions, [FREE, OCCUPIED], UNKNOWN).astype(np.uint8)


def _cropped(state: Pixels) -> tuple[Pixels, complex]:
    """The pixels without their unknown border, and the new south-west corner, as x + iy."""
    rows, columns = (np.flatnonzero((state != UNKNOWN).any(axis=axis)) for axis in (1, 0))
    return state[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1], complex(columns[0], rows[0])


def _placed(state: Pixels, described: _MapFile, path: Path) -> OccupancyMap:
    side_m, (x_m, y_m, yaw_rad) = described.resolution, described.origin
    yaw_rad = yaw_rad if abs(yaw_rad) > _LEAST_YAW_RAD else 0.0
    image_rows, image_columns = state.shape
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
        file=one_line(path.name),
        resolution_m=side_m,
        origin_m=(round(x_m + corner.real * side_m, 9), round(y_m + corner.imag * side_m, 9)),
        columns=state.shape[1],
        rows=state.shape[0],
        turned_rad=yaw_rad,
        image_origin_m=(x_m, y_m),
        image_size=(image_columns, image_rows),
        pixels=pixels,
    )
