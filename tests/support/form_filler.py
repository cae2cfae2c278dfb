"""A participant who fills in whatever form the page holds, so that it outlives any release's field names."""

import re
from dataclasses import dataclass
from html import unescape
from html.parser import HTMLParser

from django.test import Client

MOST_PAGES = 30


@dataclass
class Option:
    value: str
    words: str = ""


class Form(HTMLParser):
    """The first form of a page: what it already holds, and what is left to choose or type."""

    def __init__(self, page):
        super().__init__()
        self.values, self.choices, self.boxes = {}, {}, []
        self._select = self._option = None
        self.feed(page.partition("</form>")[0])

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        name, kind, value = given.get("name"), given.get("type", "text"), given.get("value") or ""
        if tag == "select":
            self._select = name
        elif tag == "option" or kind == "radio":
            name = name or self._select
            self._option = Option(value)
            if value:
                self.choices.setdefault(name, []).append(self._option)
            if value and given.keys() & {"selected", "checked"}:
                self.values[name] = value
        elif tag == "button" and name:
            self.values.setdefault(name, value)
        elif tag in ("input", "textarea") and name:
            if kind == "text":
                self.boxes.append(name)
            if value and (kind != "checkbox" or "checked" in given):
                self.values[name] = value

    def handle_data(self, data):
        if self._option and data.strip():
            self._option.words, self._option = data.strip(), None


class FormFiller:
    """Takes the option at `pick`, wrapping round, and types `words`."""

    def __init__(self, url, pick=0, words="the one"):
        self.client, self.url, self.pick, self.words = Client(), url, pick, words
        self.reload()

    def reload(self):
        return self._arrive(self.client.get(self.url, follow=True))

    def send(self, form):
        return self._arrive(self.client.post(self.url, form, follow=True))

    def _arrive(self, response):
        assert response.status_code == 200
        self.url = response.redirect_chain[-1][0] if response.redirect_chain else self.url
        self.page = response.text
        return self

    @property
    def outcome(self):
        return "".join(re.findall(r'data-outcome="(\w+)"', self.page))

    def filled(self, attentive=True):
        form = Form(self.page)
        chosen = {name: options[self.pick % len(options)].value for name, options in form.choices.items()}
        instructed = re.search("choose “(.*?)” here", self.page)
        for name, options in form.choices.items():
            if right := {"check": instructed and unescape(instructed[1]), "comprehension": "Right"}.get(name):
                fitting = [each for each in options if (each.words == right) == attentive]
                chosen[name] = fitting[0].value
        return dict.fromkeys(form.boxes, self.words) | chosen | form.values

    def answer(self, pages=1, attentive=True):
        for _ in range(pages):
            self.send(self.filled(attentive))
        return self

    def finish(self, attentive=True):
        for _ in range(MOST_PAGES):
            if self.outcome:
                return self
            self.answer(attentive=attentive)
        raise AssertionError(f"the study never ended:\n{self.page}")
