"""The growth of each process over the slots of an hour, in a deployment with a faster clock.

scripts/env --robot scripts/offline python benchmarks/memory.py yard|lab
"""

import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import psutil

from iort.scenario.loading import load_scenario

EXAMPLES = Path(__file__).resolve().parent.parent / "examples" / "deployment"
SLOT_S = 0.02
HOUR_S = 36_000 * SLOT_S
SETTLED_S = 30


def own_bytes(process: psutil.Process) -> int:
    """Without libraries' pages, which the kernel may drop meanwhile and so hide a leak."""
    memory = process.memory_info()
    return int(memory.rss - memory.shared)


def main(example: str) -> None:
    with ExitStack() as cleanup:
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        (file := folder / "fast.yaml").write_text(
            f"extends: {EXAMPLES}/{example}.yaml\nslot_s: {SLOT_S}"
        )
        with_state = ["env", f"XDG_STATE_HOME={folder}"]

        def start(*command: object) -> psutil.Popen:
            quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            process = psutil.Popen([*with_state, *map(str, command)], cwd=folder, **quiet)
            cleanup.callback(process.wait)
            cleanup.callback(process.terminate)
            return process

        watched = {"station": start("iort", "station", file)}
        for robot in load_scenario(file).fleet.members():
            twist = ["--twist"] * (robot.cmd_vel_type == "twist")
            start(sys.executable, EXAMPLES / "stand_in_robot.py", robot.name, *twist)
            watched[robot.name] = start("iort", "robot", file, robot.name)
        time.sleep(SETTLED_S / 2)
        for what in ("radio", "motion"):
            subprocess.run(["iort", "arm", what], check=True, stdout=subprocess.DEVNULL)
        time.sleep(SETTLED_S / 2)
        (watched["allocator"],) = (
            child for child in watched["station"].children() if "allocator" in child.cmdline()[1]
        )
        before = {name: own_bytes(process) for name, process in watched.items()}
        time.sleep(HOUR_S)
        for name, process in watched.items():
            after = own_bytes(process)
            print(f"{name:10}{after / 1e6:4.0f} MB, {after / before[name]:.3f} times its start")


if __name__ == "__main__":
    main(sys.argv[1])
