"""The TextCNN as a scikit-learn estimator."""

from dataclasses import make_dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets, is_multilabel
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d

from textcnn import metrics
from textcnn.analysis.predictions import as_texts
from textcnn.classifier import Classifier, train_dataset
from textcnn.config import SETTINGS
from textcnn.data.dataset import Dataset, Split
from textcnn.data.splits import hold_out
from textcnn.messages import UserError

# scikit-learn finds an estimator's parameters in its signature, so that has to name every setting.
_Parameters: Any = make_dataclass(
    "_Parameters",
    [("preset", str, "default"), *((name, Any, None) for name in SETTINGS)],
    kw_only=True,
    repr=False,
    eq=False,
)


class TextCNNClassifier(ClassifierMixin, BaseEstimator, _Parameters):
    """Takes `preset` and any setting of `textcnn.train`; None leaves a setting as in the preset.

    `X` is one column of texts. `y` has a label for each, or is a 0/1 matrix with a column for each
    label. A tenth of the rows choose the epoch. After `fit`, `classifier_` explains and traces.
    """

    __init__ = _Parameters.__init__

    def fit(self, X: Any, y: Any) -> Self:  # noqa: N803
        if y is None:
            raise ValueError("TextCNNClassifier requires y to be passed, but the target y is None")
        texts = _texts(X)
        check_consistent_length(texts, y)
        check_classification_targets(y)
        targets: np.ndarray
        if is_multilabel(y):
            targets = np.asarray(y.toarray() if hasattr(y, "toarray") else y) > 0
            classes = np.arange(targets.shape[1])
        else:
            classes, targets = np.unique(column_or_1d(y, warn=True), return_inverse=True)
        rows = np.arange(len(texts), dtype=np.int64)
        dataset = Dataset(
            "texts", texts, tuple(map(str, classes)), targets, np.zeros_like(rows, np.int8),
            ids=rows, files=("texts",), file_index=np.zeros_like(rows, np.int32), lines=rows + 1,
        )  # fmt: skip
        settings = {name: getattr(self, name) for name in SETTINGS}
        try:
            run = train_dataset(hold_out(dataset, [Split.DEV]), None, self.preset, settings)
        except UserError as error:
            raise ValueError(str(error)) from error  # as scikit-learn's tools expect
        self.classes_, self.classifier_ = classes, Classifier(run)
        return self

    def predict(self, X: Any) -> np.ndarray:  # noqa: N803
        """Every text gets an answer, even a blank one."""
        decisions = metrics.decide(self._logits(X), self.classifier_.model.thresholds)
        return decisions.astype(int) if decisions.ndim == 2 else self.classes_[decisions]

    def predict_proba(self, X: Any) -> np.ndarray:  # noqa: N803
        """[text, class], in the order of `classes_`."""
        return metrics.probabilities(self._logits(X), self.classifier_.model.multi_label)

    def _logits(self, texts: Any) -> np.ndarray:
        check_is_fitted(self)
        return self.classifier_.logits(_texts(texts))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.one_d_array = True
        tags.input_tags.two_d_array = False
        tags.classifier_tags.multi_label = True
        return tags


def _texts(column: Any) -> list[str]:
    if isinstance(column, str):
        raise ValueError("X is a list of texts, not one text.")
    if getattr(column, "ndim", 1) == 1:
        return as_texts(column)
    if column.shape[1:] != (1,):
        raise ValueError(f"X is one column of texts, but its shape is {column.shape}.")
    return as_texts(np.asarray(column, object)[:, 0])
