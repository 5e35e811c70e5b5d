"""The parts that make the warehouse."""

from iort.setting import Setting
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
    allocators={
        "shortest": "iort.warehouse.planners.shortest:Shortest",
    },
    learners={},
)
