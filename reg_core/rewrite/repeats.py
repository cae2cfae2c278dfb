"""Where an unmarked English text repeats its subject's name.

The detector's rules also take `Lake Tarawera` for Mount Tarawera. An annotator can put that right, but a rewritten text
would say something false, so here only the name itself counts.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from reg_core.corpus import Mention, Text
from reg_core.languages import ENGLISH
from reg_core.limits import MAX_MARKS_PER_TEXT
from reg_core.options import referent_of
from reg_core.roles import OBJECT, POSSESSIVE, SUBJECT, Role
from reg_core.systems.detector import suggest
from reg_core.tokens import opens_sentence

_NEAR = 40
_CAPITAL_BEFORE = re.compile(r"\b[A-Z][\w.]* (?:of )?$")
_OPENER = re.compile(
    r"(?:In|On|At|For|From|With|By|As|To|After|Before|Since|When|While|Although|Though|Because|If|But|And|Yet|Today|Now"
    r"|Then|There|Later|Once|Thus|Like|Unlike|\w+ly|(?:Most|Much|All|Part|Because|North|South|East|West) of) "
)
_CAPITAL_AFTER = re.compile(r" [A-Z]|-\w")
_DETERMINED = re.compile(r"\b(?:the|an?|this|its|his|her) $", re.IGNORECASE)
_CLAUSE_OPENS = re.compile(r"(?:[,;]|\b(?:and|but|that|when|while|because|although|where|after|before)) $")
_VERB_AFTER = re.compile(r" (?:is|was|are|were|has|have|had|will|can|may|\w+ed|arose|became|began|grew|lies|won)\b")
_PHRASE_ENDS = re.compile(r"[.,;:)]|$| (?:and|or|in|on|at|to|for|from|with|by|as|a|an|the)\b")


def mark_repeats(text: Text) -> Text:
    """The text with a mark on each repeat, and its subject named as the text names it."""
    subject = replace(text.main_subject, name=_subject_name(text))
    text = replace(text, entities=(subject,))
    suggested = suggest(text)
    roles = {mention.end: mention.role for mention in suggested if mention.type == "name"}
    referent = referent_of(text, subject, ())
    is_person = referent.known_gender in ("male", "female", "unknown")
    found = _opening(text, suggested)
    names = {subject.name, *(text.expression(mention) for mention in found if mention.role != POSSESSIVE)}
    names |= {name for name in referent.names if is_person or referent.names[0].startswith(name)}
    spelled = "|".join(map(_either_capital, sorted(filter(str.strip, names), key=len, reverse=True)))
    for match in re.finditer(rf"(?<![\w-])(?:{spelled})(?P<owns>['’]s|(?<=s)['’](?= \w))?(?!\w)", text.body):
        start, end = match.span()
        before, after = text.body[max(0, start - _NEAR) : start], text.body[end : end + _NEAR]
        if found and start == found[-1].start and end > found[-1].end:
            found[-1] = replace(found[-1], end=end)
        if (found and start < found[-1].end) or _DETERMINED.search(before):
            continue
        owns = match.group("owns")
        role = POSSESSIVE if owns else roles.get(end) or _role(before, after)
        if role and not _in_longer_name(before if match.group()[0].isupper() else "", "" if owns else after):
            found.append(Mention(start, end, role, "name", subject.id))
    return replace(text, mentions=tuple(found[:MAX_MARKS_PER_TEXT]))


def _subject_name(text: Text) -> str:
    """A plain file's title is its name, which may be `ada vale` or just `notes`."""
    title = text.main_subject.name
    if title.islower() and (written := re.search(rf"\b{re.escape(title)}\b", text.body, re.IGNORECASE)):
        return title if title in text.body else written.group()
    opening = [ENGLISH.mid_sentence(text.expression(mention)) for mention in _opening(text, suggest(text))]
    unrelated = opening and set(opening[0].casefold().split()).isdisjoint(re.findall(r"\w+", title.casefold()))
    return opening[0].removeprefix("the ") if unrelated and title not in text.body else title


def _opening(text: Text, suggested: Sequence[Mention]) -> list[Mention]:
    """The name that opens the text, if one does. It may be fuller than the title, or shorter."""
    return [mention for mention in suggested[:1] if mention.type == "name" and not text.body[: mention.start].strip()]


def _either_capital(name: str) -> str:
    """A name that starts in lower case, such as `the Nile`, has a capital where it opens a sentence."""
    article, _, rest = name.partition(" ")
    return f"[Tt]he {re.escape(rest)}" if rest and article.lower() == "the" else re.escape(name)


def _in_longer_name(before: str, after: str) -> bool:
    """As in `John Niblock`, `the University of Leeds` and `Leeds United`; but a sentence's `In` is no name."""
    capital = None if opens_sentence(before) else _CAPITAL_BEFORE.search(before)
    return bool(_CAPITAL_AFTER.match(after) or (capital and not _OPENER.fullmatch(capital.group())))


def _role(before: str, after: str) -> Role | None:
    """For a repeat that the detector passed over. None where the name modifies a noun, as in `Leeds station`."""
    if _VERB_AFTER.match(after) and (opens_sentence(before) or _CLAUSE_OPENS.search(before)):
        return SUBJECT
    return OBJECT if _PHRASE_ENDS.match(after) and not opens_sentence(before) else None
