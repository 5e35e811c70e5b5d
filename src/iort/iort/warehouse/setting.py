"""The parts that make the warehouse."""

from dataclasses import replace

from iort.runtime.setting import Access, Policies, Setting
from iort.warehouse.contract import Floor, validated
from iort.warehouse.metrics import WarehouseMetrics
from iort.warehouse.radio import WarehouseRadio
from iort.warehouse.roster import roster
from iort.warehouse.task_metrics import TaskMetrics
from iort.warehouse.waypoints import simulated_mobility

_PLANNERS = Policies(
    observation=Floor,
    validated=validated,
    allocators={
        "dqn": "iort.warehouse.planners.dqn:Dqn",
        "heuristic": "iort.warehouse.planners.heuristic:Heuristic",
        "qlearning": "iort.warehouse.planners.qlearning:QLearning",
        "shortest": "iort.warehouse.planners.shortest:Shortest",
        "dqn_paper": "iort.warehouse.paper.policy:DqnPaper",
    },
    learners={
        "dqn": "iort.warehouse.training.learner:DqnLearner",
        "dqn_paper": "iort.warehouse.paper.learner:DqnPaperLearner",
    },
    baseline="shortest",
    compared=("dqn", "heuristic", "shortest"),
    references=("shortest",),
    checks="iort.warehouse.checks:CASES",
)
_SHARED_PLANNERS = replace(
    _PLANNERS,
    allocators={
        "dqn": "iort.warehouse.planners.shared.dqn:Dqn",
        "heuristic": "iort.warehouse.planners.shared.heuristic:Heuristic",
        "shortest": _PLANNERS.allocators["shortest"],
    },
    learners={"dqn": "iort.warehouse.training.shared_learner:SharedDqnLearner"},
    checks="iort.warehouse.checks:FLOOR_CASES",
)

NOMA = Access(
    radio=WarehouseRadio,
    policies=_PLANNERS,
    preset="warehouse",
    notices="iort.warehouse.notices:about_network",
    metrics=WarehouseMetrics,
    headlines=("waiting_time_s", "tx_power_w", "tasks_done"),
    view="iort.warehouse.view:WarehouseView",
    diagnosis="iort.warehouse.diagnosis:UplinkDiagnosis",
    lone_link="iort.warehouse.lone_link:NomaLink",
    game="iort.warehouse.env.game:WarehouseGame",
    codec="iort.warehouse.env.codec:WarehouseCodec",
    station_radio="iort.warehouse.station:station_radio",
)

SETTING = Setting(
    roster=roster,
    access={
        "noma": "iort.warehouse.setting:NOMA",
        "wifi": "iort.roaming.access:WIFI",
        "cellular": "iort.roaming.access:CELLULAR",
    },
    motion_metrics=TaskMetrics,
    planners=dict.fromkeys(("wifi", "cellular"), _SHARED_PLANNERS),
    mobility=simulated_mobility,
    starter={"robots": 25, "radius_m": 0.3, "tile_m": 1, "speed_mps": 1},
    notices="iort.warehouse.notices:about_site",
    station_mobility="iort.warehouse.station:StationMobility",
)
