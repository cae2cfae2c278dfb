"""Seeded 8:1:1 splits into train, dev and test. Each part keeps the order of the data."""

import random
import shutil
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal, TypeVar

from reg_core.corpus import SPLITS, Text, outermost
from reg_core.errors import InputError
from reg_core.evaluation.data import find_profiles
from reg_core.formats import load_texts, webnlg, write_texts

SplitBy = Literal["entity", "random", "mixed", "text"]
Item = TypeVar("Item")
Unit = TypeVar("Unit", str, int)


def split_rows(rows: Sequence[webnlg.Row], by: SplitBy, seed: int) -> dict[str, list[webnlg.Row]]:
    if by == "text":
        return _gather(rows, _deal([" ".join(row.words) for row in rows], seed))
    return _gather(rows, split_references([row.entity for row in rows], by, seed))


def split_references(entities: Sequence[str], by: SplitBy, seed: int) -> list[str]:
    """The part of each reference, given the entity of each."""
    if by == "mixed":
        parts = _mixed(entities, seed)
    else:
        parts = _deal(entities, seed) if by == "entity" else _deal(range(len(entities)), seed)
    _gather(entities, parts)  # refuses an empty part
    return parts


def split_texts(texts: Sequence[Text], by: SplitBy, seed: int) -> dict[str, list[Text]]:
    """A text stays whole, and by `entity` so do texts that share a title."""
    if by not in ("entity", "text"):
        raise InputError(f"a {by} split would cut texts apart, so it is for WebNLG's rows; split by text or by entity")
    parts = _deal([text.title if by == "entity" else text.id for text in texts], seed)
    return _gather([replace(text, split=part) for text, part in zip(texts, parts, strict=True)], parts)


def split_folder(source: Path, by: SplitBy, seed: int, out: Path, encoding: str = "utf-8") -> dict[str, int]:
    """Pool all that `source` holds, split it into `out`, and count the references in each part."""
    if out.resolve().is_relative_to(source.resolve()):
        raise InputError(f"{out} lies in the data that is being split: choose another folder")
    folders = [source / split for split in SPLITS if (source / split).is_dir()] or [source]
    ours = {*webnlg.FILES, webnlg.PASSAGE_FILE} if webnlg.is_webnlg(folders[0]) else {"texts.jsonl"}
    if others := [path for split in SPLITS for path in (out / split).glob("*") if path.name not in ours]:
        raise InputError(f"{out} already holds other data, such as {others[0]}: choose an empty folder")
    counts = {}
    if webnlg.is_webnlg(folders[0]):
        pooled = [row for folder in folders for row in webnlg.read_webnlg(folder, encoding)]
        for split, rows in split_rows(pooled, by, seed).items():
            webnlg.write_webnlg(rows, out / split)
            counts[split] = len(rows)
    else:
        for split, texts in split_texts(load_texts(folders, encoding=encoding), by, seed).items():
            (out / split).mkdir(parents=True, exist_ok=True)
            write_texts(texts, out / split / "texts.jsonl")
            counts[split] = sum(len(outermost(text.mentions)) for text in texts)
    if (profiles := find_profiles(source)) and profiles.resolve().parent != out.resolve():
        shutil.copyfile(profiles, out / webnlg.PROFILES_FILE)
    return counts


def _deal(units: Sequence[Unit], seed: int) -> list[str]:
    """The part of each item, where items of one unit stay together."""
    distinct = sorted(set(units))
    random.Random(seed).shuffle(distinct)
    count = len(distinct)
    dev_start, test_start = min(count * 8 // 10, count - 2), min(count * 9 // 10, count - 1)
    parts = {unit: SPLITS[(index >= dev_start) + (index >= test_start)] for index, unit in enumerate(distinct)}
    return [parts[unit] for unit in units]


def _mixed(entities: Sequence[str], seed: int) -> list[str]:
    """Dev and test each take a twentieth of the rows as whole entities, and as many rows of entities in train."""
    generator, sizes = random.Random(seed), Counter(entities)
    share = max(1, len(entities) // 20)
    unseen: dict[str, str] = {}
    room = {"test": share, "dev": share}
    for entity in generator.sample(sorted(sizes), len(sizes)):
        if part := next((part for part in room if sizes[entity] <= room[part]), None):
            unseen[entity] = part
            room[part] -= sizes[entity]
    parts = [unseen.get(entity, "train") for entity in entities]
    wanted = ["dev"] * share + ["test"] * share
    for index in generator.sample(range(len(entities)), len(entities)):
        if wanted and parts[index] == "train" and sizes[entities[index]] > 1:
            parts[index] = wanted.pop()
            sizes[entities[index]] -= 1
    return parts


def _gather(items: Sequence[Item], parts: Sequence[str]) -> dict[str, list[Item]]:
    gathered = {split: [item for item, part in zip(items, parts, strict=True) if part == split] for split in SPLITS}
    if not all(gathered.values()):
        raise InputError("there is too little data to fill train, dev and test with this kind of split")
    return gathered
