"""The catalogues in experiments/locale. `python -m experiments.phrases.catalogues` brings them up to date.

It does the work of `makemessages` and `compilemessages`, which know nothing of `say` and need GNU gettext.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import polib

from experiments.phrases.languages import TRANSLATED

ROOT = Path(__file__).parents[2]
LOCALE = ROOT / "experiments" / "locale"
TEMPLATE = LOCALE / "django.pot"
LANGUAGES = [code for code in TRANSLATED if code != "en"]

_DEFAULT = "A default that a study stores."
_TAG = re.compile(r'\{% say "([^"]+)"')
_HEADER = """\
What participants read, in {name}. Model-translated: a language model wrote it, and no native speaker has checked it.
Keep each {{placeholder}}, and the bars and Markdown of a default. docs/architecture.md says how to compile a change."""


@cache
def phrase_files() -> dict[str, list[str]]:
    """Every phrase that can be reworded, with the files that say it."""
    entries = (entry for entry in polib.pofile(str(TEMPLATE)) if entry.comment != _DEFAULT)
    return {entry.msgid: [file for file, _ in entry.occurrences] for entry in entries}


def extracted() -> polib.POFile:
    """The template, as a checkout's source has it now."""
    files: dict[str, dict[str, None]] = defaultdict(dict)
    phrases = set()
    for path in [*sorted(ROOT.glob("templates/**/*.html")), *sorted(ROOT.glob("experiments/**/*.py"))]:
        for english, is_phrase in _marked(path):
            files[english][path.relative_to(ROOT).as_posix()] = None
            if is_phrase:
                phrases.add(english)
    template = polib.POFile(wrapwidth=0)
    template.metadata = {"Content-Type": "text/plain; charset=UTF-8"}
    for english, places in files.items():
        comment = "" if english in phrases else _DEFAULT
        template.append(polib.POEntry(msgid=english, comment=comment, occurrences=[(file, "") for file in places]))
    return template


def catalogue_path(language: str) -> Path:
    return LOCALE / language / "LC_MESSAGES" / "django.po"


def update() -> None:
    template = extracted()
    template.save(str(TEMPLATE), newline="\n")
    for language in LANGUAGES:
        path = catalogue_path(language)
        known = {entry.msgid: entry.msgstr for entry in polib.pofile(str(path))} if path.exists() else {}
        catalogue = polib.POFile(wrapwidth=0)
        catalogue.header = _HEADER.format(name=TRANSLATED[language])
        catalogue.metadata = {"Language": language, **template.metadata}
        catalogue.extend(polib.POEntry(msgid=entry.msgid, msgstr=known.get(entry.msgid, "")) for entry in template)
        path.parent.mkdir(parents=True, exist_ok=True)
        catalogue.save(str(path), newline="\n")
        catalogue.save_as_mofile(str(path.with_suffix(".mo")))
        print(f"{path.relative_to(ROOT)}: {len(catalogue.untranslated_entries())} to translate")


def _marked(path: Path) -> Iterator[tuple[str, bool]]:
    """Each marked string, and whether it is a phrase."""
    source = path.read_text("utf-8")
    if path.suffix == ".html":
        yield from ((english, True) for english in _TAG.findall(source))
    elif "experiments.phrases" in source or "gettext_noop" in source:
        calls = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call))
        for call in sorted(calls, key=lambda node: (node.lineno, node.col_offset)):
            match call:
                case ast.Call(ast.Name("say" | "phrase" | "gettext_noop" as marker), [ast.Constant(str(english))]):
                    yield english, marker != "gettext_noop"


if __name__ == "__main__":
    update()
