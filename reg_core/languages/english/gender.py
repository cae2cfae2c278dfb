"""An English entity's gender: the one that is known, and the likeliest.

Only the known one decides a pronoun in a text. The likeliest is a feature of saved rankers and detectors, so a change
to it changes their predictions.
"""

import re
from collections import Counter
from collections.abc import Iterable

from reg_core.languages.base import Gender, plain_name
from reg_core.languages.english.referents import PLACES, category_noun
from reg_core.languages.english.words import pronoun_gender, word_set
from reg_core.tokens import first_sentences

_PEOPLE_SUBDOMAINS = word_set("person people persons biography biographies")
_OCCUPATION = re.compile(
    r"\w{3,}(?:ist|ician|ographer|rian)|\w*(?:writer|player|baller)|actor|architect|astronaut|athlete|author|coach"
    r"|composer|diplomat|director|economist|engineer|explorer|inventor|lawyer|leader|manager|novelist|officer|painter"
    r"|philosopher|pilot|poet|president|professor|scholar|sculptor|singer|soldier|teacher"
)
_LIFE_DATES = re.compile(r"\(\s*(?:[^()]*[;,] )?(?:born|née|b\.) |\([^()]*\d{3,4}\s*[-–—][^()]*\d{3,4}\s*\)| was born ")
_THING_WORDS = re.compile(
    r"\b(?:Airport|Bay|Beach|Bridge|Center|City|College|County|Falls|Hall|Harbou?r|Hospital|Islands?|Lake|Land|Museum"
    r"|Park|Peak|River|School|Square|Stadium|Station|Street|Tower|Town|University)\b"
)
_MEN = word_set("king emperor prince duke lord pope man businessman statesman son father husband brother monk")
_WOMEN = word_set("queen empress princess duchess lady actress woman businesswoman daughter mother wife sister nun née")
# Given names and titles that are nearly always one gender's. Andrea, Jean, Kim and the like are left out.
_MALE_NAMES = word_set(
    """
    Sir Lord King Prince Pope Mr Aaron Abdul Abraham Adam Adolf Ahmed Ahmet Akira Alan Albert Alberto Alessandro
    Alexander Alfred Anders Andrei Andrew André Anthony Anton Antonio Arnold Arthur Barack Benjamin Bernard Bill Bob
    Boris Brian Bruce Carl Carlo Carlos Charles Christopher Clifford Daniel David Dennis Diego Dmitri Donald Douglas
    Edgar Edmund Eduardo Edward Edwin Emil Enrico Eric Erik Ernest Ernst Felipe Felix Ferdinand Fernando Francesco
    Francisco Frank Franz François Fred Frederick Friedrich Fyodor Galileo Gary Geoffrey Georg George Georges Gerald
    Giovanni Giuseppe Gordon Graham Gregory Gustav Hans Harold Harry Hassan Heinrich Henri Henrik Henry Herbert Hermann
    Hiroshi Howard Hugh Hugo Ian Ibrahim Igor Immanuel Isaac Ivan Jack Jacob Jacques James Jason Javier Jeffrey Jim Joe
    Johann Johannes John Jonathan Jorge Josef Joseph José Juan Julius Karl Keith Kenneth Kevin Konrad Kurt Lars Leo
    Leonard Leonardo Louis Ludwig Luigi Luis Manuel Marco Marcus Mario Mark Martin Matthew Maurice Michael Miguel Mike
    Mikhail Mohamed Mohammad Mohammed Muhammad Mustafa Napoleon Neil Nelson Nicholas Nicolas Niels Nikolai Noam Norman
    Oliver Omar Oscar Otto Pablo Paolo Patrick Paul Pedro Peter Philip Philippe Pierre Pietro Rafael Ralph Raymond René
    Ricardo Richard Robert Roberto Roger Ronald Rudolf Samuel Sergei Sigmund Stefan Stephen Steve Steven Stuart Theodore
    Thomas Timothy Tom Victor Vincent Vladimir Walter Werner Wilhelm William Winston Wolfgang Yuri
    """
)
_FEMALE_NAMES = word_set(
    """
    Dame Lady Queen Princess Mrs Ms Ada Agatha Agnes Aisha Alexandra Alice Amelia Amy Ana Angela Ann Anna Anne Astrid
    Audrey Barbara Beatrice Beatrix Betty Carmen Caroline Catherine Charlotte Christina Christine Claire Clara Claudia
    Deborah Diana Doris Dorothy Edith Eleanor Elena Elisabeth Elizabeth Ella Ellen Emily Emma Emmy Esther Eva Fatima
    Florence Frances Frida Gabriela Gertrude Gloria Grace Greta Hannah Harriet Helen Helena Hillary Indira Ingrid Irene
    Irina Isabel Isabella Jacqueline Jane Janet Jeanne Jennifer Jessica Josephine Judith Julia Julie Karen Kate
    Katharine Katherine Kathleen Laura Linda Lisa Lise Louisa Louise Lucy Margaret Maria Marie Marilyn Martha Mary María
    Maya Michelle Monica Nadia Nancy Naomi Natalia Nina Olga Olivia Patricia Rachel Rebecca Rita Rosa Rosalind Ruth
    Sandra Sara Sarah Serena Sofia Sonia Sophia Sophie Susan Sylvia Teresa Theresa Ursula Valentina Vera Victoria
    Virginia Yoko
    """
)


def known_gender(subdomain: str, expressions: Iterable[str], stated: Gender | None) -> Gender | None:
    """The stated gender, or else what the entity's own pronouns or the subdomain settle.

    "unknown" is surely a person, and None may be a person or a thing.
    """
    if stated and stated != "unknown":
        return stated
    # Of `Etna itself`, the pronoun counts. Of `her father`, it does not.
    words = [each.rpartition(" ")[2] if each.endswith(("self", "selves")) else each for each in expressions]
    marked = _genders_of(words)
    if len(marked) == 1 or marked.keys() == {"neuter", "plural"}:  # a club is both `it` and `they`
        return max(sorted(marked), key=marked.__getitem__)
    if stated or marked.keys() == {"male", "female"} or subdomain.strip().lower() in _PEOPLE_SUBDOMAINS:
        return "unknown"
    return "neuter" if category_noun("", subdomain) else None


def likeliest_gender(name: str, description: str, subdomain: str, noun: str, expressions: Iterable[str]) -> Gender:
    """From the best evidence that there is: its own pronouns, its noun, the description's pronouns, a given name."""
    marked = _commonest_gender(expressions)
    if marked and marked != "unknown":
        return marked
    if noun in PLACES.values():
        return "neuter"
    if noun in _MEN | _WOMEN:
        return "male" if noun in _MEN else "female"
    opening = first_sentences(description, 1)
    used = Counter(pronoun_gender(word) for word in re.findall(r"\w+", description))
    human, given = used["male"] + used["female"], _gender_of_name(name)
    signs = (
        marked,
        subdomain.strip().lower() in _PEOPLE_SUBDOMAINS or _OCCUPATION.fullmatch(noun),
        _LIFE_DATES.search(opening) and (given or used["neuter"] <= human),
        given and not _THING_WORDS.search(name) and (not noun or noun.endswith(("er", "or", "ant", "ian"))),
        human > 2 * used["neuter"] + 1,
    )
    if not any(signs):
        return "plural" if re.match(r"(?:(?!\b(?:is|was)\b).)*\b(?:are|were) ", opening) else "neuter"
    if " née " in opening:
        return "female"
    # A stray `his` may be anyone's, so it takes several pronouns to outweigh a given name.
    if abs(used["male"] - used["female"]) > (2 if given else 0):
        return "male" if used["male"] > used["female"] else "female"
    return given or "unknown"


def _genders_of(words: Iterable[str]) -> Counter[Gender]:
    return Counter(gender for word in words if (gender := pronoun_gender(word)))


def _commonest_gender(expressions: Iterable[str]) -> Gender | None:
    """Of the pronouns among them. Options for every gender alike say nothing."""
    known = _genders_of(expressions)
    commonest = max(sorted(known), key=known.__getitem__, default=None)
    if commonest == "female" and known["male"] == known["female"]:
        return None if known["neuter"] == known["male"] else "unknown"
    return commonest


def _gender_of_name(name: str) -> Gender | None:
    first, _, rest = plain_name(name).partition(" ")
    if not rest:
        return None
    return "male" if first in _MALE_NAMES else "female" if first in _FEMALE_NAMES else None
