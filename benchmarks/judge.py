"""A language model takes NeuralREG's human evaluation as a judge, and is set beside that study's 60 participants.

    python benchmarks/judge.py data/ratings http://localhost:8080/v1 MODEL [MAX_TOKENS]

The folder holds passages.csv (item, system, text, source) and neuralreg-2018.csv (participant, text, system, fluency,
grammar, clarity), made from humaneval/ of the repository ThiagoCF05/NeuralREG. The study and the replies are kept in
REGWEB_HOME, so a second run pays for nothing twice.
"""

import json
import os
import sys
from pathlib import Path

import pandas as pd

from reg_core.chat.servers import server_at
from reg_core.report import render
from reg_core.stats import judge_report
from regweb.database import open_database

SLUG = "neuralreg-ratings"
SCALES = ["Fluency", "Grammar", "Clarity"]


def judge_rows(passages, url, model, max_tokens):
    """It takes a rating study as it would in the app, with this process as the worker."""
    os.environ["REGWEB_LLM_SERVERS"] = json.dumps({"own": {"url": url, "key": server_at(url).key}})
    open_database()
    from annotate.base.jobs.running import run_job
    from annotate.base.projects.services import create_project
    from experiments.design.table import TableFile
    from experiments.judges.answers import OWN_HEADER, own_rows
    from experiments.judges.services import start_judging
    from experiments.models import Judge, Study
    from experiments.studies.services import create_study, open_study

    if not Study.objects.filter(slug=SLUG).exists():
        design = {"slug": SLUG, "kind": "rating", "scales": SCALES, "passages": TableFile(passages, "utf-8")}
        open_study(create_study(design, create_project(f"{SLUG}-texts")))
    study = Study.objects.get(slug=SLUG)
    job = start_judging(Judge(study=study, url=url, model=model, max_tokens=max_tokens, parallel=1), None)
    run_job(job.pk)
    job.refresh_from_db()
    if job.state != "done":
        sys.exit(job.summary)
    print(job.summary)
    return pd.DataFrame(own_rows(study.judges.get(model=model)), columns=OWN_HEADER)


def people_rows(path):
    ratings = pd.read_csv(path, dtype=str).rename(columns={"participant": "rater"} | {s.lower(): s for s in SCALES})
    return ratings.melt(["rater", "text", "system"], SCALES, "scale", "label").assign(kind="human")


def main(folder, url, model, max_tokens=16):
    judged = judge_rows((Path(folder) / "passages.csv").read_bytes(), url, model, int(max_tokens))
    print(pd.crosstab(judged["scale"], judged["label"].replace("", "no answer")), end="\n\n")
    people = people_rows(Path(folder) / "neuralreg-2018.csv")
    rows = pd.concat([people, judged[people.columns]], ignore_index=True)
    rows["item"] = rows["text"] + ": " + rows["system"] + ": " + rows["scale"]
    print(render(judge_report(rows, judged["rater"][0], level="ordinal"), "text").decode())


if __name__ == "__main__":
    main(*sys.argv[1:])
