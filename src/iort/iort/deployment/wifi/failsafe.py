"""A small second process that finishes a job if the driver is killed or hangs."""

import subprocess
from contextlib import suppress

# It runs its command, with the last line as further arguments, when its input ends or falls silent.
_SCRIPT = """
trap '' HUP INT TERM
while read -r -t 3 line; do arguments=$line; done
[ -z "$arguments" ] || exec "$@" $arguments
"""


class Failsafe:
    """Once it is armed, arm it again at least every 3 s. End it with `run` or `cancel`."""

    def __init__(self, *command: str) -> None:
        self._process = subprocess.Popen(
            ["bash", "-c", _SCRIPT, "iort-failsafe", *command],
            stdin=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            start_new_session=True,
        )
        assert self._process.stdin
        self._input = self._process.stdin

    @property
    def ended(self) -> bool:
        return self._process.poll() is not None

    def fileno(self) -> int:
        """Its input, which does not end while any process holds this open."""
        return self._input.fileno()

    def arm(self, arguments: str) -> None:
        """The arguments are split at spaces."""
        with suppress(BrokenPipeError):  # it has ended
            self._input.write(f"{arguments}\n".encode())

    def run(self) -> bool:
        """Runs the command now. Returns false if that failed, or the process was killed."""
        self._process.communicate()
        return not self._process.returncode

    def cancel(self) -> None:
        self.arm("")
        self.run()
