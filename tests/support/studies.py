"""Studies on invented texts, and a visitor who fills in their pages over HTTP."""

import html
import re
from html.parser import HTMLParser
from urllib.parse import urlencode

from django.test import Client, RequestFactory

from annotate.corpus.importing import import_texts
from experiments.kinds import analysis_of
from experiments.models import Page
from experiments.studies.services import create_study, open_study
from regweb.quick_drafts import took_draft
from tests.support.texts import invented_texts

PAIR = {"kind": "preference", "systems": ["original", "onlyname"]}


def draft_study(project, corpus=6, /, **settings):
    """A choice study of a `corpus` of that many invented texts, unless the settings say otherwise."""
    if not project.documents.exists():
        import_texts(project, invented_texts(corpus))
    return create_study({"slug": "pilot", "kind": "choice", "project": project.slug, **settings})


def opened_study(project, corpus=6, /, **settings):
    study = draft_study(project, corpus, **settings)
    open_study(study)
    return study


def factorial(items=8, fillers=4, practice=2):
    """The rows of a 2×2 design."""
    rows = [
        {"item": f"i{n}", "form": form, "antecedent": antecedent, "text": f"[[{form}]] after a {antecedent}, {n}."}
        for n in range(items)
        for form in ("pronoun", "name")
        for antecedent in ("subject", "object")
    ]
    for purpose, number in (("filler", fillers), ("practice", practice)):
        rows += [{"item": f"{purpose[0]}{n}", "purpose": purpose, "text": f"[[It]] rained {n}."} for n in range(number)]
    return rows


def experiment(project, **settings):
    """An opened rating study of `factorial`, unless the settings say otherwise."""
    usual = {"slug": "pilot", "kind": "rating", "passages": factorial(), "factors": ["form", "antecedent"]}
    scales = {"scales": ["Fluency"]} if settings.get("kind", "rating") == "rating" else {}
    study = create_study(usual | scales | settings, project)
    open_study(study)
    return study


def trials():
    """Those that have been shown, in any study."""
    return Page.objects.filter(purpose__in=Page.TRIALS).exclude(shown_at=None).order_by("pk")


def listed(trial):
    return analysis_of(trial.participant.study).listed(trial.answer)


def person(study, **which):
    return study.participants.with_outcome().with_counts().get(**which)


def as_sent(form):
    """What a browser would send for the untouched form."""
    values = {field.name: field.value() for field in form}
    return {name: value for name, value in values.items() if value is not None and value is not False}


class _Fields(HTMLParser):
    def __init__(self):
        super().__init__()
        self.sent, self.select, self.reading = {}, None, None

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        name, kind = given.get("name"), given.get("type")
        if tag == "select":
            self.select = name
        elif tag == "option" and ("selected" in given or self.select not in self.sent):
            self.sent[self.select] = [given.get("value")]
            self.reading = None if "value" in given else self.select
        elif tag == "textarea":
            self.reading, self.sent[name] = name, [""]
        elif tag == "input" and name and kind != "file" and (kind not in ("checkbox", "radio") or "checked" in given):
            self.sent.setdefault(name, []).append(given.get("value", "on" if "checked" in given else ""))

    def handle_data(self, data):
        if self.reading:
            self.sent[self.reading] = [data.removeprefix("\n")]

    def handle_endtag(self, tag):
        self.reading = None


def fields_on(page):
    """What a browser would send for the page's untouched fields, the hidden ones too."""
    parser = _Fields()
    parser.feed(page.text)
    return parser.sent


def send_draft(url, fields):
    """Its status, as `regweb serve` takes it."""
    sent = (url, urlencode({"draft": "1"} | fields, doseq=True), "application/x-www-form-urlencoded")
    return 204 if took_draft(RequestFactory().post(*sent).environ) else Client().post(*sent).status_code


class Visitor:
    """Knows only what the pages say."""

    def __init__(self, study, query="", client=None, url=""):
        self.client, self.url = client or Client(), url or f"/s/{study.slug}/{query}"
        self.reload()

    def reload(self):
        return self._arrive(self.client.get(self.url, follow=True))

    def send(self, form):
        return self._arrive(self.client.post(self.url, form, follow=True))

    def _arrive(self, response):
        assert response.status_code == 200
        self.url = response.redirect_chain[-1][0] if response.redirect_chain else self.url
        self.response, self.page = response, response.content.decode()
        self.url = "".join(re.findall(r' action="(/s/[^"]+)"', self.page)) or self.url
        return self

    @property
    def hidden(self):
        """The hidden fields of the page's first form."""
        return dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', self.page.partition("</form>")[0]))

    @property
    def step(self):
        return self.outcome or self.hidden.get("step", "consent")

    @property
    def outcome(self):
        return "".join(re.findall(r'data-outcome="(\w+)"', self.page))

    @property
    def options(self):
        """For each drop-down, its values by their words."""
        return {
            name: {html.unescape(words): value for value, words in re.findall(r'value="(\w+)"[^>]*>([^<]*)', inner)}
            for name, inner in re.findall(r'<select id="([\w-]+)"(.*?)</select>', self.page, re.DOTALL)
        }

    @property
    def passages(self):
        found = re.findall(r'<p class="passage">(.*?)</p>', self.page, re.DOTALL)
        return [html.unescape(re.sub("</?mark>", "", passage)) for passage in found]

    def filled(self, side="left", attentive=True):
        """The trial's form, with the first option everywhere."""
        form = self.hidden | dict.fromkeys(self.options, "0") | ({"choice": side} if self.passages else {})
        if instructed := re.search("choose “(.*?)” here", self.page):
            found = re.findall(r'name="check" value="(\d+)"[^>]*> ([^<]*)', self.page)
            radios = {html.unescape(words): value for value, words in found}
            form["check"] = self.options.get("check", radios)[html.unescape(instructed[1])] if attentive else "0"
        return form

    def press(self, **fields):
        return self.send(self.hidden | fields)

    def start(self):
        return self.press().press()

    def answer(self, **how):
        return self.send(self.filled(**how))

    def finish(self, **how):
        while self.step == "trial":
            asked = self.hidden
            assert self.answer(**how).hidden != asked, "the answer was not taken"
        return self
