"""A file that is in no folder and on no disk, and that other processes can still open."""

import tempfile
import weakref
from pathlib import Path
from typing import IO

_SHARED_MEMORY, _THIS_PROCESS = Path("/dev/shm"), Path("/proc/self")


class MemoryFile:
    """It ends with this object or this process. Outside Linux it is a temporary file instead."""

    def __init__(self) -> None:
        self.file: IO[bytes]
        try:
            process = _THIS_PROCESS.resolve(strict=True)
            self.file = tempfile.TemporaryFile(dir=_SHARED_MEMORY)  # noqa: SIM115
            self.path = process / "fd" / str(self.file.fileno())
        except OSError:
            self.file = tempfile.NamedTemporaryFile(prefix="iort-")  # noqa: SIM115
            self.path = Path(self.file.name)
        weakref.finalize(self, self.file.close)
