"""Real texts, as many as wanted."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from reg_core.corpus import Text
from reg_core.formats import load_texts


def real_texts(grec: Path) -> list[Text]:
    return [text for split in ("train", "dev", "test") for text in load_texts(grec / split) if text.mentions]


def as_annotated(texts: Sequence[Text]) -> list[Text]:
    """With the marks that an annotator would make: GREC's references, less their alternatives."""
    return [replace(text, mentions=tuple(replace(m, options=()) for m in text.mentions)) for text in texts]


def repeated(texts: Sequence[Text], count: int, first: int = 0) -> Iterator[Text]:
    """The id is a number, and `texts[number % len(texts)]` is the text."""
    return (replace(texts[number % len(texts)], id=str(number)) for number in range(first, first + count))
