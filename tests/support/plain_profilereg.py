"""ProfileREG one example and one step at a time, as the paper writes it.

It shares the network's weights and none of its batching, so the tests can hold the fast path against it.
It has no dropout and hides no words.
"""

from collections.abc import Sequence

import torch
from torch import Tensor

from reg_core.neural.layers import BiLSTM
from reg_core.neural.profilereg.inputs import Context, Item
from reg_core.neural.profilereg.network import COPY, FEATURE_SCALE, GEN, LEAST_PROBABILITY, PRO, ProfileNetwork
from reg_core.neural.vocabulary import END, UNKNOWN


def plain_loss(network: ProfileNetwork, items: Sequence[Item], targets: Sequence[Sequence[int]]) -> Tensor:
    losses = []
    for item, target in zip(items, targets, strict=True):
        decoder = _Decoder(network, item)
        steps = [decoder.step(previous)[wanted] for previous, wanted in zip([END, *target], target, strict=False)]
        surprises = -(torch.stack(steps) + LEAST_PROBABILITY).log()
        losses.append(surprises.mean() if network.settings.average_steps else surprises.sum())  # equation 6
    return torch.stack(losses).mean()


def plain_decode(network: ProfileNetwork, item: Item, may_be_empty: bool = False) -> list[int]:
    decoder, choices = _Decoder(network, item), [END]
    for position in range(network.settings.max_words):
        probabilities = decoder.step(choices[-1], 0 if position else network.pronoun_boost, decide=True)
        probabilities[[UNKNOWN] if position or may_be_empty else [UNKNOWN, END]] = -1
        if (choice := int(probabilities.argmax())) == END:
            break
        choices.append(choice)
    return choices[1:]


class _Decoder:
    def __init__(self, network: ProfileNetwork, item: Item) -> None:
        self._network, self._profile = network, item.profile
        before = _final(network.before_encoder, self._embed(item.before))
        after = _final(network.after_encoder, self._embed(item.after))
        features = sum(FEATURE_SCALE * network.features.weight[feature] for feature in item.features)
        self._d_c = (network.start(torch.cat([before, after])) + features).tanh()  # equation 1
        self._state = self._d_c[None], self._d_c[None]

        spelled = [
            network.character_output(_final(network.character_encoder, network.characters(self._ids(word)))).tanh()
            for word in item.profile.characters
        ]
        words = network.words(self._ids(item.profile.words)) + network.shapes(self._ids(item.profile.shapes))
        self._h = torch.cat(_both_ways(network.profile_encoder, torch.cat([words, torch.stack(spelled)], 1)), 1)

    def step(self, previous: int, boost: float = 0, decide: bool = False) -> Tensor:
        """The probability of every choice, given the one before."""
        network, h, profile = self._network, self._h, self._profile
        place = previous - network.vocabulary.generated
        x = network.words.weight[previous if place < 0 else profile.words[place]]
        if network.read_back is not None and previous in profile.choices:
            x = x + network.read_back(h[self._ids(profile.choices) == previous].mean(0))
        output, self._state = network.decoder(x[None], self._state)
        s = output[0]

        e = network.energy((network.key(h) + network.query(s)).tanh())[:, 0]  # equation 2
        a = e.softmax(0)  # equation 3
        summary = a @ h  # equation 4
        p_voc = network.generate(torch.cat([s, summary])).softmax(0)  # equation 5
        logits = network.switch(torch.cat([summary, self._d_c, s, x]))
        switch = (logits + logits.new_tensor([0, boost, 0])).softmax(0)  # equation 7
        if network.settings.separate_pronouns:
            pronouns = network.gate == PRO
            p_voc = p_voc / torch.where(pronouns, p_voc[pronouns].sum(), p_voc[~pronouns].sum())
            if decide:
                switch[[COPY, GEN] if switch[PRO] > 0.5 else [PRO]] = 0
        generated = torch.cat([switch[network.gate] * p_voc, torch.zeros_like(a)])
        return generated.index_add(0, self._ids(profile.choices), switch[COPY] * a)

    def _embed(self, context: Context) -> Tensor:
        return self._network.words(self._ids(context.words)) + self._network.marks(self._ids(context.marks))

    def _ids(self, numbers: Sequence[int]) -> Tensor:
        return self._network.gate.new_tensor(numbers)


def _both_ways(encoder: BiLSTM, inputs: Tensor) -> tuple[Tensor, Tensor]:
    return encoder.rightward(inputs)[0], encoder.leftward(inputs.flip(0))[0].flip(0)


def _final(encoder: BiLSTM, inputs: Tensor) -> Tensor:
    rightward, leftward = _both_ways(encoder, inputs)
    return torch.cat([rightward[-1], leftward[0]])
