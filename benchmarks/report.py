"""What a report costs: its size, the time to make it and to open it, and a run's memory.

python benchmarks/report.py [--scenario disaster_city] [--allocator mpdqn] [--durations 60,600]
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from playwright.sync_api import sync_playwright

OPENINGS = 3


def simulate(folder: Path, *options: str) -> tuple[float, float, float]:
    """Seconds until `summary.json` is written, seconds from then to the exit, and peak MB."""
    command = [sys.executable, "-m", "iort", "simulate", *options, "--out", str(folder)]
    started_s = time.time()
    run = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    usage = os.wait4(run.pid, 0)[2]
    results_s = (folder / "summary.json").stat().st_mtime
    return results_s - started_s, time.time() - results_s, usage.ru_maxrss / 1000


def browser_cpu_s() -> dict[int, float]:
    """By process, since that of the last page may end at any time."""
    processes = (each.as_dict(["pid", "cpu_times"]) for each in psutil.Process().children(True))
    return {each["pid"]: sum(each["cpu_times"][:2]) for each in processes}


def opening_s(browser: Any, report: Path) -> tuple[float, float]:
    """Until every plot is drawn: by the clock, and in the processor time of the whole browser."""
    page = browser.new_page(offline=True)
    started_s, used_s = time.perf_counter(), browser_cpu_s()
    page.goto(report.as_uri())
    page.wait_for_selector("body[data-ready]", timeout=120_000)
    taken_s = time.perf_counter() - started_s
    cpu_s = sum(now_s - used_s.get(pid, 0) for pid, now_s in browser_cpu_s().items())
    page.close()
    return taken_s, cpu_s


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scenario", default="disaster_city")
    parser.add_argument("--allocator")
    parser.add_argument("--robots", default="100")
    parser.add_argument("--durations", default="60,600")
    asked = parser.parse_args()
    options = [asked.scenario, "--robots", asked.robots]
    options += ["--allocator", asked.allocator] if asked.allocator else []
    print(
        "| duration s | run s | report s | peak MB | report MB | opens, s | CPU s |\n"
        + "|---" * 7
        + "|"
    )
    for duration in asked.durations.split(","):
        with tempfile.TemporaryDirectory() as folder:
            costs = simulate(Path(folder), *options, "--duration", duration)
            report = Path(folder, "report.html")
            with sync_playwright() as driver:
                browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
                opens_s = np.median([opening_s(browser, report) for _ in range(OPENINGS)], axis=0)
            figures = (*costs, report.stat().st_size / 1e6, *opens_s)
        print(f"| {duration} |", " | ".join(f"{each:.2f}" for each in figures), "|", flush=True)


if __name__ == "__main__":
    main()
