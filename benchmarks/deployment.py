"""How soon real robots stop and resume, and what their node weighs, on emulated hosts.

scripts/env --robot scripts/offline python benchmarks/deployment.py [TRIALS]
"""

import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import psutil

ROOT = Path(__file__).resolve().parent.parent
sys.path.append(str(ROOT / "tests" / "on_robots"))
from hosts import Site  # noqa: E402

DRIVEN = ("rover_1", "rover_2")
CUTS_S = (2, 30)  # the second is longer than DDS's own lease


def until(condition: Callable[[], Any]) -> Any:
    deadline_s = time.monotonic() + 60
    while not (value := condition()):
        if time.monotonic() > deadline_s:
            raise TimeoutError
        time.sleep(0.1)
    return value


def trial(site: Site, cut_s: float) -> dict[str, float]:
    """Each time runs from just before the event, so a command's own start-up is in it."""
    seconds = {}

    def stop_by(label: str, event: Callable[[], Any]) -> None:
        site.wait_moving(DRIVEN)
        time.sleep(1)
        since_s = time.monotonic()
        event()
        seconds[label] = site.seconds_to_stop(DRIVEN, since_s)

    def resume_by(label: str, event: Callable[[], Any]) -> None:
        since_s = time.monotonic()
        event()
        seconds[label] = time.monotonic() - since_s + site.wait_moving(DRIVEN)

    site.arm("motion", DRIVEN)
    stop_by("zero after the station is killed", site.station.kill)
    resume_by("moving after it is started again", site.start_station)
    link = ("ip", "link", "set", "station")
    stop_by("zero after the link is cut", lambda: site.switch.run(*link, "nomaster"))
    time.sleep(cut_s)
    resume_by("moving after it is mended", lambda: site.switch.run(*link, "master", "hub"))
    stop_by("zero after `iort stop` is typed", lambda: site.iort("stop"))
    site.iort("clear")
    return seconds


def main(trials: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        site = Site(ROOT / "examples" / "deployment" / "yard.yaml", Path(folder), until)
        try:
            for name in site.robots:
                site.start_base(name)
                site.start_on_board(name)
            site.start_station()
            measured = defaultdict(list)
            for number in range(trials):
                for label, seconds in trial(site, CUTS_S[number % len(CUTS_S)]).items():
                    measured[label].append(seconds)
            memory = psutil.Process(site.on_board["rover_1"].pid).memory_info()
        finally:
            site.close()
    for label, seconds in measured.items():
        print(f"{label:36}{min(seconds):5.2f} to {max(seconds):.2f} s")
    print(f"{'the on-board node, resident':36}{memory.rss / 1e6:5.0f} MB")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 4)
