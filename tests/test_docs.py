"""The docs name every command, setting and API route, and their links lead somewhere."""

import re
from pathlib import Path

import typer
from drf_spectacular.generators import SchemaGenerator

from regweb.cli import app

ROOT = Path(__file__).parents[1]
PAGES = {path: path.read_text("utf-8") for path in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]}


def page(name):
    return PAGES[ROOT / "docs" / f"{name}.md"]


def commands(group, prefix="regweb"):
    for name, command in group.commands.items():
        yield from commands(command, f"{prefix} {name}") if hasattr(command, "commands") else [f"{prefix} {name}"]


def anchors(text):
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in re.findall(r"(?m)^#+ (.*)", text)}


def test_every_command_is_in_the_reference():
    assert [name for name in commands(typer.main.get_command(app)) if f"`{name}" not in page("reference")] == []


def test_every_environment_variable_is_on_the_hosting_page():
    source = "".join(path.read_text("utf-8") for path in (ROOT / "regweb").rglob("*.py"))
    variables = set(re.findall(r'"(REGWEB_\w+|DATABASE_URL)"', source))
    assert len(variables) > 5
    assert {name for name in variables if f"`{name}`" not in page("hosting")} == set()


def test_every_api_route_is_documented():
    documented = re.sub(r"\b[A-Z]{2,}(?=/)", "{}", page("reference"))
    paths = [re.sub(r"{\w+}", "{}", path) for path in SchemaGenerator().get_schema(public=True)["paths"]]
    routes = [path.removeprefix("/api/v1/").removeprefix("projects/{}/") for path in paths]
    assert [route for route in routes if f"{route}`" not in documented] == []


def test_the_readme_lists_every_page_and_every_link_works():
    assert [
        path.name for path in (ROOT / "docs").glob("*.md") if f"(docs/{path.name})" not in PAGES[ROOT / "README.md"]
    ] == []
    for path, text in PAGES.items():
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
            target = (path.parent / file).resolve() if file else path
            assert target.exists(), f"{path.name} links to {file}"
            assert not anchor or anchor in anchors(PAGES[target]), f"{path.name} links to {file}#{anchor}"
