"""ProfileREG's network (Cao and Cheung, 2019), a batch at a time. The equations are numbered as in the paper."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from reg_core.languages.english.words import PRONOUNS
from reg_core.neural.layers import BiLSTM, Layout, RaggedLSTM, SequenceDropout, additive_energies, embedding, end_to_end
from reg_core.neural.profilereg.inputs import MARKS, SHAPES, Context, Item, Profile
from reg_core.neural.settings import ProfileSettings
from reg_core.neural.vocabulary import UNKNOWN, Vocabulary

COPY, PRO, GEN = range(3)
LEAST_PROBABILITY = 1e-12
FEATURE_SCALE = 0.125  # a slot has some 64 features, and this keeps their sum as large as one embedding


class Encoded(NamedTuple):
    """A batch after the encoders. Each of its distinct profiles is there once."""

    start: Tensor  # [slots, hidden]: d_c
    profile: Tensor  # [slots]: each slot's profile
    states: Tensor  # [tokens, 2 × hidden]: h_i of all the profiles, end to end
    tokens: Tensor  # [profiles, longest]: the row of `states` for each place
    keys: Tensor  # [profiles, longest, hidden]: W_h h_i
    words: Tensor  # [profiles, longest]
    choices: Tensor  # [profiles, longest], and -1 for padding


class Step(NamedTuple):
    switch: Tensor  # [steps, 3]
    generated: Tensor  # [steps, generated words]: P_voc times PRO or GEN
    copied: Tensor  # [steps, longest]: attention times COPY


class ProfileNetwork(nn.Module):
    gate: Tensor

    def __init__(self, vocabulary: Vocabulary, settings: ProfileSettings) -> None:
        super().__init__()
        self.vocabulary, self.settings = vocabulary, settings
        size, hidden = settings.embedding_size, settings.hidden_size
        self.words = embedding(len(vocabulary.words), size)
        self.marks = embedding(MARKS, size, scale=0)  # so a role that training never met changes nothing
        self.shapes = embedding(SHAPES, size)
        self.characters = embedding(len(vocabulary.characters) + 1, settings.character_size)
        self.character_encoder = BiLSTM(settings.character_size, settings.character_hidden_size)
        self.character_output = nn.Linear(2 * settings.character_hidden_size, size)
        self.before_encoder = BiLSTM(size, hidden)
        self.after_encoder = BiLSTM(size, hidden)
        self.profile_encoder = BiLSTM(2 * size, hidden)
        self.start = nn.Linear(4 * hidden, hidden, bias=False)
        self.read_back = nn.Linear(2 * hidden, size, bias=False) if settings.read_back else None
        self.decoder = RaggedLSTM(size, hidden)
        self.key = nn.Linear(2 * hidden, hidden, bias=False)
        self.query = nn.Linear(hidden, hidden)
        self.energy = nn.Linear(hidden, 1, bias=False)
        self.generate = nn.Linear(3 * hidden, vocabulary.generated)
        self.switch = nn.Linear(4 * hidden + size, 3)
        self.features = embedding(len(vocabulary.features), hidden, scale=0) if vocabulary.features else None
        self.dropout = SequenceDropout(settings.dropout)
        gate = [PRO if word in PRONOUNS else GEN for word in vocabulary.words[: vocabulary.generated]]
        self.register_buffer("gate", torch.tensor(gate), persistent=False)

    def loss(self, items: Sequence[Item], targets: Sequence[Sequence[int]]) -> Tensor:
        slots = torch.arange(len(items), device=self.gate.device)
        log_probabilities, _ = self.score(self.encode(items), slots, targets)
        if self.settings.average_steps:
            log_probabilities = log_probabilities / slots.new_tensor([len(target) for target in targets])
        return -log_probabilities.mean()  # equation 6

    def encode(self, items: Sequence[Item]) -> Encoded:
        device = self.gate.device
        shown = self._shown_words()
        before = self._context(self.before_encoder, [item.before for item in items], shown)
        after = self._context(self.after_encoder, [item.after for item in items], shown)
        start = self.start(torch.cat([before, after], 1)) + self._feature_sums(items)
        start = self.dropout(start.tanh())  # equation 1

        profiles = {profile: row for row, profile in enumerate(dict.fromkeys(item.profile for item in items))}
        layout = Layout([len(profile.words) for profile in profiles], device)
        words = shown[end_to_end([profile.words for profile in profiles], device)]
        shapes = end_to_end([profile.shapes for profile in profiles], device)
        inputs = torch.cat([self.words(words) + self.shapes(shapes), self._spell(list(profiles))], 1)
        states = self.profile_encoder(self.dropout.over(inputs, layout), layout)
        tokens, padding = layout.padded()
        return Encoded(
            start=start,
            profile=torch.tensor([profiles[item.profile] for item in items], device=device),
            states=states,
            tokens=tokens,
            keys=nn.functional.embedding(tokens, self.key(states)),
            words=words[tokens],
            choices=end_to_end([profile.choices for profile in profiles], device)[tokens].masked_fill(padding, -1),
        )

    def score(self, encoded: Encoded, slots: Tensor, targets: Sequence[Sequence[int]]) -> tuple[Tensor, Tensor]:
        """Each target's log probability in its slot, and the switch at all their steps, end to end."""
        layout = Layout([len(target) for target in targets], slots.device)
        wanted = end_to_end(targets, slots.device)
        owners = slots[layout.owner]
        previous = wanted.roll(1)  # every target closes with END, which starts the next
        inputs = self.dropout.over(self.decoder_inputs(encoded, owners, previous), layout)
        states = self.decoder.run(inputs, layout, start=encoded.start[slots])
        step = self.step(encoded, owners, inputs, states)

        can_generate = wanted < self.vocabulary.generated
        generated = step.generated.gather(1, (wanted * can_generate)[:, None])[:, 0] * can_generate
        copied = (step.copied * (encoded.choices[encoded.profile[owners]] == wanted[:, None])).sum(1)
        steps = (generated + copied + LEAST_PROBABILITY).log()
        return steps.new_zeros(len(targets)).index_add(0, layout.owner, steps), step.switch

    def decoder_inputs(self, encoded: Encoded, slots: Tensor, previous: Tensor) -> Tensor:
        """x_t for the previous choices: [steps] → [steps, embedding]"""
        profiles, place = encoded.profile[slots], previous - self.vocabulary.generated
        inputs = self.words(torch.where(place < 0, previous, encoded.words[profiles, place.clamp(min=0)]))
        if self.read_back is None:
            return inputs
        places = (encoded.choices[profiles] == previous[:, None]).to(inputs.dtype)
        return inputs + self.read_back(_pool(encoded, profiles, places / places.sum(1, keepdim=True).clamp(min=1)))

    def step(self, encoded: Encoded, slots: Tensor, inputs: Tensor, states: Tensor, boost: float = 0) -> Step:
        """The output distribution for decoder states [steps, hidden], which need not be of one time step."""
        profiles = encoded.profile[slots]
        energies = additive_energies(encoded.keys, profiles, self.query(states), self.energy.weight[0])  # equation 2
        attention = energies.masked_fill(encoded.choices[profiles] < 0, -torch.inf).softmax(1)  # equation 3
        summary = _pool(encoded, profiles, attention)  # equation 4
        vocabulary = self._word_distribution(self.generate(self.dropout(torch.cat([states, summary], 1))))  # equation 5
        start = encoded.start.index_select(0, slots)
        logits = self.switch(torch.cat([summary, start, states, inputs], 1))
        switch = (logits + logits.new_tensor([0, boost, 0])).softmax(1)  # equation 7
        gates = torch.where(self.gate == PRO, switch[:, PRO, None], switch[:, GEN, None])
        return Step(switch, vocabulary * gates, attention * switch[:, COPY, None])

    @property
    def pronoun_boost(self) -> float:
        """What decoding adds to PRO's logit at the first word. The rarer pronouns were in training, the more it is."""
        share = self.vocabulary.pronoun_share
        return self.settings.pronoun_boost * math.log((1 - share) / share) if 0 < share < 0.5 else 0.0

    def _word_distribution(self, logits: Tensor) -> Tensor:
        """P_voc. With `separate_pronouns` the pronouns sum to 1 and so do the rest, so PRO is a pronoun's chance."""
        if not self.settings.separate_pronouns:
            return logits.softmax(1)
        pronouns = self.gate == PRO
        return logits.masked_fill(pronouns, -torch.inf).softmax(1) + logits.masked_fill(~pronouns, -torch.inf).softmax(
            1
        )

    def _feature_sums(self, items: Sequence[Item]) -> Tensor | float:
        if self.features is None:
            return 0.0
        features = end_to_end([item.features for item in items], self.gate.device)
        offsets = features.new_tensor([0, *(len(item.features) for item in items[:-1])]).cumsum(0)
        weights = self.features.weight.new_full(features.shape, FEATURE_SCALE)
        weights = nn.functional.dropout(weights, self.settings.feature_dropout, self.training)
        return nn.functional.embedding_bag(
            features, self.features.weight, offsets, mode="sum", per_sample_weights=weights
        )

    def _shown_words(self) -> Tensor:
        """Each word's number for this batch. Training hides some rare words, to rehearse for unseen entities."""
        words = torch.arange(len(self.vocabulary.words), device=self.gate.device)
        if self.training and self.settings.hide_rare:
            rare = words[self.vocabulary.common :]
            rare.masked_fill_(torch.rand(len(rare), device=rare.device) < self.settings.hide_rare, UNKNOWN)
        return words

    def _context(self, encoder: BiLSTM, contexts: Sequence[Context], shown: Tensor) -> Tensor:
        layout = Layout([len(context.words) for context in contexts], shown.device)
        words = shown[end_to_end([context.words for context in contexts], shown.device)]
        marks = end_to_end([context.marks for context in contexts], shown.device)
        return encoder.final(self.dropout.over(self.words(words) + self.marks(marks), layout), layout)

    def _spell(self, profiles: Sequence[Profile]) -> Tensor:
        """The character encoding of every token, [tokens, embedding], with each distinct word encoded once."""
        device = self.gate.device
        distinct: dict[tuple[int, ...], int] = {}
        rows = [distinct.setdefault(word, len(distinct)) for profile in profiles for word in profile.characters]
        layout = Layout([len(word) for word in distinct], device)
        states = self.character_encoder.final(self.characters(end_to_end(list(distinct), device)), layout)
        return self.character_output(states).tanh().index_select(0, torch.tensor(rows, device=device))


def _pool(encoded: Encoded, profiles: Tensor, weights: Tensor) -> Tensor:
    """Σ_i weight_i h_i, without a copy of the states for each step: [steps, longest] → [steps, 2 × hidden]"""
    spread = weights.new_zeros(len(weights), len(encoded.states)).scatter_add(1, encoded.tokens[profiles], weights)
    return spread @ encoded.states
