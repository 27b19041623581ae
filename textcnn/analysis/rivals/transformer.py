"""A pretrained sentence encoder, frozen, under a linear layer."""

import numpy as np

from textcnn.analysis.rivals.linear import best_machine
from textcnn.analysis.rivals.task import Fitted, Task
from textcnn.data.dataset import Split
from textcnn.vectors import catalogue
from textcnn.vectors.encoder import Encoder

COSTS = (0.3, 1.0, 10.0, 100.0)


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

    weights, bias = best_machine(task, encode(task.train), encode(task.dev), COSTS)
    size = sum(each.nbytes for each in (weights, *encoder.network.parameters()))
    return task.fitted(lambda rows: encode(rows) @ weights + bias, size)
