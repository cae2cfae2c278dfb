"""Greedy decoding, a batch at a time."""

from collections.abc import Sequence
from typing import NamedTuple

import torch

from reg_core.neural.profilereg.inputs import Item
from reg_core.neural.profilereg.network import PRO, ProfileNetwork, Step
from reg_core.neural.vocabulary import END, UNKNOWN


class Chosen(NamedTuple):
    choice: int
    place: int  # where in the profile it was mainly copied from, or -1
    switch: list[float]


def decode(network: ProfileNetwork, items: Sequence[Item], may_be_empty: Sequence[bool]) -> list[list[Chosen]]:
    """The likeliest word at each step, but never the unknown one. A finished slot leaves the batch."""
    encoded = network.encode(items)
    slots = torch.arange(len(items), device=encoded.start.device)
    previous = torch.full_like(slots, END)
    hidden = cell = encoded.start[None]
    outputs: list[list[Chosen]] = [[] for _ in items]
    for position in range(network.settings.max_words):
        inputs = network.decoder_inputs(encoded, slots, previous)
        _, (hidden, cell) = network.decoder(inputs[None], (hidden, cell))
        step = network.step(encoded, slots, inputs, hidden[0], network.pronoun_boost if position == 0 else 0)
        if network.settings.separate_pronouns:
            step = _pronoun_or_not(step, network.gate == PRO)
        choices = encoded.choices[encoded.profile[slots]]
        generated = torch.cat([step.generated, torch.zeros_like(step.copied)], 1)
        probabilities = generated.scatter_add(1, choices.clamp(min=UNKNOWN), step.copied)
        probabilities[:, UNKNOWN] = -1
        if position == 0:
            probabilities[~torch.tensor(may_be_empty, device=slots.device), END] = -1
        best, previous = probabilities.max(1)
        mainly_generated = 2 * generated.gather(1, previous[:, None])[:, 0] >= best
        places = (step.copied * (choices == previous[:, None])).argmax(1).masked_fill(mainly_generated, -1)

        going = previous != END
        slots, previous, hidden, cell = slots[going], previous[going], hidden[:, going], cell[:, going]
        chosen = zip(previous.tolist(), places[going].tolist(), step.switch[going].tolist(), strict=True)
        for slot, word in zip(slots.tolist(), chosen, strict=True):
            outputs[slot].append(Chosen(*word))
        if not len(slots):
            break
    return outputs


def _pronoun_or_not(step: Step, pronouns: torch.Tensor) -> Step:
    """The switch decides first, so that `it` and `they` do not split the vote against a name."""
    wanted = step.switch[:, PRO, None] > 0.5
    return Step(step.switch, step.generated * (pronouns == wanted), step.copied * ~wanted)
