"""The parts that make each kind of shared access, in any setting."""

from dataclasses import replace

from iort.access.events import CellTimeline
from iort.roaming.contract import Observation, validated
from iort.roaming.metrics import RoamingMetrics
from iort.roaming.radio import RoamingRadio
from iort.runtime.setting import Access, Policies

WIFI = Access(
    radio=RoamingRadio,
    metrics=RoamingMetrics,
    policies=Policies(
        observation=Observation,
        validated=validated,
        allocators={
            "mpdqn": "iort.roaming.allocators.mpdqn:Mpdqn",
            "search": "iort.roaming.allocators.search:Search",
            "a3": "iort.roaming.allocators.a3:A3",
            "max_sinr": "iort.roaming.allocators.max_sinr:MaxSinr",
            "stock": "iort.roaming.allocators.stock:Stock",
        },
        learners={"mpdqn": "iort.roaming.learners.mpdqn:MpdqnLearner"},
        baseline="stock",
        compared=("mpdqn", "search", "a3", "stock"),
        references=("stock",),
        checks="iort.roaming.checks:CASES",
    ),
    headlines=("below_qos_share", "uplink_delay_p99_s", "roams"),
    preset="warehouse_wifi",
    shared=True,
    view="iort.roaming.view:RoamingView",
    diagnosis="iort.roaming.diagnosis:WifiDiagnosis",
    lone_link="iort.access.wifi.lone_link:WifiLink",
    notices="iort.roaming.notices:notices",
    station_radio="iort.roaming.station:station_radio",
    fallback="search",  # needs no weights
    timeline=CellTimeline,
    game="iort.roaming.env.game:SharedGame",
    codec="iort.roaming.env.codec:SharedCodec",
)

CELLULAR = replace(
    WIFI,
    policies=replace(
        WIFI.policies,
        allocators={
            name: each for name, each in WIFI.policies.allocators.items() if name != "stock"
        }
        | {"a3": "iort.roaming.allocators.a3:CellularA3"},
        baseline="a3",
        compared=tuple(name for name in WIFI.policies.compared if name != "stock"),
        references=("a3",),
    ),
    preset="disaster_lte",
    view="iort.roaming.view:CellularView",
    diagnosis="iort.roaming.diagnosis:CellularDiagnosis",
    lone_link="iort.access.cellular.lone_link:CellularLink",
)
