"""The sliced multi-pass against eq. 26, written out in full."""

import numpy as np
import pytest

from iort.disaster.paper.networks import multi_pass, one_output, propose, propose_one, single_pass
from iort.perceptron import forward, random_layers
from iort.scenario.loading import load_scenario

torch = pytest.importorskip("torch")

from iort.studies.training.loop import make_learner  # noqa: E402


def eq_26(q, state, parameters):
    diagonal = []
    for j in range(parameters.shape[1]):
        basis = torch.eye(parameters.shape[1], dtype=state.dtype)[j]
        hidden = torch.cat([state, (parameters * basis[:, None]).flatten(1)], dim=1)
        for depth, (weight, bias) in enumerate(q):
            hidden = torch.addmm(bias, hidden.relu() if depth else hidden, weight)
        diagonal.append(hidden[:, j])
    return torch.stack(diagonal, dim=1)


def problem(seed, robots, associations, hidden, batch=3):
    rng = np.random.default_rng(seed)

    def leaf(array):
        return torch.tensor(array, dtype=torch.float64, requires_grad=True)

    layers = random_layers((robots * (1 + associations), *hidden, associations), rng)
    q = [(leaf(weight * 4), leaf(bias)) for weight, bias in layers]
    return (
        q,
        leaf(rng.random((batch, robots))),
        leaf(rng.normal(size=(batch, associations, robots))),
    )


def assert_same_values_and_gradients(ours, printed, q, state, parameters):
    leaves = [state, parameters, *(part for layer in q for part in layer)]
    mix = torch.randn(ours.shape, dtype=ours.dtype, generator=torch.Generator().manual_seed(0))
    torch.testing.assert_close(ours, printed)
    gradients = [torch.autograd.grad(values, leaves, mix) for values in (ours, printed)]
    assert all(gradient.any() for gradient in gradients[1])
    torch.testing.assert_close(*gradients)


@pytest.mark.parametrize(
    "sizes", [(1, 1, (9,)), (2, 7, (8,)), (3, 4, (9, 8, 7)), (5, 210, (1024, 512, 256, 128), 1)]
)
def test_the_sliced_form_has_the_values_and_gradients_of_eq_26(sizes):
    given = problem(0, *sizes)
    if sizes[1] > 100:  # one matrix of passes, or the loop would take long
        q, state, parameters = given
        alone = (torch.eye(sizes[1])[:, :, None] * parameters).flatten(1)
        printed = forward(q, torch.cat([state.expand(sizes[1], -1), alone], 1)).diagonal()[None]
    else:
        printed = eq_26(*given)
    assert_same_values_and_gradients(multi_pass(*given), printed, *given)


@pytest.mark.parametrize("seed", range(3))
def test_so_has_the_one_pass_of_the_association_taken(seed):
    learner = make_learner(load_scenario("disaster_paper", {"allocator.name": "mpdqn_paper"}))
    given, taken = problem(seed, 2, 6, (8, 8)), torch.tensor([4, 0, seed])
    printed = eq_26(*given)[torch.arange(3), taken]
    q, state, parameters = given
    ours = learner.value_taken(q, state, learner.needed(parameters, taken), taken)
    assert_same_values_and_gradients(ours, printed, *given)


def test_one_proposal_is_that_of_the_whole_actor():
    rng, taken = np.random.default_rng(0), torch.tensor([3, 0, 3])
    actor = [tuple(map(torch.tensor, layer)) for layer in random_layers((2, 8, 2 * 4), rng)]
    state = torch.tensor(rng.random((3, 2), dtype=np.float32))
    whole = propose(actor, state)[range(3), taken]
    torch.testing.assert_close(propose_one(actor, state, taken), whole)


@pytest.mark.parametrize(("values", "false_gradients"), [(multi_pass, False), (single_pass, True)])
def test_only_the_single_pass_has_false_gradients(values, false_gradients):
    q, state, parameters = problem(1, 2, 5, (16,))
    (gradient,) = torch.autograd.grad(values(q, state, parameters)[:, 0].sum(), parameters)
    assert gradient[:, 0].any()
    assert gradient[:, 1:].any() == false_gradients


@pytest.mark.parametrize("values", [multi_pass, single_pass])
def test_numpy_gives_what_torch_does(values):
    q, state, parameters = problem(2, 3, 4, (8, 6))
    layers = [(weight.detach().numpy(), bias.detach().numpy()) for weight, bias in q]
    on_numpy = values(layers, state.detach().numpy(), parameters.detach().numpy())
    assert on_numpy == pytest.approx(values(q, state, parameters).detach().numpy())


def test_one_output_is_that_of_the_whole_layer():
    rng = np.random.default_rng(0)
    layers = [tuple(map(torch.tensor, layer)) for layer in random_layers((3, 8, 5, 40), rng)]
    inputs, output = torch.tensor(rng.random((4, 3), dtype=np.float32)), torch.tensor([7, 0, 39, 7])
    whole = forward(layers, inputs)[range(4), output]
    torch.testing.assert_close(one_output(layers, inputs, output), whole)
