"""NeuralREG with concatenative attention: Castro Ferreira et al. (2018), decoded greedily.

An entity is an embedding, both as the one referred to and in the contexts, so it can say nothing apt of an unseen one.
"""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from reg_core.neural.base import Decoded, NeuralSystem, Scored
from reg_core.neural.layers import BiLSTM, Layout, SequenceDropout, additive_energies, embedding, end_to_end
from reg_core.neural.settings import NEURALREG, Settings
from reg_core.neural.training import TrainingSet
from reg_core.neural.vocabulary import END, UNKNOWN, Vocabulary
from reg_core.neural.words import Piece, pieces_after, pieces_before, word_keys
from reg_core.roles import SUBJECT
from reg_core.slots import Example, Slot


class _Item(NamedTuple):
    entity: int
    before: list[int]
    after: list[int]


class _Memory(NamedTuple):
    states: Tensor  # [slots, longest, 2 × hidden]
    keys: Tensor  # [slots, longest, hidden]
    padding: Tensor  # [slots, longest]


class _Attention(nn.Module):
    """One context's encoder, and the decoder's view of it."""

    def __init__(self, size: int, hidden: int) -> None:
        super().__init__()
        self.encoder = BiLSTM(size, hidden)
        self.key = nn.Linear(2 * hidden, hidden, bias=False)
        self.query = nn.Linear(hidden, hidden, bias=False)
        self.energy = nn.Linear(hidden, 1, bias=False)

    def encode(self, inputs: Tensor, layout: Layout) -> _Memory:
        states = self.encoder(inputs, layout)
        tokens, padding = layout.padded()
        return _Memory(
            nn.functional.embedding(tokens, states), nn.functional.embedding(tokens, self.key(states)), padding
        )

    def forward(self, memory: _Memory, slots: Tensor, state: Tensor) -> Tensor:
        energies = additive_energies(memory.keys, slots, self.query(state), self.energy.weight[0])
        attention = energies.masked_fill(memory.padding[slots], -torch.inf).softmax(1)
        return (attention[:, :, None] * memory.states.index_select(0, slots)).sum(1)


class _Network(nn.Module):
    def __init__(self, vocabulary: Vocabulary, settings: Settings) -> None:
        super().__init__()
        size, hidden = settings.embedding_size, settings.hidden_size
        self.words = embedding(len(vocabulary.words), size)
        self.before, self.after = _Attention(size, hidden), _Attention(size, hidden)
        self.decoder = nn.LSTMCell(4 * hidden + 2 * size, hidden)
        self.generate = nn.Linear(hidden, vocabulary.generated)
        self.dropout = SequenceDropout(settings.dropout)

    def encode(self, items: Sequence[_Item]) -> tuple[_Memory, _Memory, Tensor]:
        device = self.words.weight.device

        def memory(side: _Attention, contexts: list[list[int]]) -> _Memory:
            layout = Layout([len(context) for context in contexts], device)
            return side.encode(self.dropout.over(self.words(end_to_end(contexts, device)), layout), layout)

        return (
            memory(self.before, [item.before for item in items]),
            memory(self.after, [item.after for item in items]),
            self.words(torch.tensor([item.entity for item in items], device=device)),
        )

    def step(self, encoded: tuple[_Memory, _Memory, Tensor], slots: Tensor, previous: Tensor, state: Tensor) -> Tensor:
        """s_i = LSTM(s_i-1, [c_before; c_after; previous word; entity]), with its cell: [2, slots, hidden]"""
        before, after, entities = encoded
        contexts = self.before(before, slots, state[0]), self.after(after, slots, state[0])
        inputs = torch.cat([*contexts, self.words(previous), entities.index_select(0, slots)], 1)
        return torch.stack(self.decoder(inputs, state.unbind()))

    def first_state(self, count: int) -> Tensor:
        return self.words.weight.new_zeros(2, count, self.decoder.hidden_size)

    def score(self, items: Sequence[_Item], slots: Sequence[int], targets: Sequence[Sequence[int]]) -> Tensor:
        """Each target's log probability in its slot. A finished target leaves the batch."""
        encoded, state = self.encode(items), self.first_state(len(targets))
        rows = sorted(range(len(targets)), key=lambda row: -len(targets[row]))
        owners = torch.tensor([slots[row] for row in rows], device=state.device)
        previous = torch.full_like(owners, END)
        states, wanted, step_rows = [], [], []
        for position in range(len(targets[rows[0]])):
            rows = [row for row in rows if position < len(targets[row])]
            state = self.step(encoded, owners[: len(rows)], previous[: len(rows)], state[:, : len(rows)])
            previous = owners.new_tensor([targets[row][position] for row in rows])
            states.append(state[0])
            wanted.append(previous)
            step_rows += rows
        logits = self.generate(self.dropout(torch.cat(states)))
        steps = -nn.functional.cross_entropy(logits, torch.cat(wanted), reduction="none")
        return steps.new_zeros(len(targets)).index_add(0, owners.new_tensor(step_rows), steps)

    def decode(self, items: Sequence[_Item], may_be_empty: Sequence[bool], max_words: int) -> list[list[int]]:
        encoded, state = self.encode(items), self.first_state(len(items))
        slots = torch.arange(len(items), device=state.device)
        previous = torch.full_like(slots, END)
        outputs: list[list[int]] = [[] for _ in items]
        for position in range(max_words):
            state = self.step(encoded, slots, previous, state)
            logits = self.generate(state[0])
            logits[:, UNKNOWN] = -torch.inf
            if position == 0:
                logits[~torch.tensor(may_be_empty, device=slots.device), END] = -torch.inf
            previous = logits.argmax(1)
            going = previous > END
            slots, previous, state = slots[going], previous[going], state[:, going]
            for slot, word in zip(slots.tolist(), previous.tolist(), strict=True):
                outputs[slot].append(word)
            if not len(slots):
                break
        return outputs


class NeuralREG(NeuralSystem[Settings, _Network]):
    """Generates every word from its vocabulary. Takes `Settings` as keywords."""

    info = NEURALREG
    settings_type = Settings

    def _build_vocabulary(self, train: Sequence[Example]) -> Vocabulary:
        answers = {word for example in train for word in word_keys(example.answer, self.settings.fold_spelling)}
        return Vocabulary.of(answers, {word for example in train for part in self._read(example.slot) for word in part})

    def _build_network(self) -> _Network:
        return _Network(self.vocabulary, self.settings)

    def _training_set(self, train: Sequence[Example]) -> TrainingSet:
        items = [self._item(example.slot) for example in train]
        targets = [self._target(example.answer) for example in train]

        def loss(batch: Sequence[int]) -> Tensor:
            return -self.network.score([items[i] for i in batch], range(len(batch)), [targets[i] for i in batch]).mean()

        def order(random: np.random.Generator) -> list[int]:
            """Long expressions go together, so that most batches take few steps."""
            return sorted(random.permutation(len(items)).tolist(), key=lambda index: len(targets[index]) > 5)

        return TrainingSet(len(items), order, loss)

    def _decode(self, slots: Sequence[Slot]) -> list[Decoded]:
        items, may_be_empty = [self._item(slot) for slot in slots], [slot.role == SUBJECT for slot in slots]
        outputs = self.network.decode(items, may_be_empty, self.settings.max_words)
        return [Decoded([self.spelling.word(self.vocabulary.words[word]) for word in words]) for words in outputs]

    def _score(self, slots: Sequence[Slot], expressions: Sequence[tuple[int, str]]) -> list[Scored]:
        items, targets = [self._item(slot) for slot in slots], [self._target(text) for _, text in expressions]
        totals = self.network.score(items, [index for index, _ in expressions], targets)
        return [Scored(total) for total in totals.tolist()]

    def _read(self, slot: Slot) -> tuple[list[str], list[str], list[str]]:
        """The entity and the words nearest the slot on each side, in reading order."""

        def nearest(pieces: Iterator[Piece], step: int) -> list[str]:
            fold = self.settings.fold_spelling
            parts = (word_keys(text, fold)[::step] if entity is None else [_token(entity)] for text, entity in pieces)
            return list(islice((word for part in parts for word in part), self.settings.context_words))[::step]

        before, after = pieces_before(slot.before, slot.earlier), pieces_after(slot.after, slot.later)
        return [_token(slot.entity)], nearest(before, -1), nearest(after, 1)

    def _item(self, slot: Slot) -> _Item:
        entity, before, after = map(self.vocabulary.ids, self._read(slot))
        return _Item(entity[0], [*before, END], [END, *after])

    def _target(self, expression: str) -> list[int]:
        return [*self.vocabulary.generated_ids(word_keys(expression, self.settings.fold_spelling)), END]


def _token(entity: str) -> str:
    """No word holds a space, so this is never one."""
    return f"entity {entity}"
