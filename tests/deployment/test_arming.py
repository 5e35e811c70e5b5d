from types import SimpleNamespace

import pytest

from iort.deployment.arming import Arming, OrderBook
from iort.deployment.state_file import StateFile
from iort.deployment.stop_line import StopLine, call_for_stop
from iort.errors import InputError


def status_of(arming):
    fields = ("token", "radio_armed", "motion_armed", "stopped")
    return SimpleNamespace(robot="a", why_not_motion="", **{f: getattr(arming, f) for f in fields})


def order(arming, action, token=None):
    arming.obey(action, token or arming.token, can_move=True)
    arming.save()
    return arming.radio_armed, arming.motion_armed, arming.stopped


def test_a_stop_latches_survives_a_restart_and_leaves_motion_unarmed():
    file = StateFile("a")
    arming = Arming(file)
    assert order(arming, "arm_radio") == (True, False, False)
    assert order(arming, "arm_motion") == (True, True, False)
    assert order(arming, "stop", "any token") == (True, False, True)
    assert order(arming, "arm_motion") == (True, False, True)
    assert order(arming, "disarm") == (False, False, True)
    file.close()
    restarted = Arming(StateFile("a"))
    assert restarted.stopped
    assert order(restarted, "clear") == (False, False, False)


def test_an_old_order_grants_nothing():
    arming = Arming(StateFile("a"))
    before_disarm = arming.token
    order(arming, "disarm")
    assert order(arming, "arm_motion", before_disarm) == (False, False, False)
    order(arming, "stop")
    before_second_stop = arming.token
    order(arming, "stop")
    assert order(arming, "clear", before_second_stop) == (False, False, True)


def test_a_damaged_state_file_means_stopped(tmp_path):
    (tmp_path / "iort").mkdir()
    (tmp_path / "iort" / "a.json").write_text('{"format": 1, "stop')
    assert Arming(StateFile("a")).stopped


def test_one_robot_cannot_run_twice():
    first = StateFile("a")
    with pytest.raises(InputError, match="already running"):
        StateFile("a")
    first.close()


def test_the_station_repeats_a_stop_across_its_restart_until_it_is_confirmed():
    file, arming = StateFile("station"), Arming(StateFile("a"))
    book = OrderBook(("a", "b"), file)
    book.hear(status_of(arming), 0)
    assert book.give("stop", "", 0) == (["a", "b"], [])
    book.save()
    file.close()
    book = OrderBook(("a", "b"), StateFile("station"))
    assert [due[:2] for due in book.due(1e6)] == [("a", "stop"), ("b", "stop")]
    order(arming, "stop")
    book.hear(status_of(arming), 1e6)
    assert book.unconfirmed_stops() == ["b"]


def test_a_permission_expires_and_needs_a_robot_that_is_heard():
    book, arming = OrderBook(("a", "b"), StateFile("station")), Arming(StateFile("a"))
    book.hear(status_of(arming), 0)
    told, refusals = book.give("arm_motion", "", 0)
    assert (told, "b: it is not being heard" in refusals[0]) == (["a"], True)
    assert (book.due(1), book.due(3)) == ([("a", "arm_motion", arming.token)], [])


def test_a_stop_called_on_the_stations_machine_is_heard_once(monkeypatch):
    monkeypatch.setenv("ROS_DOMAIN_ID", "231")
    call_for_stop("before any station")
    line = StopLine()
    call_for_stop("")
    call_for_stop("rover_1")
    assert (line.calls(), line.calls()) == (["", "rover_1"], [])
