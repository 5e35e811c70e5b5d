import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from iort.access.ofdma import Interruptions
from iort.channel.reports import Reports
from iort.channel.shadowing import Shadowing
from iort.core.slot import Poses
from iort.core.units import to_db
from iort.disaster.env.game import DisasterGame
from iort.disaster.radio import DisasterRadio
from iort.disaster.scenario import Radio
from iort.errors import InputError
from iort.runtime.allocators import make_allocator
from iort.runtime.loop import run_slots
from iort.scenario.loading import load_scenario
from iort.site.open_ground import OpenGround, Ruin


@given(st.integers(0, 10**6))
def test_a_ruin_is_crossed_when_some_point_of_the_line_is_in_it(seed):
    rng = np.random.default_rng(seed)
    ruin = Ruin(x_m=5, y_m=-3, length_m=30, width_m=12, height_m=10, yaw_deg=rng.uniform(0, 360))
    robot_m, cell_m = rng.uniform((-40, -40, 0), (40, 40, 20), (2, 4, 3))
    along = np.linspace(0, 1, 2000)[:, None, None, None]
    point_m = robot_m[:, None] * (1 - along) + cell_m * along
    local = (point_m[..., :2] @ (1, 1j) - (5 - 3j)) / 1j ** (ruin.yaw_deg / 90)
    outside_m = np.max([abs(local.real) - 15, abs(local.imag) - 6, point_m[..., 2] - 10], axis=0)
    clear = abs(outside_m.min(axis=0)) > 0.1
    crossed = OpenGround(ruins=(ruin, ruin)).obstacles_crossed(robot_m, cell_m)
    assert (crossed == 2 * (outside_m.min(axis=0) < 0))[clear].all()


def test_shadowing_has_its_sigma_and_its_correlation_and_stays_put():
    shadowing = Shadowing(6, 50, (2000, 2), np.random.default_rng(0))
    place_m = np.tile([[0.0, 0], [10, 0], [0, 50], [-150, 0]], (2000, 1, 1))
    loss_db = shadowing.loss_db(place_m)
    assert loss_db.std() == pytest.approx(6, rel=0.03)
    correlation = np.corrcoef(loss_db[..., 0].T)[0]
    assert correlation == pytest.approx(np.exp(-np.array([0, 10, 50, 150]) / 50), abs=0.06)
    assert abs(np.corrcoef(loss_db[:, 0].T)[0, 1]) < 0.06
    assert shadowing.loss_db(place_m[:, ::-1])[:, ::-1] == pytest.approx(loss_db)
    assert shadowing.loss_db(place_m, loss_db > 0) == pytest.approx(loss_db.clip(0))


def test_reports_are_late_by_whole_slots_and_noisy_in_db():
    rng, gain = np.random.default_rng(0), np.arange(1.0, 7)[:, None]
    late = Reports(Radio(measurement_delay_s=0.15), 0.1, rng)
    assert np.vstack([late.of(gain[:1]), late.of(gain[1:])])[:, 0].tolist() == [1, 1, 1, 2, 3, 4]
    noise_db = to_db(Reports(Radio(measurement_noise_db=2), 0.1, rng).of(np.ones((1, 9999))))
    assert (noise_db.mean(), noise_db.std()) == pytest.approx((0, 2), abs=0.06)


def test_an_interruption_follows_each_change_of_cell_and_may_span_slots():
    pauses = Interruptions(Radio(handover_interruption_s=0.125), 0.1, (1,))
    airtime = [pauses.airtime(np.array([cell]))[0] for cell in (0, 0, 1, 1, 1, -1, 1, -1, 0)]
    assert airtime == pytest.approx([1, 1, 0, 0.75, 1, 1, 1, 1, 0])


def test_the_causes_of_a_link_add_up_in_the_field():
    scenario = load_scenario("disaster_field", {"duration_s": 3, "allocator.name": "nearest"})
    cell_m = np.array([(cell.x_m, cell.y_m, 0) for cell in scenario.cells])
    slots = [outcome.links for outcome in run_slots(scenario)]
    for links in slots:
        signal_w = links.power_w * links.path_gain * links.fading
        assert signal_w / (10**-19.9 * 180e3 + links.interference_w) == pytest.approx(links.sinr)
        distance_m = np.linalg.norm(links.position_m - cell_m[links.cell], axis=1).clip(10)
        loss_db = 30.53 + 36.71 * np.log10(distance_m) + links.wall_loss_db + links.shadowing_db
        assert -to_db(links.path_gain) == pytest.approx(loss_db)
        assert (links.rate_bps_hz <= np.log2(1 + links.sinr) * links.airtime + 1e-9).all()
    assert 8 in slots[0].wall_loss_db


def test_an_environment_meets_the_same_field_as_a_run():
    scenario = load_scenario("disaster_field", {"duration_s": 1, "seed": 5})
    game, rng = DisasterGame(scenario, (), "flat"), np.random.default_rng(0)
    features, radio = game.start(5, rng), DisasterRadio(scenario)
    nearest = make_allocator(load_scenario("disaster_field", {"allocator.name": "nearest"}))
    for outcome in run_slots(scenario, nearest):
        seen = radio.open(Poses(**{n: getattr(outcome.links, n) for n in Poses.__annotations__}))
        assert features == pytest.approx(game.codec.encode(seen), abs=1e-5)
        action = rng.uniform(-1, 1, game.codec.action_space.shape)
        links = radio.close(game.codec.decode(action, seen))
        features, _, info = game.step(action)
        assert info["rate_bps_hz"] == pytest.approx(links.rate_bps_hz)
    assert links.airtime.min() == 0.5


def test_a_batch_of_worlds_has_the_field_and_what_cannot_be_modelled_is_refused():
    game = DisasterGame(load_scenario("disaster_field", {"duration_s": 1}), (3,), "flat")
    first = game.start(0, np.random.default_rng(0))
    _, reward, _ = game.step(np.zeros((3, *game.codec.action_space.shape)))
    assert reward.shape == (3,)
    assert (first[0] != first[1]).any()
    with pytest.raises(InputError, match="keep_connected: an environment cannot"):
        DisasterGame(load_scenario("disaster", {"mobility.keep_connected": True}), ())


def test_the_walls_of_a_map_are_crossed_too(tmp_path):
    pixels = np.full((40, 200), 254, dtype=np.uint8)
    pixels[:, [60, 61, 140, 141]] = 0
    (tmp_path / "floor.pgm").write_bytes(b"P5 200 40 255\n" + pixels.tobytes())
    keys = "resolution: 0.1\norigin: [0, 0, 0]\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.19"
    (tmp_path / "floor.yaml").write_text(f"image: floor.pgm\n{keys}\n")
    site = load_scenario("disaster", {"site.map": str(tmp_path / "floor.yaml")}).site
    robot_m = np.array([[[3.0, 2, 0], [10, 2, 0], [18, 2, 0]]])
    assert site.obstacles_crossed(robot_m, np.array([[1.0, 2, 0]])).tolist() == [[[0], [1], [2]]]
