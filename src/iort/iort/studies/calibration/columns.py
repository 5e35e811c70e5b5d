"""Tells which of a table's headings, or of a message's fields, is the place, cell and level."""

import re
from collections.abc import Mapping, Sequence

from iort.errors import InputError, likely_fix

Named = Mapping[str, str | Sequence[str]]  # the user's own choice of headings, by role

# The first heading of each role is iort's own, and it wins over the others.
HEADINGS = {
    "x": ("x_m", "x", "pos_x", "pose_x", "position_x", "pose_position_x", "east_m", "easting"),
    "y": ("y_m", "y", "pos_y", "pose_y", "position_y", "pose_position_y", "north_m", "northing"),
    "z": ("z_m", "z", "pos_z", "pose_z", "position_z", "pose_position_z", "up_m", "height_m"),
    "latitude": ("latitude_deg", "latitude", "lat", "lat_deg", "gps_lat", "currentlatitude"),
    "longitude": (
        *("longitude_deg", "longitude", "lon", "lon_deg", "lng", "long", "gps_lon"),
        "currentlongitude",
    ),
    "cell": (
        *("cell", "bssid", "mac", "mac_address", "address", "ap", "ap_name", "access_point"),
        *("pci", "cell_id", "cellid", "cell_name", "ci", "eci", "nci", "radio_id"),
    ),
    "level": (
        *("rx_dbm", "rssi", "rssi_dbm", "rss", "rss_dbm", "rsrp", "rsrp_dbm", "ss_rsrp"),
        *("ss_rsrp_dbm", "signal", "signal_dbm", "signal_level", "signal_level_dbm"),
        *("signal_strength", "signal_strength_dbm", "level", "level_dbm", "dbm"),
    ),
    "frequency": ("freq_mhz", "frequency_mhz", "frequency", "freq"),
    "channel": ("channel", "chan", "wifi_channel"),
    "technology": ("technology", "tech", "type", "radio", "network_type"),
}
CELL_WORDS = {"cell", "cellid", "bssid", "ssid", "mac", "pci", "eci", "nci"}
LEVEL_WORDS = {"rx", "dbm", "rssi", "rss", "rsrp", "signal", "level"}
# A column with one of these words in its heading is not a cell's level, whatever it holds.
OTHER_WORDS = {
    *("time", "timestamp", "stamp", "date", "run", "robot", "index", "unnamed", "noise", "floor"),
    *("snr", "sinr", "rsrq", "yaw", "theta", "heading", "bearing", "pitch", "roll", "speed"),
    *("altitude", "alt", "accuracy", "temperature", "mean", "average", "min", "max", "best"),
}


def normalised(heading: str) -> str:
    """`Rx (dBm)` becomes `rx_dbm`."""
    return "_".join(re.findall(r"[^\W_]+", heading.lower()))


def words_of(heading: str) -> set[str]:
    return set(re.findall("[a-z]+", heading.lower()))


def candidates(headings: Sequence[str], named: Named) -> dict[str, list[int]]:
    """The columns that may have each role. A role that the user named as "" has none."""
    for role in named.keys() - HEADINGS.keys():
        raise InputError(f"--column: there is no role '{role}'. {likely_fix(role, HEADINGS)}")
    names, found = list(map(normalised, headings)), {}
    chosen = {role: list(map(normalised, headings_of(named, role))) for role in named}
    taken = {name for own in chosen.values() for name in own}
    for role, usual in HEADINGS.items():
        free = [name for name in usual if name in names and name not in taken]
        wanted = chosen.get(role, free[:1] if usual[0] in free else free)
        found[role] = [column for column, name in enumerate(names) if name in wanted]
    return found


def headings_of(named: Named, role: str) -> list[str]:
    given = named.get(role, ())
    return [heading for heading in ([given] if isinstance(given, str) else given) if heading]


def only(role: str, columns: list[int], headings: Sequence[str]) -> int:
    """The one column of a role, which has at least one."""
    names = [headings[column] for column in columns]
    if len(names) > len(set(map(normalised, names))):
        raise InputError(f"the heading {names[0]} is repeated. Keep one.")
    if len(names) > 1:
        raise InputError(
            f"{' and '.join(names)} could each be the {role}. "
            f"Choose one, as in --column '{role}={names[0]}'."
        )
    return columns[0]


def place_roles(found: dict[str, list[int]], headings: Sequence[str], named: Named) -> list[str]:
    """The two roles that give the place, or none. Named ones win, and then iort's own."""
    pairs = [p for p in (["x", "y"], ["latitude", "longitude"]) if found[p[0]] and found[p[1]]]
    if len(pairs) < 2:
        return pairs[0] if pairs else []
    if chosen := [pair for pair in pairs if set(pair) & named.keys()]:
        return chosen[0]
    if normalised(x_heading := headings[found["x"][0]]) != HEADINGS["x"][0]:
        raise InputError(
            f"has places both as {x_heading} and as latitude. Choose one, as in "
            f"--column 'x={x_heading}' or --column 'latitude={headings[found['latitude'][0]]}'."
        )
    return pairs[0]
