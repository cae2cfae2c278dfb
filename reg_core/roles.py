"""The grammatical roles of a reference, with their keys, looks and names in other formats."""

from collections.abc import Iterable
from dataclasses import dataclass
from string import ascii_lowercase

import regex

from reg_core.errors import InputError

Role = str  # one of `ROLES`, or a role that a project has added

SUBJECT: Role = "subject"
OBJECT: Role = "object"
POSSESSIVE: Role = "possessive"
OTHER: Role = "other"  # the added role that readers give a reference which has none of the three
UNKNOWN: Role = "unknown"  # of a mark whose file gave it no role, until someone does; systems see no role there

MAX_ADDED_ROLES = 10
_ROLE_NAME = regex.compile(r"\p{L}[\p{L}\p{M}\d-]{0,29}")
_RESERVED_NAMES = ("all", "none", "empty")  # rows and columns of the agreement tables


@dataclass(frozen=True, slots=True)
class RoleDefinition:
    name: Role
    key: str = ""  # marks the selection in the workbench, and stands for the role in "[s She] left"
    style: str = "added-role"  # the class in site.css that gives its colour and its line
    syncat: str = ""  # GREC's SYNCAT
    case: str = ""  # GREC's CASE, for a pronoun
    labels: tuple[str, ...] = ()  # what users of other annotation tools call it
    relations: tuple[str, ...] = ()  # Universal Dependencies' relations

    @property
    def label(self) -> str:
        return "No role" if self.name == UNKNOWN else self.name.capitalize()


_STANDARD = {
    definition.name: definition
    for definition in (
        RoleDefinition(SUBJECT, "s", "subject", "np-subj", "nominative", ("subj", "sbj"), ("nsubj", "csubj")),
        RoleDefinition(OBJECT, "o", "object", "np-obj", "accusative", ("obj",), ("obj", "iobj", "obl")),
        RoleDefinition(
            POSSESSIVE,
            "p",
            "possessive",
            "subj-det",
            "genitive",
            ("poss", "subject-determiner"),
            ("nmod:poss", "det:poss"),
        ),
    )
}
ROLES: tuple[Role, ...] = tuple(_STANDARD)


def role_definition(role: Role) -> RoleDefinition:
    return _STANDARD.get(role) or RoleDefinition(
        role, style="no-role" if role == UNKNOWN else "added-role", syncat=role
    )


def role_definitions(added: Iterable[Role] = (), taken_keys: str = "") -> list[RoleDefinition]:
    """The three roles, then the added ones. Each of those gets the first free letter of its name as its key."""
    definitions = list(_STANDARD.values())
    for role in added:
        taken = {*taken_keys.lower(), *(definition.key for definition in definitions)}
        free = (letter for letter in role + ascii_lowercase if letter in ascii_lowercase and letter not in taken)
        definitions.append(RoleDefinition(role, next(free, ""), syncat=role))
    return definitions


def roles_in(used: Iterable[Role | None]) -> tuple[Role, ...]:
    """The three roles, then the added ones among `used`, in alphabetical order. Tables list roles this way."""
    return (*ROLES, *sorted({role for role in used if role and role not in _STANDARD}))


def role_labelled(label: str, added: Iterable[Role] = ()) -> Role | None:
    """The role that another tool's label stands for, such as "NP_SUBJ"."""
    word = "-".join(label.lower().replace("_", " ").split())
    for definition in _STANDARD.values():
        if word in (definition.name, definition.syncat, *definition.labels):
            return definition.name
    return word if word in added else None


def read_added_roles(names: object) -> tuple[Role, ...]:
    """Check the names of added roles. The three standard ones may be among them, and are passed over."""
    if not isinstance(names, list | tuple) or not all(isinstance(name, str) for name in names):
        raise InputError("the roles must be a list of names")
    added = tuple(name for name in dict.fromkeys(name.strip().lower() for name in names) if name not in _STANDARD)
    for name in added:
        if not _ROLE_NAME.fullmatch(name):
            raise InputError(f"{name[:40]!r} cannot name a role; use one word of up to 30 letters, digits and hyphens")
        if name in _RESERVED_NAMES or role_labelled(name):
            raise InputError(f"{name!r} cannot name a role, because it has another meaning in regweb")
    if len(added) > MAX_ADDED_ROLES:
        raise InputError(f"there are {len(added)} added roles, and the limit is {MAX_ADDED_ROLES}")
    return added
