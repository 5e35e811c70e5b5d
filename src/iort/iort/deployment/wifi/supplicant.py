"""A client of wpa_supplicant's control socket (`ctrl_iface.c`, as of version 2.10).

No command here changes its configuration, so nothing has to be undone. But it has one timer for
scans (`wpa_supplicant_req_scan`). If the link has just been lost, a scan of the type ONLY replaces
the one by which it would reconnect, and it schedules no other. An ordinary scan must then follow,
which a failsafe sees to if this process cannot: it runs this module.
"""

import socket
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import NamedTuple

from iort.deployment.wifi.failsafe import Failsafe

CONNECTED = "CTRL-EVENT-CONNECTED"
SCAN_STARTED = "CTRL-EVENT-SCAN-STARTED"
SCAN_RESULTS = "CTRL-EVENT-SCAN-RESULTS"
SCAN_FAILED = "CTRL-EVENT-SCAN-FAILED"
LONGEST_SCAN_S = 15.0

_RETRY_S = 0.2
_REPLY_LIMIT_S = 3.0
_REPLY_BYTES = 8192
_BSS_MASK = 1 << 2 | 1 << 7 | 1 << 9 | 1 << 22  # freq, level, age and update_idx
_LEVELS_DBM = range(-150, 0)  # it gives -9999 for none, and some drivers give a quality from 0 up


class Bss(NamedTuple):
    """An access point in wpa_supplicant's table of scan results."""

    frequency_mhz: int
    level_dbm: int
    age_s: int  # the difference of two whole seconds, so it may be up to one off
    update: int  # changes with each scan whose results hold it


def bssid_text(bssid: int) -> str:
    return bssid.to_bytes(6).hex(":")


class Supplicant:
    """Each method may raise `OSError`. Close it then, or a late reply would pass for the next."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._failsafe: Failsafe | None = None
        self._may_be_idle = True  # an earlier client may have been killed with its failsafe
        with ExitStack() as cleanup:
            self._commands, self._monitor = (cleanup.enter_context(_connect(path)) for _ in "cm")
            if _exchange(self._monitor, "ATTACH") != "OK\n":
                raise ConnectionError("it refused ATTACH")
            self._monitor.setblocking(False)
            self._cleanup = cleanup.pop_all()

    def events(self) -> Iterator[str]:
        """The names of the events that have come, each without its `<priority>`."""
        with suppress(BlockingIOError):
            while True:
                line = self._monitor.recv(_REPLY_BYTES).decode(errors="replace")
                yield line.partition(">")[2].partition(" ")[0]

    def bssid(self) -> int:
        """Its access point, or -1 until it has associated and has its keys."""
        status = self._fields("STATUS")
        if status.get("wpa_state") != "COMPLETED" or "bssid" not in status:
            return -1
        return int(status["bssid"].replace(":", ""), 16)

    def signal(self) -> tuple[int | None, float | None]:
        """Its access point's level in dBm, and the physical rate at which it sends in bit/s."""
        signal = self._fields("SIGNAL_POLL")
        level_dbm, rate_mbps = (int(signal.get(name, 0)) for name in ("RSSI", "LINKSPEED"))
        return level_dbm if level_dbm in _LEVELS_DBM else None, rate_mbps * 1e6 or None

    def frames(self) -> tuple[int, int] | None:
        """How many it has sent to this access point, and how many of those failed."""
        counts = self._fields("PKTCNT_POLL")
        return (int(counts["TXGOOD"]), int(counts["TXBAD"])) if "TXBAD" in counts else None

    def bss(self, bssid: int) -> Bss | None:
        """SCAN_RESULTS would give no age, and is cut off where there are many access points."""
        entry = self._fields(f"BSS {bssid_text(bssid)} MASK={_BSS_MASK:x}")
        if int(entry.get("level", 0)) not in _LEVELS_DBM:
            return None
        return Bss(*(int(entry[name]) for name in ("freq", "level", "age", "update_idx")))

    def scan_only(self, frequencies_mhz: Iterable[int]) -> bool:
        """Starts a scan whose results wpa_supplicant does not act on. See `resume_selection`."""
        if not self._failsafe or self._failsafe.ended:
            self._failsafe = Failsafe(sys.executable, "-P", "-m", __name__, str(self._path))
        self._failsafe.arm(str(LONGEST_SCAN_S))
        self._may_be_idle = True
        listed = ",".join(map(str, sorted(frequencies_mhz)))
        return self._accepts(f"SCAN TYPE=ONLY only_new=1 freq={listed}")

    def resume_selection(self) -> bool:
        """Call it again and again. Returns whether wpa_supplicant is sure to connect by itself.

        It is once it has been seen connected, or has accepted an ordinary scan. It refuses that
        while another runs.
        """
        if self._may_be_idle and (self.bssid() >= 0 or self._accepts("SCAN")):
            self._may_be_idle = False
            if self._failsafe:
                self._failsafe.cancel()
            self._failsafe = None
        elif self._failsafe:
            self._failsafe.arm(str(LONGEST_SCAN_S))
        return not self._may_be_idle

    def roam(self, bssid: int) -> bool:
        """It refuses an access point that is not in its table under the present network's name."""
        return self._accepts(f"ROAM {bssid_text(bssid)}")

    def close(self) -> None:
        """Without DETACH, wpa_supplicant drops a monitor after ten events that it cannot send."""
        with suppress(OSError):
            self._monitor.send(b"DETACH")
        self._cleanup.close()
        if self._failsafe:
            self._failsafe.run()

    def _accepts(self, command: str) -> bool:
        return _exchange(self._commands, command) == "OK\n"

    def _fields(self, command: str) -> dict[str, str]:
        lines = _exchange(self._commands, command).split("\n")
        return dict(line.split("=", 1) for line in lines if "=" in line)


def _connect(path: Path) -> socket.socket:
    with ExitStack() as cleanup:
        client = cleanup.enter_context(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
        client.settimeout(_REPLY_LIMIT_S)
        client.bind("")  # an abstract address for the replies, which leaves no file behind
        client.connect(str(path))
        cleanup.pop_all()
    return client


def _exchange(client: socket.socket, command: str) -> str:
    client.send(command.encode())
    return client.recv(_REPLY_BYTES).decode(errors="replace")


if __name__ == "__main__":
    deadline_s = time.monotonic() + float(sys.argv[2])
    with closing(Supplicant(Path(sys.argv[1]))) as supplicant:
        while not supplicant.resume_selection() and time.monotonic() < deadline_s:
            time.sleep(_RETRY_S)
