"""ProfileREG's examples a second of CPU time on one thread, training and decoding.

python benchmarks/neural_speed.py WEBNLG_FOLDER
"""

import argparse
import resource
import sys
import time
from collections.abc import Sequence
from itertools import cycle
from pathlib import Path

import torch

from reg_core.evaluation import load_examples
from reg_core.neural import training
from reg_core.neural.profilereg import ProfileREG
from reg_core.neural.settings import PAPER
from reg_core.slots import Example

# Everything that the defaults shorten or shrink, as the paper has it.
FULL_SIZE = {name: PAPER[name] for name in ("context_words", "mention_words", "profile_words", "character_size")}
SECONDS = 10


def rates(system: ProfileREG, train: Sequence[Example], dev: Sequence[Example]) -> tuple[float, float]:
    training_set, settings = system.prepare(train), system.settings
    state = training.start_training(system.network, settings)
    batches = cycle(training.epoch_batches(training_set, settings, 0))

    def training_rate() -> float:
        start, done = time.process_time(), 0
        while time.process_time() - start < SECONDS:
            batch = next(batches)
            training.update(state, training_set.loss(batch), settings.learning_rate, settings)
            done += len(batch)
        return done / (time.process_time() - start)

    training_rate()  # warms the kernels, and teaches the decoder when to stop
    trained, start = training_rate(), time.process_time()
    system.predict([example.slot for example in dev])
    return trained, len(dev) / (time.process_time() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="a folder made by `regweb fetch webnlg`")
    data = parser.parse_args().data
    train, dev = (load_examples(data / split) for split in ("train", "dev"))
    torch.set_num_threads(1)

    print(f"{'settings':<12}{'training':>12}{'decoding':>12}   (examples a second, batch 64)")
    for label, settings in (("default", {}), ("full size", FULL_SIZE)):
        trained, decoded = rates(ProfileREG(device="cpu", **settings), train, dev)
        print(f"{label:<12}{trained:>12,.0f}{decoded:>12,.0f}", flush=True)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(f"peak memory: {peak / 1e9:.2f} GB")


if __name__ == "__main__":
    main()
