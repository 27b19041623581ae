import numpy as np
import pytest
from scipy.stats import binomtest

from textcnn import metrics
from textcnn.analysis.differences import Marks, Verdict, could_be_chance, difference, score


def marks(right, folds=1):
    right = np.atleast_2d(right).astype(float)
    return Marks(right, np.arange(right.shape[1]) % folds)


def simulated(random, hardness, skill, seeds, folds, seed_deviation):
    """Texts are hard for all models alike, and each run is a little better or worse as a whole."""
    fold = np.arange(len(hardness)) % folds
    luck = random.normal(0, seed_deviation, (seeds, folds))[:, fold]
    return marks(hardness + random.normal(0, 0.3, luck.shape) < skill + luck, folds)


@pytest.mark.parametrize(
    ("seeds", "folds", "texts", "seed_deviation"),
    [
        (1, 1, 40, 0.03),
        (1, 1, 1000, 0.03),
        (2, 1, 1000, 0.04),
        (5, 1, 2000, 0.1),
        (1, 5, 2000, 0.1),
    ],
)
def test_equal_settings_are_told_apart_in_under_one_trial_in_twenty(
    seeds, folds, texts, seed_deviation
):
    random, alarms = np.random.default_rng(0), 0
    for _ in range(400):
        hardness = random.normal(size=texts)
        pair = (simulated(random, hardness, 0.8, seeds, folds, seed_deviation) for _ in "ab")
        alarms += difference(*pair).verdict is not Verdict.UNCLEAR
    assert alarms <= 20


def test_pairing_finds_a_gap_that_overlapping_intervals_would_hide():
    random, found, overlapping = np.random.default_rng(0), 0, 0
    for _ in range(50):
        hardness = random.normal(size=1000)
        better, worse = (simulated(random, hardness, skill, 5, 1, 0.02) for skill in (0.9, 0.79))
        found += difference(better, worse).verdict is Verdict.BETTER
        overlapping += score(better).low < score(worse).high
    assert found >= 45
    assert overlapping == 50


def test_swapping_the_sides_mirrors_the_interval():
    one, other = marks(np.arange(300) % 10 > 0), marks(np.arange(300) % 3 > 0)
    value, low, high = difference(one, other)
    assert value == pytest.approx(0.9 - 2 / 3)
    assert difference(other, one) == pytest.approx((-value, -high, -low))
    assert difference(other, one).verdict is Verdict.WORSE


def test_five_texts_won_by_one_side_decide_nothing():
    # The exact sign test gives p = 0.06.
    gap = difference(marks(np.ones(40)), marks(np.arange(40) >= 5))
    assert gap.verdict is Verdict.UNCLEAR


def test_the_same_answers_still_leave_room_for_a_difference():
    value, low, high = difference(marks(np.ones(40)), marks(np.ones(40)))
    assert low < value == 0 < high


def test_one_lucky_seed_or_fold_is_no_effect():
    texts = np.arange(3000)
    usual, lucky = texts % 7 > 0, np.ones(3000)
    assert difference(marks(lucky), marks(usual)).verdict is Verdict.BETTER
    by_seed = difference(marks([usual, usual, lucky]), marks([usual] * 3))
    by_fold = difference(marks(usual | (texts % 3 == 0), folds=3), marks(usual, folds=3))
    assert by_seed.verdict is by_fold.verdict is Verdict.UNCLEAR


def test_a_single_run_has_the_intervals_of_the_evaluate_page():
    random = np.random.default_rng(0)
    targets = random.integers(4, size=500)
    said = np.where(random.random(500) < 0.7, targets, 0)
    scores, folds = metrics.score(said, targets, 4), np.zeros(500, int)
    accuracy, f1 = (
        score(Marks.of(said[None], targets, 4, measure, folds))
        for measure in ("accuracy", "macro_f1")
    )
    assert accuracy == pytest.approx(
        (scores.accuracy, *metrics.accuracy_interval(scores.accuracy, 500))
    )
    assert f1 == pytest.approx((scores.macro_f1, *metrics.f1_interval(said, targets, 4)), abs=1e-3)


@pytest.mark.parametrize(
    ("won", "lost"), [(1, 0), (4, 0), (5, 0), (6, 0), (7, 1), (8, 1), (9, 2), (20, 12), (24, 8)]
)
def test_few_disagreements_are_judged_by_mcnemars_exact_test(won, lost):
    targets, first, second = np.zeros((3, 50), int)
    second[:won], first[won : won + lost] = 1, 1
    doubtful = could_be_chance(first[None], second[None], targets, 2, "accuracy")
    assert doubtful == (binomtest(won, won + lost).pvalue > 0.05)
