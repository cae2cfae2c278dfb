"""Studies of every kind, with someone at every point of them, for `freeze_unfinished`."""

import zipfile
from datetime import UTC, datetime

from django.conf import settings

from annotate.models import Place
from experiments.coding.answers import coded_analysis, distinct_answers
from experiments.models import Participant
from experiments.studies.services import close_study, create_study, find_study, open_study, pause_study
from tests.support.chat_server import KEY, chat_server, completion
from tests.support.form_filler import Form, FormFiller

LONG_AGO, FAR_FUTURE = datetime(2020, 1, 1, tzinfo=UTC), datetime(2200, 1, 1, tzinfo=UTC)
STUDIES = "/p/sample/studies"
TEXTS = {"texts": ["ada-lovelace", "gregor-mendel", "danube"]}
SYSTEMS = {"systems": ["original", "frequent-s4"]}
PASSAGES = [
    {"item": name, "system": system, "text": f"{name} is a river. [[{words}]] rises.", "source": f"{name} | is | river"}
    for name in ("Arle", "Brue", "Cale")
    for system, words in [("pronoun", "It"), ("name", name), ("description", "The river")]
]
SHARED = {
    "project": "sample",
    "sample": "100%",
    "per_item": 10,
    "per_participant": 3,
    "comprehension_check": True,
    "comprehension_question": "Which is right? | Right | Wrong",
    "attention_checks": 1,
    "exclude_failed_checks": 1,
    "questions": ["Your age?", "Is English your own language? | Yes | No"],
    "on_completed": "FINISHED",
}
DESIGNS = {
    "choice": {"kind": "choice", "allow_other": True, **TEXTS},
    "production": {"kind": "production", **TEXTS},
    "preference": {"kind": "preference", "recruitment": "prolific", **TEXTS, **SYSTEMS},
    "rating": {"kind": "rating", "scales": ["Fluency", {"name": "Clarity", "points": 5}], **TEXTS, **SYSTEMS},
    "identification": {"kind": "identification", "systems": ["original", "onlyname"], "per_text": 1},
    "table": {"kind": "rating", "passages": PASSAGES, "scales": ["Fluency"], "highlight": True},
    "table-pairs": {"kind": "preference", "passages": PASSAGES},
}


def start_studies(researcher):
    """Return what each person's browser holds, and the outcome that they should come to."""
    with_entities = list(find_study("sample-identification").sampled.values_list("text_id", flat=True))
    people = []
    for name, design in DESIGNS.items():
        texts = {"texts": with_entities} if name == "identification" else {}
        study = create_study({"slug": f"going-{name}", **SHARED, **design, **texts})
        open_study(study)
        people += _people_at_every_point(study, researcher)
    people += _fill_up_and_stop()
    _correct_forms(researcher)
    _judge(researcher)
    Place.objects.filter(pool__study__slug__startswith="going-", state="held").update(expires_at=FAR_FUTURE)
    for person in people:
        if person["point"] == "with lapsed places":
            _participant(person["url"]).places.filter(state="held").update(expires_at=LONG_AGO)
    return people


def write_exports(installation, researcher, people, file):
    """Each study's answers, participants, settings and zip, and each judge's answers."""
    from experiments.results.exports import answers_csv, participants_csv
    from experiments.studies.settings import as_toml

    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as exports:
        for slug in sorted({person["study"] for person in people}):
            study = find_study(slug)
            exports.writestr(f"{slug}.answers.csv", "".join(answers_csv(study, True)))
            exports.writestr(f"{slug}.participants.csv", "".join(participants_csv(study, True)))
            exports.writestr(f"{slug}.toml", as_toml(study))
            for judge in study.judges.all():
                answers = researcher.get(f"{judge.get_absolute_url()}answers.csv").getvalue()
                exports.writestr(f"{slug}.judge.csv", answers)
        installation.output("report", "going-table", "--out", installation.home / "going-table.zip")
        exports.write(installation.home / "going-table.zip", "going-table.zip")


def _people_at_every_point(study, researcher):
    people = []

    def consent():
        number = len(people)
        query = f"?PROLIFIC_PID=person{number}" if study.recruitment == "prolific" else ""
        return FormFiller(f"/s/{study.slug}/{query}", number, ["it", "The one", "she"][number % 3]).answer()

    def keep(point, person, outcome="completed", **more):
        people.append(_browser(study, point, person, outcome) | more)

    keep("finished", consent().finish())
    keep("finished too", consent().finish())
    keep("on the instructions", consent())
    keep("after one wrong try", consent().answer(attentive=False))
    keep("screened out", consent().answer(2, attentive=False), "screened_out")
    keep("failed the attention check", consent().answer().finish(attentive=False), "failed_attention")
    keep("excluded", excluded := consent().finish())
    researcher.post(f"{STUDIES}/{study.slug}/participants/{_participant(excluded.url).pseudonym}/", {"reason": "A bot"})
    assert _participant(excluded.url).exclusion
    keep("on the closing questions", closing := consent().answer(4))
    assert Form(closing.page).values["step"] == "questions"
    keep("on the attention check", checked := consent().answer(2))
    assert "check" in Form(checked.page).choices
    keep("between trials", consent().answer(3))
    keep("with lapsed places", consent().answer(2))
    drafting = consent().answer()
    form = Form(drafting.page)
    first = next(iter(form.choices or form.boxes))
    draft = {first: drafting.filled()[first]}
    assert drafting.client.post(drafting.url, form.values | draft | {"draft": "1"}).status_code == 204
    keep("with a draft", drafting, draft=draft)
    return people


def _fill_up_and_stop():
    """Someone finds a study full, and others are on a page when theirs is paused or closed."""
    people = []
    for name, stop in [("full", None), ("paused", pause_study), ("closed", close_study)]:
        design = {"project": "sample", "kind": "choice", "per_item": 1, "per_participant": 3, "sample": "100%"}
        study = create_study({"slug": f"going-{name}", **design, **TEXTS})
        open_study(study)
        first, second = (FormFiller(f"/s/{study.slug}/").answer() for _ in range(2))
        first.answer(2)
        if stop:
            stop(study)
            people.append(_browser(study, f"in a {name} study", first, "completed"))
        else:
            people.append(_browser(study, "finished", first.finish(), "completed"))
            people.append(_browser(study, "found it full", second.finish(), "full"))
    return people


def _browser(study, point, person, outcome):
    assert person.outcome in ("", outcome), (point, person.outcome)
    return {
        "study": study.slug,
        "point": point,
        "url": person.url,
        "cookie": getattr(person.client.cookies.get("participant"), "value", ""),
        "pseudonym": _participant(person.url).pseudonym,
        "form": None if person.outcome else person.filled(),
        "outcome": outcome,
    }


def _participant(url):
    return Participant.objects.get(token=url.split("/")[-2])


def _correct_forms(researcher):
    study = find_study("going-production")
    typed = [coded for coded in distinct_answers(coded_analysis(study)) if coded.typed.words.lower() == "the one"]
    researcher.post(f"{STUDIES}/{study.slug}/coding/", {f"{coded.id} form": "name" for coded in typed[:2]})
    assert study.typed_answers.filter(settled__form="name").count() == 2


def _judge(researcher):
    """One reply of each judge cannot be read."""
    from annotate.base.jobs.running import run_job
    from annotate.models import Job

    with chat_server() as server:
        settings.LLM_SERVERS = {"local": {"url": server.url, "key": KEY, "models": [], "parallel": 1}}
        for slug, label in [("going-choice", "A"), ("going-preference", "B"), ("going-table", "3")]:
            server.answer = lambda body, label=label: completion(label)
            server.script = [None, completion("I would rather not say.")]
            researcher.post(f"{STUDIES}/{slug}/judges/?server=local&model=stand-in")
            run_job(Job.objects.latest("pk").pk)
            assert find_study(slug).judges.get().answers.filter(failure="").exists()
