"""A frozen sentence encoder, under a linear head, labels the texts that have no label."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from textcnn import metrics
from textcnn.config import RunConfig
from textcnn.data.dataset import Dataset, Split
from textcnn.data.splits import copy_groups
from textcnn.messages import UserError
from textcnn.vectors.encoder import Encoder
from textcnn.vectors.sources import further_texts

_COST = 10.0  # scikit-learn's C, for encodings of length 1


class Taught(NamedTuple):
    texts: list[str]
    probabilities: np.ndarray  # [text, class]
    origin: str  # a hash of the encoder's files


def texts_to_teach(dataset: Dataset, config: RunConfig) -> list[str]:
    """The unlabelled texts, once each, but for copies of labelled ones: dev and test among them."""
    offered = [text for text in (*dataset.unlabelled.texts, *further_texts(config)) if text.strip()]
    firsts = copy_groups([*dataset.texts, *offered])[len(dataset) :] - len(dataset)
    return [offered[at] for at in np.flatnonzero(firsts == np.arange(len(offered))).tolist()]


def teach(
    dataset: Dataset,
    config: RunConfig,
    device: torch.device,
    cache: Path | None = None,
    progress: Callable[[int, int], None] | None = None,
    should_stop: Callable[[], bool] = lambda: False,
) -> Taught | None:
    """None if it was stopped. `cache` is a folder in which the encodings are kept."""
    encoder, texts = Encoder(config.teacher, device), texts_to_teach(dataset, config)
    if not texts:
        raise UserError(
            "A teacher labels texts that have no label, and {name} has none that are new. Add "
            "rows with an empty label, name a file in the setting unlabelled, or train without it.",
            name=dataset.name,
        )
    rows = dataset.rows(Split.TRAIN)
    labelled = [dataset.texts[row] for row in rows.tolist()]
    encodings = encoder.encode([*labelled, *texts], cache, progress, should_stop)
    if encodings is None:
        return None
    head = fit_head(encodings[: len(rows)], dataset.targets[rows], len(dataset.classes))
    return Taught(texts, head(encodings[len(rows) :]), encoder.key)


def fit_head(
    encodings: np.ndarray, targets: np.ndarray, classes: int, cost: float = _COST
) -> Callable[[np.ndarray], np.ndarray]:
    """Logistic regression: a function from encodings to probabilities [text, class]."""
    from sklearn.linear_model import LogisticRegression

    def fitted(wanted: np.ndarray) -> LogisticRegression:
        return LogisticRegression(C=cost, class_weight="balanced", max_iter=500).fit(
            encodings, wanted
        )

    counts = metrics.class_counts(targets, classes)
    if targets.ndim == 1:
        heads = [(fitted(targets), counts > 0, slice(None))]
    else:
        varying = np.flatnonzero((counts > 0) & (counts < len(targets)))
        heads = [(fitted(targets[:, label]), label, 1) for label in varying]

    def probabilities(others: np.ndarray) -> np.ndarray:
        found = np.tile(np.float32(counts / len(targets)), (len(others), 1))
        for head, columns, own in heads:
            found[:, columns] = head.predict_proba(others)[:, own]
        return found

    return probabilities
