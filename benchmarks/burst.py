"""A paid crowd arriving at once, while a researcher reloads Results every second.

python benchmarks/burst.py GREC_FOLDER [--database URL] [--people 1000 --per-item 30] [--kind rating]
python benchmarks/burst.py GREC_FOLDER --database URL --scale-out

300 people open a study's link within ten seconds. Each thinks for 2 to 6 s on every page, and saves drafts as the page
does. In the choice study they answer three real texts. In the rating study they rate 24, from a Latin square of four
conditions. At the end, the quotas and every acknowledged answer are checked in the database.

--scale-out puts two servers and a worker behind Caddy, which must be on PATH, and kills one server at the peak.
"""

import argparse
import asyncio
import random
import resource
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

from served import regweb_side
from served.cluster import cluster
from served.crowd import DRAFT_PAUSE_SECONDS, Browser, Site, take_part, watch_results
from served.loopback import HOST

from reg_core.formats import load_texts

if TYPE_CHECKING:
    from experiments.models import Study

TEXTS = 100
PER_PARTICIPANT = 3
RATED = 24
CONDITIONS = "abcd"
LONGEST_SECONDS = 600
STEPS = ("open the link", "consent", "start", "draft", "answer", "Results")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="a folder that holds test/")
    parser.add_argument("--database", default="", help="an empty PostgreSQL database; by default, SQLite")
    parser.add_argument("--scale-out", action="store_true", help="two servers behind Caddy, of which one is killed")
    parser.add_argument("--kind", choices=["choice", "rating"], default="choice")
    parser.add_argument("--people", type=int, default=300)
    parser.add_argument("--per-item", type=int, default=9, help="of the choice study; 9 needs 300 people")
    parser.add_argument("--seconds", type=float, default=10, help="within which they all arrive")
    parser.add_argument("--draft-pause", type=float, default=DRAFT_PAUSE_SECONDS, help="0 saves one at every gap")
    arguments = parser.parse_args()
    if arguments.scale_out and not arguments.database:
        parser.error("--scale-out needs --database")
    with tempfile.TemporaryDirectory() as scratch:
        regweb_side.open_installation(Path(scratch), arguments.database)
        study = _open_study(arguments)
        if arguments.scale_out:
            with cluster(Path(scratch), kill_after=arguments.seconds + 2) as site:
                _burst(site, study, arguments)
        else:
            with regweb_side.serve(Path(scratch)) as port:
                _burst(Site(f"http://{HOST}:{port}"), study, arguments)


def _open_study(arguments: argparse.Namespace) -> "Study":
    from annotate.base.projects.services import change_settings, create_project, free_slug
    from annotate.corpus.importing import import_texts
    from experiments.studies.services import create_study, open_study

    project = create_project(free_slug("burst"))
    change_settings(project, simulated=True)
    texts = list(load_texts(arguments.data / "test"))
    import_texts(project, texts)
    settings = {
        "slug": f"{project.slug}-study",
        "kind": arguments.kind,
        "recruitment": "prolific",
        "on_completed": "OK",
    }
    if arguments.kind == "choice":
        settings |= {"sample": TEXTS, "per_item": arguments.per_item, "per_participant": PER_PARTICIPANT}
    else:
        table = [
            {"item": text.id, "condition": name, "text": f"({name}) {text.body}"}
            for text in texts[:RATED]
            for name in CONDITIONS
        ]
        settings |= {"passages": table, "factors": ["condition"], "participants": arguments.people}
    study = create_study(settings, project)
    open_study(study)
    return study


def _researcher(site: Site, study: "Study") -> Browser:
    from django.conf import settings
    from django.test import Client

    from annotate.base.accounts.operator import admit

    client = Client()
    researcher = admit(f"{study.project.slug}-researcher", study.project, "researcher")
    client.force_login(researcher, settings.AUTHENTICATION_BACKENDS[-1])
    cookie = f"{settings.SESSION_COOKIE_NAME}={client.cookies[settings.SESSION_COOKIE_NAME].value}"
    return Browser(site, f"{study.get_absolute_url()}results/", cookie)


async def _crowd(site: Site, slug: str, researcher: Browser, arguments: argparse.Namespace) -> list[tuple[str, int]]:
    async def person(number: int) -> tuple[str, int]:
        rng = random.Random(number)
        link, delay = f"/s/{slug}/?PROLIFIC_PID=p{number}", rng.uniform(0, arguments.seconds)
        return await take_part(site, link, delay, arguments.draft_pause, rng)

    async with asyncio.timeout(arguments.seconds + LONGEST_SECONDS), asyncio.TaskGroup() as tasks:
        watching = tasks.create_task(watch_results(researcher))
        people = await asyncio.gather(*map(person, range(arguments.people)))
        watching.cancel()
    return people


def _burst(site: Site, study: "Study", arguments: argparse.Namespace) -> None:
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))  # now, so that the server does not inherit it
    researcher = _researcher(site, study)
    print("The crowd is arriving.", flush=True)
    began, cpu_before = time.monotonic(), time.process_time()
    people = asyncio.run(_crowd(site, study.slug, researcher, arguments))
    seconds, cpu = time.monotonic() - began, time.process_time() - cpu_before
    print(f"It took {seconds:.0f} s, and the clients used {cpu:.1f} s of CPU.")
    print(f"{'milliseconds':16}{'times':>8}{'median':>8}{'95th':>8}{'longest':>8}")
    for step in STEPS:
        waits = site.waits[step]
        figures = (len(waits.milliseconds), waits.median, waits.percentile(95), waits.percentile(100))
        print(f"{step:16}" + "".join(f"{figure:8,.0f}" for figure in figures))
    print("Requests that failed and were sent again:", dict(site.failures) or "none")
    for (outcome, answers), times in Counter(people).most_common():
        print(f"{times} people ended as “{outcome}” with {answers} answers.")
    _check(study, {f"p{number}": answers for number, (_, answers) in enumerate(people) if answers})


def _check(study: "Study", acknowledged: dict[str, int]) -> None:
    from experiments.studies.planning import plan_of
    from experiments.studies.selectors import answered_trials, counted_trials

    stored = Counter(answered_trials(study).values_list("participant__platform_id", flat=True))
    counted = Counter(counted_trials(study).values_list("stimulus", flat=True))
    quota = study.wanted_participants / len(CONDITIONS) if study.has_lists else study.per_item
    at_quota = sum(answers == quota for answers in counted.values())
    items = study.stimuli.count()
    print(f"{stored.total()} answers are stored, and {at_quota} of {items} items have exactly their quota.")
    print(f"{len(stored)} people are to be paid, where the plan said {plan_of(study).participants}.")
    if stored != acknowledged or max(counted.values()) >= quota + 1:
        raise SystemExit("The stored answers are not those that were acknowledged, or an item is over its quota.")


if __name__ == "__main__":
    main()
