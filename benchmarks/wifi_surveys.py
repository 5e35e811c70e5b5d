"""Sets the Wi-Fi model beside real links: python benchmarks/wifi_surveys.py FOLDER.

FOLDER holds two sets of other people's measurements, which are not part of this project:

perama_links/links.csv  Mina Rady (INSA Lyon), BugWright2, Perama shipyard, 2022. MPL-2.0.
                        github.com/minarady1/wifi_for_industrial_robotics
feup_wifi/survey.csv    A. Rodrigues, R. Meireles and others, FEUP, Porto, 2019. CC BY 4.0.
                        github.com/adamiaonr/wifi-vehicles
"""

import argparse
import csv
import functools
from pathlib import Path

import numpy as np

from iort.access.traffic import DOWN, UP, QueueKeys
from iort.access.wifi.network import Wifi
from iort.access.wifi.phy import ChannelKeys, Phy, WifiKeys
from iort.core.units import watts_from_dbm

FEUP_OFFERED_BPS = 50e6


@functools.cache
def lone_link(keys: WifiKeys, width_mhz: int, rx_dbm: int, way: int, bps: float) -> list[float]:
    """The PHY rate and the goodput of one link that is received at `rx_dbm` both ways."""
    none, one, rng = np.zeros((1, 1)), np.ones(1), np.random.default_rng(0)
    wifi = Wifi(Phy(keys, [ChannelKeys(5, 36, width_mhz)]), none, QueueKeys(), one, rng)
    gain, offered_bps = none + watts_from_dbm(rx_dbm), bps * np.eye(2)[[way]]
    slot = wifi.step(gain, none, np.zeros(1, int), one, one, none[0], offered_bps, slot_s=1.0)
    return [slot.phy_bps[0, way], slot.delivery.goodput_bps[0, way]]


def read(path: Path) -> list[dict[str, str]]:
    """The rows that have a level and carried something."""
    with path.open(newline="") as file:
        return [r for r in csv.DictReader(file) if r["rx_dbm"] and float(r["throughput_bps"] or 0)]


def compare(name: str, rows: list[dict[str, str]], modelled: list[list[float]]) -> None:
    measured = np.array([[float(r["phy_bps"] or 0), float(r["throughput_bps"])] for r in rows])
    model = np.array(modelled)
    linked = (model[:, 0] > 0) & (measured[:, 0] > 0)
    phy, goodput = (model[linked] / measured[linked]).T
    low, middle, high = np.quantile(goodput, [0.1, 0.5, 0.9])
    print(
        f"{name}: {len(rows)} rows, {np.mean(model[:, 0] == 0):.0%} with no link in the model. "
        f"Model over measured: PHY rate {np.median(phy):.2f}, goodput {middle:.2f} "
        f"({low:.2f} to {high:.2f} in eight of ten)"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    perama = read(folder / "perama_links" / "links.csv")
    feup = read(folder / "feup_wifi" / "survey.csv")
    for noise_figure_db, sensitivity_dbm in ((7, -82), (7, -92), (15, -92)):
        receiver = noise_figure_db, sensitivity_dbm
        print(f"Noise figure {noise_figure_db} dB, sensitivity {sensitivity_dbm} dBm")
        modelled = []
        for row in perama:  # two streams, as its highest PHY rates show
            standard, width, _ = row["config"].split("_")
            keys, level = WifiKeys(standard, 2, *receiver), round(float(row["rx_dbm"]))
            modelled.append(lone_link(keys, int(width.removesuffix("mhz")), level, UP, 2e9))
        compare("  Perama", perama, modelled)
        keys = WifiKeys("n", 2, *receiver)
        links = [(int(float(r["bandwidth_mhz"])), round(float(r["rx_dbm"]))) for r in feup]
        compare("  FEUP", feup, [lone_link(keys, *link, DOWN, FEUP_OFFERED_BPS) for link in links])


if __name__ == "__main__":
    main()
