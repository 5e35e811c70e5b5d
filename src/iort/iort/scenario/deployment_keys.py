"""The scenario keys of a real deployment. `iort attach` reads those of the poses too."""

from dataclasses import dataclass
from typing import Literal

from iort.scenario.schema import ImpossibleValueError, key

TOPIC_PATTERN = "^(/[A-Za-z_][A-Za-z0-9_]*)+$"
FRAME_PATTERN = r"^[^/\s]\S{0,199}$"
INTERFACE_PATTERN = "^[A-Za-z0-9_][A-Za-z0-9_.-]{0,14}$"


def why_simulated(topic: str | None) -> str:
    """Returns why a real robot may not use that topic, or an empty string."""
    simulated = f"{topic}/".startswith("/sim/")
    return "/sim is kept for simulations. Use another name." if simulated else ""


@dataclass(frozen=True, kw_only=True)
class PoseSource:
    source: Literal["odometry", "localiser", "navsat", "tf"] = key(
        "The kind of pose: Odometry that counts from start_m, a localiser's "
        "PoseWithCovarianceStamped in map, a NavSatFix, or transforms.",
        "odometry",
    )
    topic: str | None = key(
        "The topic of its pose. By source, null is /ROBOT/odom, /ROBOT/amcl_pose, /ROBOT/fix, or "
        "both /ROBOT/tf and /tf.",
        None,
        pattern=TOPIC_PATTERN,
    )
    map_frame: str | None = key(
        "The frame of the scenario's coordinates. Null is map, and odometry counts from start_m.",
        None,
        pattern=FRAME_PATTERN,
        examples=["world"],
    )
    base_frame: str | None = key(
        "With tf, the robot's frame. Null is ROBOT/base_link, or base_link on a topic of its own.",
        None,
        pattern=FRAME_PATTERN,
        examples=["base_footprint"],
    )
    start_yaw_deg: float | None = key(
        "The heading at start_m, anticlockwise from east. Null is east, but a simulated ground "
        "robot in the disaster draws it from the seed.",
        None,
    )
    error_m: float = key("How far the pose may be wrong.", 0.05, minimum=0)
    jump_m: float = key(
        "A larger jump makes odometry invalid. With tf, it is also how far the robot may go while "
        "its localiser is silent.",
        1.0,
        exclusiveMinimum=0,
    )

    def __post_init__(self) -> None:
        if self.base_frame and self.source != "tf":
            raise ImpossibleValueError("base_frame", "only tf has one. Set source: tf.")

    @property
    def counts_from_start(self) -> bool:
        """Whether the readings are odometry whose origin is the robot's start pose."""
        return self.source == "odometry" and self.map_frame is None


@dataclass(frozen=True, kw_only=True)
class OwnLimits:
    """One robot's own limits. Where a key is null, the fleet's limit applies."""

    radius_m: float | None = key("The robot's bounding radius.", None, exclusiveMinimum=0)
    max_speed_mps: float | None = key("The highest commanded speed.", None, exclusiveMinimum=0)
    acceleration_mps2: float | None = key("The highest acceleration.", None, exclusiveMinimum=0)
    turn_rate_rad_s: float | None = key("The highest turn rate.", None, exclusiveMinimum=0)


@dataclass(frozen=True, kw_only=True)
class Hardware:
    """The keys that a listed robot has in either setting."""

    motion: Literal["self", "iort", "gauss_markov"] = key(
        "What drives the real robot: its own software, iort's planner or allocator, or random "
        "wandering.",
        "self",
    )
    drive: Literal["differential", "holonomic"] = key("How its real base moves.", "differential")
    cmd_vel_topic: str | None = key(
        "The topic of its velocity commands. Null is /ROBOT/cmd_vel.", None, pattern=TOPIC_PATTERN
    )
    cmd_vel_type: Literal["twist_stamped", "twist"] = key("The command's type.", "twist_stamped")
    pose: PoseSource = key("Where its real pose comes from.", PoseSource)
    limits: OwnLimits = key("Limits enforced on board, which a driven robot needs.", OwnLimits)
    wifi_interface: str | None = key(
        "The interface, such as wlan0, on which `iort robot` runs the Wi-Fi driver. Null is none.",
        None,
        pattern=INTERFACE_PATTERN,
    )

    def __post_init__(self) -> None:
        if reason := why_simulated(self.cmd_vel_topic):
            raise ImpossibleValueError("cmd_vel_topic", reason)


@dataclass(frozen=True, kw_only=True)
class Datum:
    latitude_deg: float = key("Latitude in WGS 84.", minimum=-90, maximum=90)
    longitude_deg: float = key("Longitude in WGS 84.", minimum=-180, maximum=180)
    altitude_m: float = key("Height above the WGS 84 ellipsoid.", 0.0)


@dataclass(frozen=True, kw_only=True)
class WifiDriverKeys:
    control_dir: str = key(
        "The folder of wpa_supplicant's control sockets, its ctrl_interface.",
        "/run/wpa_supplicant",
        pattern="^/[ -~]{0,90}$",  # a socket's path has at most 107 bytes
    )
    min_level_dbm: float = key(
        "A robot roams only to an access point that it heard at this level or more.",
        -75.0,
        minimum=-90,
        maximum=0,
    )
    max_scan_age_s: float = key(
        "A robot roams only on a scan that is no older than this.", 3.0, minimum=0.5, maximum=60
    )
    min_roam_interval_s: float = key("The least time between two roams.", 5.0, minimum=1)
    min_scan_interval_s: float = key("The least pause after a scan.", 1.0, minimum=0.2)
    set_power: bool = key(
        "Whether to lower the transmit power as the allocator says. It needs CAP_NET_ADMIN.", False
    )


@dataclass(frozen=True, kw_only=True)
class Deployment:
    geofence_m: tuple[tuple[float, float], ...] = key(
        "The corners of the polygon that driven robots keep inside. Empty is the site's edge.",
        (),
        maxItems=1000,
    )
    datum: Datum | None = key("Where the origin of map is on Earth, for navsat poses.", None)
    command_timeout_s: float = key(
        "A robot stops when its last motion is this old.", 0.35, minimum=0.01, maximum=5
    )
    pose_timeout_s: float = key(
        "A robot is stopped when its pose is this old.", 0.5, minimum=0.01, maximum=5
    )
    report_timeout_s: float = key(
        "A cell is unheard when its last report is this old.", 1.0, minimum=0.01, maximum=3600
    )
    wifi: WifiDriverKeys = key("The Wi-Fi driver's settings.", WifiDriverKeys)

    def __post_init__(self) -> None:
        if 0 < len(self.geofence_m) < 3:
            raise ImpossibleValueError("geofence_m", "a polygon needs at least three corners.")
