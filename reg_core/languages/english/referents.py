"""What English calls a thing: the variants of its name, and its category noun.

Saved rankers and detectors have features made from these results, so a change here changes their predictions.
"""

import re
from itertools import pairwise

from reg_core.languages.base import Gender, plain_name
from reg_core.languages.english.words import word_set
from reg_core.tokens import first_sentences

PLACES = {"cities": "city", "countries": "country", "rivers": "river", "mountains": "mountain", "lakes": "lake"}
_DEFINITION = re.compile(r"\b(?:is|was|are|were) (?:an?|the|one of the) ((?:[^\s,.;:()]+(?:, (?=\w+ed )| )?){1,10})")
_ENDS_NOUN_PHRASE = word_set(
    "of in on at by for from with to that which who whose where when near between within into and or as off along"
    " about under over through after since known made built written found born held set run lying having"
)
_ADJECTIVE = re.compile(
    r"(?!(?:capital|hospital|journal|animal|festival|cathedral|canal|metal|mineral|republic|forest|contest|family)$)"
    r"\w{2,}(?:al|ic|ous|ful|est|ly|ern)|first|second|third|last|most|only|large|small|major|main|former|old|new"
)
_NAME_PARTICLES = word_set("van von de da di du del della der den la le bin ibn al")
_NAME_SUFFIX = re.compile(r",? (?:Jr\.?|Sr\.?)$")
_REGNAL = re.compile(r" (?:[IVX]+|of|the)(?: |$)")
_LANDFORM = re.compile(r"(?:Mount|Mt\.?|Monte|Cerro) (.+)")
_RIVER = re.compile(r"River (.+)|(.+) River")
_LETTER, _NAME_GOES_ON, _ENDS_IN_ARTICLE = re.compile(r"\w"), re.compile(r"\w| [A-Z]"), re.compile(r"\b[Tt]he \Z")
_TAKES_ARTICLE = re.compile(r"^(?:United|River) |\b(?:Republic|Islands|River|Kingdom|Netherlands|Philippines)\b")


def names_of(name: str, description: str, noun: str, gender: Gender) -> tuple[str, ...]:
    """The name and its short forms, each with its article if it takes one."""
    if gender in ("male", "female", "unknown"):
        return name_variants(name, person=True, noun=noun)
    return tuple(_with_article(variant, description, noun) for variant in name_variants(name, noun=noun))


def name_variants(title: str, *, person: bool = False, noun: str = "") -> tuple[str, ...]:
    """The name and its short forms: `Lovelace` for Ada Lovelace, `Etna` for Mount Etna."""
    name = plain_name(title)
    short = _NAME_SUFFIX.sub("", name).partition(", ")[0]
    variants = [name, short]
    words = short.split()
    if person and (regnal := _REGNAL.search(short)):
        variants.append(short[: regnal.start()])
    elif person and len(words) > 1:
        particles = [index for index, word in enumerate(words[1:-1], 1) if word.lower() in _NAME_PARTICLES]
        surname = " ".join(words[particles[0] :]) if particles else words[-1]
        variants += [f"{words[0]} {surname}", surname]
    elif found := _LANDFORM.fullmatch(short) or (noun == "river" and _RIVER.fullmatch(short)):
        variants.append(found.group(found.lastindex or 0))
    return tuple(dict.fromkeys(variant for variant in variants if variant))


def category_noun(description: str, subdomain: str = "") -> str:
    """The subdomain if it is a kind of place, and otherwise the head of `… is a civilian airport in …`."""
    subdomain = subdomain.strip().lower()
    if (category := PLACES.get(subdomain, subdomain)) in PLACES.values():
        return category
    definition = _DEFINITION.search(first_sentences(description, 1))
    head = ""
    for word in definition.group(1).replace(",", "").split() if definition else ():
        participle = len(word) > 5 and word.endswith(("ed", "ing")) and word != "building"
        joins_adjectives = word in ("and", "or") and not head
        if (word in _ENDS_NOUN_PHRASE and not joins_adjectives) or (head and participle and "-" not in word):
            break
        noun = word.isalpha() and word.islower() and not (participle or joins_adjectives or _ADJECTIVE.fullmatch(word))
        head = word if noun else ""
    if definition and "one of" in definition.group():
        return re.sub("ies$", "y", head).removesuffix("s")
    return head


def _with_article(name: str, description: str, noun: str) -> str:
    """Follow the description where it has the name, and the habits of English where it does not."""
    if name.lower().startswith("the "):
        return name
    # A pattern for each name would take longer to compile than all the rest of a text's suggestions.
    around = pairwise(description.split(name))
    uses = [before[-5:] for before, after in around if not (_LETTER.match(before[-1:]) or _NAME_GOES_ON.match(after))]
    with_article = sum(bool(_ENDS_IN_ARTICLE.search(before)) for before in uses)
    habit = noun == "river" or _TAKES_ARTICLE.search(name)
    return f"the {name}" if habit or 2 * with_article > len(uses) else name
