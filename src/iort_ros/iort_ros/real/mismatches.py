"""Finds the other end of a topic that ROS would silently leave unconnected."""

from rclpy.node import Node
from rclpy.qos import QoSCompatibility, qos_check_compatible

from iort_ros.topics import Topic


def publisher_mismatch(node: Node, topic: Topic) -> str:
    """We read best-effort and volatile, which any quality of service matches."""
    for other in node.get_publishers_info_by_topic(node.resolve_topic_name(topic.name)):
        if other.topic_type != _type_name(topic):
            return f"{topic.name} carries {other.topic_type}, not {_type_name(topic)}"
    return ""


def subscriber_mismatch(node: Node, topic: Topic) -> str:
    name = node.resolve_topic_name(topic.name)
    readers = node.get_subscriptions_info_by_topic(name)
    # As DDS has resolved it: the profile that we asked for leaves its deadline to the default.
    ours = [w for w in node.get_publishers_info_by_topic(name) if w.node_name == node.get_name()]
    for other in readers:
        if other.topic_type != _type_name(topic):
            return f"{topic.name} is read as {other.topic_type}, not {_type_name(topic)}"
        for writer in ours:
            verdict, reason = qos_check_compatible(writer.qos_profile, other.qos_profile)
            if verdict == QoSCompatibility.ERROR:
                return f"the reader of {topic.name} cannot hear us. {reason}"
    return "" if readers else f"nothing reads {topic.name}"


def _type_name(topic: Topic) -> str:
    return f"{topic.type.__module__.partition('.')[0]}/msg/{topic.type.__name__}"
