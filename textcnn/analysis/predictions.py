"""What `Classifier.predict` takes and gives."""

import gc
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import repeat
from numbers import Real
from operator import setitem
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from textcnn import metrics
from textcnn.analysis import notes
from textcnn.display import Displayable
from textcnn.messages import UserError
from textcnn.model.inference import Pooler
from textcnn.text.corpus import Corpus

if TYPE_CHECKING:
    import pandas as pd

ROWS_SHOWN = 10
_FEW_CLASSES = 5


class _Answer(NamedTuple):
    text: str
    labels: list[str]
    probabilities: dict[str, float]


class Prediction(_Answer, Displayable):
    """`labels` has one class; with several labels per text, any number. A blank text has none.

    `note`, which is not one of the three values that it unpacks into, says why to doubt it.
    """

    note: str | None = None

    def __repr__(self) -> str:
        said = [f"{label!r}: {self.probabilities[label]:.1%}" for label in self.labels]
        if self.note:
            said.append(f"note={self.note!r}")
        return f"Prediction({', '.join([brief(self.text), *said])})"


class Predictions(list[Prediction], Displayable):
    """One for each text, in order."""

    row_names: Any = None  # the index of the Series or DataFrame that the texts came in

    def __repr__(self) -> str:
        rows = list(map(repr, self[:ROWS_SHOWN]))
        if len(self) > ROWS_SHOWN:
            rows.append(f"... {len(self) - ROWS_SHOWN:,} more")
        return "[" + ",\n ".join(rows) + "]"

    def to_frame(self) -> "pd.DataFrame":
        """A row for each text. Several labels of one text are joined by semicolons."""
        import pandas as pd

        answers = {
            "text": [each.text for each in self],
            "predicted label": ["; ".join(each.labels) or None for each in self],
            "note": [each.note for each in self],
        }
        chances = pd.DataFrame([each.probabilities for each in self], self.row_names)
        return pd.concat(
            [pd.DataFrame(answers, self.row_names), chances.rename(columns="P({})".format)], axis=1
        )


def brief(text: str, most: int = 60) -> str:
    """A long text's repr, cut short."""
    return repr(text if len(text) <= most else text[: most - 1] + "…")


def as_texts(values: str | Iterable[object]) -> list[str]:
    """A missing value is a blank text, so that it keeps its place."""
    if isinstance(values, Mapping):
        raise _not_text(values)
    found: list[Any] = [values] if isinstance(values, str) else list(values)
    return found if set(map(type, found)) <= {str} else list(map(_as_text, found))


def _as_text(value: object) -> str:
    if isinstance(value, str):
        return str(value)
    import pandas as pd

    if pd.isna(value) is True:
        return ""
    if isinstance(value, Real):
        return str(value)
    raise _not_text(value)


def _not_text(value: object) -> UserError:
    return UserError(
        "A value of type {kind} is no text. Give a list of strings, a Series or a DataFrame.",
        kind=type(value).__name__,
    )


def predict(pooler: Pooler, texts: Sequence[str], corpus: Corpus, unsure: float) -> Predictions:
    model, logits = pooler.model, pooler.logits(corpus)
    classes, decisions = model.classes, metrics.decide(logits, model.thresholds)
    chances = metrics.probabilities(logits, model.multi_label)
    numbers = notes.note_numbers(
        notes.blank(texts, corpus),
        notes.nothing_known(model.lexicon, corpus),
        chances,
        decisions,
        unsure,
    )
    with _collector_paused():
        if model.multi_label:
            labels = [[classes[at] for at in np.flatnonzero(row)] for row in decisions]
        else:
            labels = np.array(classes, object)[decisions, None].tolist()
        # No Python code runs per text here, which would take longer than the network did.
        rows = zip(texts, labels, _by_class(classes, chances), strict=True)
        found = Predictions(map(tuple.__new__, repeat(Prediction), rows))
    for row in np.flatnonzero(numbers).tolist():
        if numbers[row] == notes.EMPTY:
            found[row] = Prediction(texts[row], [], {})
        found[row].note = notes.note_text(numbers[row])
    return found


def _by_class(classes: tuple[str, ...], chances: np.ndarray) -> Iterable[dict[str, float]]:
    if len(classes) > _FEW_CLASSES:
        return map(dict, map(zip, repeat(classes), chances.tolist()))
    # A small dict is quicker to copy and fill than to build.
    found = list(map(dict.copy, repeat(dict.fromkeys(classes, 0.0), len(chances))))
    for name, column in zip(classes, chances.T.tolist(), strict=True):
        deque(map(setitem, found, repeat(name), column), maxlen=0)
    return found


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Making many small objects sets off collections that take five times as long as the making."""
    running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if running:
            gc.enable()
