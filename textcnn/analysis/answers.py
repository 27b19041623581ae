"""A label, its probability and its key phrase for every row of a file."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from textcnn import metrics
from textcnn.analysis import notes
from textcnn.analysis.evaluation import confidence
from textcnn.analysis.reliability import is_unsure
from textcnn.data.export import with_columns
from textcnn.messages import _
from textcnn.model.fast.dense import Features
from textcnn.model.inference import Pooler
from textcnn.model.model import Model
from textcnn.text.tokenizer import Tokenizer

_TEXTS_PER_STEP = 10_000
_DIGITS = 4
_TIE = 1e-6  # per token, so that the shorter of two equal windows wins


@dataclass(frozen=True, eq=False)
class Answers:
    classes: tuple[str, ...]
    decisions: np.ndarray
    probabilities: np.ndarray  # [text, class]
    phrases: list[str]
    empty: np.ndarray  # bool [text]
    nothing_known: np.ndarray  # bool [text]

    def unsure(self, threshold: float) -> np.ndarray:
        return is_unsure(confidence(self.probabilities, self.decisions), threshold) & ~self.empty

    def counts(self) -> np.ndarray:
        """[class]"""
        return metrics.class_counts(self.decisions[~self.empty], len(self.classes))


def answer(
    pooler: Pooler,
    tokenizer: Tokenizer,
    texts: Sequence[str],
    progress: Callable[[float], object] = lambda done: None,
) -> Answers:
    model, corpus = pooler.model, tokenizer.corpus(texts)
    logits = np.empty((len(texts), len(model.classes)), np.float32)
    windows = np.zeros((len(texts), 2), np.int64)
    lengths, phrases, first = corpus.lengths, [], 0

    def record(some: np.ndarray, found: Features) -> None:
        rows = first + some
        logits[rows] = model.classify(found.pooled).numpy()
        windows[rows] = _key_windows(model, logits[rows], found, lengths[rows])

    for first in range(0, len(texts), _TEXTS_PER_STEP):
        end = min(first + _TEXTS_PER_STEP, len(texts))
        if model.is_textbook:
            pooler.visit(corpus.take(np.arange(first, end)), record)
        else:  # an edited network answers, but has no windows to show
            logits[first:end] = pooler.logits(corpus.take(np.arange(first, end)))
        for row, (start, stop) in enumerate(windows[first:end].tolist(), first):
            ids = corpus.ids[corpus.offsets[row] + start : corpus.offsets[row] + stop]
            words = [corpus.words[each] for each in ids.tolist()]
            phrases.append(_as_typed(tokenizer, texts[row], words, start))
        progress(end / len(texts))

    return Answers(
        model.classes,
        metrics.decide(logits, model.thresholds),
        metrics.probabilities(logits, model.multi_label).astype(np.float32),
        phrases,
        notes.blank(texts, corpus),
        notes.nothing_known(model.lexicon, corpus),
    )


def answer_sheet(
    columns: pa.Table, answers: Answers, unsure_below: float = 0, every_class: bool = False
) -> pa.Table:
    """The file's columns and the answers. Fewer rows of `columns` give the top of the sheet."""
    rows = slice(len(columns))
    decisions, empty = answers.decisions[rows], answers.empty[rows]
    chances = answers.probabilities[rows].astype(np.float64)
    if decisions.ndim == 1:
        names = pa.array(answers.classes).take(pa.array(decisions, mask=empty))
        own = pa.array(confidence(chances, decisions).round(_DIGITS), mask=empty)
    else:
        names, own = _several(answers.classes, decisions & ~empty[:, None], chances)
    note = notes.note_numbers(empty, answers.nothing_known[rows], chances, decisions, unsure_below)
    added = {
        _("predicted label"): names,
        _("probability"): own,
        _("key phrase"): answers.phrases[rows],
        _("note"): pa.array([notes.note_text(at) or "" for at in range(len(notes.NOTES))]).take(
            note
        ),
    }
    if every_class:
        for name, each in zip(answers.classes, chances.T, strict=True):
            added[f"P({name})"] = pa.array(each.round(_DIGITS), mask=empty)
    return with_columns(columns, added)


def _several(
    classes: tuple[str, ...], decisions: np.ndarray, chances: np.ndarray
) -> tuple[list[str], list[str]]:
    """Each row's labels and their probabilities, likeliest first."""
    rows, labels = np.nonzero(decisions)
    order = np.lexsort((-chances[rows, labels], rows))
    names, numbers = [""] * len(decisions), [""] * len(decisions)
    for row, label in zip(rows[order].tolist(), labels[order].tolist(), strict=True):
        joint = "; " if numbers[row] else ""
        names[row] += joint + classes[label]
        numbers[row] += f"{joint}{round(chances[row, label], _DIGITS):g}"
    return names, numbers


def _key_windows(
    model: Model, logits: np.ndarray, found: Features, lengths: np.ndarray
) -> np.ndarray:
    """[text, 2]: the tokens start:stop of the winning window that adds most to the likeliest label.

    A window counts the filters that won anywhere inside it, so "not good" includes "good". It is
    empty when no window adds anything, or no label is given.
    """
    layers, winners = model.layers, found.winners.numpy()
    if model.thresholds is not None:
        logits = np.where(logits > model.thresholds, logits, -np.inf)
    # Over a text of zero vectors.
    gains = found.pooled.numpy() - model.activate(layers.bias.numpy())
    shares = gains * layers.output.numpy()[logits.argmax(1)]  # [text, feature]

    starts = winners.astype(np.int64) - model.filter_margins
    stops = np.minimum(starts + model.filter_widths, lengths[:, None])
    starts = np.clip(starts, 0, stops)
    # As one number, windows sort by text, start and size; a running total then sums any range.
    sizes, places = max(model.widths) + 1, int(lengths.max()) + 1
    keys = (np.arange(len(starts))[:, None] * places + starts) * sizes + stops - starts
    windows, which = np.unique(keys.ravel(), return_inverse=True)
    running = np.concatenate([[0], np.bincount(which, shares.ravel()).cumsum()])
    place, size = np.divmod(windows, sizes)
    totals = -_TIE * size
    for skipped in range(sizes - 1):
        first = (place + skipped) * sizes + 1
        low, high = np.searchsorted(windows, [first, first + np.maximum(size - skipped, 0)])
        totals += running[high] - running[low]

    which = which.reshape(keys.shape)
    chosen = which[np.arange(len(which)), totals[which].argmax(1)]
    matters = (totals[chosen] > 0) & np.isfinite(logits.max(1))
    start = place[chosen] % places
    return np.stack([start, start + size[chosen] * matters], axis=1)


def _as_typed(tokenizer: Tokenizer, text: str, words: list[str], start: int) -> str:
    for joint in (" ", ""):
        if (phrase := joint.join(words)) in text:
            return phrase  # mostly so, and cutting the text again would cost far more
    tokens = tokenizer.tokens(text)
    return text[tokens[start].start : tokens[start + len(words) - 1].end]
