"""The `markers` node: the picture on `iort/markers`, and each robot's transform on `tf`."""

from importlib.util import find_spec
from typing import Any

from geometry_msgs.msg import Point, TransformStamped
from transforms3d.euler import euler2quat
from visualization_msgs.msg import Marker

from iort.picture.backdrop import backdrop
from iort.picture.labels import Label
from iort.picture.palette import rgb
from iort.picture.scene import Patch
from iort.slot import Poses
from iort_ros import topics
from iort_ros.drawing import DrawingNode, run_drawing

FRAME = "map"


class MarkersNode(DrawingNode):
    """Set `tf` to false for real robots, which publish their own transforms."""

    def __init__(self, **options: Any) -> None:
        super().__init__("markers", **options)
        self._markers = topics.MARKERS.publisher(self)
        self._tf = None
        if self.declare_parameter("tf", True).value and find_spec("tf2_msgs"):
            self._tf = topics.transforms().publisher(self)
        self._shown: dict[tuple[str, int], tuple[bytes, Marker]] = {}

    def watched(self) -> bool:
        return any(each.get_subscription_count() for each in (self._markers, self._tf) if each)

    def draw(self) -> None:
        if self._tf and self._tf.get_subscription_count():
            stamp = self.get_clock().now().to_msg()
            self._tf.publish(self._tf.msg_type(transforms=transforms(self.scene.links, stamp)))
        if self._markers.get_subscription_count():
            self._markers.publish(topics.MARKERS.type(markers=self._all_markers()))

    def _all_markers(self) -> list[Marker]:
        """The whole picture each time, so that a viewer may join, or a bag be cut, anywhere."""
        patches, labels = backdrop(self.scene, self.scenario.name)
        before, self._shown = self._shown, {}
        for patch in (*patches, *self.scene.patches()):
            key, content = (patch.name, 0), patch.triangles_m.tobytes()
            if key in before and before[key][0] == content:  # points are slow to make
                self._shown[key] = before[key]
            elif content:
                self._shown[key] = content, _triangles(patch)
        texts = [_text(label) for label in (*labels, *self.scene.labels())]
        return [Marker(action=Marker.DELETEALL), *(m for _, m in self._shown.values()), *texts]


def transforms(poses: Poses, stamp: Any) -> list[TransformStamped]:
    """From `map` to each `<robot>/base_link`."""
    result = []
    for robot, position_m, yaw_rad in zip(
        poses.robot, poses.position_m, poses.yaw_rad, strict=True
    ):
        each = TransformStamped(child_frame_id=f"{robot}/base_link")
        each.header.frame_id, each.header.stamp = FRAME, stamp
        place, turn = each.transform.translation, each.transform.rotation
        place.x, place.y, place.z = position_m.tolist()
        turn.w, turn.x, turn.y, turn.z = euler2quat(0, 0, yaw_rad).tolist()
        result.append(each)
    return result


def _marker(name: str, number: int, kind: int, colour: str) -> Marker:
    """Its stamp is 0, which a viewer takes as now, whatever its clock."""
    marker = Marker(ns=name, id=number, type=kind)
    marker.header.frame_id = FRAME
    marker.color.r, marker.color.g, marker.color.b, marker.color.a = *rgb(colour), 1.0
    marker.scale.x = marker.scale.y = marker.scale.z = 1.0
    return marker


def _triangles(patch: Patch) -> Marker:
    marker = _marker(patch.name, 0, Marker.TRIANGLE_LIST, patch.colour)
    corners_m = patch.triangles_m.reshape(-1, 3).tolist()
    marker.points.extend(Point(x=x_m, y=y_m, z=z_m) for x_m, y_m, z_m in corners_m)
    return marker


def _text(label: Label) -> Marker:
    marker = _marker(label.name, 1, Marker.TEXT_VIEW_FACING, label.colour)
    place = marker.pose.position
    place.x, place.y, place.z = label.centre_m.tolist()
    marker.text, marker.scale.z = label.text, label.height_m
    marker.scale.x = label.height_m / 3  # RViz takes it as the width of a space
    return marker


def main() -> None:
    run_drawing(MarkersNode)
