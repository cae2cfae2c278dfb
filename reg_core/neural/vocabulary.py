"""The words that a network knows, and how the training answers write them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from reg_core.languages.english.words import ARTICLES, DEMONSTRATIVES, PRONOUNS
from reg_core.neural.words import WORD, word_key

UNKNOWN, END = 0, 1  # END also starts an expression, and stands for the slot at the edge of each context
SPECIAL_WORDS = ("<unknown>", "<end>")
_LOWER_CASE = (ARTICLES | DEMONSTRATIVES | PRONOUNS) - {"us"}  # but not the US


@dataclass(frozen=True)
class Vocabulary:
    """Words in the order of their embeddings: those that can be generated come first, and the rare ones last."""

    words: Sequence[str]
    generated: int  # how many can be generated
    common: int  # how many are not rare
    characters: str = ""
    features: Sequence[str] = ()
    pronoun_share: float = 0.0  # of the training answers

    @classmethod
    def of(cls, generated: Iterable[str], common: Iterable[str], rare: Iterable[str] = ()) -> Self:
        words, sizes = dict.fromkeys(SPECIAL_WORDS), []
        for group in (generated, common, rare):
            words |= dict.fromkeys(sorted(group))
            sizes.append(len(words))
        return cls(list(words), sizes[0], sizes[1])

    @cached_property
    def index(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words)}

    def ids(self, words: Iterable[str]) -> list[int]:
        index = self.index
        return [index.get(word, UNKNOWN) for word in words]

    def generated_ids(self, words: Iterable[str]) -> list[int]:
        return [word if word < self.generated else UNKNOWN for word in self.ids(words)]


@dataclass(frozen=True)
class Spelling:
    """Turns words back into text: "Abilene , Texas" after WebNLG, and "Abilene, Texas" after raw text."""

    usual: Mapping[str, str]
    joined_left: Sequence[str]
    joined_right: Sequence[str]

    @classmethod
    def of(cls, answers: Iterable[str], fold: bool) -> Self:
        spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
        left: Counter[str] = Counter()  # times joined to the word before, less times apart
        right: Counter[str] = Counter()
        for answer, count in Counter(answers).items():
            for match in WORD.finditer(answer):
                word, (start, end) = match.group(), match.span()
                spellings[word_key(word, fold)][word] += count
                if start and not word[0].isalnum():
                    left[word] += -count if answer[start - 1].isspace() else count
                if end < len(answer) and not word[-1].isalnum() and len(word) == 1:
                    right[word] += -count if answer[end].isspace() else count
        usual = {key: counts.most_common(1)[0][0] for key, counts in spellings.items()}
        return cls(usual | {word: word for word in _LOWER_CASE}, sorted(+left), sorted(+right))

    def word(self, key: str, copied: str = "") -> str:
        """A copied word keeps its source's capitals, unless the answers use other accents or full stops."""
        usual = self.usual.get(key, copied or key)
        respelled = copied.lower() != usual.lower() and copied[:1].isupper() == usual[0].isupper()
        return usual if respelled or not copied else copied

    def join(self, words: Sequence[str]) -> str:
        text = ""
        for previous, word in zip([None, *words], words, strict=False):
            joined = previous is None or word in self.joined_left or previous in self.joined_right
            text += word if joined else " " + word
        return text
