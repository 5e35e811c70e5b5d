"""All that the scripts of a run's report read, as JSON."""

import base64
from dataclasses import asdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from iort.results.picture import palette
from iort.results.picture.labels import short_names
from iort.results.picture.legend import legend
from iort.results.report.coverage_maps import coverage_maps
from iort.results.report.recording import Recording

_UNREAD = ("time_s", "qos_met", "robots_present")
_NO_LEVEL_DBM = -300.0


def run_data(run: Recording) -> dict[str, Any]:
    site, diagnosis, colours = run.site, run.diagnosis, run.cause_colours
    return {
        "name": run.scenario.name,
        "slot_s": run.scenario.slot_s,
        "stride": run.stride,
        "times_s": run.times_s,
        "decimals": run.decimals,
        "robot": site.robot,
        "label": short_names(site),
        "kind": site.kind,
        "cell": site.cell,
        "cell_carriers": list(site.cell_carriers.items()),
        "cell_changes": run.cell_changes,
        "site": {
            name: getattr(site, name).round(3).tolist()
            for name in ("outline_m", "obstacles_m", "ring_edges_m", "cell_m")
        },
        "limits": site.limits(),
        "palette": {name.lower(): value for name, value in vars(palette).items() if name.isupper()},
        "legend": {heading: list(map(asdict, keys)) for heading, keys in legend(site).items()},
        "causes": [
            cause._asdict() | {"colour": colours.get(index)}
            for index, cause in enumerate(diagnosis.causes)
        ],
        "occurring_causes": list(colours),
        "load_title": diagnosis.load_title,
        "loaded": diagnosis.loaded,
        "outages": [{"robot": each.robot, "time_s": run.moment_s(each)} for each in run.outages],
        "events": [each._asdict() for each in run.events],
        "frames": {name: _packed(array) for name, array in _frames(run).items()},
        "coverage": _coverage(run),
    }


def _frames(run: Recording) -> dict[str, NDArray[Any]]:
    """An array that holds no measurement at all is left out."""
    frames = run.frames
    arrays = {name: a for name, a in frames.items() if name not in _UNREAD and (a == a).any()}
    arrays |= {
        "position_m": frames["position_m"],
        "grade": run.site.grade(frames),
        "handovers": frames["handovers"].sum(axis=1),
    }
    if (rings := len(run.site.ring_edges_m) - 1) > 0:
        ring = np.where(np.isnan(frames["position_m"][..., 0]), -1, frames["subchannel"])
        robots = (ring[..., None] == np.arange(rings)).sum(axis=1)
        arrays["ring_robots"], arrays["ring_load"] = robots, run.site.load_level(robots)
    return arrays


def _coverage(run: Recording) -> dict[str, Any]:
    maps = coverage_maps(run)
    grids = list(maps.values())
    centres_m, level_dbm = grids[0].raster.centres_m(), np.array([g.rx_dbm for g in grids])
    heard_dbm = level_dbm[np.isfinite(level_dbm) & grids[0].floor]
    return {
        "x_m": centres_m[0, :, 0].round(3).tolist(),
        "y_m": centres_m[:, 0, 1].round(3).tolist(),
        "times_s": list(maps),
        "source": "the map that the station learned" if run.learned_map else "the channel model",
        "range_dbm": np.percentile(heard_dbm, (0.5, 99.5)).tolist() if len(heard_dbm) else [-1, 0],
        "dead_share": [grid.dead_m2 / (grid.floor_m2 or 1) for grid in grids],
        "level_tenth_dbm": _packed((10 * np.fmax(level_dbm, _NO_LEVEL_DBM)).round().astype(int)),
        "dead": _packed(np.array([grid.dead for grid in grids])),
    }


def _packed(array: NDArray[Any]) -> dict[str, str]:
    """In the smallest type that holds it exactly, or else as single-precision floats."""
    with np.errstate(invalid="ignore"):  # NaN has no integer
        kind = next((each for each in ("i1", "i2") if (array.astype(each) == array).all()), "f4")
    return {"kind": kind, "base64": base64.b64encode(array.astype(f"<{kind}").tobytes()).decode()}
