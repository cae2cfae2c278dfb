"""CPU time for one text of 200 mentions and for one of 2,000. Cost should grow in step with the mentions.

python benchmarks/mentions.py [CASE…]
"""

import argparse
import gc
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path

from served.regweb_side import open_installation

from reg_core.corpus import ROLES, Entity, Mention, Text

SIZES = (200, 2_000)
REPEATS = 3

Work = Callable[[], object]

_slugs = (f"project-{number}" for number in count())


def long_text(mentions: int, language: str = "") -> Text:
    """Every other sentence is about the main subject. Each ten bring a new entity, and drop one subject."""
    entities = [Entity(f"e{number}", f"Mira Voss{number}") for number in range(mentions // 10 + 1)]
    body, marks = "", []
    for number in range(mentions):
        entity = entities[number // 10 + 1 if number % 2 else 0]
        words, kind = ("", "empty") if number % 10 == 8 else ("She", "pronoun") if number % 3 else (entity.name, "name")
        marks.append(Mention(len(body), len(body) + len(words), ROLES[0], kind, entity.id))
        body += f"{words} drew ferns in year {number}. " if words else f"Drew ferns in year {number}. "
    return Text(
        "long", entities[0].name, body.strip(), "person", tuple(marks), language=language, entities=(*entities,)
    )


def project_with(*texts: Text):
    from annotate.base.projects.services import create_project
    from annotate.corpus.importing import import_texts

    project = create_project(next(_slugs))
    import_texts(project, texts)
    return project


def slots(mentions: int, language: str = "") -> Work:
    from reg_core.evaluation import text_examples

    text = long_text(mentions, language)
    return lambda: text_examples([text], options=True)


def uploaded_run(mentions: int) -> Work:
    from experiments.systems.outputs.reading import Answer
    from experiments.systems.outputs.uploading import Upload, add_output

    project = project_with(replace(long_text(mentions), split="test"))
    answers = [Answer("she", line=str(line + 1)) for line in range(mentions)]
    return lambda: add_output(project, Upload("mine", "test", overwrite=True), answers)


def scores(mentions: int) -> Work:
    from experiments.systems.comparing.scores import Comparison
    from experiments.systems.selections import find_selection

    run, _ = uploaded_run(mentions)()
    return Comparison(run.project, [run], find_selection(run.project, "test")).build


def reading(mentions: int, format: str) -> Work:
    """One long sentence, in which each mention has two words and belongs to one of seven chains."""
    from reg_core.formats import load_texts

    body, files = "Her aunt " * mentions, {}
    pairs = [(number, 9 * number, number % 7 + 1) for number in range(mentions)]
    if format == "corefud":
        lines = []
        for number, _, chain in pairs:
            first, last = 2 * number + 1, 2 * number + 2
            lines += [
                f"{first}-{last} Heraunt _ _ _ _ _ _ _ _",
                f"{first} Her _ PRON _ _ {last} det _ Entity=(e{chain}",
            ]
            lines += [f"{last} aunt _ NOUN _ _ 0 nsubj _ Entity=e{chain})"]
        files["a.conllu"] = [line.replace(" ", "\t") for line in lines]
    elif format == "conll-2012":
        files["a.conll"] = [f"a 0 0 Her ({chain}\na 0 1 aunt {chain})" for _, _, chain in pairs]
    elif format == "webanno":
        files["a.tsv"] = ["#FORMAT=WebAnno TSV 3.3", "#T_CH=Link|referenceRelation|referenceType"]
        for number, start, chain in pairs:
            for word, edges in (("Her", f"{start}-{start + 3}"), ("aunt", f"{start + 4}-{start + 8}")):
                files["a.tsv"].append(f"1-1\t{edges}\t{word}\t*->{chain}-{number}\t*[{chain}]")
    else:
        spans = [f"T{number}\tMarkable {start} {start + 8}\tHer aunt" for number, start, _ in pairs]
        links = [f"R{number}\tCoref Arg1:T{number} Arg2:T{number - 7}" for number in range(7, mentions)]
        files = {"a.txt": [body], "a.ann": spans + links}
    folder = tempfile.TemporaryDirectory()
    for name, lines in files.items():
        Path(folder.name, name).write_text("\n".join(lines), encoding="utf-8")
    assert len(load_texts(folder.name)[0].mentions) == mentions
    return lambda: load_texts(folder.name)


def corefud_both_ways(mentions: int) -> Work:
    from reg_core.formats import load_texts, write_texts

    text, folder = long_text(mentions), tempfile.TemporaryDirectory()
    return lambda: (write_texts([text], path := Path(folder.name, "a.conllu")), load_texts(path))


def annotated_twice(mentions: int) -> list[Text]:
    """The second annotator has other ids, and slips on some spans, roles and entities."""
    text = long_text(mentions)
    marks = [
        replace(
            mark,
            end=mark.end + len(" drew") * (number % 7 == 0 and not mark.is_empty),
            role=ROLES[number % 11 == 0],
            entity="own-" + text.mentions[number - 10 * (number % 13 == 0)].entity,
        )
        for number, mark in enumerate(text.mentions)
    ]
    entities = tuple(replace(entity, id=f"own-{entity.id}") for entity in text.entities)
    return [replace(text, annotator="ann"), replace(text, annotator="bob", mentions=tuple(marks), entities=entities)]


def agreement(mentions: int) -> Work:
    from annotate.review.agreement import ProjectSource

    return ProjectSource(project_with(*annotated_twice(mentions), long_text(mentions))).build


def review(mentions: int) -> Work:
    from annotate.review.api import review_record
    from annotate.review.material import material_of

    document = project_with(*annotated_twice(mentions)).documents.get()
    return lambda: review_record(document, material_of(document))


def correction(mentions: int) -> Work:
    from reg_core.edits import Edit

    text = long_text(mentions)
    spans = [(mark.start, mark.end) for mark in text.mentions]
    return lambda: Edit(text.body, text.body.replace("ferns", "mosses")).all_moved(spans)


# Each prepares its input for a number of mentions, and gives the work that is timed.
CASES: dict[str, Callable[[int], Work]] = {
    "slots": slots,
    "slots-czech": lambda mentions: slots(mentions, "cs"),
    "uploaded-run": uploaded_run,
    "scores": scores,
    "agreement": agreement,
    "review": review,
    "correction": correction,
    **{name: partial(reading, format=name) for name in ("corefud", "conll-2012", "webanno", "brat")},
    "corefud-export": corefud_both_ways,
}


def seconds(work: Work) -> float:
    times = []
    for _ in range(REPEATS):
        gc.collect()
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(CASES))
    names = parser.parse_args().cases or CASES
    with tempfile.TemporaryDirectory() as home:
        open_installation(Path(home), "")
        print(f"{'CPU seconds':16}{SIZES[0]:>10,}{SIZES[1]:>10,}     ratio")
        for name in names:
            small, large = (seconds(CASES[name](size)) for size in SIZES)
            print(f"{name:16}{small:10.4f}{large:10.4f}{large / small:10.1f}")


if __name__ == "__main__":
    main()
