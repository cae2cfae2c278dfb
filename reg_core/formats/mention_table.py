"""A CSV with a row for each mention, for R and the like. It is written but not read."""

from collections.abc import Iterable, Iterator

from reg_core.corpus import EMPTY, Text
from reg_core.formats.base import Losses
from reg_core.formats.spreadsheet import csv_lines
from reg_core.positions import Position, positions

_COLUMNS = (
    *("text", "title", "subdomain", "split", "language", "annotator"),
    *("mention", "start", "end", "expression", "type", "role", "entity", "entity_name", "main_subject"),
    *Position._fields,
)


def write(texts: Iterable[Text], losses: Losses) -> Iterator[bytes]:
    for line in csv_lines(_COLUMNS, (row for text in texts for row in _rows(text, losses))):
        yield line.encode()


def _rows(text: Text, losses: Losses) -> Iterator[list[object]]:
    losses.add("a text without marks, and leaves out", "text", not text.mentions)
    about = [text.id, text.title, text.subdomain, text.split, text.language, text.annotator]
    entities = text.entities_by_id()
    for number, (mention, position) in enumerate(zip(text.mentions, positions(text), strict=True), 1):
        entity = entities[mention.entity]
        cells = [
            *about,
            *(number, mention.start, mention.end, text.expression(mention) or EMPTY, mention.type, mention.role),
            *(entity.id or entity.name, entity.name, entity == text.main_subject),
            *position,
        ]
        yield [str(cell).upper() if isinstance(cell, bool) else cell for cell in cells]  # as R spells them
