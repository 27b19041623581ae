import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils import InputTags, estimator_checks
from sklearn.utils.validation import check_is_fitted, validate_data

import textcnn
from tests.recipes import SMALL
from textcnn.config import SETTINGS
from textcnn.data.dataset import Split

NEW = ["wba really good", "quite bad wce"]


def small(**settings):
    return textcnn.TextCNNClassifier(**SMALL | settings)


class OnNumbers(textcnn.TextCNNClassifier):
    """scikit-learn skips its checks for an estimator of texts, so this spells numbers as words."""

    def fit(self, X, y):  # noqa: N803
        return super().fit(spelt(validate_data(self, X)), y)

    def _logits(self, texts):
        check_is_fitted(self)
        return super()._logits(spelt(validate_data(self, texts, reset=False)))

    def __sklearn_tags__(self):
        return replace(super().__sklearn_tags__(), input_tags=InputTags())


def spelt(rows):
    return [" ".join(f"c{at}v{int(3 * v) % 50}" for at, v in enumerate(row)) for row in rows]


# The others are about numbers as input: sparse, complex, NaN, dtypes, how many features.
@pytest.mark.parametrize(
    "check",
    [
        "estimator_cloneable", "estimator_repr", "estimator_tags_renamed", "valid_tag_types",
        "no_attributes_set_in_init", "mixin_order", "do_not_raise_errors_in_init_or_set_params",
        "get_params_invariance", "set_params", "parameters_default_constructible",
        "estimators_unfitted", "requires_y_none", "classifiers_regression_target",
        "fit_score_takes_y", "estimators_overwrite_params", "dont_overwrite_parameters",
        "estimators_fit_returns_self", "pipeline_consistency", "estimators_pickle",
        "classifiers_one_label", "classifiers_classes", "classifiers_train", "supervised_y_no_nan",
        "supervised_y_2d", "classifiers_multilabel_representation_invariance",
        "classifiers_multilabel_output_format_predict", "methods_sample_order_invariance",
        "classifiers_multilabel_output_format_predict_proba", "methods_subset_invariance",
        "fit2d_1sample", "dict_unchanged", "fit_idempotent", "fit_check_is_fitted",
    ],
)  # fmt: skip
def test_scikit_learns_check_passes(check):
    estimator = OnNumbers(**SMALL | {"widths": (1,), "learning_rate": 0.05, "averaging": 0})
    getattr(estimator_checks, f"check_{check}")("TextCNNClassifier", estimator)


def test_every_setting_is_a_parameter():
    estimator = clone(small(pooling="mean"))
    assert is_classifier(estimator)
    assert estimator.get_params().keys() == {"preset", *SETTINGS}
    assert repr(textcnn.TextCNNClassifier(filters=5)) == "TextCNNClassifier(filters=5)"
    with pytest.raises(NotFittedError):
        estimator.predict(NEW)


@pytest.mark.parametrize("names", [(10, 9), (False, True), (-1.0, 1.0), ("b, c", "a")])
def test_labels_keep_their_type(reviews, names):
    y = pd.Series(np.array(names)[reviews.targets], index=range(400, 0, -1))
    fitted = small().fit(pd.Series(reviews.texts), y)
    assert fitted.classes_.tolist() == sorted(names)
    said = fitted.predict(NEW).tolist()
    assert (said, type(said[0])) == ([names[1], names[0]], type(names[0]))
    chances = fitted.predict_proba([*NEW, None])
    assert fitted.classes_[chances.argmax(1)][:2].tolist() == said
    assert chances.sum(1) == pytest.approx(1)


def test_fitting_repeats_pickles_and_wastes_no_rows_on_a_test_split(reviews):
    estimator = small()
    given = estimator.get_params()
    first = estimator.fit(reviews.texts, reviews.targets).predict_proba(NEW)
    assert estimator.get_params() == given
    assert len(estimator.classifier_.dataset.rows(Split.TRAIN)) == 360
    assert (estimator.fit(reviews.texts, reviews.targets).predict_proba(NEW) == first).all()
    assert (pickle.loads(pickle.dumps(estimator)).predict_proba(NEW) == first).all()


def test_a_matrix_of_labels_gives_a_matrix(reviews):
    y = np.array([["good" in text, "bad" in text, False] for text in reviews.texts], int)
    assert small().fit(reviews.texts, y).predict(NEW).tolist() == [[1, 0, 0], [0, 1, 0]]


def test_a_pipeline_picks_the_column_and_a_whole_frame_is_refused(reviews):
    frame = pd.DataFrame({"review": reviews.texts, "id": range(400)})
    pipeline = make_pipeline(make_column_transformer(("passthrough", ["review"])), small())
    assert cross_val_score(pipeline, frame, reviews.targets, cv=2).min() > 0.9
    with pytest.raises(ValueError, match="one column"):
        small().fit(frame, reviews.targets)
    with pytest.raises(ValueError, match="inconsistent numbers"):
        small().fit(reviews.texts, reviews.targets[1:])


def test_a_grid_search_runs_in_other_processes(reviews):
    grid = {"learning_rate": np.array([1e-7, 1e-2]), "filters": np.array([8])}
    search = GridSearchCV(small(), grid, cv=2, n_jobs=2, error_score="raise")
    search.fit(reviews.texts, reviews.targets)
    assert search.best_params_["learning_rate"] == 1e-2
    assert search.predict(NEW).tolist() == [1, 0]
