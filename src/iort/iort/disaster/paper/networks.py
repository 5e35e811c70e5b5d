"""The actor and the two forms of the Q network, for numpy arrays and torch tensors alike.

The Q network's inputs are the state, then each association's parameters in turn (Table 3).
`state` is [batch, robot], and `parameters` [batch, association, robot].
"""

from typing import Any

from iort.perceptron import Layers, forward, rectified


def propose(actor: Layers, state: Any) -> Any:
    """The parameters of every association, from -1 to 1."""
    raw = forward(actor, state)
    return (raw / (1 + abs(raw))).reshape(len(state), -1, state.shape[-1])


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
    own = hidden.reshape(associations, len(state), -1) @ last_weight.T[:, :, None]
    return own[..., 0].T + last_bias


def one_output(layers: Layers, inputs: Any, output: Any) -> Any:
    """[batch]: of each row's outputs only that numbered `output`, without working out the rest."""
    *hidden, (weight, bias) = layers
    return (rectified(forward(hidden, inputs)) * weight[:, output].T).sum(-1) + bias[output]
