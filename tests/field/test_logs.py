from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from iort.errors import InputError
from iort.scenario.loading import load_scenario
from iort.studies.calibration.cell_names import cell_index, name_of, radio_id_of
from iort.studies.calibration.survey import read_survey

LOGS = Path(__file__).parent / "logs"
SITE = load_scenario(LOGS / "site.yaml")


@pytest.fixture
def read(tmp_path):
    def from_text(header, rows, scenario=None, **options):
        """`rows` is written five times, at the places (1, 2) to (5, 2)."""
        text = "\n".join([header, *(rows.format(x=x) for x in range(1, 6))])
        (tmp_path / "log.csv").write_text(text)
        return read_survey(tmp_path / "log.csv", scenario, **options)

    return from_text


def test_each_form_of_one_walk_gives_the_same_survey():
    phone, wide, long = (
        read_survey(LOGS / f"{name}.csv", SITE) for name in ("phone", "wide", "neighbour")
    )
    np.testing.assert_allclose(phone.position_m, wide.position_m, atol=0.3)
    assert phone.rx_dbm.tolist() == wide.rx_dbm.tolist()
    assert long.position_m[:4].tolist() == wide.position_m[:4].tolist()
    assert (len(wide.cell), len(long.cell), sum(long.left_out.values())) == (300, 294, 1)


@pytest.mark.parametrize(("level", "cells"), [("RSSI", ("ap",)), ("RSRP", ("17",))])
def test_new_cells_are_of_one_technology_and_known(level, cells, read):
    radios = {"ap": "WIFI", "watch": "BLE", "17": "LTE", "2147483647": "LTE"}
    rows = "\n".join(f"{{x}},2,{name},-70,{kind}" for name, kind in radios.items())
    survey = read(f"x,y,MAC,{level},Type", rows)
    assert survey.new_cells == cells
    assert survey.left_out == dict.fromkeys(radios.keys() - cells, 5)


def test_a_cell_may_be_called_as_an_optional_column_is(read):
    assert read("x,y,hall,tech", "{x},2,-70,-80").new_cells == ("hall", "tech")


def test_a_last_line_that_was_cut_short_is_left_out(tmp_path):
    rows = [f"{x},2,ap,{-30 - 2 * x}" for x in range(30)]
    (tmp_path / "log.csv").write_text("\n".join(["x,y,ap,rssi", *rows, "30,2,ap,-9"]))
    survey = read_survey(tmp_path / "log.csv", None)
    assert (survey.outlier_rows, len(survey.rx_dbm), survey.rx_dbm.max()) == (1, 30, -30)


def test_degrees_need_a_datum_only_with_a_scenario():
    alone = read_survey(LOGS / "phone.csv", None)
    shift_m = alone.position_m - read_survey(LOGS / "phone.csv", SITE).position_m
    assert np.ptp(shift_m, axis=0).max() < 0.01
    assert (alone.new_cells, round(alone.datum.latitude_deg), alone.is_rsrp) == (("17",), 10, True)
    with pytest.raises(InputError, match=r"deployment\.datum"):
        read_survey(LOGS / "phone.csv", load_scenario("disaster"))


@pytest.mark.parametrize(
    ("header", "rows", "options"),
    [
        ("time,X,Y,SSID,BSSID,RSSI", "0,{x},2,net,a,-70\n0,{x},2,net,b,-80", {}),
        ("x,y,a,b,noise,yaw", "{x},2,-70,-80,-95,-90", {}),
        ("time,x,y,a,b", "0,{x},2,-70,-80\nAverage,3,2,-70,-80", {}),
        ("x;y;RSSI a (dBm);rssi_b;never", "{x};2;-70,0;-80;100", {}),
        ("x,y,a,b,c", "{x},2,-70,-80,-90", {"level": ["a", "b"]}),
        ("e,n,who,RSSI,RSRP", "{x},2,a,-1,-70\n{x},2,b,-1,-80", None),
    ],
)
def test_usual_and_named_headings(header, rows, options, read):
    named = {"x": "e", "y": "n", "cell": "who", "level": "rsrp"} if options is None else options
    survey = read(header, rows, columns=named)
    assert survey.new_cells == ("a", "b")
    assert (survey.cell.tolist(), survey.rx_dbm.tolist()) == ([0, 1] * 5, [-70, -80] * 5)
    assert survey.position_m[::2].tolist() == [[x, 2, 0] for x in range(1, 6)]


@pytest.mark.parametrize(
    ("header", "rows", "reason"),
    [
        ("time,cell,rssi", "0,a,-70", "no headings for the place.*time, cell, rssi"),
        ("x,y,pci,rssi,rsrp", "{x},2,1,-50,-70", "rssi and rsrp could each be the level"),
        ("x,y,lat,lon,pci,rsrp", "{x},2,10,20,1,-70", "both as x and as latitude"),
        ("x,y,ssid,rssi", "{x},2,net,-70", "no heading cell.*--column cell="),
        ("x,y,freq_mhz,rssi", "{x},2,2437,-70", "no heading cell"),
        ("x,y,beacon,power", "{x},2,a,-70", "--column level="),
        ("x,y,pci_1,rsrp_1,pci_2,rsrp_2", "{x},2,7,-70,8,-80", "--column level="),
        ("x,y,a,b", "{x},2,-70,-80 dBm", "line 2: b: .*not a number"),
        ("x,y,a,a", "{x},2,-70,-80", "2 columns are of the cell a"),
        ("x,y,pci,rsrp\ncm,cm,,dBm", "{x},2,1,-70", "x is in cm"),
        ("x,y,pci,rsrp", "{x},2,,-70", "line 2: pci: a level has no cell"),
        ("lat,lon,pci,rsrp", "12{x},20,1,-70", "line 2: lat: 121 is outside"),
        ("lat,lon,pci,rsrp", "0,0,1,-70", "none of its 5 levels has a position"),
    ],
)
def test_a_log_that_cannot_be_used_says_what_it_lacks(header, rows, reason, read):
    with pytest.raises(InputError, match=reason):
        read(header, rows)


def test_rows_from_before_a_robot_was_localised_are_counted(read):
    survey = read("x,y,pci,rsrp", "{x},2,17,-70\nnan,nan,17,-70", SITE)
    assert (len(survey.cell), survey.unplaced_rows) == (5, 5)


def test_rows_without_a_fix_or_from_other_cells_are_counted(read):
    rows = "10,20.000{x},17.0,-70\n10,20,02:00:00:00:01:0A,-80\n0,0,17,-70\n,,17,-70"
    survey = read("lat,lon,pci,rsrp", rows, SITE)
    assert (survey.cell.tolist(), survey.unplaced_rows) == ([0] * 5, 10)
    assert survey.left_out == {"02:00:00:00:01:0A": 5}
    assert read("lat,lon,pci,rsrp", rows, SITE, new_cells=True).cell.tolist() == [0, 1] * 5


@given(st.text(min_size=1, max_size=60))
def test_any_label_makes_a_cell_that_it_finds_again(label):
    cell = {"name": name_of(label), "x_m": 9, "y_m": 9, "radio_id": radio_id_of(label)}
    assert cell_index(load_scenario(SITE, {"cells": [cell]}), label) == 0


@pytest.fixture(scope="module", params=[StoragePlugin.MCAP, StoragePlugin.SQLITE3])
def bag(request, repository, tmp_path_factory):
    """A robot goes east at 1 m/s, with a pose each second and a level between each two."""
    store, path = get_typestore(Stores.ROS2_JAZZY), tmp_path_factory.mktemp("bag") / "drive"
    report = (repository / "src/iort_msgs/msg/CellReport.msg").read_text()
    store.register(get_types_from_msg(report, "iort_msgs/msg/CellReport"))
    store.register(
        get_types_from_msg("string bssid\nint8 rssi\nuint16 frequency", "wifi/msg/Heard")
    )
    store.register(get_types_from_msg("Heard[] networks", "wifi/msg/Scan"))

    def make(kind, *values):
        return store.types[kind.replace("/", "/msg/")](*values)

    def header(frame):
        return make("std_msgs/Header", make("builtin_interfaces/Time", 0, 0), frame)

    def pose(frame, x_m):
        place = make("geometry_msgs/Point", x_m, 2, 0), make("geometry_msgs/Quaternion", 0, 0, 0, 1)
        return make("geometry_msgs/PoseStamped", header(frame), make("geometry_msgs/Pose", *place))

    def fix(x_m):
        status, place = make("sensor_msgs/NavSatStatus", 0, 1), (10, 20 + x_m / 109_639, 80)
        return make("sensor_msgs/NavSatFix", header("gps"), status, *place, np.zeros(9), 0)

    with Writer(path, version=9, storage_plugin=request.param) as writer:
        topics = {}

        def write(topic, time_s, message):
            kind = message.__msgtype__
            if topic not in topics:
                topics[topic] = writer.add_connection(topic, kind, typestore=store)
            writer.write(topics[topic], int(time_s * 1e9), store.serialize_cdr(message, kind))

        for time_s in [*range(7), 60]:
            for topic, message in {"/pose": pose("map", time_s), "/fix": fix(time_s)}.items():
                write(topic, time_s, message)
            write("/odom", time_s, pose("odom", time_s + 50))
            levels = np.array([-70.0, -70.0 - time_s * (time_s > 6)])
            write("/report", time_s + 0.5, make("iort_msgs/CellReport", np.array([17]), levels))
            write("/scan", time_s + 0.5, make("wifi/Scan", [make("wifi/Heard", "17", -70, 2437)]))
            write("/wifi/rssi", time_s + 0.5, make("std_msgs/Float32", -70))
    return path


@pytest.mark.parametrize(
    ("pose", "signal"), [(None, "report"), (None, "/scan"), ("/fix", "/wifi/rssi")]
)
def test_a_bags_levels_are_placed_between_its_poses(pose, signal, bag):
    for path in (bag, *bag.glob("drive*")):
        survey = read_survey(path, SITE, pose_topic=pose, signal_topic=signal)
        np.testing.assert_allclose(survey.position_m[:, 0], np.arange(6) + 0.5, atol=0.01)
        np.testing.assert_allclose(survey.rx_dbm, -70)
        assert (survey.cell.tolist(), survey.unplaced_rows) == ([0] * 6, 2)
        assert (survey.details["frequency"].get("17") == "2437") == (signal == "/scan")


def test_a_bag_that_cannot_be_used_says_what_it_lacks(bag, tmp_path):
    with pytest.raises(InputError, match=r"several: .*/scan.*--signal-topic"):
        read_survey(bag, SITE)
    with pytest.raises(InputError, match="no signal topic /odom with a field such as rssi"):
        read_survey(bag, SITE, signal_topic="/odom")
    whole = next(bag.glob("drive*"))
    (tmp_path / whole.name).write_bytes(whole.read_bytes()[:999])
    with pytest.raises(InputError, match="cannot be read as a bag"):
        read_survey(tmp_path / whole.name, SITE)
