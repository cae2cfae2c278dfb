"""Outputs laid out for reading: each in its passage, and each slot's odds beside the participants' choices."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from reg_core.corpus import EMPTY, Text
from reg_core.evaluation import Match, Output, normalise
from reg_core.evaluation.measures import human_measures
from reg_core.evaluation.outputs import corpus_output
from reg_core.realise import capitalise, lead_ins, realise
from reg_core.report import Caution, Cell, Column, Report, Table
from reg_core.slots import Example, examples_of, gaps
from reg_core.systems import Prediction

SWITCHES = ("copy", "pro", "gen")

_LEAST_SHOWN = 0.02  # an expression that nobody chose needs this probability to get a row
_CONTEXT = 70  # characters


class Token(NamedTuple):
    text: str
    switch: str = ""  # the likeliest one; blank for the spaces between tokens, and for systems without a switch
    odds: Sequence[float] = ()


class Piece(NamedTuple):
    """The words before a reference, and the reference."""

    before: str
    number: int
    tokens: list[Token]
    differs: bool


class MarkedVersion(NamedTuple):
    """A text as one system wrote it, with its differences from the corpus."""

    label: str
    was_trained_on: bool
    pieces: list[Piece]
    ending: str

    @property
    def matches(self) -> int:
        return sum(not piece.differs for piece in self.pieces)


class Share(NamedTuple):
    value: float | None  # None where a system gives no probabilities
    chosen: bool = False


class SlotExpression(NamedTuple):
    expression: str
    is_original: bool
    shares: list[Share]  # the participants' first, if there are any, and then each system's


class SlotView(NamedTuple):
    number: int
    before: str
    after: str
    example: Example
    candidates: list[SlotExpression]
    switched: list[tuple[str, list[Token]]]  # by system
    distances: list[float | None]  # of each system from the participants; empty where no system has one


def passages(text: Text, outputs: Sequence[Output], match: Match, scored: Sequence[bool] = ()) -> list[MarkedVersion]:
    """The corpus's own passage, and then each system's. A slot that is not `scored` keeps the corpus's words."""
    examples = examples_of(text)
    scored = scored or [True] * len(examples)
    return [_passage(text, examples, output, match, scored) for output in (corpus_output(examples), *outputs)]


def slot_views(text: Text, outputs: Sequence[Output], match: Match) -> Iterator[SlotView]:
    """A system that learned the participants' answers gets no distance from them."""
    for index, (example, lead_in) in enumerate(zip(examples_of(text, "gold"), lead_ins(gaps(text)), strict=True)):
        slot, predictions = example.slot, [output.predictions[index] for output in outputs]
        candidates = [
            candidate._replace(expression=capitalise(candidate.expression, lead_in, slot.name, slot.language))
            for candidate in _candidates(example, predictions, match)
        ]
        switched = [
            (output.system, [token for token in tokens(own.text, own.switches) if token.switch])
            for output, own in zip(outputs, predictions, strict=True)
            if own.switches
        ]
        before = slot.before if len(slot.before) <= _CONTEXT else f"… {slot.before[-_CONTEXT:].partition(' ')[2]}"
        after = slot.after if len(slot.after) <= _CONTEXT else f"{slot.after[:_CONTEXT].rpartition(' ')[0]} …"
        distances = [
            None if output.learned_answers else _distance(example, output.predictions[index], match)
            for output in outputs
        ]
        has_distance = any(distance is not None for distance in distances)
        yield SlotView(index + 1, before, after, example, candidates, switched, distances if has_distance else [])


def tokens(expression: str, switches: Iterable[tuple[str, float, float, float]]) -> list[Token]:
    """The expression in pieces that join up to it, with each of ProfileREG's words under its switch."""
    found, rest = [], expression
    for word, *odds in switches:
        start = len(rest) - len(rest.lstrip())
        end = start + len(word)
        if rest[start:end].casefold() != word.casefold():
            break
        found += [Token(rest[:start]), Token(rest[start:end], SWITCHES[odds.index(max(odds))], odds)]
        rest = rest[end:]
    return [token for token in (*found, Token(rest)) if token.text]


def passages_report(text: Text, versions: Sequence[MarkedVersion]) -> Report:
    """For a paper: the versions and the profiles, as in ProfileREG's Table 3, and its switch, as in Table 5."""
    written: list[dict[str, Cell]] = [{"system": each.label, "passage": _bracketed(each)} for each in versions]
    slots = [example.slot for example in examples_of(text)]
    profiles = {slot.name: slot.profile for slot in (slots[piece.number - 1] for piece in versions[0].pieces)}
    written += [{"system": f"Profile of {name}", "passage": profile} for name, profile in profiles.items()]
    switched: list[dict[str, Cell]] = [
        {
            "system": each.label,
            "slot": piece.number,
            "token": token.text,
            **dict(zip(SWITCHES, token.odds, strict=True)),
        }
        for each in versions
        for piece in each.pieces
        for token in piece.tokens
        if token.switch
    ]
    system, odds = Column("system", "System"), [Column(switch, switch.upper(), "decimal") for switch in SWITCHES]
    tables = [
        Table(
            "passages",
            f"“{text.title}” as each system wrote it",
            f"The references that systems wrote are in brackets, and {EMPTY} is one that is not realised.",
            [system, Column("passage", "Passage")],
            written,
        ),
        Table(
            "switches",
            "The switch at each token",
            "The probabilities of copying from the profile, saying a pronoun and generating.",
            [system, Column("slot", "Slot", "count"), Column("token", "Token"), *odds],
            switched,
        ),
    ]
    trained = [f"{each.label} was trained on this text." for each in versions if each.was_trained_on]
    cautions = [Caution(kind="trained", text=sentence) for sentence in trained]
    return Report(text.title, [table for table in tables if table.rows], cautions=cautions)


def _bracketed(version: MarkedVersion) -> str:
    references = ("".join(token.text for token in piece.tokens) for piece in version.pieces)
    pairs = zip(version.pieces, references, strict=True)
    return (
        "".join(f"{piece.before}[{words}]" if words else f"{piece.before}[{EMPTY}] " for piece, words in pairs)
        + version.ending
    )


def _passage(
    text: Text, examples: Sequence[Example], output: Output, match: Match, scored: Sequence[bool]
) -> MarkedVersion:
    slots = list(zip(examples, output.predictions, scored, strict=True))
    expressions = [own.text if is_scored else example.answer for example, own, is_scored in slots]
    body, spans = realise(gaps(text), expressions, [example.slot.name for example in examples], text.language)
    pieces, position = [], 0
    for number, ((example, own, is_scored), span) in enumerate(zip(slots, spans, strict=True), 1):
        if is_scored:
            differs = normalise(own.text, match) != normalise(example.answer, match)
            written = tokens(body[span.start : span.end], own.switches)
            pieces.append(Piece(body[position : span.start], number, written, differs))
            position = span.end
    return MarkedVersion(output.label, bool(output.trained_on), pieces, body[position:])


def _candidates(example: Example, predictions: Sequence[Prediction], match: Match) -> list[SlotExpression]:
    """Each expression that anyone gave or thought likely, by the participants' favour and then the systems'."""
    answers = example.human_answers
    given = [example.answer, *(prediction.text for prediction in predictions), *answers]
    likely = [text for own in predictions for text, share in own.probabilities.items() if share >= _LEAST_SHOWN]
    spellings = {normalise(text, match): text for text in reversed([*given, *likely])}
    people = _pooled({answer: count / len(answers) for answer, count in Counter(answers).items()}, match)
    systems = [(_pooled(own.probabilities, match), normalise(own.text, match)) for own in predictions]
    rows = [
        SlotExpression(
            text,
            key == normalise(example.answer, match),
            ([Share(people.get(key, 0))] if answers else [])
            + [Share(odds.get(key, 0) if odds else None, key == choice) for odds, choice in systems],
        )
        for key, text in spellings.items()
    ]
    rows.sort(key=lambda row: -sum(share.value or share.chosen for share in row.shares))
    return sorted(rows, key=lambda row: -people.get(normalise(row.expression, match), 0))


def _distance(example: Example, prediction: Prediction, match: Match) -> float | None:
    distance, counted = human_measures([example], Output("", [prediction]), match)["distance"]
    return float(distance[0]) if counted[0] else None


def _pooled(shares: Mapping[str, float], match: Match) -> dict[str, float]:
    pooled: dict[str, float] = {}
    for text, share in shares.items():
        key = normalise(text, match)
        pooled[key] = pooled.get(key, 0) + share
    return pooled
