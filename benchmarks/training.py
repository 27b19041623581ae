"""Whole training epochs on a CPU against stock PyTorch: `python -m benchmarks.training [--all]`."""

import sys
import time
from dataclasses import replace

import torch

from benchmarks import harness
from textcnn.config import MODES, RunConfig, configure
from textcnn.data import catalogue
from textcnn.data.dataset import Split
from textcnn.model.fast import packed

KIM = configure("kim2014", device="cpu")


def headline(mr: harness.Splits) -> None:
    runners = {kind: harness.stock_epochs(mr, KIM, kind) for kind in ("tuned", "common")}
    _, seconds = harness.race({"ours": harness.our_epochs(mr, KIM), **runners}, rounds=3)
    for name, each in seconds.items():
        print(
            f"MR, kim2014, {name}: {each:.3f} s an epoch, {each / seconds['ours']:.1f} times ours"
        )

    corpus = mr[Split.TRAIN].corpus
    batches = range(0, len(corpus) - KIM.batch_size, KIM.batch_size)
    order = torch.randperm(len(corpus)).numpy()
    distinct = sum(len(set(corpus.take(order[at : at + KIM.batch_size]).ids)) for at in batches)
    vectors = torch.randn(distinct // len(batches), KIM.dim)
    filters = torch.randn(sum(KIM.widths), KIM.filters, KIM.dim)
    floor = harness.median_seconds(lambda: packed.slot_scores(vectors, filters), 200)
    print(
        f"A step takes {1e3 * seconds['ours'] / len(batches):.2f} ms, dev scoring included; "
        f"its matrix product ({len(vectors)} words) takes {1e3 * floor:.2f} ms"
    )

    started = time.perf_counter()
    *_, last = harness.trainer(mr, configure()).run()
    taken = time.perf_counter() - started
    print(
        f"The default recipe: {last.epoch:.0f} epochs in {taken:.1f} s, "
        f"the time of {taken / seconds['tuned']:.1f} epochs of tuned"
    )


def against_tuned(title: str, splits: harness.Splits, config: RunConfig, steps: int = 25) -> None:
    tuned = harness.stock_epochs(splits, config, "tuned", steps=steps)
    _, seconds = harness.race({"ours": harness.our_epochs(splits, config), "tuned": tuned}, 3)
    print(
        f"{title}: {seconds['ours']:.3f} s an epoch; tuned {seconds['tuned']:.2f} s, "
        f"{seconds['tuned'] / seconds['ours']:.1f} times ours"
    )


def main() -> None:
    print(harness.hardware())
    mr = harness.cut(catalogue.load("mr"), KIM)
    headline(mr)
    if "--all" not in sys.argv:
        return
    characters = harness.cut(catalogue.load("thucnews"), replace(KIM, unit="characters"))
    against_tuned("THUCNews characters", characters, KIM)
    against_tuned("500-word texts", harness.synthetic(1000, 500, 2), KIM, steps=3)
    against_tuned("MR, 50 filters a width", mr, replace(KIM, filters=50))
    against_tuned("MR, 1,000 filters a width", mr, replace(KIM, filters=1000), steps=8)
    against_tuned("1,000 rows", harness.synthetic(1000, 20, 2), KIM)
    against_tuned("77 classes", harness.synthetic(10_000, 12, 77), KIM)
    for preset in ("britz2015", "sgd", "default"):
        against_tuned(f"MR, {preset}", mr, configure(preset))
    for mode in MODES[1:]:
        _, seconds = harness.race(
            {mode: harness.our_epochs(mr, configure("kim2014", mode=mode))}, 3
        )
        print(f"MR, kim2014, {mode}: {seconds[mode]:.3f} s an epoch")


if __name__ == "__main__":
    main()
