"""Lowers an interface's transmit power with `iw`, and sees that it is restored."""

import math
import re
import subprocess

from iort.deployment.wifi.failsafe import Failsafe

_IW_LIMIT_S = 5.0
_LOWER_EVERY_S = 1.0  # each change starts two processes


class PowerError(Exception):
    """What `iw` said."""


class TransmitPower:
    def __init__(self, interface: str) -> None:
        self._interface = interface
        self._restorer: Failsafe | None = None  # since the kernel keeps the limit
        self._setting = ""  # that it had before, in iw's words
        self._usual_dbm = 0.0
        self._limit_dbm, self._changed_s = math.inf, -math.inf
        self.level_dbm: float | None = None  # as read back, while it is limited

    def limit(self, limit_dbm: int, now_s: float) -> None:
        """Holds for 3 s, so call it again and again. The power never passes what it was."""
        if self._restorer and self._restorer.ended:
            self.restore()
        if self._restorer:
            self._restorer.arm(self._setting)
        may_lower = now_s - self._changed_s >= _LOWER_EVERY_S
        if limit_dbm > self._limit_dbm or (limit_dbm < self._limit_dbm and may_lower):
            if not self._restorer:
                self._start_restorer()
            self._changed_s = now_s
            self._iw("set", "txpower", "limit", f"{100 * min(limit_dbm, self._usual_dbm):.0f}")
            self._limit_dbm, self.level_dbm = limit_dbm, self._read_dbm()

    def restore(self) -> None:
        restorer, self._restorer = self._restorer, None
        self._limit_dbm, self.level_dbm = math.inf, None
        if restorer and not restorer.run():
            self._iw("set", "txpower", *self._setting.split())

    def _start_restorer(self) -> None:
        usual_dbm = self._read_dbm()
        self._restorer = Failsafe("iw", "dev", self._interface, "set", "txpower")
        self._usual_dbm, self._setting = usual_dbm, f"limit {100 * usual_dbm:.0f}"
        self._restorer.arm(self._setting)
        # The kernel does not say whether the power was automatic, so this compares the two.
        self._iw("set", "txpower", "auto")
        if self._read_dbm() == usual_dbm:
            self._setting = "auto"
            self._restorer.arm(self._setting)

    def _read_dbm(self) -> float:
        if found := re.search(r"^\ttxpower (-?[\d.]+) dBm", self._iw("info"), re.MULTILINE):
            return float(found[1])
        raise PowerError(f"iw does not show the power of {self._interface}")

    def _iw(self, *arguments: str) -> str:
        # It holds the restorer's input open, so that no change can follow the restoration.
        held = [self._restorer.fileno()] if self._restorer else []
        command = ["iw", "dev", self._interface, *arguments]
        try:
            done = subprocess.run(command, capture_output=True, timeout=_IW_LIMIT_S, pass_fds=held)
        except (OSError, subprocess.TimeoutExpired) as error:
            raise PowerError(str(error)) from None
        if done.returncode:
            raise PowerError(done.stderr.decode(errors="replace").strip())
        return done.stdout.decode(errors="replace")
