from pathlib import Path

from annotate.models import Project

DEFAULT_GUIDELINES = Path(__file__).with_name("guidelines.md").read_text(encoding="utf-8")


def guidelines_of(project: Project) -> str:
    return project.guidelines or DEFAULT_GUIDELINES


def set_guidelines(project: Project, markdown: str) -> None:
    """Blank guidelines, or the default ones unchanged, follow the default from then on."""
    markdown = markdown.replace("\r\n", "\n").strip()
    project.guidelines = "" if markdown == DEFAULT_GUIDELINES.strip() else markdown
    project.save(update_fields=["guidelines"])
