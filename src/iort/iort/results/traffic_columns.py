"""The further columns that `links.csv` has on shared access."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from iort.core.arrays import Floats
from iort.core.slot import WAYS, Links, SharedLinks

_EACH_WAY = ("goodput_bps", "delay_s", "loss", "lost_bps")
TRAFFIC_COLUMNS = (
    *(f"{way}_{name}" for name in _EACH_WAY for way in WAYS),
    *("rssi_dbm", "cell_load", "away_share"),
)


def traffic_columns(links: Links) -> list[Floats]:
    """[robot] for each of `TRAFFIC_COLUMNS`. Another access has none."""
    if not isinstance(links, SharedLinks):
        return []
    load = np.where(links.cell >= 0, links.cell_load[links.cell], np.nan)
    away = np.full(len(load), np.nan) if links.airtime is None else 1 - links.airtime
    each_way = (way for name in _EACH_WAY for way in getattr(links, name).T)
    return [*each_way, links.rssi_dbm, load, away]


def with_traffic(links: Links, column: Mapping[str, Floats], cells: int) -> Links:
    """The reverse, if `column` has them. The load of a cell that serves no robot is NaN."""
    if TRAFFIC_COLUMNS[0] not in column:
        return links
    each_way: dict[str, Any] = {
        name: np.column_stack([column[f"{way}_{name}"] for way in WAYS]) for name in _EACH_WAY
    }
    load = np.full(cells + 1, np.nan)  # the last is for cell -1
    load[links.cell] = column["cell_load"]
    rssi_dbm = np.nan_to_num(column["rssi_dbm"], nan=-np.inf)
    fields: dict[str, Any] = vars(links) | {"airtime": 1 - column["away_share"]}
    return SharedLinks(**fields, **each_way, rssi_dbm=rssi_dbm, cell_load=load[:-1])
