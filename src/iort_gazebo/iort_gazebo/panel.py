"""The panel at the side of Gazebo's window: the title, the state of the network, the legend."""

import textwrap

import numpy as np
from PIL import Image, ImageDraw

from iort.picture import palette
from iort.picture.legend import legend
from iort.picture.site_map import SiteMap
from iort.picture.symbols import symbols
from iort_gazebo.lettering import font
from iort_gazebo.world import PANEL_PX

_MARGIN_PX = 12
_LINE_PX = 21
_STATUS_LINES = 3
_FINER = 3  # polygons are drawn this much larger, then shrunk, for smooth edges


class Panel:
    def __init__(self, site: SiteMap, title: str) -> None:
        self._fixed = Image.new("RGB", PANEL_PX, palette.BACKGROUND)
        pen, y_px = ImageDraw.Draw(self._fixed), _MARGIN_PX
        size_px, letters = (20, 18) if len(title) <= 36 else (12, 30)
        for line in textwrap.wrap(title, letters, max_lines=50 // size_px, placeholder="..."):
            pen.text((_MARGIN_PX, y_px), line, palette.TEXT, font(size_px, bold=True))
            y_px += size_px + 4
        self._status_y_px = y_px + 4
        y_px = self._status_y_px + _STATUS_LINES * _LINE_PX
        for heading, keys in legend(site).items():
            y_px = _heading(pen, heading, y_px)
            for key in keys:
                self._paint(symbols(key.symbol, np.zeros((1, 3)), 4), key.colour, y_px)
                pen.text((_MARGIN_PX + 36, y_px), key.meaning, palette.TEXT, font(14))
                y_px += _LINE_PX
        self._handovers_y_px = y_px

    def image(self, clock: str, status: list[str], handovers: list[str]) -> Image.Image:
        image = self._fixed.copy()
        pen = ImageDraw.Draw(image)
        for number, line in enumerate([clock, *status]):
            place = (_MARGIN_PX, self._status_y_px + number * _LINE_PX)
            pen.text(place, line, palette.TEXT if number else palette.QUIET_TEXT, font(15))
        if handovers:
            y_px = _heading(pen, "Latest handovers", self._handovers_y_px)
            pen.text((_MARGIN_PX, y_px), "\n".join(handovers), palette.HANDOVER, font(13))
        return image

    def _paint(self, triangles_px: np.ndarray, colour: str, y_px: int) -> None:
        size_px = np.array([28, _LINE_PX])
        mask = Image.new("L", (_FINER * size_px).tolist())
        for triangle in (triangles_px[..., :2] + size_px / 2) * _FINER:
            ImageDraw.Draw(mask).polygon(triangle.ravel().tolist(), 255)
        self._fixed.paste(colour, (_MARGIN_PX, y_px - 2), mask.reduce(_FINER))


def _heading(pen: ImageDraw.ImageDraw, text: str, y_px: int) -> int:
    """Returns where the next line goes."""
    pen.text((_MARGIN_PX, y_px + 14), text, palette.QUIET_TEXT, font(13, bold=True))
    return y_px + 14 + _LINE_PX
