"""How well and how fast references are suggested on GREC, by exact span and role, zero-width marks included.

python benchmarks/detector.py GREC_FOLDER [--on dev]
"""

import argparse
import random
import time
from collections.abc import Sequence
from pathlib import Path

from reg_core.corpus import Text
from reg_core.formats import load_texts
from reg_core.forms import TYPES
from reg_core.systems.detector import Detector, suggest


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder that holds train/, dev/ and test/")
    parser.add_argument("--on", choices=("test", "dev"), default="test")
    arguments = parser.parse_args()
    train, scored = (load_texts(arguments.data / split) for split in ("train", arguments.on))
    print(f"{arguments.on}: {len(scored)} texts, {sum(len(text.mentions) for text in scored):,} references\n")
    print(f"{'':24}precision  recall     F1  {'  '.join(f'{kind:>7}' for kind in TYPES)}  ms a text  training")
    print(row("rules", scored, None))
    for size in (12, 100, len(train)):
        model, started = Detector(), time.process_time()
        model.fit(random.Random(1).sample(train, size))
        seconds = time.process_time() - started
        print(row(f"trained on {size:,} texts", scored, model), f"{seconds:7.1f} s")
    print("\nA type's column is the share of its gold references that were found. Times are CPU time.")


def row(name: str, texts: Sequence[Text], model: Detector | None) -> str:
    started = time.process_time()
    found = {(text.id, mention.key) for text in texts for mention in suggest(text, model)}
    milliseconds = 1000 * (time.process_time() - started) / len(texts)
    gold = {(text.id, mention.key): mention.type for text in texts for mention in text.mentions}
    right = len(found & gold.keys())
    by_type = [[mark in found for mark in gold if gold[mark] == kind] for kind in TYPES]
    recalls = "  ".join(f"{sum(hits) / len(hits):7.3f}" for hits in by_type)
    f1 = 2 * right / (len(found) + len(gold))
    return f"{name:24}{right / len(found):9.3f}  {right / len(gold):6.3f}  {f1:5.3f}  {recalls}  {milliseconds:9.1f}"


if __name__ == "__main__":
    main()
