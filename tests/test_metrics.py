import numpy as np
import pytest
from scipy import special, stats
from sklearn import metrics as reference
from sklearn.dummy import DummyClassifier

from textcnn import metrics

CLASSES = 6


def sample(multi_label, rows=400, seed=0, skill=1.5):
    """Logits, decisions and targets; the last class neither occurs nor is predicted."""
    random = np.random.default_rng(seed)
    shares = np.array([0.45, 0.25, 0.15, 0.1, 0.05, 0])
    if multi_label:
        targets = marks = random.random((rows, CLASSES)) < shares
    else:
        targets = random.choice(CLASSES, rows, p=shares)
        marks = np.eye(CLASSES)[targets]
    logits = random.normal(size=(rows, CLASSES)) + skill * marks - 1
    logits[:, -1] = -9
    return logits, metrics.decide(logits, np.zeros(CLASSES) if multi_label else None), targets


both_kinds = pytest.mark.parametrize("multi_label", [False, True])


@both_kinds
def test_scores_match_scikit_learn(multi_label):
    _, decisions, targets = sample(multi_label)
    scores, present = metrics.score(decisions, targets, CLASSES), range(CLASSES - 1)
    assert scores.rows == 400
    assert scores.accuracy == pytest.approx(reference.accuracy_score(targets, decisions))
    for average in ("macro", "micro"):
        expected = reference.f1_score(targets, decisions, labels=present, average=average)
        assert getattr(scores, f"{average}_f1") == pytest.approx(expected)


@both_kinds
def test_class_scores_match_scikit_learn(multi_label):
    _, decisions, targets = sample(multi_label)
    expected = reference.precision_recall_fscore_support(
        targets, decisions, labels=range(CLASSES), average=None, zero_division=0
    )
    np.testing.assert_allclose(metrics.class_scores(decisions, targets, CLASSES)[:4], expected)


def test_confusion_matches_scikit_learn():
    _, decisions, targets = sample(False)
    expected = reference.confusion_matrix(targets, decisions, labels=range(CLASSES))
    np.testing.assert_array_equal(metrics.confusion(decisions, targets, CLASSES), expected)


def test_a_class_that_is_only_predicted_counts_in_macro_f1():
    scores = metrics.score(np.array([0, 2, 1, 1]), np.array([0, 0, 1, 1]), 4)
    assert scores.macro_f1 == pytest.approx((2 / 3 + 1 + 0) / 3)


def test_probabilities_survive_huge_logits():
    logits = np.array([[1000.0, 0, -1000], [0.5, -1, 2]], np.float32)
    np.testing.assert_allclose(
        metrics.probabilities(logits, False), special.softmax(logits, 1), atol=1e-7
    )
    np.testing.assert_allclose(metrics.probabilities(logits, True), special.expit(logits), 1e-6)


def test_loss_matches_scikit_learn():
    logits, _, targets = sample(False)
    expected = reference.log_loss(targets, special.softmax(logits, 1), labels=range(CLASSES))
    assert metrics.loss(logits, targets) == pytest.approx(expected)
    logits, _, targets = sample(True)
    expected = reference.log_loss(targets.ravel(), special.expit(logits.ravel())) * CLASSES
    assert metrics.loss(logits, targets) == pytest.approx(expected)


def test_doubt_spreads_over_all_answers():
    expected = -0.9 * np.log(0.75) - 0.1 * np.log(0.25)
    assert metrics.loss(np.log([[3, 1]]), np.array([0]), 0.2) == pytest.approx(expected)
    assert metrics.loss(np.log([[3]]), np.array([[True]]), 0.2) == pytest.approx(expected)


def test_the_majority_baseline_is_scikit_learns():
    training = np.array([2, 0, 2, 1])
    expected = DummyClassifier().fit(training, training).predict(np.zeros(3))
    np.testing.assert_array_equal(metrics.majority_decisions(training, 3, 3), expected)
    several = np.array([[1, 1], [0, 1]], bool)
    assert metrics.majority_decisions(several, 1, 2).tolist() == [[False, True]]


def test_accuracy_misleads_from_three_to_one():
    assert metrics.accuracy_misleads(np.array([0, 0, 0, 1]), 2)
    assert not metrics.accuracy_misleads(np.array([0, 0, 1]), 2)
    assert metrics.accuracy_misleads(np.eye(2, dtype=bool), 2)


@both_kinds
@pytest.mark.parametrize("factor", [0.4, 3])
def test_calibration_undoes_a_known_factor(multi_label, factor):
    random = np.random.default_rng(0)
    logits = 1.5 * random.normal(size=(4000, 3))
    if multi_label:
        targets = random.random(logits.shape) < special.expit(logits)
    else:
        targets = (logits + random.gumbel(size=logits.shape)).argmax(1)
    assert metrics.calibrating_scale(logits * factor, targets) == pytest.approx(1 / factor, 0.06)


def test_thresholds_reach_the_best_f1_of_the_precision_recall_curve():
    logits, _, targets = sample(True)
    logits = logits.round(1)  # ties
    thresholds = metrics.best_thresholds(logits, targets)
    reached = metrics.class_scores(metrics.decide(logits, thresholds), targets, CLASSES).f1
    for label in range(CLASSES - 1):
        precision, recall, _ = reference.precision_recall_curve(targets[:, label], logits[:, label])
        best = (2 * precision * recall / np.maximum(precision + recall, 1e-12)).max()
        assert reached[label] == pytest.approx(best)
    assert thresholds[-1] == 0


@pytest.mark.parametrize(("right", "rows"), [(0, 7), (7, 7), (81, 263), (1, 1)])
def test_the_accuracy_interval_is_wilsons(right, rows):
    expected = stats.binomtest(right, rows).proportion_ci(method="wilson")
    assert metrics.accuracy_interval(right / rows, rows) == pytest.approx(tuple(expected))


def test_with_one_label_the_micro_f1_interval_is_the_accuracys():
    _, decisions, targets = sample(False)
    expected = metrics.accuracy_interval((decisions == targets).mean(), 400)
    found = metrics.f1_interval(decisions, targets, CLASSES, "micro")
    assert found == pytest.approx(expected, abs=1e-4)


def test_a_few_texts_that_are_all_right_leave_doubt():
    targets = np.array([0, 1] * 5)
    assert metrics.f1_interval(targets, targets, 2) == pytest.approx((10 / (10 + 1.96**2), 1), 1e-4)


@both_kinds
@pytest.mark.parametrize("average", ["macro", "micro"])
def test_the_f1_interval_holds_the_truth_95_times_in_100(multi_label, average):
    _, decisions, targets = sample(multi_label, rows=240_000)
    truth = getattr(metrics.score(decisions, targets, CLASSES), f"{average}_f1")
    parts = zip(np.split(decisions, 800), np.split(targets, 800), strict=True)
    intervals = [metrics.f1_interval(*part, CLASSES, average) for part in parts]
    assert np.mean([low <= truth <= high for low, high in intervals]) == pytest.approx(0.95, 0.025)


def test_the_f1_interval_also_holds_with_three_texts_to_a_class():
    random = np.random.default_rng(0)
    targets, guesses = random.integers(0, 77, (2, 400, 231))
    decisions = np.where(random.random(targets.shape) < 0.8, targets, guesses)
    truth = 0.8 + 0.2 / 77
    intervals = [metrics.f1_interval(*part, 77) for part in zip(decisions, targets, strict=True)]
    assert 0.92 < np.mean([low <= truth <= high for low, high in intervals]) < 0.99


@pytest.mark.parametrize(
    ("logits", "threshold"), [([9, 8, -1, -2], 0), ([9, 8, 2, 1], 2), ([-2, -3, -8, -9], -3)]
)
def test_of_equally_good_thresholds_the_one_nearest_a_half_is_taken(logits, threshold):
    logits, targets = (
        np.float32(logits * 5)[:, None],
        np.array([True, True, False, False] * 5)[:, None],
    )
    found = metrics.best_thresholds(logits, targets)
    assert found == pytest.approx([threshold], abs=0.01)
    assert np.array_equal(metrics.decide(logits, found), targets)
