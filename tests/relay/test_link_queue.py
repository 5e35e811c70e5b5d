import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from iort.access.link_queue import MOST_MESSAGES, LinkQueue, LinkState
from iort.errors import InputError
from iort.scenario.loading import load_scenario
from iort.scenario.relay_keys import RelayedTopic


def queue_of(**topics):
    listed = [RelayedTopic(robot="a", topic=name, type="a/B", **k) for name, k in topics.items()]
    return LinkQueue(listed, np.random.default_rng(0))


def link(rate_bps, **more):
    return LinkState(up=rate_bps > 0, rate_bps=rate_bps, **more)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"robot": "ugv_9"}, "relay.0.robot: no robot is called"),
        ({"topic": "rover//cmd_vel"}, "relay.0.topic: must be like camera/image"),
        ({"remote": "~/image"}, "relay.0.remote"),
        ({"type": "os.system"}, "relay.0.type: must be like sensor_msgs/msg/Image"),
        ({"type": "std_srvs/srv/Trigger", "latched": True}, "only a topic"),
        ({"queue_bytes": 10**9}, "add up to at most"),
    ],
)
def test_a_wrong_relay_is_refused(keys, message):
    relayed = {"robot": "ugv_1", "topic": "camera", "type": "std_msgs/String"} | keys
    with pytest.raises(InputError, match=message):
        load_scenario("disaster", {"relay": [relayed]})


def test_a_message_takes_its_size_over_the_rate_and_the_delay_and_waits_out_a_short_gap():
    queue = queue_of(camera={})
    queue.set_link(link(8000))
    queue.offer("a/camera", "frame", 1000)
    assert not list(queue.advance(0.5))
    queue.set_link(link(0))
    assert not list(queue.advance(0.7))
    queue.set_link(link(16_000, away_s=0.1, delay_s=0.2))
    assert not list(queue.advance(1.24))
    assert list(queue.advance(1.26)) == ["frame"]
    assert queue.counts["a/camera"].mean_delay_s == pytest.approx(1.25)


def test_a_stream_fills_the_link_stops_in_an_outage_and_recovers():
    queue, arrived = queue_of(camera={"queue_bytes": 5000}), [0, 0, 0]
    for phase, rate_bps in enumerate((80_000, 0, 80_000)):
        queue.set_link(link(rate_bps))
        for frame in range(300):
            queue.offer("a/camera", 8000, 1000)
            arrived[phase] += sum(queue.advance(10 * phase + (frame + 1) / 30))
    assert arrived == pytest.approx([800_000, 0, 800_000], rel=0.011)
    assert queue.counts["a/camera"].dropped_in_outage == pytest.approx(290, abs=2)


def test_a_priority_interrupts_a_large_message():
    queue = queue_of(camera={}, alarm={"priority": 1})
    queue.set_link(link(8000))
    queue.offer("a/camera", "frame", 1000)
    list(queue.advance(0.1))
    queue.offer("a/alarm", "alarm", 10)
    assert [list(queue.advance(s)) for s in (0.111, 1.005, 1.011)] == [["alarm"], [], ["frame"]]


@pytest.mark.parametrize(("before_s", "held_up_s", "arrives"), [(0.04, 0.04, 1), (0.06, 0.06, 0)])
def test_an_age_counts_from_before_the_queue_until_the_moment_of_delivery(
    before_s, held_up_s, arrives
):
    queue, age_s = queue_of(command={"max_age_s": 0.1}), before_s
    queue.set_link(link(1e6))
    queue.offer("a/command", 1, 10, lambda: age_s)
    age_s += held_up_s
    assert sum(queue.advance(0.01)) == arrives == 1 - queue.counts["a/command"].dropped_too_old


def test_a_lost_packet_loses_its_message_unless_that_is_reliable():
    queue = queue_of(plain={}, sure={"reliable": True})
    queue.set_link(link(1e9, loss=0.1))
    for number in range(1000):
        queue.offer("a/plain", None, 4000)
        queue.offer("a/sure", None, 4000)
        list(queue.advance(number + 1))
    assert queue.counts["a/plain"].delivered == pytest.approx(1000 * 0.9**3, rel=0.05)
    assert queue.counts["a/sure"].delivered == 1000
    assert queue.offered_bits == pytest.approx(32e6 * (1 + 1 / 0.9))


EVENT = st.tuples(
    st.sampled_from(["a/camera", "a/command", "a/map"]),
    st.integers(0, 7000),
    st.builds(link, st.sampled_from([0, 1e3, 1e6]), delay_s=st.floats(0, 1), loss=st.floats(0, 1)),
    st.floats(0, 1),
)


@given(st.lists(EVENT))
def test_every_message_is_counted_once_and_arrives_in_order_and_in_time(events):
    queue = queue_of(
        camera={"queue_bytes": 5000},
        command={"priority": 1, "max_age_s": 0.3},
        map={"latched": True},
    )
    now_s, capacity_bits, last = 0.0, 0.0, dict.fromkeys(queue.counts, -1)
    for number, (name, size_bytes, state, wait_s) in enumerate(events):
        queue.set_link(state)
        queue.offer(name, (name, number, now_s), size_bytes)
        now_s, capacity_bits = now_s + wait_s, capacity_bits + wait_s * state.rate_bps
        for topic, its_number, offered_s in queue.advance(now_s):
            assert its_number > last[topic]
            assert topic != "a/command" or now_s <= offered_s + 0.3
            last[topic] = its_number
    for each in queue.counts.values():
        dropped = each.dropped_queue_full + each.dropped_in_outage + each.dropped_too_old
        assert each.offered == each.delivered + each.lost + dropped + each.queued
    assert queue.counts["a/map"].lost == queue.counts["a/map"].dropped_in_outage == 0
    assert 8 * sum(each.delivered_bytes for each in queue.counts.values()) <= capacity_bits + 1e-6


def test_a_queue_is_bounded_in_bytes_and_in_messages():
    queue = queue_of(empty={}, camera={"queue_bytes": 5000})
    queue.set_link(link(1))
    for _ in range(2 * MOST_MESSAGES):
        queue.offer("a/empty", None, 0)
        queue.offer("a/camera", None, 1000)
    assert [each.queued for each in queue.counts.values()] == [MOST_MESSAGES, 5]
