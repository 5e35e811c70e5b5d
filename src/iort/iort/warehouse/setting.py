"""The parts that make the warehouse."""

from iort.setting import Setting
from iort.warehouse.contract import validated
from iort.warehouse.figures import WarehouseFigures
from iort.warehouse.mobility import WarehouseMobility
from iort.warehouse.radio import WarehouseRadio
from iort.warehouse.roster import roster
from iort.warehouse.scenario import WarehouseScenario

SETTING = Setting(
    scenario=WarehouseScenario,
    roster=roster,
    radio=WarehouseRadio,
    mobility=WarehouseMobility,
    figures=WarehouseFigures,
    validated=validated,
    allocators={
        "shortest": "iort.warehouse.planners.shortest:Shortest",
        "dqn": "iort.warehouse.planners.dqn:Dqn",
        "heuristic": "iort.warehouse.planners.heuristic:Heuristic",
        "qlearning": "iort.warehouse.planners.qlearning:QLearning",
    },
    learners={"dqn": "iort.warehouse.training.learner:DqnLearner"},
)
