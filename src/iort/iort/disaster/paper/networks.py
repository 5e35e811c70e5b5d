"""The actor and the two forms of the Q network, for numpy arrays and torch tensors alike.

The Q network's inputs are the state, then each association's parameters in turn (Table 3).
`state` is [batch, robot], and `parameters` [batch, association, robot]. The functions that work
out one output in each row serve the losses, and take tensors only.
"""

from typing import Any

from iort.perceptron import Layers, forward, rectified


def propose(actor: Layers, state: Any) -> Any:
    """The parameters of every association, from -1 to 1."""
    return _bounded(forward(actor, state)).reshape(len(state), -1, state.shape[-1])


def propose_one(actor: Layers, state: Any, association: Any) -> Any:
    """[batch, robot]: the parameters of one association in each row."""
    *hidden, (weight, bias) = actor
    robots = state.shape[-1]
    own_weight = weight.T.reshape(-1, robots, len(weight)).index_select(0, association)
    raw = (own_weight * rectified(forward(hidden, state))[:, None]).sum(-1)
    return _bounded(raw + bias.reshape(-1, robots).index_select(0, association))


def _bounded(raw: Any) -> Any:
    return raw / (1 + abs(raw))


def single_pass(q: Layers, state: Any, parameters: Any) -> Any:
    """P-DQN's Q values [batch, association]. Each depends on every association's parameters."""
    (weight, bias), robots = q[0], state.shape[-1]
    first = state @ weight[:robots] + parameters.reshape(len(state), -1) @ weight[robots:] + bias
    return forward(q[1:], rectified(first))


def multi_pass(q: Layers, state: Any, parameters: Any) -> Any:
    """The diagonal of eq. 26, [batch, association].

    Pass j has zeros for all parameters but its own, and only its output j is kept. So it needs
    only its own rows of the first layer, and its own column of the last.
    """
    (weight, bias), *middle, (last_weight, last_bias) = q
    _, associations, robots = parameters.shape
    hidden = parameters.swapaxes(0, 1) @ weight[robots:].reshape(associations, robots, -1)
    hidden += state @ weight[:robots] + bias  # [association, batch, width]
    hidden = rectified(hidden.reshape(associations * len(state), -1))
    if middle:
        hidden = rectified(forward(middle, hidden))
    own = last_weight.T[:, None] @ hidden.reshape(associations, len(state), -1).swapaxes(1, 2)
    return own[:, 0].T + last_bias


def one_pass(q: Layers, state: Any, own_parameters: Any, association: Any) -> Any:
    """[batch]: one entry of that diagonal, from the association's parameters [batch, robot]."""
    (weight, bias), robots = q[0], state.shape[-1]
    own_weight = weight[robots:].reshape(-1, robots, len(bias)).index_select(0, association)
    first = state @ weight[:robots] + (own_weight * own_parameters[..., None]).sum(1) + bias
    return one_output(q[1:], rectified(first), association)


def one_output(layers: Layers, inputs: Any, output: Any) -> Any:
    """[batch]: of each row's outputs only that numbered `output`, without working out the rest."""
    *hidden, (weight, bias) = layers
    features = rectified(forward(hidden, inputs)) if hidden else inputs
    return (features * weight.index_select(1, output).T).sum(-1) + bias.index_select(0, output)
