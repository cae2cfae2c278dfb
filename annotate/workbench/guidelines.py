"""A project's way of marking: its guidelines, and the roles and keys that the marking pages are told of."""

import zlib
from pathlib import Path
from typing import Any

from annotate.base import handout
from annotate.models import Project
from reg_core.errors import InputError
from reg_core.roles import role_definitions

DEFAULT_GUIDELINES = Path(__file__).with_name("guidelines.md").read_text(encoding="utf-8")
_EVERY_ENTITY = Path(__file__).with_name("guidelines_every_entity.md").read_text(encoding="utf-8")
_COMMAND_KEYS = "abcdeghjkmnqrtuxyz"  # in templates/workbench/ and templates/review/


def scheme_context(project: Project) -> dict[str, Any]:
    return {"guidelines": guidelines_of(project), "roles": role_definitions(project.added_roles, _COMMAND_KEYS)}


def scheme_version(project: Project) -> int:
    """A number that changes with all that the workbench's page says about how to mark."""
    return zlib.crc32(" ".join([*project.roles, str(project.every_entity), guidelines_of(project)]).encode())


def guidelines_of(project: Project) -> str:
    return project.guidelines or _default_guidelines(project)


def guidelines_version(project: Project) -> str:
    return str(zlib.crc32(guidelines_of(project).encode()))


def set_guidelines(project: Project, markdown: str, version: str = "") -> None:
    """Give the `guidelines_version` that was edited, if any. Blank or default guidelines follow the default."""
    markdown = markdown.replace("\r\n", "\n").strip()
    if markdown == _default_guidelines(project).strip():
        markdown = ""
    with handout.locked(project.pool_id):
        project.refresh_from_db(fields=["guidelines"])
        if version not in ("", guidelines_version(project)) and markdown != project.guidelines:
            raise InputError("the guidelines changed after you opened them. Save again to replace those with yours")
        project.guidelines = markdown
        project.save(update_fields=["guidelines"])


def _default_guidelines(project: Project) -> str:
    """Only their opening paragraph depends on which entities are marked."""
    if not project.every_entity:
        return DEFAULT_GUIDELINES
    return _EVERY_ENTITY + "\n" + DEFAULT_GUIDELINES.partition("\n\n")[2]
