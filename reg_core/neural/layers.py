"""LSTMs over sequences of unequal length.

Torch's fused CPU kernel takes rectangles only, and its packed sequences are several times slower. So sequences lie end
to end in one [tokens, features] tensor, and are cut into a few rectangles of similar length for the kernel. Padding
always follows the real tokens, in either direction, so it never reaches a state that is used.
"""

from collections.abc import Sequence
from itertools import chain

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

Ints = NDArray[np.int64]

_CALL_COST = 150  # one more call of the kernel takes as long as this many padding tokens
_ROW_STEP = 8  # the kernel is compiled for each shape, so keep the shapes few


class Layout:
    """Where the tokens of sequences that lie end to end go in the rectangles, and back. No sequence is empty."""

    def __init__(self, lengths: Sequence[int] | Ints, device: torch.device) -> None:
        sizes = np.asarray(lengths)
        starts = sizes.cumsum() - sizes
        order = np.argsort(-sizes, kind="stable")
        groups = np.split(order, _cuts(sizes[order]))
        forward, backward, real = [], [], []
        for rows in groups:
            steps, last = np.arange(sizes[rows[0]])[:, None], sizes[rows] - 1
            forward.append((starts[rows] + np.minimum(steps, last)).ravel())
            backward.append((starts[rows] + np.maximum(last - steps, 0)).ravel())
            real.append((steps <= last).ravel())
        cells = np.flatnonzero(np.concatenate(real))

        def tensor(array: Ints) -> Tensor:
            return torch.from_numpy(array).to(device)

        self.rows = [tensor(rows) for rows in groups]
        self.areas = [len(tokens) for tokens in forward]
        self.first, self.last = tensor(starts), tensor(starts + sizes - 1)
        self.owner = tensor(np.repeat(np.arange(len(sizes)), sizes))  # each token's sequence
        tokens = np.concatenate(forward), np.concatenate(backward)
        self.tokens = [tensor(way) for way in tokens]  # by direction: each cell's token
        self.cells = [tensor(cells[np.argsort(way[cells])]) for way in tokens]  # by direction: each token's cell

    def padded(self) -> tuple[Tensor, Tensor]:
        """Token numbers as [sequences, longest], and which of them are padding."""
        steps = torch.arange(self.areas[0] // len(self.rows[0]), device=self.first.device)
        tokens = self.first[:, None] + steps
        return tokens.minimum(self.last[:, None]), tokens > self.last[:, None]


def _cuts(descending: Ints) -> list[int]:
    """Split wherever the padding saved is worth another call."""
    places = np.arange(0, len(descending), _ROW_STEP)
    saved = (descending[0] - descending[places]) * (len(descending) - places)
    if saved.max() <= _CALL_COST:
        return []
    cut = int(places[saved.argmax()])
    return [*_cuts(descending[:cut]), cut, *(cut + later for later in _cuts(descending[cut:]))]


def end_to_end(sequences: Sequence[Sequence[int]], device: torch.device) -> Tensor:
    return torch.from_numpy(np.fromiter(chain.from_iterable(sequences), np.int64)).to(device)


class RaggedLSTM(nn.LSTM):
    in_16_bits = False  # whether training may use the CPU's 16-bit arithmetic

    def run(
        self,
        inputs: Tensor,
        layout: Layout,
        *,
        backward: bool = False,
        start: Tensor | None = None,
        at: Tensor | None = None,
    ) -> Tensor:
        """[tokens, input] → the states [tokens, hidden], or only those of the tokens `at`."""
        outputs = []
        rectangles = inputs.index_select(0, layout.tokens[backward]).split(layout.areas)
        with torch.autocast("cpu", torch.bfloat16, enabled=self.in_16_bits and self.training):
            for rows, rectangle in zip(layout.rows, rectangles, strict=True):
                state = None if start is None else (start[rows][None],) * 2
                outputs.append(self(rectangle.view(-1, len(rows), self.input_size), state)[0].flatten(0, 1))
        cells = layout.cells[backward]
        return torch.cat(outputs).index_select(0, cells if at is None else cells[at]).to(inputs.dtype)


class BiLSTM(nn.Module):
    def __init__(self, input_size: int, hidden_size: int) -> None:
        super().__init__()
        self.rightward = RaggedLSTM(input_size, hidden_size)
        self.leftward = RaggedLSTM(input_size, hidden_size)

    def forward(self, inputs: Tensor, layout: Layout) -> Tensor:
        """[tokens, input] → [tokens, 2 × hidden]"""
        return torch.cat([self.rightward.run(inputs, layout), self.leftward.run(inputs, layout, backward=True)], 1)

    def final(self, inputs: Tensor, layout: Layout) -> Tensor:
        """[tokens, input] → each direction's last state, [sequences, 2 × hidden]"""
        rightward = self.rightward.run(inputs, layout, at=layout.last)
        return torch.cat([rightward, self.leftward.run(inputs, layout, backward=True, at=layout.first)], 1)


class SequenceDropout(nn.Dropout):
    """One mask for all the tokens of a sequence: on a CPU, drawing one for each costs a third of an LSTM."""

    def over(self, inputs: Tensor, layout: Layout) -> Tensor:
        if not self.training or not self.p:
            return inputs
        return inputs * self(inputs.new_ones(len(layout.first), inputs.shape[1])).index_select(0, layout.owner)


def additive_energies(keys: Tensor, rows: Tensor, queries: Tensor, weights: Tensor) -> Tensor:
    """v · tanh(key + query) plus a constant, which a softmax ignores.

    Query n of [n, d] meets `keys[rows[n]]` of [sequences, length, d], and the result is [n, length]. The one large
    tensor is worked on in place, with tanh(x) = 2σ(2x) − 1, as torch's sigmoid is six times faster on an AMD CPU.
    """
    return (2 * keys).index_select(0, rows).add_(2 * queries[:, None]).sigmoid_() @ (2 * weights)


def embedding(count: int, size: int, scale: float = 0.3) -> nn.Embedding:
    layer = nn.Embedding(count, size)
    nn.init.normal_(layer.weight, std=scale)
    return layer
