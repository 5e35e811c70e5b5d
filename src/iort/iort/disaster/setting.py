"""The parts that make the disaster."""

from iort.core.slot import Links, Motion
from iort.disaster.contract import Observation, validated
from iort.disaster.events import Timeline
from iort.disaster.metrics import DisasterMetrics
from iort.disaster.radio import DisasterRadio
from iort.mobility.keys import OpenGroundScenario
from iort.mobility.starts import roster
from iort.mobility.waypoints import simulated_mobility
from iort.runtime.setting import Access, Policies, Setting, Stage


def _mobility(scenario: OpenGroundScenario) -> Stage[Links, Motion]:
    if not scenario.mobility.keep_connected:
        return simulated_mobility(scenario)
    from iort.disaster.reconnection import KeepConnected  # it brings scipy

    return KeepConnected(scenario, simulated_mobility(scenario))


OFDMA = Access(
    radio=DisasterRadio,
    policies=Policies(
        observation=Observation,
        validated=validated,
        allocators={
            "mpdqn": "iort.disaster.allocators.mpdqn:Mpdqn",
            "search": "iort.disaster.allocators.search:Search",
            "optimum": "iort.disaster.allocators.optimum:Optimum",
            "max_sinr": "iort.disaster.baselines.max_sinr:MaxSinr",
            "a3": "iort.disaster.baselines.a3:A3",
            "wmmse": "iort.disaster.baselines.wmmse:Wmmse",
            "proportional_fair": "iort.disaster.baselines.proportional_fair:ProportionalFair",
            "nearest": "iort.disaster.allocators.nearest:Nearest",
            "mpdqn_paper": "iort.disaster.paper.policies:MpdqnPaper",
            "pdqn_paper": "iort.disaster.paper.policies:PdqnPaper",
            "dqn_paper": "iort.disaster.paper.policies:DqnPaper",
        },
        learners={
            "mpdqn": "iort.disaster.learners.mpdqn:MpdqnLearner",
            "mpdqn_paper": "iort.disaster.paper.learners:MpdqnLearner",
            "pdqn_paper": "iort.disaster.paper.learners:PdqnLearner",
            "dqn_paper": "iort.disaster.paper.learners:DqnLearner",
        },
        baseline="a3",
        compared=("mpdqn", "search", "a3", "nearest"),
        references=("optimum", "search"),
        checks="iort.disaster.checks:CASES",
    ),
    preset="disaster",
    notices="iort.disaster.notices:about_network",
    metrics=DisasterMetrics,
    headlines=(
        "energy_efficiency",
        "qos_share",
        "worst_tenth_rate_bps_hz",
        "handovers_per_robot_min",
    ),
    view="iort.disaster.view:DisasterView",
    diagnosis="iort.disaster.diagnosis:DownlinkDiagnosis",
    lone_link="iort.access.lone_link:OfdmaLink",
    game="iort.disaster.env.game:DisasterGame",
    codec="iort.disaster.env.codec:DisasterCodec",
    station_radio="iort.disaster.station:StationRadio",
    logged_channels="iort.disaster.channel_log:allocations",
    fallback="search",  # needs no weights, and starts from the last allocation
    timeline=Timeline,
)

SETTING = Setting(
    roster=roster,
    access={
        "ofdma": "iort.disaster.setting:OFDMA",
        "wifi": "iort.roaming.access:WIFI",
        "cellular": "iort.roaming.access:CELLULAR",
    },
    mobility=_mobility,
    starter={
        "robots": 5,
        "radius_m": 1.1,
        "x1": 130,
        "y1": 110,
        "x2": 10,
        "y2": -220,
        "speed_kmh": 10,
        "drone_share": 0.4,
        "min_distance_m": 10,
        "backhaul_bps_hz": "null",
    },
    notices="iort.disaster.notices:about_site",
    station_mobility="iort.disaster.station:StationMobility",
)
