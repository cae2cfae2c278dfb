"""WebNLG's rows as texts: a passage is a text, and each of its rows a mention."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import PurePosixPath

from reg_core.corpus import Text
from reg_core.errors import InputError
from reg_core.formats import webnlg
from reg_core.formats.base import Items, Problem, attempt
from reg_core.formats.decoding import parse_json
from reg_core.formats.files import Batch, File
from reg_core.formats.lines import split_lines
from reg_core.limits import MAX_NAME_LENGTH
from reg_core.records import read_text
from reg_core.roles import UNKNOWN

_LARGEST_FILE = 16 * 1024**2  # the rows are held whole; the corpus's largest file has a third of this
_ROWS = "WebNLG, rows "
_MOST_ROWS_CITED = 200


def detect(file: File) -> bool:
    if not (folders := file.batch.once(_folders)):
        return False
    in_rows = file.path.name in folders.get(file.path.parent, ())
    return in_rows or file.path.name == webnlg.PROFILES_FILE or file.path.parent.name == webnlg.OUTPUTS_FOLDER


def read(file: File) -> Items:
    """A folder's rows are read when the first of its files comes up."""
    files = file.batch.once(_folders).get(file.path.parent, {})
    if file.path.parent.name == webnlg.OUTPUTS_FOLDER:
        yield Problem(file.name, "taken to be a system's output, and not read as a text", skipped=False)
    elif file is next(iter(files.values()), None):
        profiles = [each for each in file.batch.files if each.path.name == webnlg.PROFILES_FILE]
        above = [each for each in profiles if each.path.parent in file.path.parents]
        yield from _read_rows(file, files, max(above or profiles, key=lambda each: len(each.path.parts), default=None))


def _folders(batch: Batch) -> dict[PurePosixPath, dict[str, File]]:
    """The folders with at least two of WebNLG's files, and those files by name."""
    folders: dict[PurePosixPath, dict[str, File]] = defaultdict(dict)
    for file in batch.files:
        if file.path.name in (*webnlg.FILES, webnlg.PASSAGE_FILE):
            folders[file.path.parent][file.path.name] = file
    return {folder: files for folder, files in folders.items() if len(files) > 1}


def _read_rows(first: File, files: Mapping[str, File], profiles_file: File | None) -> Items:
    """`files` are those of one folder by name, and `first` is the one that messages name."""
    if missing := next((name for name in webnlg.FILES if name not in files), None):
        raise InputError(f"{missing} is missing beside it; WebNLG needs {', '.join(webnlg.FILES)}")
    columns = {name: split_lines(_content(file)) for name, file in files.items()}
    rows = webnlg.parse_rows(columns, first.path.parent)
    profiles = webnlg.parse_profiles(parse_json(_content(profiles_file)), profiles_file.name) if profiles_file else {}
    entities, line = {row.entity for row in rows} | profiles.keys(), 1
    for passage_id, group in groupby(zip(webnlg.passage_ids(rows), rows, strict=True), key=lambda pair: pair[0]):
        own = [row for _, row in group]
        # Two splits may hold the same words, with other expressions.
        text_id = f"{first.split}-{passage_id}" if first.split else passage_id
        yield from attempt(f"{first.name}, line {line}", _read_passage, text_id, line, own, entities, profiles)
        line += len(own)
        first.on_progress(line / (len(rows) + 1))
    if not profiles_file:
        yield Problem(first.name, f"no {webnlg.PROFILES_FILE} came with it, so names stand as profiles", skipped=False)


def _content(file: File) -> str:
    if file.size > _LARGEST_FILE:
        raise InputError(f"{file.path.name} is larger than {_LARGEST_FILE // 1024**2} MB; split the rows into folders")
    return "".join(file.chunks())


def _read_passage(
    text_id: str, line: int, rows: Sequence[webnlg.Row], known: Container[str], profiles: Mapping[str, str]
) -> Iterator[Text]:
    """The entity with the most references is the main subject. The rows give no roles."""
    body, spans = webnlg.lay_out(rows[0].words, known, rows[0].written)
    references = sorted(spans[row.position] for row in rows)
    entities = [
        {"id": entity, "name": (name := webnlg.entity_name(entity)), "profile": profiles.get(entity) or name}
        for entity, _ in Counter(reference.entity for reference in references).most_common()
    ]
    mentions = [{"start": start, "end": end, "role": UNKNOWN, "entity": entity} for start, end, entity, _ in references]
    title = entities[0]["name"][:MAX_NAME_LENGTH]
    numbers = sorted(range(line, line + len(rows)), key=lambda number: rows[number - line].position)
    source = f"{_ROWS}{' '.join(map(str, numbers))}" if len(rows) <= _MOST_ROWS_CITED else ""
    record = {"id": text_id, "title": title, "body": body, "source": source}
    yield read_text(record | {"entities": entities, "mentions": mentions}, [UNKNOWN])


def row_numbers(text: Text) -> list[int]:
    """The row in WebNLG's files of each reference, as the text's source cites them. Empty for any other text."""
    cited = re.fullmatch(rf"{_ROWS}([0-9]{{1,9}}(?: [0-9]{{1,9}})*)", text.source)
    return [int(number) for number in cited[1].split()] if cited else []
