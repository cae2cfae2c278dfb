"""The table of stimuli, in which a row is one version of one item. docs/studies.md has its columns."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

from experiments.design.lists import ItemCell, between_items
from reg_core.errors import InputError
from reg_core.formats.labels import spelled_alike
from reg_core.formats.spreadsheet import read_rows
from reg_core.limits import MAX_COMMENT_LENGTH, MAX_TEXT_LENGTH
from reg_core.records import clean_string

TEST, FILLER, PRACTICE = PURPOSES = ("test", "filler", "practice")
SYSTEM = "system"
OWN_COLUMNS = ("item", "text", "purpose", "source", "characters", "pronouns", "meant", "question", "choices", "correct")

MAX_ROWS = 20_000
MAX_COLUMNS = 50
MAX_CHARACTERS = 20_000_000  # in all its cells
MAX_FACTORS = 3
MAX_CONDITIONS = 100
MAX_TRIALS = 1_000  # for one person
_LONGEST = {"item": 300, SYSTEM: 120, "text": MAX_TEXT_LENGTH, "source": MAX_TEXT_LENGTH}
_LONGEST_LEVEL = 120
_PROSE = ("text", "source")  # these keep their line breaks
_ALIASES = {"passage": "text", "output": "text"}
_MARKUP = re.compile(r"\[\[([^\[\]]*)\]\]")
_NESTED = re.compile(r"(?<!\[)\[[^\[\]]+\[[^\[\]]*\]\]")  # plain text, as in “[IPA: [ˈbudɒpɛʃt]]”


class TableFile(NamedTuple):
    content: bytes  # CSV, TSV or XLSX
    encoding: str = "utf-8"


@dataclass(frozen=True)
class StimulusRow:
    where: str  # such as “row 12”
    cells: dict[str, str]  # without the empty ones

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    @property
    def purpose(self) -> str:
        return self["purpose"] or TEST

    def error(self, cause: str) -> InputError:
        return InputError(f"{self.where}: {cause}")


class StimulusTable(NamedTuple):
    columns: list[str]
    rows: list[StimulusRow]

    @property
    def tests(self) -> list[StimulusRow]:
        return [row for row in self.rows if row.purpose == TEST]

    def records(self) -> list[dict[str, str]]:
        """As `read_table` reads it back. The first row has every column, which keeps their order."""
        first, *rest = self.rows
        later = ({column: row[column] for column in self.columns if row[column]} for row in rest)
        return [{column: first[column] for column in self.columns}, *later]


class Marked(NamedTuple):
    """A row's text without its double brackets."""

    text: str
    spans: list[tuple[int, int]]
    options: list[list[str]]  # for each span, what stood between its bars; the first is in the text


def read_table(source: object) -> StimulusTable:
    """From a `TableFile`, or from a list of mappings. It checks each row by itself, and `check_design` the whole."""
    if isinstance(source, TableFile):
        optional = [*OWN_COLUMNS[2:], SYSTEM]
        read = read_rows(
            source.content, OWN_COLUMNS[:2], optional, aliases=_ALIASES, encoding=source.encoding, max_rows=MAX_ROWS
        )
        return _table([(row.place, row.cells) for row in read])
    if not isinstance(source, list) or not all(isinstance(row, dict) for row in source):
        raise InputError("give a list of rows with an item and a text; only the command reads a path")
    return _table([(f"row {number}", row) for number, row in enumerate(source, 1)])


def parts_of(cell: str) -> list[str]:
    """`Ada | Tom` as a list."""
    return [part for part in (" ".join(each.split()) for each in cell.split("|")) if part]


def split_question(question: str) -> tuple[str, list[str]]:
    """`Which? | This | That` as the question and its choices."""
    words, _, choices = question.partition("|")
    return " ".join(words.split()), list(dict.fromkeys(parts_of(choices)))


def read_marks(row: StimulusRow) -> Marked:
    text, marked = "", Marked("", [], [])
    for index, piece in enumerate(_MARKUP.split(row["text"])):
        if index % 2:
            if not (options := parts_of(piece)) or len(options) <= piece.count("|"):
                raise row.error(f"“[[{piece[:60]}]]” has an empty part; write _ for no words")
            piece = "" if options[0] == "_" else options[0]
            marked.spans.append((len(text), len(text) + len(piece)))
            marked.options.append(options)
        text += piece
    return marked._replace(text=text)


def find_column(table: StimulusTable, name: str) -> str:
    """A factor's column, in any letter case."""
    if found := next((column for column in table.columns if column.casefold() == name.casefold()), ""):
        return found
    raise InputError(f"the table has no column “{name}”; it has {', '.join(table.columns)}")


def likely_factors(table: StimulusTable) -> list[str]:
    """The columns that tell an item's rows apart, for a researcher to confirm."""
    tests, factors = table.tests, list[str]()

    def versions(columns: list[str]) -> int:
        return len({tuple(row[column] for column in ["item", *columns]) for row in tests})

    candidates = [column for column in table.columns if column not in OWN_COLUMNS and all(row[column] for row in tests)]
    for column in sorted(candidates, key=lambda column: len({row[column] for row in tests})):
        if versions([*factors, column]) > versions(factors):
            factors.append(column)
    return [column for column in table.columns if column in factors]


def levels_of(table: StimulusTable, factors: Iterable[str]) -> dict[str, list[str]]:
    """Each factor's levels, as the table first has them."""
    return {name: list(dict.fromkeys(row[name] for row in table.tests)) for name in factors}


def check_design(table: StimulusTable, factors: Sequence[str], is_crossed: bool) -> None:
    """Every test row needs a cell of its own. If the design `is_crossed`, every item needs every cell too."""
    # What systems wrote may hold any brackets.
    if is_crossed or any(_MARKUP.search(row["text"]) for row in table.rows):
        _check_brackets(table)
    tests = table.tests
    for name in factors:
        if empty := next((row for row in tests if not row[name]), None):
            raise empty.error(f"the {name} is empty; fill it in, or give the row the purpose filler")
        if long := next((row for row in tests if len(row[name]) > _LONGEST_LEVEL), None):
            raise long.error(f"the {name} is too long for a level, which has up to {_LONGEST_LEVEL} characters")
        for usual, stray, *_ in spelled_alike(row[name] for row in tests):
            row = next(row for row in tests if row[name] == stray)
            raise row.error(f"the {name} is spelled both “{stray}” and “{usual}”; choose one")
    seen: dict[tuple[str, ...], StimulusRow] = {}
    for row in tests:
        if (first := seen.setdefault((row["item"], *(row[name] for name in factors)), row)) is not row:
            raise _doubled(row, first, factors)
    if is_crossed:
        _check_crossing(table, factors)
    if (trials := len({row["item"] for row in table.rows if is_crossed or row.purpose != TEST})) > MAX_TRIALS:
        raise InputError(f"each person would get {trials:,} items, and the limit is {MAX_TRIALS:,}")


def _check_brackets(table: StimulusTable) -> None:
    for row in table.rows:
        for piece in _MARKUP.split(row["text"])[::2]:
            if stray := re.search(r"\[\[|\]\]", _NESTED.sub(lambda found: " " * len(found[0]), piece)):
                near = piece[max(stray.start() - 20, 0) : stray.end() + 20]
                raise row.error(f"the double brackets in “{near}” do not pair up; write them as [[she]]")


def _check_crossing(table: StimulusTable, factors: Sequence[str]) -> None:
    levels = levels_of(table, factors)
    if single := [name for name in factors if len(levels[name]) < 2]:
        raise InputError(f"the factor {single[0]} has only one level, “{levels[single[0]][0]}”")
    conditions = 1
    for name in factors:
        if (conditions := conditions * len(levels[name])) > MAX_CONDITIONS:
            raise InputError(f"the factors make more than {MAX_CONDITIONS} conditions; is {name} really one?")
    constant = between_items([ItemCell(row["item"], row.cells) for row in table.tests], factors)
    varied = [name for name in factors if name not in constant]
    items: dict[str, list[StimulusRow]] = defaultdict(list)
    for row in table.tests:
        items[row["item"]].append(row)
    for name in varied:  # a slip in one cell would otherwise be reported as missing from every other item
        uses = Counter(row[name] for row in table.tests)
        if len(items) > 2 and (rare := next((row for row in table.tests if uses[row[name]] == 1), None)):
            raise rare.error(f"no other row has the {name} “{rare[name]}”; the levels are {', '.join(levels[name])}")
    for item, rows in items.items():
        present = {tuple(row[name] for name in varied) for row in rows}
        for cell in product(*(levels[name] for name in varied)):
            if cell not in present:
                raise rows[0].error(f"the item “{item}” has no row for {_named(zip(varied, cell, strict=True))}")


def _doubled(row: StimulusRow, first: StimulusRow, factors: Sequence[str]) -> InputError:
    cell = f" for {_named((name, row[name]) for name in factors)}" if factors else ""
    differing = [column for column in row.cells if column not in OWN_COLUMNS and row[column] != first[column]]
    advice = f"they differ in {differing[0]}, so make that a factor or remove one" if differing else "remove one"
    return row.error(f"the item “{row['item']}” already has another text{cell}, in {first.where}; {advice}")


def _named(levels: Iterable[tuple[str, str]]) -> str:
    return " and ".join(f"{name} “{level}”" for name, level in levels)


def _table(records: Sequence[tuple[str, Mapping[Any, Any]]]) -> StimulusTable:
    if len(records) > MAX_ROWS:
        raise InputError(f"the table has more than {MAX_ROWS:,} rows, which is the limit")
    named = dict.fromkeys(column for _, cells in records for column in cells)
    if len(named) > MAX_COLUMNS:
        raise InputError(f"the table has {len(named):,} columns, and the limit is {MAX_COLUMNS}")
    columns = [clean_string(column, "a column’s name", _LONGEST_LEVEL) for column in named]
    table = StimulusTable(columns, [_row(where, cells) for where, cells in records])
    if sum(len(cell) for row in table.rows for cell in row.cells.values()) > MAX_CHARACTERS:
        raise InputError(f"the table has more than {MAX_CHARACTERS:,} characters, which is the limit")
    if not table.tests:
        raise InputError("the table has no test rows" if records else "the table has no rows")
    firsts: dict[str, StimulusRow] = {}
    systems: dict[str, str] = {}
    for row in table.rows:
        if (first := firsts.setdefault(row["item"], row)).purpose != row.purpose:
            raise row.error(f"the item “{row['item']}” has the purpose {first.purpose} in {first.where}; rename one")
        if row[SYSTEM]:
            row.cells[SYSTEM] = systems.setdefault(row[SYSTEM].casefold(), row[SYSTEM])
    return table


def _row(where: str, given: Mapping[str, Any]) -> StimulusRow:
    row = StimulusRow(where, {})
    for column, value in given.items():
        limit = _LONGEST.get(column, MAX_COMMENT_LENGTH)
        cell = clean_string(str(value) if type(value) in (int, float) else value, f"{where}: the {column}", limit)
        if cell := cell.replace("\r\n", "\n").strip() if column in _PROSE else " ".join(cell.split()):
            row.cells[column] = cell.lower() if column == "purpose" else cell
    if empty := [column for column in OWN_COLUMNS[:2] if not row[column]]:
        raise row.error(f"the {empty[0]} is empty")
    if row.purpose not in PURPOSES:
        raise row.error(f"the purpose is “{row.purpose[:40]}”; use test, filler or practice")
    _check_lists(row)
    return row


def _check_lists(row: StimulusRow) -> None:
    """The cells that name one of another cell's parts get that part's spelling."""
    for column in ("choices", "characters"):
        parts = parts_of(row[column])
        if len({part.casefold() for part in parts}) < len(parts):
            raise row.error(f"two of the {column} are the same")
    if row["choices"] and (not row["question"] or len(parts_of(row["choices"])) < 2):
        raise row.error("choices need a question, and bars between them, as in Yes | No")
    if row["pronouns"] and row["pronouns"].count("|") + 1 != len(parts_of(row["characters"])):
        raise row.error("give pronouns for each of the characters, in their order, as in she | he")
    for column, among in (("correct", "choices"), ("meant", "characters")):
        spellings = {part.casefold(): part for part in parts_of(row[among])}
        if row[column] and row[column].casefold() not in spellings:
            raise row.error(f"“{row[column]}” under {column} is not one of the row’s {among}")
        if row[column]:
            row.cells[column] = spellings[row[column].casefold()]
