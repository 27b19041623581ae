"""The model to beat: TF-IDF of word and character n-grams, and a linear support vector machine."""

import warnings
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_union
from sklearn.svm import LinearSVC

from textcnn.analysis.rivals.task import Fitted, Task

COSTS = (0.1, 0.3, 1.0, 3.0)
MOST_WEIGHTS = 30_000_000  # beyond these, it keeps the commonest n-grams


def fit(task: Task) -> Fitted:
    def texts(rows: np.ndarray) -> list[str]:
        return [" ".join(task.corpus.tokens(row)) for row in rows]

    def vectorizer(**options: Any) -> TfidfVectorizer:
        most = MOST_WEIGHTS // task.classes // 2
        return TfidfVectorizer(sublinear_tf=True, lowercase=False, max_features=most, **options)

    words = vectorizer(token_pattern=r"\S+", ngram_range=(1, 2))
    if task.language == "zh":
        characters = vectorizer(analyzer="char", ngram_range=(1, 2), preprocessor=_unspaced)
    else:
        characters = vectorizer(analyzer="char_wb", ngram_range=(2, 5))
    features = make_union(words, characters)
    train, dev = features.fit_transform(texts(task.train)), features.transform(texts(task.dev))

    task.progress(0.5)
    machines = (_machine(task, train, cost) for cost in COSTS)
    weights, bias = task.best(machines, lambda machine: dev @ machine[0] + machine[1])
    return task.fitted(
        lambda rows: features.transform(texts(rows)) @ weights + bias, weights.nbytes
    )


def _unspaced(text: str) -> str:
    return text.replace(" ", "")


def _machine(task: Task, matrix: Any, cost: float) -> tuple[np.ndarray, np.ndarray]:
    """Each class against the rest: weights [feature, class] and bias [class]."""
    targets, classes = task.dataset.targets[task.train], task.classes
    weights, bias = np.zeros((matrix.shape[1], classes), np.float32), np.zeros(classes, np.float32)
    for label in range(classes):
        wanted = targets[:, label] if targets.ndim > 1 else targets == label
        if label == 1 and classes == 2 and targets.ndim == 1:
            weights[:, 1], bias[1] = -weights[:, 0], -bias[0]
        elif wanted.all() or not wanted.any():
            bias[label] = 2 * wanted.mean() - 1
        else:
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                machine = LinearSVC(C=cost, dual=True, tol=0.01, random_state=0).fit(matrix, wanted)
            weights[:, label], bias[label] = machine.coef_[0], machine.intercept_[0]
    return weights, bias
