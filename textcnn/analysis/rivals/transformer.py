"""A pretrained sentence encoder, frozen, under the linear head that a teacher has."""

import numpy as np
from scipy.special import logit

from textcnn.analysis.rivals.task import Fitted, Task
from textcnn.data.dataset import Split
from textcnn.training.teacher import fit_head
from textcnn.vectors import catalogue
from textcnn.vectors.encoder import Encoder

COSTS = (10.0, 100.0, 1000.0)


def fit(task: Task) -> Fitted:
    encoder, encoded = Encoder(catalogue.recommended(task.language).name), 0
    expected = len(task.train) + len(task.dev) + np.count_nonzero(task.dataset.split != Split.TRAIN)

    def encode(rows: np.ndarray) -> np.ndarray:
        """With no cache, which would make its time look better than it is."""
        nonlocal encoded
        texts = [task.dataset.texts[row] for row in rows]
        found = encoder.encode(
            texts, progress=lambda done, _all: task.progress((encoded + done) / expected)
        )
        assert found is not None  # nothing asks it to stop
        encoded += len(rows)
        return found

    train, dev, targets = encode(task.train), encode(task.dev), task.dataset.targets[task.train]
    heads = (fit_head(train, targets, task.classes, cost=cost) for cost in COSTS)
    head = task.best(heads, lambda each: _logits(each(dev)))
    weights = encoder.network.num_parameters() + task.classes * (train.shape[1] + 1)
    return task.fitted(lambda rows: _logits(head(encode(rows))), train.itemsize * weights)


def _logits(probabilities: np.ndarray) -> np.ndarray:
    return logit(probabilities.clip(1e-6, 1 - 1e-6))
