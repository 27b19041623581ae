"""What the benchmarks of training and prediction share."""

import platform
import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from benchmarks import stock
from textcnn.config import RunConfig
from textcnn.data.dataset import Dataset, Split
from textcnn.runs.records import Epoch
from textcnn.text.corpus import Corpus
from textcnn.text.tokenizer import cut_dataset
from textcnn.training.job import split_examples
from textcnn.training.start import untrained_model
from textcnn.training.trainer import Examples, Trainer

Splits = dict[Split, Examples]
CPU = torch.device("cpu")


def hardware(device: torch.device = CPU) -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text(encoding="utf-8").split("\n") if info.exists() else []
    name = next(
        (line.split(": ")[1] for line in lines if "model name" in line), platform.processor()
    )
    if device.type == "cuda":
        name = torch.cuda.get_device_name()
    features = torch.backends.cpu.get_cpu_capability()
    return f"{name}, {features}, {torch.get_num_threads()} threads, torch {torch.__version__}"


def median_seconds(work: Callable[[], object], repeats: int = 5) -> float:
    def once() -> float:
        started = time.perf_counter()
        work()
        return time.perf_counter() - started

    return statistics.median(once() for _ in range(repeats))


def cut(dataset: Dataset, config: RunConfig) -> Splits:
    return split_examples(dataset, cut_dataset(dataset, config, None))


def synthetic(texts: int, length: int, classes: int, words: int = 50_000) -> Splits:
    """Words at random by Zipf's law, in texts of `length` words on average."""
    random = np.random.default_rng(0)
    chances = 1 / np.arange(1, words + 1)
    names = [f"w{number}" for number in range(words)]

    def some(count: int) -> Examples:
        lengths = random.integers(length // 2, length * 3 // 2 + 1, count)
        ids = random.choice(words, lengths.sum(), p=chances / chances.sum()).astype(np.int32)
        corpus = Corpus(names, ids, np.r_[0, lengths.cumsum()])
        return Examples(corpus, random.integers(classes, size=count))

    return {Split.TRAIN: some(texts), Split.DEV: some(texts // 8)}


def trainer(splits: Splits, config: RunConfig, device: torch.device = CPU) -> Trainer:
    train, dev = splits[Split.TRAIN], splits[Split.DEV]
    multi_label = train.targets.ndim > 1
    classes = (
        train.targets.shape[1] if multi_label else max(train.targets.max(), dev.targets.max()) + 1
    )
    model, _ = untrained_model(config, train.corpus, tuple(map(str, range(classes))), multi_label)
    return Trainer(model, config, train, dev, device)


def our_epochs(splits: Splits, config: RunConfig, device: torch.device = CPU) -> Iterator[float]:
    """Seconds for each whole epoch, with shuffling, batching and scoring the dev split."""
    events = trainer(splits, replace(config, epochs=1000, patience=0), device).run()
    started = time.perf_counter()
    for event in events:
        if isinstance(event, Epoch):
            yield time.perf_counter() - started
            started = time.perf_counter()


def stock_texts(corpus: Corpus) -> tuple[list[torch.Tensor], int]:
    """Token ids per text as the yardstick has them, and the vocabulary's size."""
    used, ids = np.unique(corpus.ids, return_inverse=True)
    return list(torch.from_numpy(ids + 1).split(corpus.lengths.tolist())), len(used) + 1


def stock_epochs(
    splits: Splits, config: RunConfig, kind: str, device: torch.device = CPU, steps: int = 10**9
) -> Iterator[float]:
    """Seconds for each epoch of the yardstick's loop: "common", "tuned", or "compiled" tuned.

    Its batches are made beforehand and it scores no dev split, both in its favour. With `steps`,
    an epoch's time is scaled up from that many batches.
    """
    corpus, targets = splits[Split.TRAIN]
    texts, words = stock_texts(corpus)
    stock.DIM, stock.WIDTHS, stock.FILTERS = config.dim, config.widths, config.filters
    model = stock.Stock(words, int(targets.max()) + 1, conv2d=kind == "common").to(device)
    forward = torch.compile(model, mode="reduce-overhead") if kind == "compiled" else model
    optimizer = {
        "adadelta": lambda: torch.optim.Adadelta(model.parameters(), rho=0.95),
        "adam": lambda: torch.optim.Adam(model.parameters(), fused=True),
        "sgd": lambda: torch.optim.SGD(model.parameters(), config.learning_rate),
    }[config.optimizer]()
    # A recorded graph needs one shape: one length, and whole batches.
    length = max(config.widths) if kind == "tuned" else int(corpus.lengths.max())
    size = config.batch_for(len(texts))
    whole = min(len(texts) // size, steps) * size
    while True:
        batches = [
            (
                stock.pad([texts[row] for row in rows], length).to(device),
                torch.tensor(targets[rows], device=device),
            )
            for rows in np.random.permutation(len(texts))[:whole].reshape(-1, size)
        ]
        started = time.perf_counter()
        for ids, labels in batches:
            optimizer.zero_grad()
            torch.nn.functional.cross_entropy(forward(ids), labels).backward()
            optimizer.step()
        model.output.bias.sum().item()  # waits for the device
        yield (time.perf_counter() - started) * len(texts) / whole


def race(
    runners: dict[str, Iterator[float]], rounds: int
) -> tuple[dict[str, float], dict[str, float]]:
    """Each runner's first time, and its median of `rounds` more, taking turns."""
    first = {name: next(runner) for name, runner in runners.items()}
    times = [{name: next(runner) for name, runner in runners.items()} for _ in range(rounds)]
    return first, {name: statistics.median(each[name] for each in times) for name in runners}
