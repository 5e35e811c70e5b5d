"""Dense layers with ReLU between them: one forward pass for numpy arrays and torch tensors."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np

from iort.core.arrays import Floats32

Array = TypeVar("Array", bound=Any)
Layers = Sequence[tuple[Any, Any]]  # each a weight [in, out] and a bias [out], in float32
Networks = Mapping[str, Layers]


def forward(layers: Layers, inputs: Array) -> Array:
    """The outputs [..., out] for `inputs` [..., in], from the same library as the layers."""
    *hidden, (last_weight, last_bias) = layers
    for weight, bias in hidden:
        inputs = rectified(inputs @ weight + bias)
    return inputs @ last_weight + last_bias


def rectified(values: Any) -> Any:
    """ReLU, in place."""
    return values.relu_() if hasattr(values, "relu_") else np.maximum(values, 0, out=values)


def random_layers(widths: Sequence[int], rng: np.random.Generator) -> Layers:
    """Layers drawn uniformly within `1 / sqrt(in)` of 0. `widths` runs from inputs to outputs."""

    def draw(inputs: int, *shape: int) -> Floats32:
        return (rng.uniform(-1, 1, shape) / np.sqrt(inputs)).astype(np.float32)

    return [(draw(n, n, out), draw(n, out)) for n, out in pairwise(widths)]


def named_arrays(networks: Networks) -> dict[str, Any]:
    """Every weight and bias, under a name such as `q.0.weight`."""
    return {
        f"{name}.{depth}.{part}": array
        for name, layers in networks.items()
        for depth, layer in enumerate(layers)
        for part, array in zip(("weight", "bias"), layer, strict=True)
    }
