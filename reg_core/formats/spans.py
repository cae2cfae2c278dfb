"""What the readers of other tools' span files share: labels, offset units, and marks that do not fit the scheme."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

from reg_core import limits
from reg_core.corpus import ROLES, Text
from reg_core.errors import InputError
from reg_core.formats.base import stable_id
from reg_core.records import Record, read_mentions, read_text

_ROLES: dict[str, str] = {
    **{role: role for role in ROLES},
    **dict.fromkeys(("np-subj", "subj", "sbj"), "subject"),
    **dict.fromkeys(("np-obj", "obj"), "object"),
    **dict.fromkeys(("subj-det", "poss", "subject-determiner"), "possessive"),
}
_TITLE_WORDS = 6


def from_utf16(body: str) -> dict[int, int]:
    """The code-point offset at each UTF-16 offset. The middle of an emoji has none."""
    units = accumulate((1 + (character > "\uffff") for character in body), initial=0)
    return {unit: offset for offset, unit in enumerate(units)}


def same_words(first: str, second: str) -> bool:
    return first.split() == second.split()


def described(body: object, *sources: object) -> Record:
    """A text's fields from another tool's metadata. Without a title, its first words stand in."""
    if not isinstance(body, str):
        raise InputError("the text is missing")
    given = {str(key).lower(): value for source in sources if isinstance(source, dict) for key, value in source.items()}
    keys = ("title", "subdomain", "source", "split", "profile", "annotator", "id")
    record = {key: str(given[key]) for key in keys if given.get(key) not in (None, "")}
    title = record.get("title") or " ".join(body.split()[:_TITLE_WORDS])[: limits.MAX_NAME_LENGTH]
    if not body.strip():
        raise InputError("the text is empty")
    return {"id": stable_id(title, body), "title": title, "body": body} | record


def marked_text(record: Record, spans: Sequence[Record]) -> Iterator[Text | str]:
    """The text with those spans that fit the scheme, and a remark on each that does not.

    A span is a mention's record with a "label" in the place of its role.
    """
    if len(spans) > limits.MAX_MARKS_PER_TEXT:
        raise InputError(f"the text has {len(spans):,} marks, and the limit is {limits.MAX_MARKS_PER_TEXT:,}")
    body = read_text(record).body
    kept: list[Record] = []
    for span in spans:
        label = str(span["label"])
        if (role := _ROLES.get("-".join(label.lower().replace("_", " ").split()))) is None:
            yield f"marks labelled {label[:40]!r} were left out; the roles are {', '.join(ROLES)}"
            continue
        try:
            mark = _trimmed(span | {"role": role}, body)
            read_mentions([mark], body)
            for other in kept:
                if other["start"] <= mark["end"] and mark["start"] <= other["end"]:
                    read_mentions([other, mark], body)
            kept.append(mark)
        except InputError as error:
            yield f"a mark was left out: {error}"
    yield read_text(record | {"mentions": kept})


def _trimmed(mark: Record, body: str) -> Record:
    """A drag often takes the space beside a word, which is no part of the reference."""
    alone = read_mentions([mark], body)[0]
    expression = body[alone.start : alone.end]
    start = alone.start + len(expression) - len(expression.lstrip())
    return mark | {"start": start, "end": start + len(expression.strip())}
