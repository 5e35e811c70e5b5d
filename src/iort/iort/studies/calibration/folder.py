"""What `iort calibrate` leaves: a scenario, its radio map, the fitted parameters and a plot."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from iort.core import extras
from iort.core.files import write_json
from iort.scenario.keys import Scenario
from iort.scenario.loading import write_scenario
from iort.studies.calibration.fitting import Calibration
from iort.studies.calibration.table import listed

FIT_FILE = "calibration.json"
PLOT_FILE = "fit.png"
_NOTABLE_UNHEARD_SHARE = 0.1
_NOTABLE_HEIGHT_M = 10.0


def write_calibration(folder: Path, calibration: Calibration, former: Scenario) -> str:
    """Returns what to install for the plot, if that had to be left out."""
    write_scenario(folder, calibration.scenario)
    write_json(folder / FIT_FILE, calibration.metrics)
    if not (lacking := extras.missing("matplotlib", "A plot of the fit")):
        from iort.studies.calibration.plot import draw_fit

        draw_fit(folder / PLOT_FILE, calibration, former)
    return lacking


def in_words(fit: dict[str, Any]) -> str:
    lines = [
        "The radio map has {rows} levels. Its error on held-out squares of {map_square_m:g} m is "
        "{map_held_out_rmse_db:.2f} dB RMS.".format(**fit),
        "One law for all cells, from {fitted_rows} of those levels, has an error of "
        "{held_out_rmse_db:.2f} dB ({former_rmse_db:.2f} before the fit):".format(**fit),
        f"{'':<24}{'fit':>8}   95 % interval",
    ]
    for name, (low, high) in fit["intervals"].items():
        lines.append(f"  {name:<22}{fit[name]:>8.2f}   {low:.2f} to {high:.2f}")
    if "slope_db" not in fit["intervals"]:
        lines.append(f"The survey shows no clear slope, so the law keeps {fit['slope_db']:g} dB.")
    if fit["unheard_rows"]:
        lines.append(f"Rows with no level, where a cell was not heard: {fit['unheard_rows']}.")
    if placeholders := ", ".join(f"{level:g}" for level in fit["placeholders_dbm"]):
        lines.append(f"An rx_dbm of {placeholders} was read as a cell that was not heard.")
    if fit["unheard_rows"] > _NOTABLE_UNHEARD_SHARE * fit["rows"]:
        lines.append("If those rows were too weak to hear, the true slope is steeper than this.")
    return "\n".join([*lines, *_about_the_log(fit)])


def _about_the_log(fit: dict[str, Any]) -> Iterator[str]:
    if fit["unplaced_rows"]:
        yield f"Rows left out because they have no position: {fit['unplaced_rows']}."
    if fit["outlier_rows"]:
        yield f"Rows left out because they are far stronger than any nearby: {fit['outlier_rows']}."
    if fit["off_map_rows"]:
        yield f"Rows that lie off the site's map: {fit['off_map_rows']}. Check their frame."
    if fit["lowest_z_m"] > _NOTABLE_HEIGHT_M:
        yield f"No level is from under {fit['lowest_z_m']:g} m. z is the height above the ground."
    if left_out := fit["left_out_rows"]:
        fix = "--new-cells adds such cells"
        if fit["new_cells"]:
            fix = "They were seldom heard, or are of another technology or no known identity"
        rows, cells = sum(left_out.values()), listed(list(left_out))
        yield f"Rows left out from other cells: {rows} ({cells}). {fix}."
    if fit["unread_columns"]:
        yield f"Columns that were not read as levels: {listed(fit['unread_columns'])}."
    if fit["new_cells"]:
        yield f"New cells on {fit['access']}, at estimated places: {listed(fit['new_cells'])}."
    if len(shared := fit["cells_on_default_channel"]) > 1:
        yield f"{len(shared)} of them share the default channel, as the log gives them no other."
    if fit["unmapped_cells"]:
        yield f"Cells with no level, which keep the law: {listed(fit['unmapped_cells'])}."
