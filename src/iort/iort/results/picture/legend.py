"""What each colour and shape means. Every view draws this one list."""

from dataclasses import dataclass
from typing import Literal

from iort.results.picture import palette
from iort.site.view import LOAD_NAMES, SiteView

Symbol = Literal["line", "dashes", "disc", "hoop", "hexagon", "frame", "rotors", "diamond", "area"]


@dataclass(frozen=True)
class Key:
    symbol: Symbol
    colour: str
    meaning: str


def legend(site: SiteView) -> dict[str, list[Key]]:
    """Returns the legend's entries under each of its headings."""
    below, *served = (
        Key("line" if grade else "dashes", palette.GRADES[grade], name)
        for grade, name in enumerate(site.grade_names)
    )
    kinds = {
        "ugv": Key("disc", palette.ROBOT, "ground robot"),
        "drone": Key("rotors", palette.ROBOT, "drone"),
        "carrier": Key("disc", palette.ROBOT, "carrier"),
    }
    robots = [key for kind, key in kinds.items() if kind in site.kind]
    robots += [Key("hoop", below.colour, below.meaning), Key("line", palette.TRAIL, "trail")]
    sections = {site.grade_title: [*reversed(served), below], "Robots": robots}
    if "carrier" in site.kind:
        robots.append(Key("diamond", palette.GOAL, "goal"))
    if len(site.ring_edges_m):
        loads = [Key("area", *each) for each in zip(palette.LOADS, LOAD_NAMES, strict=True)]
        return sections | {"Rings round the station": loads}
    load = [Key("hoop", palette.CELL_LOAD, "share of its air in use")] * site.shows_cell_load
    return sections | {
        "Cells": [
            Key("hexagon", palette.CELL_ON, "serves robots"),
            Key("frame", palette.CELL_OFF, "serves none"),
            *load,
            Key("dashes", palette.HANDOVER, "just left, in a handover"),
        ]
    }
