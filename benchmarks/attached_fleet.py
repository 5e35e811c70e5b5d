"""The processor time that `iort attach` takes beside a fleet in someone else's simulator.

Run it under scripts/offline.
"""

import argparse

import rclpy
from fleets import SIZES
from stand_in import POSES, StandIn

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--robots", nargs="+", type=int, default=SIZES)
    parser.add_argument(
        "--poses", nargs="+", choices=POSES, help="Default: odometry, and tf at 100."
    )
    parser.add_argument("--seconds", type=int, default=4)
    given = parser.parse_args()
    rclpy.init()
    for robots in given.robots:
        for poses in given.poses or (POSES if robots == 100 else ["odometry"]):
            cpu_s, pace, summary = StandIn(robots, poses).measure(given.seconds)
            parts = ", ".join(f"{name} {each_s:.2f}" for name, each_s in cpu_s.items())
            print(
                f"attach, {robots} robots, {poses}: {sum(cpu_s.values()):.2f} of a core ({parts}), "
                f"at {pace:.2f} times real time, with {summary['late_slots']} late slots",
                flush=True,
            )
