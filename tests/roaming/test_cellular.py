"""A cellular network as a user meets it, with cells that robots carry."""

from dataclasses import replace
from xml.etree import ElementTree

import drawn_maps as drawn
import numpy as np
import pytest

from iort import simulate
from iort.allocator import Allocator
from iort.disaster.station import StationMobility
from iort.errors import InputError
from iort.mobility.starts import roster
from iort.results.picture.scene import Scene
from iort.roaming.contract import Association
from iort.roaming.notices import notices
from iort.roaming.station import station_radio
from iort.runtime.loop import run_slots
from iort.runtime.setting import site_view
from iort.scenario.loading import load_scenario
from iort.studies.starter import write_starter

QUIET = {"uplink_bps": 0, "downlink_bps": 0}


def stranded(kind="drone", **changes):
    """Two robots that stand out of range, 700 m from the only cell, which a third robot carries."""
    robots = [{"name": "relay", "kind": kind, "traffic": QUIET}]
    robots += [{"name": f"far_{i}", "start_m": [600, 40 * i]} for i in range(2)]
    keys = {
        "radio": {"access": "cellular", "cell_power_dbm": 20},
        "allocator.name": "a3",
        "site": {"radius_m": 800, "ruins": []},
        "mobility": {"speed_kmh": 0, "cell_speed_kmh": 80},
        "fleet": {"size": 3, "robots": robots},
        "cells": [{"name": "mobile", "x_m": -100, "y_m": 20, "z_m": 20, "carried_by": "relay"}],
        "slot_s": 0.5,
        "duration_s": 60,
    }
    return load_scenario("disaster", keys | changes)


class Eastward(Allocator):
    def allocate(self, seen):
        self.seen = seen
        velocity_mps = np.full((3, 3), np.nan)
        velocity_mps[0] = 10, 0, 1
        return Association(seen.cell, velocity_mps=velocity_mps)


@pytest.mark.parametrize("preset", ["disaster", "warehouse"])
def test_a_papers_preset_can_become_cellular(preset):
    run = simulate(preset, overrides={"radio.access": "cellular"}, duration=1, allocator="a3")
    assert run.summary["uplink_goodput_bps"] > 0 and run.summary["refused_slots"] == 0


@pytest.mark.parametrize("kind", ["drone", "ugv"])
def test_a_carried_cell_stands_still_unless_it_is_placed_and_then_serves_the_stranded(kind):
    still = [
        slot.links for slot in run_slots(stranded(kind, duration_s=5, **{"mobility.speed_kmh": 9}))
    ]
    assert all(links.cell_position_m.tolist() == [[-100, 20, 20]] for links in still)
    assert not still[-1].qos_met[1:].any()
    placed = [slot.links for slot in run_slots(stranded(kind, **{"mobility.place_cells": True}))]
    assert placed[-1].qos_met.all()
    for links in placed:
        x_m, y_m, z_m = links.position_m[0]
        assert links.cell_position_m.tolist() == [[x_m, y_m, z_m if kind == "drone" else 20]]
        assert np.linalg.norm(links.velocity_mps[0]) <= 80 / 3.6 + 1e-6


def test_the_allocators_velocity_comes_first_and_the_backhaul_follows_the_cell():
    changes = {"mobility.place_cells": True, "radio.backhaul": {"x_m": -200, "power_dbm": 25}}
    scenario = stranded(duration_s=30, **changes)
    allocator = Eastward(scenario, None)
    seen = [allocator.seen for _ in run_slots(scenario, allocator)]
    assert seen[-1].cell_m[0] == pytest.approx([195, 20, 49.5])
    backhaul_bps = [each.backhaul_bps[0] for each in seen]
    assert (np.diff(backhaul_bps) <= 0).all() and backhaul_bps[-1] < 0.7 * backhaul_bps[0]
    assert not any(each.scan_age_s.any() or each.busy.any() for each in seen)  # it always measures


def on_one_carrier(allocator, cells, traffic, **changes):
    """The links of twelve robots that stand within 60 m of the origin."""
    cells = [{"name": f"cell_{i}"} | cell for i, cell in enumerate(cells)]
    keys = {
        "radio": {"access": "cellular", "bandwidth_mhz": 20, "tdd_uplink_share": 0.4},
        "site": {"radius_m": 60, "ruins": []},
        "fleet": {"size": 12, "drone_share": 0},
        "mobility.speed_kmh": 0,
        "allocator.name": allocator,
        "cells": cells,
        "traffic": traffic,
        "duration_s": 6,
    }
    return [slot.links for slot in run_slots(load_scenario("disaster", keys | changes))]


@pytest.mark.parametrize("allocator", ["search", "mpdqn"])
def test_no_robot_flees_a_full_cell_for_a_far_one_on_its_carrier(allocator):
    cells = [{"x_m": 0, "y_m": 0}, {"x_m": 250, "y_m": 0}]
    run = on_one_carrier(allocator, cells, {"uplink_bps": 3e6})
    assert run[-1].cell_load[0] > 0.95 and not any(links.cell.any() for links in run)


@pytest.mark.parametrize("allocator", ["search", "mpdqn"])
def test_of_two_cells_that_drown_each_other_one_stays_empty_until_it_is_needed(allocator):
    cells, traffic = [{"x_m": -3, "y_m": 0}, {"x_m": 3, "y_m": 0}], {"uplink_bps": 1e6}
    assert on_one_carrier("a3", cells, traffic)[-1].qos_met.mean() < 0.5
    last = on_one_carrier(allocator, cells, traffic)[-1]
    (used,) = set(last.cell.tolist())
    assert last.qos_met.all()
    failure = {"time_s": 4, "cell": f"cell_{used}", "action": "fail"}
    last = on_one_carrier(allocator, cells, traffic, events=[failure])[-1]
    assert last.qos_met.all() and (last.cell != used).all()


def test_a_drone_visits_its_waypoints_at_their_altitudes():
    waypoints_m = [[0, 50, 55], [0, 50, 25], [40, 50], [80, 50, 40]]
    drone = {"name": "d", "kind": "drone", "sim": {"waypoints_m": waypoints_m, "repeat": False}}
    keys = {"fleet": {"size": 1, "robots": [drone | {"start_m": [0, 0]}]}, "slot_s": 0.5}
    scenario = load_scenario("disaster", keys | {"allocator.name": "a3", "duration_s": 80})
    path_m = np.array([slot.links.position_m[0] for slot in run_slots(scenario)])
    waypoints_m[2].append(25)
    near = (abs(path_m[:, None] - waypoints_m) < (5.1, 5.1, 1)).all(axis=-1)
    assert near.any(axis=0).all() and (np.diff(near.argmax(axis=0)) > 0).all() and near[-1, -1]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"cells.0.carried_by": "relai"}, "cells.0.carried_by: .*relay"),
        ({"cells.0.z_m": 5}, "cells.0.z_m: drones fly at 20 to 60 m"),
        ({"cells.0.x_m": 900}, "cells.0: is outside the site"),
        ({"cells.0.carried_by": "far_0"}, "start_m: it starts where its cell mobile is"),
        ({"cells.0.carried_by": "far_1", "fleet.size": 2}, "fleet.size leaves far_1 out"),
        ({"mobility": {"place_cells": True, "cell_speed_kmh": None}}, "Give a cell_speed_kmh"),
        ({"radio.bandwidth_mhz": 7}, "bandwidth_mhz"),
        ({"fleet.robots.1.sim.waypoints_m": [[1, 50, 30]]}, "only a drone's has an altitude"),
        ({"fleet.robots.0.sim.waypoints_m": [[1, 50, 300]]}, "waypoints_m.0: drones fly at"),
        ({"fleet.robots.0.sim.waypoints_m": [[1]]}, r"must be \[x, y\]"),
    ],
)
def test_what_cannot_be_is_refused(changes, message):
    with pytest.raises(InputError, match=message):
        load_scenario(stranded(), changes)


@pytest.mark.parametrize("setting", ["disaster", "warehouse"])
@pytest.mark.parametrize("on_map", [True, False])
def test_init_writes_a_cellular_site(tmp_path, setting, on_map):
    site_map = drawn.save(tmp_path) if on_map else None
    write_starter(tmp_path / "site.yaml", setting, site_map, "cellular")
    assert simulate(tmp_path / "site.yaml", duration=1).summary["below_qos_share"] < 0.25


def test_the_pictures_and_gazebos_world_have_the_cell_on_its_robot():
    scenario = stranded(duration_s=5, **{"mobility.place_cells": True})
    scene = Scene(site_view(scenario))
    for slot in run_slots(scenario):
        scene.add(slot.links)
    (mark,) = (p for p in scene.patches() if p.name.startswith("cells o") and len(p.triangles_m))
    centre_m = mark.triangles_m.reshape(-1, 3).mean(axis=0)
    assert centre_m[0] > -50 and centre_m[:2] == pytest.approx(slot.links.position_m[0, :2], abs=5)
    world = ElementTree.fromstring(pytest.importorskip("iort_gazebo.world").world_sdf(scenario))
    assert world.find(".//model[@name='mobile']") is None
    assert world.find(".//model[@name='relay']//visual[@name='cell_radome']") is not None


def test_a_notice_of_overload_counts_each_way_by_itself():
    def overloaded(**radio):
        changes = {"traffic": {"uplink_bps": 1.2e7, "downlink_bps": 1.2e7}, "radio": radio}
        return any("loses packets" in each for each in notices(load_scenario(stranded(), changes)))

    assert overloaded(tdd_uplink_share=0.5) and not overloaded()


@pytest.mark.parametrize("measured", [True, False])
def test_a_station_steers_a_carrier_only_if_it_drives_it_and_knows_where_it_is(measured):
    def speed_mps(age_s, **own):
        scenario = stranded(**{"mobility.place_cells": True, "fleet.robots.0": own})
        poses = replace(roster(scenario).start, pose_age_s=np.array([age_s, 0, 0]))
        radio, mobility = station_radio(scenario, measured), StationMobility(scenario, None)
        radio.open(poses)
        mobility.open(radio.close(None))
        return np.linalg.norm(mobility.close(None).velocity_mps[0])

    driven = {"motion": "iort", "limits": {"max_speed_mps": 5}}
    assert speed_mps(0, **driven) > 0
    assert speed_mps(0) == speed_mps(3, **driven) == speed_mps(np.inf, **driven) == 0
