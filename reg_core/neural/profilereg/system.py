"""ProfileREG as a system."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import torch

from reg_core.neural.base import Decoded, NeuralSystem, Scored
from reg_core.neural.profilereg.decoding import decode
from reg_core.neural.profilereg.inputs import Item, Profile, Reader, build_vocabulary
from reg_core.neural.profilereg.network import ProfileNetwork
from reg_core.neural.settings import PROFILEREG, ProfileSettings
from reg_core.neural.training import TrainingSet
from reg_core.neural.vocabulary import Vocabulary
from reg_core.neural.words import word_key
from reg_core.roles import SUBJECT
from reg_core.slots import Example, Slot


class ProfileREG(NeuralSystem[ProfileSettings, ProfileNetwork]):
    """Copies from the entity's profile, gives a pronoun, or generates a word. Takes `ProfileSettings` as keywords."""

    info = PROFILEREG
    settings_type = ProfileSettings

    def _build_vocabulary(self, train: Sequence[Example]) -> Vocabulary:
        return build_vocabulary(train, self.settings)

    def _build_network(self) -> ProfileNetwork:
        return ProfileNetwork(self.vocabulary, self.settings)

    def _training_set(self, train: Sequence[Example]) -> TrainingSet:
        reader = Reader(self.vocabulary, self.settings)
        items = [reader.item(example.slot) for example in train]
        targets = [reader.target(example.answer, item.profile) for example, item in zip(train, items, strict=True)]
        return TrainingSet(
            size=len(items),
            order=lambda random: _in_groups(items, self.settings.group_size, random),
            loss=lambda batch: self.network.loss([items[i] for i in batch], [targets[i] for i in batch]),
        )

    def _decode(self, slots: Sequence[Slot]) -> list[Decoded]:
        reader = Reader(self.vocabulary, self.settings)
        items = [reader.item(slot) for slot in slots]
        outputs = decode(self.network, items, [slot.role == SUBJECT for slot in slots])
        return [
            Decoded(
                [self._spell(choice, place, item.profile) for choice, place, _ in output],
                [switch for _, _, switch in output],
            )
            for item, output in zip(items, outputs, strict=True)
        ]

    def _score(self, slots: Sequence[Slot], expressions: Sequence[tuple[int, str]]) -> list[Scored]:
        reader = Reader(self.vocabulary, self.settings)
        items = [reader.item(slot) for slot in slots]
        targets = [reader.target(text, items[index].profile) for index, text in expressions]
        owners = torch.tensor([index for index, _ in expressions], device=self._device)
        totals, steps = self.network.score(self.network.encode(items), owners, targets)
        switches = steps.split([len(target) for target in targets])
        return [Scored(total, switch.tolist()) for total, switch in zip(totals.tolist(), switches, strict=True)]

    def _spell(self, choice: int, place: int, profile: Profile) -> str:
        if place < 0:
            return self.spelling.word(self.vocabulary.words[choice])
        copied = profile.written[place]
        return self.spelling.word(word_key(copied, self.settings.fold_spelling), copied)


def _in_groups(items: Sequence[Item], size: int, random: np.random.Generator) -> list[int]:
    """A random order in which items come in small groups that share a profile, so a batch has few to encode."""
    sharing: defaultdict[Profile, list[int]] = defaultdict(list)
    for index in random.permutation(len(items)).tolist():
        sharing[items[index].profile].append(index)
    groups = [indices[start : start + size] for indices in sharing.values() for start in range(0, len(indices), size)]
    return [index for group in random.permutation(len(groups)) for index in groups[group]]
