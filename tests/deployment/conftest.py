import pytest

from iort.scenario.loading import load_scenario


@pytest.fixture(autouse=True)
def own_state_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))


@pytest.fixture(scope="session")
def example(repository):
    def load(name, **overrides):
        changes = {key.replace("__", "."): value for key, value in overrides.items()}
        return load_scenario(repository / "examples" / "deployment" / f"{name}.yaml", changes)

    return load
