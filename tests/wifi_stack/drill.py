"""In the guest: runs `iort station` and `iort robot` through each case, and notes what happens."""

import csv
import json
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import network
import rclpy
from iort_msgs.srv import Command
from nav_msgs.msg import Odometry
from network import BSSIDS, access_point, power_dbm, reaches_station, switch

HERE, OUT, WORK = Path(__file__).parent, Path(sys.argv[1]), Path("/tmp/work")
FORCED = Path("/tmp/forced_cell")
IORT = (sys.executable, "-m", "iort")
LIMIT_S = 90
STARTED = []


class Drill:
    """Its node stands in for the robot's odometry, and for the operator."""

    def __init__(self):
        rclpy.init()
        self.node = rclpy.create_node("drill", enable_rosout=False, start_parameter_services=False)
        self._odometry = self.node.create_publisher(Odometry, "/amr/odom", 1)
        self._arming = self.node.create_client(Command, "/iort/arm_radio")
        self.notes = {}

    def note(self, name, value):
        print(f"{time.monotonic():.1f} s: {name}: {value}", flush=True)
        self.notes[name] = value

    def until(self, condition):
        deadline_s = time.monotonic() + LIMIT_S
        while not (value := condition()):
            assert time.monotonic() < deadline_s
            assert all(each.poll() in (None, -signal.SIGKILL) for each in STARTED)
            odometry = Odometry()
            odometry.header.stamp = self.node.get_clock().now().to_msg()
            self._odometry.publish(odometry)
            time.sleep(0.4)
        return value

    def wait_slots(self, slots):
        wanted = len(rows()) + slots
        self.until(lambda: len(rows()) >= wanted)

    def arm_until(self, condition):
        def armed():
            self._arming.call_async(Command.Request())
            return condition()

        self.until(armed)

    def connected_to(self, name):
        return self.until(lambda: access_point() == name and reaches_station() and name)

    def move_by_itself(self, old, new):
        """Returns where the robot ends up when its access point goes, and any roam asked for."""
        before = len(roams())
        switch(old, on=False)
        return self.connected_to(new), roams()[before:]


def start(log, *command):
    with (WORK / log).open("a") as file:
        STARTED.append(subprocess.Popen(command, stdout=file, stderr=file, cwd=WORK))
    return STARTED[-1]


def start_robot(scenario, *capabilities):
    user = [f"--re{kind}id={network.ROBOT_USER}" for kind in "ug"] + ["--clear-groups"]
    user += [f"--{kind}-caps=+{each}" for kind in ("inh", "ambient") for each in capabilities]
    unprivileged = (*network.ON_ROBOT, "setpriv", *user, "env", "HOME=/tmp/robot")
    return start("robot.log", *unprivileged, *IORT, "robot", scenario, "amr", "--wifi", "wlan2")


def force(cell):
    """Tells the policy which cell to choose. It must never read half a file."""
    (WORK / "draft").write_text(cell)
    (WORK / "draft").replace(FORCED)


def rows(name="links.csv"):
    path = WORK / "run" / name
    return list(csv.DictReader(path.read_text().split("\n")[:-1])) if path.exists() else []


def roams():
    names = {f"ROAM {bssid}": name for name, bssid in BSSIDS.items()}
    return [names[each] for each in network.commands() if each.startswith("ROAM")]


def main(drill):
    (WORK / "quiet.yaml").write_text(
        f"extends: {HERE}/site.yaml\ndeployment: {{wifi: {{set_power: true}}}}"
    )
    options = ("--radio", "measured", "--allocator", f"{HERE}/policy.py:Quiet", "--out", "run")
    station = start("station.log", *IORT, "station", HERE / "site.yaml", *options)
    robot = start_robot("quiet.yaml", "net_admin")
    drill.connected_to("near")
    usual_dbm = power_dbm()
    switch("wide", on=True)

    # Unarmed, it does not even scan, so these scans stand in for wpa_supplicant's own.
    drill.until(lambda: any(row["cell"] == "0" for row in rows()))
    drill.note("started", True)
    drill.until(lambda: network.scan() and any(row["asked_cell"] == "1" for row in rows()))
    drill.wait_slots(3)
    asked = {each.split()[0] for each in network.commands() if each != network.OWN_SCAN}
    drill.note("unarmed", [sorted(asked), access_point(), power_dbm()])

    drill.arm_until(roams)
    drill.note("armed", [drill.connected_to("wide"), roams()])
    drill.until(lambda: rows()[-1]["cell"] == "1" and rows()[-1]["power_w"])
    drill.note("lowered power", power_dbm())
    drill.note("cmd_vel publishers", drill.node.count_publishers("/amr/cmd_vel"))

    for process in (station, robot):
        process.send_signal(signal.SIGSTOP)
        drill.until(lambda: power_dbm() == usual_dbm)
        process.send_signal(signal.SIGCONT)
        drill.until(lambda: power_dbm() < usual_dbm)
    robot.kill()
    drill.note("restored power", drill.until(lambda: power_dbm() == usual_dbm and usual_dbm))
    drill.note("node killed", drill.move_by_itself("wide", "near"))

    start_robot(HERE / "site.yaml")
    switch("wide", on=True)
    drill.arm_until(lambda: len(roams()) > 1)
    drill.note("with no capability", [drill.connected_to("wide"), roams()[1:], power_dbm()])

    # The last scan heard `near`, which is gone by the time that the policy chooses it.
    force("1")
    drill.until(lambda: rows()[-1]["cell"] == "1")
    drill.wait_slots(3)
    switch("near", on=False)
    force("0")
    drill.until(lambda: any("could not associate" in row["message"] for row in rows("events.csv")))
    drill.note("target gone", [drill.connected_to("wide"), roams()[2:]])

    station.kill()
    switch("near", on=True)
    drill.note("station killed", drill.move_by_itself("wide", "near"))

    switch("near", on=False)
    subprocess.run([*network.ON_ROBOT, sys.executable, HERE / "killed_in_a_scan.py"], check=False)
    switch("wide", on=True)
    drill.note("killed in a scan", drill.connected_to("wide"))
    drill.note("commands", sorted({each.split()[0] for each in network.commands()}))


if __name__ == "__main__":
    WORK.mkdir()
    force("")
    network.bring_up()
    drill = Drill()
    try:
        main(drill)
    finally:
        (OUT / "notes.json").write_text(json.dumps(drill.notes))
        shutil.copy(network.SUPPLICANT_LOG, WORK)
        shutil.copytree(WORK, OUT / "work")
