"""Users' text as HTML."""

from collections.abc import Iterator

from django import template
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe

from annotate.base.accounts.names import display_name
from annotate.base.forms import sentence
from annotate.base.markdown import render_markdown
from reg_core.corpus import Text
from reg_core.roles import role_definition

register = template.Library()
register.filter("markdown", render_markdown)
register.filter("display_name", display_name)
register.filter("sentence", sentence)


@register.filter
def marked(text: Text) -> SafeString:
    """The body with a <mark> for each mention, to go inside a `.passage`.

    Where there are several entities, the colour and a number tell them apart, and the line tells the role.
    """
    return mark_safe("".join(_pieces(text)))


@register.filter
def hue(number: int) -> str:
    """The class in site.css that colours the entity with this number."""
    return f"hue-{number % 6}"


def _pieces(text: Text) -> Iterator[str]:
    body, waiting = text.body, list(reversed(text.mentions))
    start, ends, entities = 0, [len(body)], text.entities_by_id()
    numbers = {key: number for number, key in enumerate(entities, 1)}
    while ends:
        if waiting and (waiting[-1].start < ends[-1] or len(ends) == 1):
            mention = waiting.pop()
            yield escape(body[start : mention.start])
            start = mention.start
            role, entity = role_definition(mention.role), entities[mention.entity]
            style, about, number = role.style, role.label.lower(), ""
            if len(entities) > 1:
                style, about = f"{style} {hue(numbers[entity.id])}", f"{about}: {entity.name}"
                number = format_html(' data-entity="{}"', numbers[entity.id])
            if mention.is_empty:
                yield format_html('<mark class="{} gap" title="non-realised {}"{}>∅</mark>', style, about, number)
            else:
                yield format_html('<mark class="{}" title="{}"{}>', style, about, number)
                ends.append(mention.end)
        else:
            yield escape(body[start : ends[-1]])
            start = ends.pop()
            yield "</mark>" if ends else ""
