"""ProfileREG's examples a second, training and decoding, by the fast and the plain path, on one thread and on two.

python benchmarks/neural_speed.py WEBNLG_FOLDER
"""

import argparse
import resource
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import cycle
from pathlib import Path
from typing import TypeVar

import torch

from reg_core.evaluation import load_examples
from reg_core.neural import training
from reg_core.neural.profilereg import ProfileREG
from reg_core.neural.profilereg.inputs import Reader
from reg_core.neural.profilereg.reference import plain_decode, plain_loss
from reg_core.neural.settings import PAPER
from reg_core.slots import Example, Slot

Unit = TypeVar("Unit")

# Everything that the defaults shorten or shrink, as the paper has it.
FULL_SIZE = {name: PAPER[name] for name in ("context_words", "mention_words", "profile_words", "character_size")}


class Bench:
    def __init__(self, train: Sequence[Example], dev: Sequence[Example], **settings: object) -> None:
        self.train, self.slots = train, [example.slot for example in dev]
        self.system = ProfileREG(device="cpu", **settings)
        self.course = self.system.prepare(train)
        self.state = training.start_training(self.system.network, self.system.settings)
        self.batches = cycle(training.epoch_batches(self.course, self.system.settings, 0))
        self.reader = Reader(self.system.vocabulary, self.system.settings)

    def train_fast(self, batch: Sequence[int]) -> int:
        self.system.network.train()
        self._update(self.course.loss(batch))
        return len(batch)

    def train_plain(self, batch: Sequence[int]) -> int:
        self.system.network.eval()
        items = [self.reader.item(self.train[index].slot) for index in batch]
        targets = [
            self.reader.target(self.train[index].answer, item.profile) for index, item in zip(batch, items, strict=True)
        ]
        self._update(plain_loss(self.system.network, items, targets))
        return len(batch)

    def decode_fast(self, slots: Sequence[Slot]) -> int:
        return len(self.system.predict(slots))

    @torch.no_grad()
    def decode_plain(self, slot: Slot) -> int:
        plain_decode(self.system.network.eval(), self.reader.item(slot))
        return 1

    def _update(self, loss: torch.Tensor) -> None:
        training.update(self.state, loss, self.system.settings.learning_rate, self.system.settings)


def rate(work: Callable[[Unit], int], units: Iterable[Unit], clock: Callable[[], float], seconds: float) -> float:
    start, done = clock(), 0
    for unit in units:
        done += work(unit)
        if clock() - start > seconds:
            break
    return done / (clock() - start)


def measure(bench: Bench, label: str, plain: bool, clock: Callable[[], float]) -> Iterator[str]:
    for threads in (1, 2) if clock is time.perf_counter else (1,):
        torch.set_num_threads(threads)
        # Untimed training warms the kernels for this thread count, and teaches the decoder when to stop.
        rate(bench.train_fast, bench.batches, clock, 10)
        trained = rate(bench.train_fast, bench.batches, clock, 10)
        yield row(f"fast{label}", threads, trained, rate(bench.decode_fast, [bench.slots], clock, 0))
        if plain:
            trained = rate(bench.train_plain, bench.batches, clock, 2)
            yield row(f"plain{label}", threads, trained, rate(bench.decode_plain, bench.slots[::20], clock, 2))


def row(path: str, threads: int, trained: float, decoded: float) -> str:
    return f"{path:<18}{threads:>8}{trained:>12,.0f}{decoded:>12,.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="a folder made by `regweb fetch webnlg`")
    parser.add_argument("--cpu-time", action="store_true", help="for a busy machine: one thread, timed by its CPU time")
    arguments = parser.parse_args()
    clock = time.process_time if arguments.cpu_time else time.perf_counter
    train, dev = (load_examples(arguments.data / split) for split in ("train", "dev"))

    print(f"{'path':<18}{'threads':>8}{'training':>12}{'decoding':>12}   (examples a second, batch 64)")
    for label, settings in (("", {}), (", full size", FULL_SIZE)):
        for line in measure(Bench(train, dev, **settings), label, not settings, clock):
            print(line, flush=True)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(f"peak memory: {peak / 1e9:.2f} GB")


if __name__ == "__main__":
    main()
