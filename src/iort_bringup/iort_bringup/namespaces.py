"""The namespace of a run, as a user gives it or chooses among several."""

from rclpy.exceptions import InvalidNamespaceException
from rclpy.validate_namespace import validate_namespace

from iort.errors import InputError

DISCOVERY_S = 1.0  # for any other run to be found, after the first


def checked_namespace(given: str) -> str:
    """Absolute, and ready to go before a topic's name, so the root's is empty."""
    absolute = "/" + given.strip("/")
    try:
        validate_namespace(absolute)
    except InvalidNamespaceException:
        reason = "is not a ROS namespace, such as /sim or /. Use letters, digits, _ and /."
        raise InputError(f"namespace: '{given}' {reason}") from None
    return absolute.rstrip("/")


def only_run(namespaces: list[str]) -> str:
    if len(namespaces) > 1:
        listed = ", ".join(each or "/" for each in namespaces)
        raise InputError(f"There are runs in {listed}. Choose one with --namespace.")
    return namespaces[0]
