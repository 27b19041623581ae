"""Do 100 rows chosen by "Label these next" teach more than 100 at random, from 200 labels?

The other training texts stand unlabelled, and their true labels play the user.
"""

import argparse
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from textcnn.analysis import label_next
from textcnn.analysis.corrections import Corrections, corrected
from textcnn.classifier import Classifier, train_dataset
from textcnn.data import catalogue
from textcnn.data.dataset import Dataset, Split, Unlabelled
from textcnn.data.splits import hold_out

LABELS = 200  # the dev rows among them


def few_labels(whole: Dataset, scored: Split, seed: int) -> tuple[Dataset, np.ndarray]:
    """A data set whose test rows are the whole one's `scored`, and its unlabelled rows' labels."""
    order = np.random.default_rng(seed).permutation(whole.rows(Split.TRAIN))
    few, rest = (
        whole.shareable().take([*order[:LABELS], *whole.rows(scored)]),
        whole.take(order[LABELS:]),
    )
    split = np.where(np.arange(len(few)) < LABELS, Split.TRAIN, Split.TEST).astype(np.int8)
    spare = Unlabelled(rest.texts, rest.ids, rest.file_index, rest.lines)
    return hold_out(replace(few, split=split, unlabelled=spare), [Split.DEV]), rest.targets


def trained(dataset: Dataset, folder: Path, settings: dict[str, object]) -> Classifier:
    return Classifier(
        train_dataset(dataset, Path(tempfile.mkdtemp(dir=folder)), "default", settings)
    )


def accuracy(classifier: Classifier) -> float:
    assert classifier.run.status.test is not None
    return 100 * classifier.run.status.test.accuracy


def labelled(dataset: Dataset, rows: np.ndarray, truth: np.ndarray) -> Dataset:
    added = {dataset.unlabelled.texts[row]: (int(truth[row]),) for row in rows}
    return corrected(dataset, Corrections(added=added))


def measure(whole: Dataset, scored: Split, seed: int, vectors: str, folder: Path) -> list[float]:
    """Accuracy before, with random rows, and with chosen ones."""
    dataset, truth = few_labels(whole, scored, seed)
    settings = {"seed": seed, "vectors": vectors, "device": "cpu"}
    first = trained(dataset, folder, settings)
    chosen = label_next.suggest(first.pooler, first.tokenizer, dataset).rows
    drawn = np.random.default_rng(seed).choice(label_next.candidates(dataset), len(chosen), False)
    after = (trained(labelled(dataset, rows, truth), folder, settings) for rows in (drawn, chosen))
    return list(map(accuracy, (first, *after)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=["mr", "trec", "thucnews"])
    parser.add_argument("--dev", action="store_true", help="score on dev, to choose a method")
    parser.add_argument("--vectors", default="")
    parser.add_argument("--seeds", type=int, default=30, help="a few are mostly noise")
    asked = parser.parse_args()
    scored = Split.DEV if asked.dev else Split.TEST
    print("| Data set | 200 labels | + 100 random | + 100 chosen | Gain by seed |")
    print("|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name in asked.names:
            whole = catalogue.load(name)
            found = np.array(
                [measure(whole, scored, s, asked.vectors, Path(folder)) for s in range(asked.seeds)]
            )
            means = " | ".join(f"{each:.1f}" for each in found.mean(0))
            gains = ", ".join(f"{each:+.1f}" for each in found[:, 2] - found[:, 1])
            print(f"| {name} | {means} | {gains} |", flush=True)


if __name__ == "__main__":
    main()
