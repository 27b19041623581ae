"""The model to beat: TF-IDF of unigrams and bigrams, and a linear support vector machine."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file

from textcnn import metrics
from textcnn.data.dataset import Dataset, Split
from textcnn.paths import replacing
from textcnn.runs.run import Run
from textcnn.text.characters import is_han
from textcnn.text.corpus import Corpus
from textcnn.text.tokenizer import Tokenizer, language_of

COSTS = (0.1, 0.3, 1.0, 3.0)
# Beyond these, it learns from a random sample of the texts and from their commonest n-grams.
MOST_TOKENS, MOST_WEIGHTS = 2_000_000, 30_000_000
_TEXTS_AT_ONCE = 20_000
_VERSION = 1


@dataclass(frozen=True, eq=False)
class Linear:
    decisions: dict[str, np.ndarray]  # as `Run.decisions`: "dev" and "test"
    cost: float  # the C that did best on the dev texts
    train_rows: int


def linear_baseline(dataset: Dataset, corpus: Corpus) -> Linear:
    """`corpus` is every row, tokenized. Chinese also gets unigrams and bigrams of characters."""
    train, dev, classes = _sample(dataset, corpus), dataset.rows(Split.DEV), len(dataset.classes)
    features = _Features(corpus, language_of(dataset.texts) == "zh", MOST_WEIGHTS // classes)
    matrix, targets = features.fit(train), dataset.targets[train]
    by_f1 = metrics.accuracy_misleads(targets, classes)

    def trial(cost: float) -> tuple[float, Linear]:
        weights, bias = _fit(matrix, targets, classes, cost)
        margins = {
            name: np.concatenate([part @ weights + bias for part in parts])
            for name, parts in held_out.items()
        }
        thresholds = None
        if dataset.multi_label:
            thresholds = metrics.best_thresholds(margins["dev"], dataset.targets[dev])
        decisions = {name: metrics.decide(each, thresholds) for name, each in margins.items()}
        scores = metrics.score(decisions["dev"], dataset.targets[dev], classes)
        return scores.macro_f1 if by_f1 else scores.accuracy, Linear(decisions, cost, len(train))

    held_out = {
        "dev": list(features.parts(dev)),
        "test": list(features.parts(dataset.rows(Split.TEST))),
    }
    return max(map(trial, COSTS), key=lambda tried: tried[0])[1]


def stored_baseline(run: Run) -> Linear | None:
    """The baseline on this run's rows and tokens, if `baseline_of` has made it before."""
    try:
        stored = load_file(_cache_path(run))
    except (OSError, SafetensorError):
        return None
    cost, train_rows = stored.pop("facts").tolist()
    return Linear(stored, cost, int(train_rows))


def baseline_of(run: Run) -> Linear:
    """Made once, and kept in the data set's folder."""
    if (linear := stored_baseline(run)) is None:
        dataset = run.dataset()
        linear = linear_baseline(dataset, run.corpus(dataset))
        facts = np.array([linear.cost, linear.train_rows])
        with replacing(_cache_path(run)) as temporary:
            save_file(linear.decisions | {"facts": facts}, temporary)
    return linear


def _cache_path(run: Run) -> Path:
    info = run.info
    parts = ["linear", _VERSION, Tokenizer(info.config).key, *(info.fold or ())]
    # In a folder of its own, since a shared data set's is read-only.
    return run.dataset_folder / "baselines" / f"{'-'.join(map(str, parts))}.safetensors"


def _sample(dataset: Dataset, corpus: Corpus) -> np.ndarray:
    rows = np.random.RandomState(0).permutation(dataset.rows(Split.TRAIN))
    return np.sort(rows[corpus.lengths[rows].cumsum() <= MOST_TOKENS])


def _fit(matrix: Any, targets: np.ndarray, classes: int, cost: float) -> tuple[Any, Any]:
    """One machine per class against the rest: weights [feature, class] and bias [class]."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.svm import LinearSVC

    weights, bias = np.zeros((matrix.shape[1], classes), np.float32), np.zeros(classes, np.float32)
    for label in range(classes):
        wanted = targets[:, label] if targets.ndim > 1 else targets == label
        if label == 1 and classes == 2 and targets.ndim == 1:
            weights[:, 1], bias[1] = -weights[:, 0], -bias[0]
        elif wanted.all() or not wanted.any() or not matrix.nnz:
            bias[label] = 2 * wanted.mean() - 1
        else:
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                machine = LinearSVC(C=cost, dual=True, tol=0.01, random_state=0).fit(matrix, wanted)
            weights[:, label], bias[label] = machine.coef_[0], machine.intercept_[0]
    return weights, bias


class _Features:
    """As TfidfVectorizer(sublinear_tf=True), from token numbers instead of strings."""

    def __init__(self, corpus: Corpus, with_characters: bool, most: int) -> None:
        self._corpus, self._most = corpus, most
        self._spellings = None
        if with_characters:
            spelt = (word if is_han(word) else [word] for word in corpus.words)
            self._spellings = Corpus.from_tokens(spelt)

    def fit(self, rows: np.ndarray) -> Any:
        from sklearn.feature_extraction.text import TfidfTransformer

        texts, grams = self._grams(rows)
        known, counts = np.unique(grams, return_counts=True)
        commonest = known[np.sort(np.argsort(-counts, kind="stable")[: self._most])]
        self._known = np.append(commonest, np.iinfo(np.int64).max)  # so that no search runs off
        self._weighting = TfidfTransformer(sublinear_tf=True)
        return self._weighting.fit_transform(self._counts(texts, grams, len(rows)))

    def parts(self, rows: np.ndarray) -> Iterator[Any]:
        for part in np.array_split(rows, len(rows) // _TEXTS_AT_ONCE + 1):
            counts = self._counts(*self._grams(part), len(part))
            yield self._weighting.transform(counts).astype(np.float32)

    def _grams(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each n-gram that occurs, its text and a number that stands for it."""
        views = [self._corpus.take(rows)]
        if self._spellings is not None:
            views.append(views[0].expand(self._spellings))
        texts, grams = [], []
        for number, view in enumerate(views):
            text, ids = np.repeat(np.arange(len(view)), view.lengths), view.ids.astype(np.int64)
            inside = text[:-1] == text[1:]
            pairs = ((ids[:-1] + 1) * len(view.words) + ids[1:])[inside]
            texts += [text, text[1:][inside]]
            grams += [2 * ids + number, 2 * pairs + number]
        return np.concatenate(texts), np.concatenate(grams)

    def _counts(self, texts: np.ndarray, grams: np.ndarray, rows: int) -> Any:
        from scipy.sparse import csr_matrix

        columns = np.searchsorted(self._known, grams)
        known = self._known[columns] == grams
        places = texts[known].astype(np.int32), columns[known].astype(np.int32)
        return csr_matrix((np.ones(known.sum()), places), shape=(rows, len(self._known)))
