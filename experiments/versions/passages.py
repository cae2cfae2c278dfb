"""A text as it reads with a system's expressions in it."""

from collections.abc import Sequence
from typing import NamedTuple

from reg_core.corpus import Text, outermost
from reg_core.realise import realise
from reg_core.slots import examples_of, gaps


class WrittenPassage(NamedTuple):
    passage: str
    spans: list[tuple[int, int]]  # one for each outermost mention; a non-realised reference has no width


def version_of(text: Text, expressions: Sequence[str], only: int | None = None) -> WrittenPassage:
    """With `only`, just the slot of that index gets the system's expression, and the others keep the corpus's.

    The original goes through here too, so that neither spacing nor capitals can mark it out.
    """
    if only is not None:
        expressions = [expressions[only] if index == only else own for index, own in enumerate(originals(text))]
    names = [example.slot.name for example in examples_of(text)]
    written, spans = realise(gaps(text), expressions, names, text.language)
    passage = written.strip()
    cut = len(written) - len(written.lstrip())

    def moved(offset: int) -> int:
        return min(max(offset - cut, 0), len(passage))

    return WrittenPassage(passage, [(moved(span.start), moved(span.end)) for span in spans])


def originals(text: Text) -> list[str]:
    return [text.expression(mention) for mention in outermost(text.mentions)]
