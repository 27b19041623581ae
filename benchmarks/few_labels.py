"""Accuracy from a few labels, dev included: `python -m benchmarks.few_labels [scratch] [teacher]`.

`scratch` is the default with no download, beside TF-IDF. `teacher` is the default with the
recommended encoder's word vectors, untaught and taught, beside the teacher itself. `rare` is the
macro-F1 from 40 rows against 1,550. `--split dev` is for choosing settings.
"""

import argparse
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from textcnn import metrics
from textcnn.analysis.rivals import BASELINE, train_rival
from textcnn.classifier import train_dataset
from textcnn.config import configure
from textcnn.data import catalogue
from textcnn.data.dataset import Dataset, Split, Unlabelled
from textcnn.data.splits import hold_out
from textcnn.text.tokenizer import cut_dataset, language_of
from textcnn.training.job import encodings_folder
from textcnn.training.teacher import fit_head, label
from textcnn.vectors.catalogue import recommended
from textcnn.vectors.encoder import Encoder, obtain

POOL = 10_000  # training rows from which the labelled ones are drawn; the others are unlabelled
MOST_DEV_ROWS = 3000


def subset(whole: Dataset, labelled: np.ndarray, scored: np.ndarray) -> Dataset:
    few = whole.shareable().take(np.r_[labelled, scored])
    split = np.where(np.arange(len(few)) < len(labelled), Split.TRAIN, Split.TEST).astype(np.int8)
    return hold_out(replace(few, split=split), [Split.DEV])


def few_labels(whole: Dataset, labels: int, scored: Split, seed: int) -> Dataset:
    """Its test rows are the whole set's `scored` ones."""
    pool = np.random.default_rng(0).permutation(whole.rows(Split.TRAIN))[:POOL]
    pool, rows = np.random.default_rng(seed).permutation(pool), whole.rows(scored)
    few = subset(whole, pool[:labels], rows[:MOST_DEV_ROWS] if scored is Split.DEV else rows)
    rest = whole.take(pool[labels:])
    return replace(few, unlabelled=Unlabelled(rest.texts, rest.ids, rest.file_index, rest.lines))


def ours(dataset: Dataset, **settings: object) -> metrics.Scores:
    with tempfile.TemporaryDirectory() as folder:
        return train_dataset(dataset, Path(folder), "default", settings).status.test


def scores(dataset: Dataset, decisions: np.ndarray) -> metrics.Scores:
    return metrics.score(decisions, dataset.targets[dataset.rows(Split.TEST)], len(dataset.classes))


def tfidf(dataset: Dataset) -> metrics.Scores:
    outcome = train_rival(BASELINE, dataset, cut_dataset(dataset, configure(), None), configure())
    return scores(dataset, outcome.decisions["test"])


def scratch(dataset: Dataset, seed: int) -> Iterator[tuple[str, float]]:
    yield "default", ours(dataset, seed=seed).accuracy
    yield "TF-IDF", tfidf(dataset).accuracy


def teacher(dataset: Dataset, seed: int) -> Iterator[tuple[str, float]]:
    name = recommended(language_of(dataset.texts)).name
    obtain(name)
    yield "untaught", ours(dataset, seed=seed, vectors=name).accuracy
    yield "taught", ours(dataset, seed=seed, vectors=name, teacher=name).accuracy
    encodings = Encoder(name).encode(dataset.texts, encodings_folder(dataset))
    train, test = dataset.rows(Split.TRAIN), dataset.rows(Split.TEST)
    head = fit_head(encodings[train], dataset.targets[train], len(dataset.classes))
    yield "encoder alone", scores(dataset, head(encodings[test]).argmax(1)).accuracy
    rows = np.r_[train, test]
    said = label(dataset, [dataset.texts[row] for row in rows], encodings[rows])
    yield "teacher", scores(dataset, said.argmax(1)).accuracy


def rare(whole: Dataset, scored: Split, seed: int) -> Iterator[tuple[str, float]]:
    """The last class against the others. Rows left over from training add to the dev rows."""
    whole = replace(
        whole, classes=("others", "rare"), targets=np.int64(whole.targets == whole.targets.max())
    )
    order = np.random.default_rng(seed).permutation(whole.rows(Split.TRAIN))
    labelled = [order[whole.targets[order] == rare][:rows] for rare, rows in enumerate((1550, 40))]
    rows = whole.rows(scored)
    if scored is Split.DEV:
        rows = np.r_[rows, np.setdiff1d(order, np.concatenate(labelled))[::2]]
    common, others = (rows[whole.targets[rows] == rare] for rare in range(2))
    rows = np.r_[common, others[: round(len(common) * 40 / 1550)]]
    dataset = subset(whole, np.concatenate(labelled), rows)
    yield "default", ours(dataset, seed=seed).macro_f1
    yield "TF-IDF", tfidf(dataset).macro_f1
    yield "majority", scores(dataset, np.zeros(len(rows), np.int64)).macro_f1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=["scratch", "teacher", "rare"])
    parser.add_argument("--sets", nargs="+", default=["mr", "trec", "thucnews"])
    parser.add_argument("--labels", nargs="+", type=int, default=[200])
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    options = parser.parse_args()
    scored = Split[options.split.upper()]
    for name in options.sets:
        whole = catalogue.load(name)
        for labels in options.labels:
            found: dict[str, list[float]] = {}
            for seed in range(options.seeds):
                if options.table == "rare":
                    results = rare(whole, scored, seed)
                else:
                    table = scratch if options.table == "scratch" else teacher
                    results = table(few_labels(whole, labels, scored, seed), seed)
                for model, score in results:
                    found.setdefault(model, []).append(round(100 * score, 1))
            shown = (f"{model} {np.mean(each):.1f} {each}" for model, each in found.items())
            print(
                f"{name}, {1590 if options.table == 'rare' else labels} labels:",
                "; ".join(shown),
                flush=True,
            )


if __name__ == "__main__":
    main()
