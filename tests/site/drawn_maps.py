"""Maps as a SLAM run leaves them, and a check of walls that shares no code with iort."""

import numpy as np
import yaml
from PIL import Image
from scipy.spatial import KDTree

PIXEL_M, ORIGIN_M = 0.05, (-12.35, 3.4)
FREE, WALL, UNKNOWN = 254, 0, 205
# In map coordinates.
WEST_ROOM_M, EAST_ROOM_M, DOOR_M, VAULT_M = (-8.0, 7.5), (-1.5, 7.5), (-4.95, 7.45), (-9.5, 11.5)


def paint(pixels, shade, west_m, south_m, east_m, north_m):
    west, east = (round((x_m - ORIGIN_M[0]) / PIXEL_M) for x_m in (west_m, east_m))
    south, north = (round((y_m - ORIGIN_M[1]) / PIXEL_M) for y_m in (south_m, north_m))
    pixels[len(pixels) - north : len(pixels) - south, west:east] = shade


def office(door_m=0.9):
    """Two rooms with one door, a sealed vault to the north-west, and a patch that was not seen."""
    pixels = np.full((220, 300), UNKNOWN, dtype=np.uint8)
    paint(pixels, WALL, -11.1, 4.4, 1.1, 13.1)
    paint(pixels, FREE, -11, 4.5, -5, 10)
    paint(pixels, FREE, -4.9, 4.5, 1, 13)
    paint(pixels, FREE, -11, 10.1, -8, 13)
    paint(pixels, UNKNOWN, -7.9, 10.1, -5, 13.1)
    paint(pixels, FREE, -5, DOOR_M[1] - door_m / 2, -4.9, DOOR_M[1] + door_m / 2)
    paint(pixels, UNKNOWN, -2, 10.5, -0.5, 11.5)
    return pixels


def save(folder, pixels=None, image="office.pgm", **keys):
    Image.fromarray(office() if pixels is None else pixels).save(folder / image)
    described = {
        "image": image,
        "resolution": PIXEL_M,
        "origin": [*ORIGIN_M, 0],
        "negate": 0,
        "occupied_thresh": 0.65,
        "free_thresh": 0.196,
    }
    (folder / "office.yaml").write_text(yaml.safe_dump(described | keys))
    return folder / "office.yaml"


def least_gap_m(position_m, pixels=None):
    """From any of `position_m` [..., 2 or more] to the edge of a pixel that is not free."""
    row, column = np.nonzero((office() if pixels is None else pixels)[::-1] != FREE)
    centres_m = (np.column_stack([column, row]) + 0.5) * PIXEL_M + ORIGIN_M
    places_m = position_m[..., :2].reshape(-1, 2)
    apart_m = np.abs(centres_m[KDTree(centres_m).query(places_m)[1]] - places_m)
    return np.hypot(*np.maximum(apart_m - PIXEL_M / 2, 0).T).min()


def crossing_pair(setting, map_file):
    """Overrides for two robots that swap rooms, and then stand."""
    ends = {"east": (WEST_ROOM_M, EAST_ROOM_M), "west": (EAST_ROOM_M, WEST_ROOM_M)}
    robots = [
        {"name": name, "start_m": list(start), "sim": {"waypoints_m": [list(end)]}}
        for name, (start, end) in ends.items()
    ]
    small = (
        {"fleet.limits.radius_m": 0.25, "mobility.speed_kmh": 3} if setting == "disaster" else {}
    )
    return {"site.map": str(map_file), "fleet.size": 2, "fleet.robots": robots, **small}
