import copy
import pickle

import numpy as np
import pytest

from iort.channel import fleet_gains
from iort.channel.kinds import make_channel
from iort.roaming.contract import Association
from iort.runtime.loop import Loop
from iort.scenario.loading import load_scenario

SCENARIO = {"planner.name": "shortest", "fleet.size": 20}


def test_a_large_fleets_gains_are_those_of_a_place_half_a_metre_back_at_most(monkeypatch):
    monkeypatch.setattr(fleet_gains, "MOST_EXACT_LINKS", 100)
    scenario = load_scenario("warehouse_wifi", SCENARIO)
    channel, kept = make_channel(scenario), fleet_gains.FleetGains(make_channel(scenario), 20)
    cell_m = np.array([(cell.x_m, cell.y_m, cell.z_m) for cell in scenario.cells])
    start_m, exact, clear = np.random.default_rng(0).uniform(0, 90, (20, 3)) * (1, 1, 0), [], []
    for slot in range(15):
        robot_m = start_m + np.array([0.1 * slot, 0, 0])
        exact.append(channel.mean_gain(robot_m, cell_m))
        clear.append(channel.line_of_sight)
        same = np.isclose(exact[-5:], kept.mean_gain(robot_m, cell_m), atol=0).all(axis=2)
        assert (same & (clear[-5:] == kept.line_of_sight).all(axis=2)).any(axis=0).all()
        assert slot == 0 or 2 <= same[-1].sum() <= 6  # about a fifth in each slot


@pytest.mark.parametrize("copied", [copy.deepcopy, lambda loop: pickle.loads(pickle.dumps(loop))])
def test_a_copy_of_a_running_loop_goes_on_as_the_loop_does(copied):
    def delays_s(loop):
        slots = (loop.close(Association(loop.open().rssi_dbm.argmax(axis=1))) for _ in range(4))
        return np.array([slot.links.delay_s for slot in slots])

    loop = Loop(load_scenario("warehouse_wifi", SCENARIO))
    assert delays_s(loop).any()
    assert np.array_equal(delays_s(copied(loop)), delays_s(loop))
