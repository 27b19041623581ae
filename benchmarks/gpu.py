"""Training on a CUDA device against stock PyTorch on the same card: `python -m benchmarks.gpu`."""

import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import replace

import torch

from benchmarks import harness
from textcnn import metrics
from textcnn.config import configure
from textcnn.data import catalogue
from textcnn.data.dataset import Split
from textcnn.model.pooling import Pooler

CUDA = torch.device("cuda")
KIM = configure("kim2014")


def epochs_on_mr(splits: harness.Splits) -> None:
    torch.ones(1, device=CUDA).sum().item()  # starting CUDA belongs to nobody's first epoch
    runners = {
        "ours": harness.our_epochs(splits, KIM, CUDA),
        "tuned": harness.stock_epochs(splits, KIM, "tuned", CUDA),
        "compiled": harness.stock_epochs(splits, KIM, "compiled", CUDA),
    }
    first, usual = harness.race(runners, rounds=9)
    for name in runners:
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
    options = ["--preset", "kim2014", "--folds", "10", "--seeds", "1", "--device", "cuda", "--json"]
    with tempfile.TemporaryDirectory() as home:
        script = f"import os; os.environ['TEXTCNN_HOME'] = {home!r}; import textcnn.__main__"
        started = time.perf_counter()
        command = [sys.executable, "-c", script, "study", "mr", *options]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        print(f"textcnn study mr {' '.join(options)}: {time.perf_counter() - started:.0f} s")


def accuracy_by_device(splits: harness.Splits) -> None:
    test = splits[Split.TEST]
    for device in (CUDA, harness.CPU):
        scores = []
        for seed in range(5):
            trainer = harness.trainer(splits, replace(KIM, seed=seed, epochs=10), device)
            list(trainer.run())
            decisions = Pooler(trainer.best_model()).logits(test.corpus).argmax(1)
            scores.append(100 * metrics.score(decisions, test.targets, 2).accuracy)
        mean, deviation = statistics.mean(scores), statistics.stdev(scores)
        print(f"MR test accuracy on {device}, 5 seeds of 10 epochs: {mean:.1f} ± {deviation:.1f}")


def main() -> None:
    torch.set_num_threads(min(torch.get_num_threads(), 4))
    print(harness.hardware(CUDA))
    splits = harness.cut(catalogue.load("mr"), KIM)
    epochs_on_mr(splits)
    a_million_texts()
    ten_folds()
    accuracy_by_device(splits)


if __name__ == "__main__":
    main()
