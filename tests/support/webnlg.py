"""A small invented corpus in WebNLG's layout, with each passage's rows out of order as they are in the real one."""

import json
import random

from reg_core.formats.webnlg import PROFILES_FILE, Row, write_webnlg

_PEOPLE = [f"{first}_{last}" for first in ("ada", "ines", "mira", "nora") for last in ("vale", "corvo", "quill", "ash")]
_TOWNS = ["orrin", "yarrel", "senn", "tolby", "marl", "keld", "wyre", "lune", "brede", "caldy"]
_WORK = ["drew ferns", "wrote plays", "built mills", "kept bees", "taught music"]


def write_corpus(folder, sizes=(24, 3, 6)):
    """Each passage has four references: a person by name, two towns, and the person as a pronoun."""
    generator = random.Random(1)
    for split, size in zip(("train", "dev", "test"), sizes, strict=True):
        rows = []
        for _ in range(size):
            person, (born, moved) = generator.choice(_PEOPLE), generator.sample(_TOWNS, 2)
            passage = f"{person} was born in {born} . {person} {generator.choice(_WORK)} in {moved} ."
            written = {0: _name(person), 4: _name(born), 6: "She", 10: _name(moved)}
            rows += [Row(tuple(passage.split()), at, written[at], written) for at in generator.sample([*written], 4)]
        write_webnlg(rows, folder / split)
        (folder / split / "passage.txt").unlink()
    profiles = {person: f"{_name(person)} was a writer . She travelled ." for person in _PEOPLE}
    profiles |= {town: f"{_name(town)} is a town ." for town in _TOWNS}
    (folder / PROFILES_FILE).write_text(json.dumps(profiles))
    return folder


def _name(entity):
    return entity.replace("_", " ").title()
