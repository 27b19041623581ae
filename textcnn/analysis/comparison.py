"""Runs, or the settings of a study, side by side with their rivals."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from textcnn import metrics
from textcnn.analysis import differences
from textcnn.analysis.differences import Estimate, Marks, Verdict
from textcnn.analysis.held_out import HeldOut, held_out
from textcnn.analysis.rivals import BASELINE, RIVALS, TEXTS_TIMED, Cost, Outcome, texts_a_second
from textcnn.config import SETTINGS
from textcnn.messages import Message, UserError
from textcnn.runs.records import Epoch, Info, State, Status
from textcnn.runs.run import Run
from textcnn.text.tokenizer import Tokenizer

_BYTES_PER_WEIGHT = 4


@dataclass(frozen=True)
class Contender:
    """One run, or one setting of a study with all its repeats."""

    name: str
    runs: tuple[tuple[Run, ...], ...]  # [seed][fold]

    @classmethod
    def of_run(cls, run: Run) -> "Contender":
        if run.status.dev is None:
            raise UserError('"{run}" has no scores yet. Let it finish.', run=run.info.name)
        return cls(run.info.name, ((run,),))

    @cached_property
    def info(self) -> Info:
        return self.runs[0][0].info

    @cached_property
    def statuses(self) -> list[Status]:
        return [run.status for folds in self.runs for run in folds]

    @cached_property
    def curves(self) -> list[list[Epoch]]:
        return [run.events()[1] for folds in self.runs for run in folds]

    @property
    def cut_short(self) -> bool:
        return any(status.state is not State.FINISHED for status in self.statuses)

    def mean(self, field: str) -> float:
        """Of a number in the runs' status, such as "seconds"."""
        return fmean(getattr(status, field) for status in self.statuses)


@dataclass(frozen=True, eq=False)
class Result:
    name: str | Message
    contender: Contender | None  # None for a rival, and for the commonest class
    decisions: np.ndarray | None  # [seed, text]; None when its texts are not here
    scores: dict[str, Estimate]  # by measure
    texts: int
    difference: Estimate | None = None  # from the reference, in the comparison's measure
    rival: str = ""  # its name in RIVALS, if it is one

    @property
    def random(self) -> bool:
        """Whether another seed would change it."""
        return RIVALS[self.rival].neural if self.rival else self.contender is not None


@dataclass(frozen=True, eq=False)
class Comparison:
    results: list[Result]  # the contenders in their order, the rivals, and the commonest class
    split: str
    measure: str
    reference: int
    rows: HeldOut | None  # None when they were not all scored on the same texts
    rivals: Mapping[str, Sequence[Outcome]] = field(default_factory=dict)  # one per fold

    @property
    def contenders(self) -> list[Contender]:
        return [result.contender for result in self.results if result.contender]

    @property
    def folds(self) -> int:
        """0 without cross-validation."""
        count = len(self.contenders[0].runs[0])
        return count if count > 1 else 0

    @property
    def has_asked_rivals(self) -> bool:
        """Only then is it worth loading each run's model to time it."""
        return bool(self.rivals.keys() - {BASELINE})

    @cached_property
    def costs(self) -> list[Cost]:
        """Of each result but the commonest class: the mean over its seeds and folds."""
        outcomes = self.rivals.values()
        of_rivals = [Cost(*np.mean([each.cost for each in own], 0).tolist()) for own in outcomes]
        return [*(_cost(each, timed=self.has_asked_rivals) for each in self.contenders), *of_rivals]


def compare(
    contenders: Sequence[Contender],
    *,
    test: bool = False,
    measure: str | None = None,
    reference: int = 0,
    rivals: Mapping[str, Sequence[Outcome]] | None = None,
) -> Comparison:
    """On the dev texts unless `test`; contenders with folds always on their held-out folds.

    `rivals` has, by name, the `outcome_of` each run in `contenders[reference].runs[0]`.
    """
    split = "test" if test or len(contenders[0].runs[0]) > 1 else "dev"
    measure = measure or contenders[0].statuses[0].headline
    own_rows = [held_out(each.runs[0], split) for each in contenders]
    results = [_result(each, rows, split) for each, rows in zip(contenders, own_rows, strict=True)]
    rows = own_rows[reference]
    if rows is None or any(each is None or each.key != rows.key for each in own_rows):
        return Comparison(results, split, measure, reference, None)

    for name, outcomes in (rivals or {}).items():
        said = np.concatenate([each.decisions[split] for each in outcomes])
        results.append(_scored(Message(RIVALS[name].title), None, said[None], rows, name))
    results.append(_scored(Message("Commonest class"), None, rows.majority[None], rows))
    for at, result in enumerate(results):
        if at != reference:
            gap = _difference(result, results[reference], rows, measure)
            results[at] = replace(result, difference=gap)
    return Comparison(results, split, measure, reference, rows, rivals or {})


def _result(contender: Contender, rows: HeldOut | None, split: str) -> Result:
    if rows is None:
        stored = getattr(contender.statuses[0], split)
        values = {measure: getattr(stored, measure) for measure in differences.MEASURES}
        scores = {
            measure: Estimate(value, *metrics.accuracy_interval(value, stored.rows))
            for measure, value in values.items()
        }
        return Result(contender.name, contender, None, scores, stored.rows)
    said = [np.concatenate([run.decisions()[split] for run in folds]) for folds in contender.runs]
    return _scored(contender.name, contender, np.array(said), rows)


def _scored(
    name: str | Message,
    contender: Contender | None,
    decisions: np.ndarray,
    rows: HeldOut,
    rival: str = "",
) -> Result:
    result = Result(name, contender, decisions, {}, len(rows.texts), rival=rival)
    scores = {each: differences.score(_marks(result, rows, each)) for each in differences.MEASURES}
    # With many small classes macro-F1 comes out too low, which `f1_interval` allows for.
    own = (metrics.f1_interval(each, rows.targets, len(rows.classes)) for each in decisions)
    (low, high), f1 = np.mean(list(own), axis=0).tolist(), scores["macro_f1"]
    scores["macro_f1"] = Estimate(f1.value, min(f1.low, low), max(f1.high, high))
    return replace(result, scores=scores)


def _difference(result: Result, reference: Result, rows: HeldOut, measure: str) -> Estimate:
    assert result.decisions is not None and reference.decisions is not None
    gap = differences.difference(*(_marks(each, rows, measure) for each in (result, reference)))
    doubtful = gap.verdict is not Verdict.UNCLEAR and differences.could_be_chance(
        result.decisions, reference.decisions, rows.targets, len(rows.classes), measure
    )
    return gap.reaching_zero() if doubtful else gap


def _marks(result: Result, rows: HeldOut, measure: str) -> Marks:
    assert result.decisions is not None
    classes = len(rows.classes)
    return Marks.of(result.decisions, rows.targets, classes, measure, rows.folds, result.random)


def _cost(contender: Contender, timed: bool) -> Cost:
    from textcnn.model.inference import Pooler
    from textcnn.runs.weights import load_model

    run, speed = contender.runs[0][0], 0.0
    if timed and run.has_model and (rows := held_out([run], "dev")):
        corpus = Tokenizer(run.info.config).corpus(rows.texts[:TEXTS_TIMED])
        # Repeated, as a few texts would go one by one and say nothing of the speed in bulk.
        corpus = corpus.take(np.resize(np.arange(len(corpus)), 4 * TEXTS_TIMED))
        pooler = Pooler(load_model(run))
        speed = texts_a_second(lambda: len(pooler.logits(corpus)))
    train_rows, seconds, weights = map(contender.mean, ("train_rows", "seconds", "weights"))
    return Cost(train_rows, seconds, speed, _BYTES_PER_WEIGHT * weights)


def differing_settings(contenders: Sequence[Contender]) -> dict[str, list[Any]]:
    """Setting -> its value in each contender, for those that are not the same in all."""
    values = {name: [getattr(each.info.config, name) for each in contenders] for name in SETTINGS}
    return {name: each for name, each in values.items() if len(set(each)) > 1}


def published(contenders: Sequence[Contender]) -> Mapping[str, Any]:
    """Embedding mode -> `Published`, if all were trained on the same set of the catalogue."""
    from textcnn.data.catalogue import CATALOGUE

    sets = {(each.info.dataset_name, each.info.classes) for each in contenders}
    name, classes = sets.pop()
    entry = CATALOGUE.get(name)
    return entry.published if entry and entry.classes == classes and not sets else {}


def mean_curve(contender: Contender, field: str) -> np.ndarray:
    """A field of Epoch, averaged over the repeats for as long as all of them trained."""
    shortest = min(map(len, contender.curves))
    values = [[getattr(epoch, field) for epoch in each[:shortest]] for each in contender.curves]
    return np.mean(values, axis=0)


def main_pair(comparison: Comparison) -> tuple[int, int]:
    """The places of the reference and of the strongest other result, a run if there is one."""

    def strength(at: int) -> tuple[bool, float]:
        result = comparison.results[at]
        return result.contender is not None, result.scores[comparison.measure].value

    others = (at for at in range(len(comparison.results)) if at != comparison.reference)
    return comparison.reference, max(others, key=strength)


class Disagreements(NamedTuple):
    """Positions in the held-out texts, those on which the seeds agree most coming first."""

    first_right: np.ndarray
    second_right: np.ndarray
    both_wrong: np.ndarray
    answers: tuple[np.ndarray, np.ndarray]  # each side's usual decision for every text


def disagreements(first: Result, second: Result, rows: HeldOut) -> Disagreements:
    (one, firm_one), (other, firm_other) = _usual_answers(first), _usual_answers(second)
    differing = np.flatnonzero(~metrics.correct(one, other))
    differing = differing[np.argsort(-(firm_one + firm_other)[differing], kind="stable")]
    right, other_right = (metrics.correct(each, rows.targets)[differing] for each in (one, other))
    groups = differing[right], differing[other_right], differing[~right & ~other_right]
    return Disagreements(*groups, (one, other))


def _usual_answers(result: Result) -> tuple[np.ndarray, np.ndarray]:
    """For each text, the decision that most seeds made, and the share of seeds that made it."""
    said = result.decisions
    assert said is not None
    backing = np.array([sum(metrics.correct(one, other) for other in said) for one in said])
    return said[backing.argmax(0), np.arange(said.shape[1])], backing.max(0) / len(said)
