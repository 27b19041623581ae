"""Whether a model's probabilities, and the model itself, can be taken at their word."""

from typing import NamedTuple

import numpy as np

from textcnn import metrics
from textcnn.analysis.evaluation import Scored
from textcnn.messages import Message
from textcnn.runs.run import Run

BANDS = 10


class Band(NamedTuple):
    """The answers whose probability lies in one tenth of the scale."""

    number: int
    answers: int
    claimed: float  # their mean probability
    observed: float  # the share of them that was right


class Trade(NamedTuple):
    """Each is [threshold]. Texts whose confidence is below the threshold are left as unsure."""

    thresholds: np.ndarray
    answered: np.ndarray
    coverage: np.ndarray
    accuracy: np.ndarray  # of those answered; NaN when none is


def band_numbers(scored: Scored) -> np.ndarray:
    """[text], or with several labels per text [text, class]: each label is an answer of its own."""
    return np.minimum(_claims(scored)[0] * BANDS, BANDS - 1).astype(np.int8)


def calibration(scored: Scored) -> list[Band]:
    """The bands that hold any answers."""
    numbers = band_numbers(scored).ravel()
    counts = np.bincount(numbers)
    claimed, observed = (np.bincount(numbers, each.ravel()) for each in _claims(scored))
    return [
        Band(at, count, claimed[at] / count, observed[at] / count)
        for at, count in enumerate(counts.tolist())
        if count
    ]


def calibration_error(bands: list[Band]) -> float:
    """The mean gap between probability and outcome (ECE, Naeini et al. 2015)."""
    gaps = [abs(band.claimed - band.observed) for band in bands]
    return float(np.average(gaps, weights=[band.answers for band in bands]))


def trade(scored: Scored) -> Trade:
    """At each whole percent from 0 to 99."""
    thresholds, order = np.arange(100) / 100, np.argsort(scored.confidence)
    unsure = np.searchsorted(scored.confidence[order].astype(np.float64), thresholds)
    right_before = np.concatenate([[0], np.cumsum(scored.right[order])])
    answered = len(scored) - unsure
    accuracy = (right_before[-1] - right_before[unsure]) / np.where(answered, answered, np.nan)
    return Trade(thresholds, answered, answered / len(scored), accuracy)


def is_unsure(confidence: np.ndarray, threshold: float) -> np.ndarray:
    return confidence.astype(np.float64) < threshold


def _claims(scored: Scored) -> tuple[np.ndarray, np.ndarray]:
    if scored.multi_label:
        return scored.probabilities, scored.targets
    return scored.confidence, scored.right


def run_warning(run: Run) -> Message | None:
    """Why a run has not learnt its task, if its dev texts say so. Loads no model."""
    status = run.status
    if status.dev is None or status.dev_majority is None:
        return None
    return model_warning(run.decisions()["dev"], run.info.classes, status.dev, status.dev_majority)


def model_warning(
    decisions: np.ndarray, classes: tuple[str, ...], own: metrics.Scores, baseline: metrics.Scores
) -> Message | None:
    multi_label = decisions.ndim == 2
    if len(decisions) > 1 and (decisions == decisions[0]).all():
        if multi_label:
            return Message(
                "This model gives every dev text the same labels, so it has not learnt the task. "
                "Train for longer, add texts, or start from pretrained vectors."
            )
        return Message(
            "This model calls every dev text “{label}”, so it has not learnt the task. Train for "
            "longer, add texts, or raise Class balancing.",
            label=classes[decisions[0]],
        )
    # Getting every label of a text right is too rare to tell a good model from a bad one.
    measures = {"macro_f1": Message("Macro-F1")}
    if not multi_label:
        measures = {"accuracy": Message("Accuracy")} | measures
    for measure, name in measures.items():
        if getattr(own, measure) <= getattr(baseline, measure):
            return Message(
                "{measure} on the dev texts is {own}, which does not beat the {baseline} of always "
                "answering the commonest class. Check the labels, add texts, or start from "
                "pretrained vectors.",
                measure=name,
                own=f"{getattr(own, measure):.1%}",
                baseline=f"{getattr(baseline, measure):.1%}",
            )
    return None
