"""Word vectors in GloVe's text format: a word and its numbers on each line."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import torch
from torch import Tensor

from reg_core.errors import InputError
from reg_core.neural.words import word_key


def read_glove(path: Path, index: Mapping[str, int], fold: bool) -> tuple[list[int], Tensor]:
    """The numbers of the words of `index` that the file holds, and their vectors. A word's first line wins."""
    vectors: dict[int, Tensor] = {}
    size = 0
    for number, line in _lines(path):
        word, *fields = line.split(maxsplit=1)
        numbers = fields[0] if fields else ""
        if not size and word.isdigit() and numbers.strip().isdigit():  # word2vec's header
            continue
        size = size or len(numbers.split())
        row = index.get(word_key(word, fold))
        if row is None or row in vectors:
            continue
        values = numbers.split()
        if len(values) > size and not _is_number(values[0]):  # a few of GloVe's own words hold spaces
            continue
        if not size or len(values) != size or not all(map(_is_number, values)):
            raise InputError(f"{path}: line {number:,} must be a word and {size or 'its'} numbers, with spaces between")
        vectors[row] = torch.tensor([float(value) for value in values])
    if not vectors:
        raise InputError(
            f"{path} has a vector for no word of the training data; each line must be a word and its numbers"
        )
    return list(vectors), torch.stack(list(vectors.values()))


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    try:
        with path.open(encoding="utf-8-sig") as file:
            yield from ((number, line) for number, line in enumerate(file, 1) if line.strip())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text; if it is an archive, unpack it first") from None


def _is_number(text: str) -> bool:
    try:
        return abs(float(text)) < 1e30
    except ValueError:
        return False
