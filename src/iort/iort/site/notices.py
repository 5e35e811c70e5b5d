"""What a user should know at the start of a run on their own map."""

from collections.abc import Iterator

import numpy as np

from iort.scenario.embedded.occupancy_map import OccupancyMap
from iort.scenario.keys import Scenario
from iort.scenario.reading import one_line
from iort.site.boxes import MOST_BOXES, boxes_m
from iort.site.clearance import Clearance, clearance_of

_MOST_NAMED = 5
_SMALLEST_ROOM_M2 = 0.5  # of floor that a robot's centre can be on: a smaller area is not reported


def map_notices(
    scenario: Scenario, site_map: OccupancyMap, radius_m: float, *more: str
) -> list[str]:
    """`radius_m` is the room that a robot needs, and `more` is what the setting has to add."""
    notices = [
        *_about_pixels(site_map),
        *_about_cells(scenario, site_map),
        *_about_rooms(clearance_of(site_map), radius_m, scenario),
        *more,
    ]
    return [f"{one_line(site_map.file) or 'site.map'}: {notice}" for notice in notices]


def _about_pixels(site_map: OccupancyMap) -> Iterator[str]:
    if site_map.grey_is_free:
        yield "the grey in which map savers write unknown ground counts as free, and is driven on."
    if site_map.grey_kept_unknown:
        yield (
            "its grey is read as unknown ground, though its free_thresh makes it free in Nav2. "
            "If the grey is floor, add 'grey_is_free: true' to that file."
        )
    if site_map.yaw_was_nan:
        yield "the yaw of its origin is NaN, and is read as 0."
    if site_map.turned_rad:
        yield (
            f"it is turned by the yaw of its origin, {site_map.turned_rad:g} rad, as RViz shows "
            "it. Nav2's costmaps and AMCL ignore that yaw: to match them, set it to 0."
        )
    if (count := len(boxes_m(site_map))) > MOST_BOXES:
        yield (
            f"its walls make {count:,} boxes. Robots avoid them all, but Gazebo and the pictures "
            f"show the largest {MOST_BOXES:,}. Clean the specks out of the image to see the rest."
        )


def _about_cells(scenario: Scenario, site_map: OccupancyMap) -> Iterator[str]:
    west_m, south_m, east_m, north_m = site_map.bounds_m
    outside = [
        cell.name
        for cell in scenario.cells
        if not (west_m <= cell.x_m <= east_m and south_m <= cell.y_m <= north_m)
    ]
    if outside and scenario.radio.channel.lower() != "radio_map":  # there, a place is a guess
        yield (
            f"it runs from ({west_m:g}, {south_m:g}) to ({east_m:g}, {north_m:g}), which leaves "
            f"out {first_few(outside)}. If that is not meant, move them in a scenario: "
            "`iort init` writes one."
        )


def _about_rooms(clearance: Clearance, radius_m: float, scenario: Scenario) -> Iterator[str]:
    rooms = clearance.rooms(radius_m)
    area_m2 = np.bincount(rooms.ravel()) * clearance.side_m**2
    if count := int((area_m2[2:] >= _SMALLEST_ROOM_M2).sum()):
        inner = [
            np.where(rooms == 2 + room, clearance.corners_m, 0).argmax()
            for room in range(min(count, _MOST_NAMED))
        ]
        places = [f"({x:.1f}, {y:.1f})" for x, y in clearance.position_m(np.array(inner))]
        yield (
            f"the floor around {first_few(places, count)} is cut off, so no robot is sent there: "
            f"no way in is {2 * radius_m:g} m wide. If there is a door, lower "
            f"fleet.limits.radius_m from {scenario.fleet.limits.radius_m:g}."
        )


def first_few(names: list[str], count: int = 0) -> str:
    more = (count or len(names)) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {more} more" if more > 0 else "")
