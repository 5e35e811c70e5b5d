"""In the guest: a client that asks for a scan once the link is lost, and is killed during it."""

import os
import signal
import time
from pathlib import Path

from iort.deployment.wifi.supplicant import Supplicant

supplicant = Supplicant(Path("/run/wpa_supplicant/wlan2"))
while supplicant.bssid() >= 0 or not supplicant.scan_only([2412]):
    time.sleep(0.1)
os.kill(os.getpid(), signal.SIGKILL)
