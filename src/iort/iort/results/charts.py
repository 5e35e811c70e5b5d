"""Small plots with one look. Importing this needs matplotlib, and no display."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from iort.core.arrays import Floats
from iort.core.files import whole_file

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#333333")
_DASHES = ("-", "--", ":")
_STYLE: Any = {
    "text.parse_math": False,  # a `$` in a user's name is text
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.alpha": 0.25,
}
_PANEL_INCHES = (3.7, 2.7)
_LEGEND_ROW_INCHES = 0.2


def colour(index: int) -> str:
    return _COLOURS[index % len(_COLOURS)]


@contextmanager
def chart(
    path: Path,
    title: str,
    panels: int,
    columns: int = 3,
    panel_inches: tuple[float, float] = _PANEL_INCHES,
    dpi: float = 100,
) -> Iterator[list[Any]]:
    """Gives the panels' axes, then saves them with one legend for all their lines."""
    columns = min(columns, panels)
    rows = -(-panels // columns)
    size = (max(6.0, columns * panel_inches[0]), rows * panel_inches[1] + 0.7)
    with matplotlib.rc_context(_STYLE):
        figure = Figure(figsize=size, layout="constrained")
        axes = [figure.add_subplot(rows, columns, index + 1) for index in range(panels)]
        figure.suptitle(title, fontweight="bold")
        yield axes
        named = {line.get_gid(): line for one in axes for line in one.lines if line.get_gid()}
        if named:
            _add_legend(figure, named, 2 * columns + 1)
        with whole_file(path) as file:
            figure.savefig(file, format="png", dpi=dpi)


def _add_legend(figure: Any, lines: dict[Any, Any], columns: int) -> None:
    """Room is made by hand, because Ubuntu 24.04's matplotlib 3.6 has no `outside` legends."""
    legend = figure.legend(lines.values(), lines, loc="lower center", ncols=columns, frameon=False)
    share = _LEGEND_ROW_INCHES * (-(-len(legend.texts) // columns) + 0.7) / figure.get_figheight()
    figure.get_layout_engine().set(rect=(0, share, 1, 1 - share))


def band(
    axes: Any, index: int, label: str, x: ArrayLike, mean: ArrayLike, *bounds: ArrayLike
) -> None:
    """A line, shaded between two `bounds` if they are given. `index` picks its look."""
    dashes = _DASHES[index // len(_COLOURS) % len(_DASHES)]
    marker = "o" if np.size(x) <= 12 else ""
    axes.plot(x, mean, dashes, color=colour(index), gid=label, marker=marker, ms=3, lw=1.3)
    if bounds:
        axes.fill_between(x, *bounds, color=colour(index), alpha=0.15, lw=0)


def bars(axes: Any, labels: Sequence[str], mean: Floats, low: Floats, high: Floats) -> None:
    """Draws horizontal bars with error bars, the first on top."""
    places, errors = range(len(labels)), np.abs([mean - low, high - mean])
    axes.barh(places, mean, xerr=errors, color=list(map(colour, places)), capsize=2)
    axes.set_yticks(places, labels)
    axes.tick_params(labelleft=axes.get_subplotspec().is_first_col())
    axes.invert_yaxis()
    axes.grid(False, axis="y")
