"""A linear support vector machine on given features, with its constant C chosen on dev."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC

from textcnn.analysis.rivals.task import Task


def best_machine(
    task: Task, train: Any, dev: Any, costs: Sequence[float]
) -> tuple[np.ndarray, np.ndarray]:
    """Weights [feature, class] and bias [class], from features [text, feature].

    The costs rise, and each takes longer than the last, so the search ends once dev gets worse.
    """
    tried: dict[float, tuple[np.ndarray, np.ndarray]] = {}
    for cost in costs:
        weights, bias = _machine(task, train, cost)
        tried.setdefault(merit := task.merit(dev @ weights + bias), (weights, bias))
        if merit < max(tried):
            break
    return tried[max(tried)]


def _machine(task: Task, matrix: Any, cost: float) -> tuple[np.ndarray, np.ndarray]:
    """Each class against the rest."""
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
