"""What kind of expression a reference is: GREC's four types and WebNLG's four forms."""

from typing import Literal, get_args

RefType = Literal["name", "common", "pronoun", "empty"]
Form = Literal["name", "description", "pronoun", "demonstrative"]
TYPES: tuple[RefType, ...] = get_args(RefType)
FORMS: tuple[Form, ...] = get_args(Form)

PERSONAL_PRONOUNS = frozenset({"he", "she", "it", "they", "we", "him", "her", "them", "us"})
POSSESSIVE_PRONOUNS = frozenset({"his", "her", "hers", "its", "their", "theirs", "our", "ours"})
RELATIVE_PRONOUNS = frozenset({"who", "whom", "whose", "which", "that"})
REFLEXIVE_PRONOUNS = frozenset({"himself", "herself", "itself", "themselves"})
PRONOUNS = PERSONAL_PRONOUNS | POSSESSIVE_PRONOUNS | RELATIVE_PRONOUNS | REFLEXIVE_PRONOUNS
ARTICLES = frozenset({"the", "a", "an"})
DEMONSTRATIVES = frozenset({"this", "these", "that", "those"})

# WebNLG's published form counts leave out "us" and "their", although its pronoun scores count them.
WEBNLG_PRONOUNS = (PERSONAL_PRONOUNS | POSSESSIVE_PRONOUNS) - {"us", "their"}


def referential_type(expression: str) -> RefType:
    """Guess GREC's type from the words alone: "the river" is common, and "the Nile" a name."""
    words = expression.split()
    if not words:
        return "empty"
    if all(word.lower() in PRONOUNS for word in words):
        return "pronoun"
    if words[0].lower() in ARTICLES | DEMONSTRATIVES:
        heads = [word for word in words[1:] if word not in REFLEXIVE_PRONOUNS]
        named = any(word[0].isupper() for word in heads[-1:]) or ("of" in heads and heads[0][0].isupper())
        return "name" if named else "common"
    return "name"


def referential_form(expression: str) -> Form:
    """WebNLG's form, by the rule that gives its published counts."""
    words = expression.lower().split()
    if " ".join(words) in WEBNLG_PRONOUNS:
        return "pronoun"
    if words and words[0] in ARTICLES:
        return "description"
    if words and words[0] in DEMONSTRATIVES:
        return "demonstrative"
    return "name"
