import numpy as np
import pytest

from iort.scenario.loading import load_scenario


@pytest.fixture(scope="session")
def synthetic():
    """Rows of a survey of `disaster`, with a Gaussian field made apart from the model's own."""
    cells = load_scenario("disaster").cells

    def rows(seed, places=120, shadowing_db=6, scatter_db=2, slope_db=32, radius_m=450):
        rng = np.random.default_rng(seed)
        place = radius_m * np.sqrt(rng.random(places)) * np.exp(2j * np.pi * rng.random(places))
        root = np.linalg.cholesky(np.exp(-np.abs(place[:, None] - place) / 80))
        made = []
        for cell in cells:
            distance_m = np.abs(place - complex(cell.x_m, cell.y_m)).clip(10)
            loss_db = 40 + slope_db * np.log10(distance_m) + rng.normal(0, scatter_db, places)
            loss_db += shadowing_db * root @ rng.standard_normal(places)
            columns = (each.round(2).tolist() for each in (place.real, place.imag, 24 - loss_db))
            made += [(x, y, cell.name, rx) for x, y, rx in zip(*columns, strict=True)]
        return made

    return rows


@pytest.fixture
def survey_file(tmp_path):
    def written(rows, change=lambda text: text):
        text = "x_m,y_m,cell,rx_dbm\n" + "".join(",".join(map(str, row)) + "\n" for row in rows)
        path = tmp_path / "survey.csv"
        path.write_bytes(change(text).encode())
        return path

    return written
