"""The colours of every view, for a dark ground.

Those that share a shape differ in lightness or along blue to yellow, which colour-blind eyes keep.
"""

BACKGROUND = "#0d1117"
GROUND = "#1d2530"
OBSTACLE = "#566170"
TEXT = "#f0f4f8"
QUIET_TEXT = "#9aa7b5"
ROBOT = "#ffffff"
TRAIL = "#93a1b1"
GOAL = "#f2a7d8"
CELL_ON = "#2fd6a0"
CELL_OFF = "#7d8896"
CELL_LOAD = "#ff9f1c"
HANDOVER = "#c9a0ff"

GRADES = ("#ff5a4a", "#ffe14d", "#c4f1ec", "#3d9bff")  # of a link: below QoS, then better
BELOW_QOS = GRADES[0]
LOADS = ("#151a21", "#252a50", "#463a86", "#7a5214")  # of a ring: empty, then fuller
# Of the causes of outages, from the commonest. The first seven are Okabe and Ito's, or near them.
CAUSES = (
    *("#e69f00", "#56b4e9", "#cc79a7", "#f0e442", "#1fb98c", "#f06a2a", "#5d7ff0"),
    *("#ffffff", "#9aa7b5", "#a0785a"),
)


def rgb(colour: str) -> tuple[float, float, float]:
    """Returns red, green and blue, each from 0 to 1."""
    red, green, blue = bytes.fromhex(colour[1:])
    return red / 255, green / 255, blue / 255


def linear_rgb(colour: str) -> list[float]:
    """Returns linear intensities, because Gazebo applies the sRGB curve itself."""
    return [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in rgb(colour)]
