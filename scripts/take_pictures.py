"""Takes the README's pictures of Gazebo's window. It needs Xvfb and xdotool.

Run it as `scripts/env python scripts/take_pictures.py`. OPTIONS, after `--`, go to `iort run`.
"""

import math
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click
from PIL import Image, ImageColor, ImageGrab

from iort.results.folder import LINKS_FILE
from iort.results.picture.palette import BACKGROUND

# Each picture's scenario, and the moment of the run at which it is taken.
PICTURES = {
    "disaster": ("disaster_town", 20.0),
    "warehouse": ("warehouse", 30.0),
    "warehouse-wifi": ("warehouse_wifi", 30.0),
}
FINER = 2  # the window is this much larger than the picture, as software rendering smooths no edges
SCREEN_PX = (1400 * FINER, 810 * FINER)
WAITING_PX = (400, 300)  # until the moment, since a large window slows the run
SETTLING_S = 3.0
PATIENCE_S = 120.0


@contextmanager
def running(*command: str, **options: object) -> Iterator[subprocess.Popen[str]]:
    with subprocess.Popen(command, text=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()
            process.send_signal(signal.SIGCONT)


@contextmanager
def virtual_display() -> Iterator[str]:
    screen = "{}x{}x24".format(*SCREEN_PX)
    with running(
        "Xvfb", "-noreset", "-displayfd", "1", "-screen", "0", screen, stdout=subprocess.PIPE
    ) as xvfb:
        yield f":{xvfb.stdout.readline().strip()}"


def with_window(display: str, *actions: object) -> None:
    find = ["xdotool", "search", "--sync", "--onlyvisible", "--name", "^Gazebo Sim$"]
    environment = os.environ | {"DISPLAY": display}
    subprocess.run([*find, *map(str, actions)], env=environment, check=True, timeout=PATIENCE_S)


def time_reached_s(folder: Path) -> float:
    links_file = folder / LINKS_FILE
    rows = links_file.read_text().splitlines()[1:-1] if links_file.exists() else []
    return float(rows[-1].partition(",")[0]) if rows else 0.0


def once_still(display: str) -> Image.Image:
    before, deadline_s = None, time.monotonic() + PATIENCE_S
    while time.monotonic() < deadline_s:
        time.sleep(SETTLING_S)
        screen = ImageGrab.grab(xdisplay=display)
        corner = screen.getpixel((screen.width - 1, screen.height - 1))
        filled = math.dist(corner, ImageColor.getrgb(BACKGROUND)) < 5
        if filled and screen == before:
            return screen
        before = screen
    raise click.ClickException("The window did not come to rest.")


def photograph(scenario: str, moment_s: float, options: tuple[str, ...]) -> Image.Image:
    with tempfile.TemporaryDirectory() as folder, virtual_display() as display:
        environment = os.environ | {"DISPLAY": display, "IORT_LARGE_PANEL": "1"}
        command = ["run", scenario, "--gui", "--duration", "3600", "--out", folder, *options]
        with running(sys.executable, "-m", "iort", *command, env=environment) as run:
            while (reached_s := time_reached_s(Path(folder))) < moment_s:
                if run.poll() is not None:
                    raise click.ClickException("The run ended before the picture was taken.")
                if reached_s:  # again and again, as the window sizes itself while it loads
                    with_window(display, "windowmove", 0, 0, "windowsize", *WAITING_PX)
                time.sleep(0.5)
            run.send_signal(signal.SIGSTOP)  # Gazebo waits for the nodes, and its window draws on
            with_window(display, "windowsize", *SCREEN_PX, "mousemove", WAITING_PX[0], 0)
            return once_still(display).reduce(FINER)


@click.command(help=__doc__)
@click.option("--only", type=click.Choice(list(PICTURES)), help="One picture, in place of all.")
@click.option("--into", type=Path, default=Path(__file__).parent.parent / "docs" / "images")
@click.option("--at", "at_s", type=float, metavar="SECONDS", help="Another moment of the run.")
@click.argument("options", nargs=-1)
def main(only: str | None, into: Path, at_s: float | None, options: tuple[str, ...]) -> None:
    into.mkdir(parents=True, exist_ok=True)
    for name in [only] if only else PICTURES:
        scenario, moment_s = PICTURES[name]
        photograph(scenario, at_s or moment_s, options).save(into / f"{name}.png", optimize=True)


if __name__ == "__main__":
    main()
