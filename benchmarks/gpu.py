"""Training on a CUDA device against stock PyTorch on the same card: `python -m benchmarks.gpu`."""

import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from itertools import product
from multiprocessing import get_context

import torch

from benchmarks import harness
from textcnn import metrics
from textcnn.config import configure
from textcnn.data import catalogue
from textcnn.data.dataset import Split
from textcnn.model.inference import Pooler

CUDA = torch.device("cuda")
KIM = configure("kim2014")


def race_on_mr(names: list[str]) -> tuple[dict[str, float], dict[str, float]]:
    splits = harness.cut(catalogue.load("mr"), KIM)
    torch.ones(1, device=CUDA).sum().item()  # starting CUDA belongs to nobody's first epoch
    runners = {
        name: harness.our_epochs(splits, KIM, CUDA)
        if name == "ours"
        else harness.stock_epochs(splits, KIM, name, CUDA)
        for name in names
    }
    return harness.race(runners, rounds=9)


def epochs_on_mr() -> None:
    first, usual = race_on_mr(["ours", "tuned"])
    # Apart, so that torch.compile's CUDA graphs and ours cannot disturb each other.
    with ProcessPoolExecutor(1, get_context("spawn")) as apart:
        compiling, compiled = apart.submit(race_on_mr, ["compiled"]).result()
    first, usual = first | compiling, usual | compiled
    for name in usual:
        print(
            f"MR, {name}: {usual[name]:.3f} s an epoch, {usual[name] / usual['ours']:.1f} times "
            f"ours; first epoch {first[name]:.1f} s"
        )


def a_million_texts() -> None:
    splits, config = harness.synthetic(1_000_000, 20, 4), replace(KIM, batch_size=1024)
    torch.cuda.reset_peak_memory_stats()
    _, ours = harness.race({"ours": harness.our_epochs(splits, config, CUDA)}, rounds=2)
    memory = torch.cuda.max_memory_allocated() / 1e9
    tuned = harness.stock_epochs(splits, config, "tuned", CUDA, steps=100)
    _, stock = harness.race({"tuned": tuned}, rounds=2)
    print(
        f"A million texts at batch 1,024: {ours['ours']:.2f} s an epoch in {memory:.1f} GB; "
        f"tuned {stock['tuned']:.2f} s, {stock['tuned'] / ours['ours']:.1f} times ours"
    )


def ten_folds() -> None:
    options = ["--preset", "kim2014", "--folds", "10", "--seeds", "1", "--device", "cuda"]
    with tempfile.TemporaryDirectory() as home:
        script = f"import os; os.environ['TEXTCNN_HOME'] = {home!r}; import textcnn.__main__"
        started = time.perf_counter()
        command = [sys.executable, "-c", script, "study", "mr", *options]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        print(f"textcnn study mr {' '.join(options)}: {time.perf_counter() - started:.0f} s")


def accuracy_by_device() -> None:
    splits = harness.cut(catalogue.load("mr"), KIM)
    test = splits[Split.TEST]
    for preset, device in product(("kim2014", "default"), (CUDA, harness.CPU)):
        scores = []
        for seed in range(5):
            trainer = harness.trainer(splits, configure(preset, seed=seed, epochs=10), device)
            list(trainer.run())
            decisions = Pooler(trainer.best_model()).logits(test.corpus).argmax(1)
            scores.append(100 * metrics.score(decisions, test.targets, 2).accuracy)
        mean, deviation = statistics.mean(scores), statistics.stdev(scores)
        print(f"MR, {preset} on {device}, 5 seeds of 10 epochs: {mean:.1f} ± {deviation:.1f}")


def main() -> None:
    torch.set_num_threads(min(torch.get_num_threads(), 4))
    print(harness.hardware(CUDA))
    epochs_on_mr()
    a_million_texts()
    ten_folds()
    accuracy_by_device()


if __name__ == "__main__":
    main()
