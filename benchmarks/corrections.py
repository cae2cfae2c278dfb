"""How many of GREC's marks outlast seeded corrections of their texts, beside a plain diff of the words.

python benchmarks/corrections.py GREC_FOLDER [--on dev]
"""

import argparse
import sys
import time
from collections import Counter
from difflib import SequenceMatcher
from pathlib import Path
from random import Random

from reg_core.edits import Edit
from reg_core.formats import load_texts
from reg_core.tokens import Span, tokenize

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.support.edits import EDITS, Draft

ROUNDS = 5


class WordDiff:
    """The peer: a mark moves with its words if Python's difflib finds them unchanged."""

    def __init__(self, old: str, new: str) -> None:
        before, after = tokenize(old), tokenize(new)
        words = [old[slice(*span)] for span in before], [new[slice(*span)] for span in after]
        blocks = SequenceMatcher(None, *words, autojunk=False).get_matching_blocks()
        pairs = [(before[a + step], after[b + step]) for a, b, size in blocks for step in range(size)]
        self.offsets = {at: at - one.start + other.start for one, other in pairs for at in range(*one)}

    def moved(self, start: int, end: int) -> Span | None:
        if start not in self.offsets or max(start, end - 1) not in self.offsets:
            return None
        return Span(self.offsets[start], self.offsets[max(start, end - 1)] + (end > start))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder that holds dev/ and test/")
    parser.add_argument("--on", choices=("test", "dev"), default="test")
    arguments = parser.parse_args()
    texts = load_texts(arguments.data / arguments.on)
    print(f"{arguments.on}: {len(texts)} texts, each edited {ROUNDS} times in each way\n")
    print(f"{'':20}{'marks':>7}{'kept':>9}{'misplaced':>11}{'difflib kept':>14}{'misplaced':>11}")
    for edit in EDITS:
        ours, peer = Counter[str](), Counter[str]()
        for text in texts:
            for seed in range(ROUNDS):
                edit(draft := Draft(text, Random(f"{text.id} {seed}"), texts))
                ours += draft.outcome()
                peer += draft.outcome(WordDiff)
        marks = ours["kept"] + ours["lost"]
        print(
            f"{edit.__name__.replace('_', ' '):20}{marks:7,}{ours['kept'] / marks:9.2%}{ours['misplaced']:11}"
            f"{peer['kept'] / marks:14.2%}{peer['misplaced']:11}"
        )
    body = "\n\n".join(text.body for text in texts)[:100_000]
    started = time.process_time()
    Edit(body, body.replace(" the ", " a "))
    print(f"\nChanges all through {len(body):,} characters take {time.process_time() - started:.2f} s of CPU time.")


if __name__ == "__main__":
    main()
