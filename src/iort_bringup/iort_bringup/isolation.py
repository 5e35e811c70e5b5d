"""Keeps a simulation's traffic on this machine, and apart from every other simulation's."""

import hashlib
import os
import re
import socket
import uuid
from pathlib import Path

from iort.deployment.ros_domain import callers_domain
from iort.errors import InputError, RunError

NAMESPACE = "/sim"  # hardware never lives here, so a simulation cannot command it
REAL_PROFILE = "lossy_link.xml"  # for a station, its robots and their operator
_SAFE_DOMAINS = range(1, 102)  # higher ones meet Linux's ephemeral ports
# Fast DDS 2 (Jazzy) reads the first, and Fast DDS 3 (Kilted) the second.
_PROFILE_VARIABLES = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE")
# Those that obey the discovery range. Empty is ROS's default, Fast DDS.
_LOCAL_MIDDLEWARES = ("", "rmw_fastrtps_cpp", "rmw_fastrtps_dynamic_cpp", "rmw_cyclonedds_cpp")
_NAMES_PEERS = re.compile(rb"initialPeersList|discoveryServersList|RemoteServer")

_claims: list[socket.socket] = []  # held until this process ends, however it ends


def claim(name: str) -> bool:
    """Whether this process is the first on the machine to ask for `name`."""
    holder = socket.socket(socket.AF_UNIX)
    try:
        holder.bind(f"\0iort-{name}")
    except OSError:
        holder.close()
        return False
    _claims.append(holder)
    return True


def claim_domain() -> int:
    """Returns the caller's ROS domain, or a free one if a simulation on this machine has it."""
    for domain in (callers_domain(), *_SAFE_DOMAINS):
        if claim(f"simulation-{domain}"):
            return domain
    raise RunError("Every ROS domain has a simulation already. End one of them.")


def claim_namespace(namespace: str) -> None:
    """For a station or an attached run. It refuses a second before that can disturb the first."""
    digest = hashlib.sha256(namespace.encode()).hexdigest()  # a socket's name must be short
    if not claim(f"{callers_domain()}-{digest}"):
        raise InputError(
            "A station or an attached run is already running on this machine and ROS domain, in "
            f"the namespace {namespace}. End it, or choose another ROS_DOMAIN_ID."
        )


def refuse_open_middleware() -> None:
    if (middleware := os.environ.get("RMW_IMPLEMENTATION", "")) not in _LOCAL_MIDDLEWARES:
        raise InputError(
            f"{middleware} cannot keep a simulation on this machine, so its /clock could reach "
            "real robots. Put RMW_IMPLEMENTATION=rmw_fastrtps_cpp before this command, and before "
            "any node that joins the simulation."
        )


def local_environment(domain: int) -> dict[str, str]:
    """Limits discovery to this machine, and drops DDS settings that name peers outside it."""
    profiles = {name: Path(os.environ.get(name, "")) for name in _PROFILE_VARIABLES}
    return {
        **{
            name: ""
            for name, file in profiles.items()
            if file.is_file() and _NAMES_PEERS.search(file.read_bytes())
        },
        "CYCLONEDDS_URI": "",
        "ROS_DOMAIN_ID": str(domain),
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
        "ROS_STATIC_PEERS": "",
        "ROS_DISCOVERY_SERVER": "",
        "GZ_IP": "127.0.0.1",
        "GZ_RELAY": "",
        "GZ_PARTITION": f"iort-{uuid.uuid4().hex[:12]}",
    }


def dds_profile(file: str) -> dict[str, str]:
    """The environment that gives Fast DDS one of our profiles, unless the user has their own."""
    if any(map(os.environ.get, _PROFILE_VARIABLES)):
        return {}
    return dict.fromkeys(_PROFILE_VARIABLES, str(Path(__file__).with_name(file)))
