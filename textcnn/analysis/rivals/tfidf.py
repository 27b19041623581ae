"""The model to beat: TF-IDF of word and character n-grams, and a linear support vector machine."""

from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_union

from textcnn.analysis.rivals.linear import best_machine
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
    weights, bias = best_machine(task, train, dev, COSTS)
    return task.fitted(
        lambda rows: features.transform(texts(rows)) @ weights + bias, weights.nbytes
    )


def _unspaced(text: str) -> str:
    return text.replace(" ", "")
