"""Can an explanation be trusted? Each method against the exact shares, and a deletion test.

The test (Samek et al. 2017) takes words out of the text, those with the highest scores first.
The better the scores, the sooner the class's probability falls.
"""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from textcnn.analysis.attributions import METHODS, Report, Target, attribute
from textcnn.data.dataset import Dataset, Split
from textcnn.messages import UserError
from textcnn.text.corpus import Corpus

if TYPE_CHECKING:
    from textcnn.model.inference import Pooler
    from textcnn.model.trace import Trace

RANDOM = "random"
RANDOM_ORDERS = 20
PERCENTS = np.arange(0, 51, 5)  # of the words, at each point of a deletion curve
LONGEST_SAMPLED = 200  # tokens; Shapley sampling takes several seconds on such a text


class Check(NamedTuple):
    """How one method did on one text. RANDOM has only a curve, and a refusal only its reason."""

    method: str
    curve: np.ndarray | None = None  # [point] the target's probability
    scores: np.ndarray | None = None  # [token]
    convergence_error: float | None = None
    distance: float | None = None
    refusal: UserError | None = None

    @property
    def deletion_score(self) -> float:
        """The mean fall of the probability along the curve."""
        assert self.curve is not None
        return float(self.curve[0] - self.curve[1:].mean())


class Summary(NamedTuple):
    """How one method did on many texts: means, and the 95% margin of the deletion score's."""

    method: str
    curve: np.ndarray
    deletion_score: float
    margin: float | None
    convergence_error: float | None  # of its size
    distance: float | None


def deleted_counts(tokens: int) -> np.ndarray:
    """[point]: how many words are gone, rounded up."""
    return -(-PERCENTS * tokens // 100)


def deletion_curve(
    pooler: "Pooler", trace: "Trace", target: Target, orders: Sequence[np.ndarray]
) -> np.ndarray:
    """[point], the mean over `orders` of positions. A deleted word's neighbours close the gap."""
    words = np.array([token.word for token in trace.tokens], object)
    counts, points = np.unique(deleted_counts(len(words)), return_inverse=True)
    shortened = (words[np.sort(order[count:])].tolist() for order in orders for count in counts)
    chances = target.probability(trace.model, pooler.logits(Corpus.from_tokens(shortened)))
    return chances.reshape(len(orders), -1).mean(0)[points]


def distance(scores: np.ndarray, exact: np.ndarray, *, signed: bool = True) -> float | None:
    """The summed difference from the exact shares, as a part of their summed size.

    Scores with no sign have units of their own, so they are scaled to the shares' sizes first.
    """
    if not (size := np.abs(exact).sum()):
        return None
    if not signed:
        scores, exact = scores * (size / (scores.sum() or 1)), np.abs(exact)
    return float(np.abs(scores - exact).sum() / size)


def check_methods(
    pooler: "Pooler", trace: "Trace", target: Target, progress: Report | None = None
) -> Iterator[Check]:
    """Each method in turn, then random deletion. `progress` starts again for each method."""
    exact = target.score(trace.word_shares)
    for name, method in METHODS.items():
        try:
            found = attribute(trace, target, name, progress)
        except UserError as refusal:
            yield Check(name, refusal=refusal)
            continue
        curve = deletion_curve(pooler, trace, target, [np.argsort(-found.scores, kind="stable")])
        apart = distance(found.scores, exact, signed=method.signed)
        yield Check(name, curve, found.scores, found.convergence_error, apart)
    random = np.random.default_rng(0)
    orders = [random.permutation(len(exact)) for _ in range(RANDOM_ORDERS)]
    yield Check(RANDOM, deletion_curve(pooler, trace, target, orders))


def dev_sample(dataset: Dataset, corpus: Corpus, size: int) -> list[str]:
    """Dev texts at random, always the same ones, of 2 to LONGEST_SAMPLED tokens."""
    rows = dataset.rows(Split.DEV)
    lengths = corpus.lengths[rows]
    rows = rows[(lengths >= 2) & (lengths <= LONGEST_SAMPLED)]
    if not len(rows):
        raise UserError(
            "This needs dev texts of 2 to {most} tokens, and the data set has none.",
            most=LONGEST_SAMPLED,
        )
    return [dataset.texts[row] for row in np.random.default_rng(0).permutation(rows)[:size]]


def check_answer(pooler: "Pooler", trace: "Trace", progress: Report | None = None) -> list[Check]:
    """All methods, explaining the model's own answer."""
    return list(check_methods(pooler, trace, Target(trace.model.answer(trace.logits)), progress))


def summarise(texts: Sequence[Sequence[Check]]) -> list[Summary]:
    return [_summary(checks) for checks in zip(*texts, strict=True)]


def _summary(checks: Sequence[Check]) -> Summary:
    def mean_size(values: list[float | None]) -> float | None:
        sizes = [abs(value) for value in values if value is not None]
        return float(np.mean(sizes)) if sizes else None

    scores = np.array([check.deletion_score for check in checks])
    return Summary(
        checks[0].method,
        np.array([check.curve for check in checks]).mean(0),
        float(scores.mean()),
        float(1.96 * scores.std(ddof=1) / np.sqrt(len(scores))) if len(scores) > 1 else None,
        mean_size([check.convergence_error for check in checks]),
        mean_size([check.distance for check in checks]),
    )
