"""The weights file: what it keeps, and each way in which one is refused."""

import io
import zipfile
from dataclasses import replace

import numpy as np
import pytest

from iort import weights
from iort.core.archive import read_archive, write_archive
from iort.errors import InputError
from iort.perceptron import forward, random_layers
from iort.weights import NetworkShape, PolicyKind, load_weights, save_weights

KIND = PolicyKind(
    setting="disaster", allocator="toy", feature_version=2, networks=(NetworkShape("q", 3, 2),)
)


def layers(widths=(3, 5, 2), seed=0):
    return random_layers(widths, np.random.default_rng(seed))


@pytest.fixture
def path(tmp_path):
    save_weights(tmp_path / "w.npz", KIND, {"q": layers()}, {"seed": 7})
    return tmp_path / "w.npz"


def test_a_loaded_policy_acts_as_the_saved_one(path):
    loaded, x = load_weights(path, KIND), np.eye(3, dtype=np.float32)
    assert (forward(loaded.networks["q"], x) == forward(layers(), x)).all()
    assert loaded.metadata["seed"] == 7
    with np.load(path, allow_pickle=False) as plain:
        assert plain["q.0.weight"].shape == (3, 5)


def test_a_file_is_read_again_only_when_it_changes(path):
    first = load_weights(path, KIND)
    assert load_weights(path, KIND) is first
    save_weights(path, KIND, {"q": layers(seed=1)}, {"seed": 8})
    assert load_weights(path, KIND).metadata["seed"] == 8


def test_a_failed_save_leaves_the_old_file(path):
    before = path.read_bytes()
    with pytest.raises(ValueError, match="allow_pickle"):
        write_archive(path, {"q": np.array([object()])}, {})
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


def claim_a_terabyte(path):
    header = io.BytesIO()
    claim = {"descr": "<f4", "fortran_order": False, "shape": (10**12,)}
    np.lib.format.write_array_header_1_0(header, claim)
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("big.npy", header.getvalue())


def saving(kind=KIND, network=None, **provenance):
    return lambda path: save_weights(path, kind, {"q": network or layers()}, provenance)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.unlink(), "no such weights file"),
        (lambda path: (path.unlink(), path.mkdir()), "directory"),
        (lambda path: path.write_bytes(b""), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:-200]), "damaged"),
        (lambda path: np.savez(path, q=np.ones(3)), "not a weights file"),
        (lambda path: np.savez(path, metadata=np.array([{}])), "not a weights file"),
        (lambda path: write_archive(path, {}, {}), "not a weights file"),
        (claim_a_terabyte, "damaged"),
        (saving(format=2), "newer iort"),
        (saving(replace(KIND, setting="warehouse")), "for the warehouse's toy"),
        (saving(replace(KIND, feature_version=1)), "version 1 of the features"),
        (saving(network=layers((4, 5, 2))), "from 3 inputs to 2 outputs"),
        (saving(network=layers((3, 5, 1))), "from 3 inputs to 2 outputs"),
        (saving(network=[(np.full((3, 2), np.nan), np.zeros(2))]), "NaN"),
    ],
)
def test_a_file_that_does_not_fit_is_refused_by_name(path, spoil, message):
    spoil(path)
    with pytest.raises(InputError, match=message) as refusal:
        load_weights(path, KIND)
    assert str(path) in str(refusal.value)


def test_a_file_past_the_size_limit_is_refused(path, monkeypatch):
    monkeypatch.setattr(weights, "MAX_BYTES", 100)
    with pytest.raises(InputError, match="too large"):
        load_weights(path, KIND)


def test_each_shipped_file_names_the_command_that_made_it_and_no_absolute_path(repository):
    files = sorted((repository / "src/iort/iort").rglob("*.npz"))
    commands = [read_archive(file, "weights", weights.MAX_BYTES)[1]["command"] for file in files]
    assert commands
    assert all(each.startswith("iort train ") and " /" not in each for each in commands)
