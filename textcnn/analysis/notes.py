"""When an answer should not be taken as it stands. Every place that gives answers asks here."""

from collections.abc import Sequence

import numpy as np

from textcnn import metrics
from textcnn.analysis.evaluation import confidence
from textcnn.analysis.reliability import is_unsure
from textcnn.messages import N_, _
from textcnn.model.model import Lexicon
from textcnn.model.trace import Trace
from textcnn.text.corpus import Corpus, distinct_ids

# Of those that apply to a text, it gets the first.
NOTES = (None, N_("empty text"), N_("no known word"), N_("unsure"), N_("no label"))
EMPTY, NO_KNOWN_WORD, UNSURE, NO_LABEL = range(1, len(NOTES))


def note_numbers(
    empty: np.ndarray,
    nothing_known: np.ndarray,
    probabilities: np.ndarray,
    decisions: np.ndarray,
    unsure_below: float,
) -> np.ndarray:
    """[text]: each one's place in NOTES."""
    numbers = np.zeros(len(empty), int)
    if decisions.ndim == 2:
        numbers[~decisions.any(1)] = NO_LABEL
    if unsure_below:
        numbers[is_unsure(confidence(probabilities, decisions), unsure_below)] = UNSURE
    numbers[nothing_known] = NO_KNOWN_WORD
    numbers[empty] = EMPTY
    return numbers


def note_number(trace: Trace, unsure_below: float = 0) -> int:
    """As `note_numbers`, for one text."""
    model, logits = trace.model, trace.logits[None]
    [number] = note_numbers(
        np.array([not trace.text.strip()]),
        np.array([known_words(trace)[0] == 0]),
        metrics.probabilities(logits, model.multi_label),
        metrics.decide(logits, model.thresholds),
        unsure_below,
    )
    return int(number)


def note_text(number: int) -> str | None:
    return _(note) if (note := NOTES[number]) else None


def blank(texts: Sequence[str], corpus: Corpus) -> np.ndarray:
    """bool [text]"""
    found = corpus.lengths == 0
    found[found] = [not texts[row].strip() for row in np.flatnonzero(found).tolist()]
    return found


def known_words(trace: Trace) -> tuple[int, int]:
    """How many words the model knows, of how many. Punctuation counts only where it is all."""
    is_word = _are_words([token.word for token in trace.tokens])
    known = trace.known[is_word] if is_word.any() else trace.known
    return int(known.sum()), len(known)


def nothing_known(lexicon: Lexicon, corpus: Corpus) -> np.ndarray:
    """bool [text]: where `known_words` would find none."""
    if len(corpus) == 1:  # nearly always settled by its first few tokens
        tokens = corpus.tokens(0)
        if any(token in lexicon.ids and token.isalnum() for token in tokens):
            return np.zeros(1, bool)
    starts, lengths = corpus.offsets[:-1], corpus.lengths
    # Most texts are settled by their first token, which spares looking up all the others.
    lost, some = np.ones(len(corpus), bool), lengths > 0
    known, is_word = _known_and_word(lexicon, corpus.words, corpus.ids[starts[some]])
    lost[some] = ~(known & is_word)
    if not lost.any():
        return lost

    rest = corpus.take(np.flatnonzero(lost))
    known, is_word = _known_and_word(lexicon, corpus.words, rest.ids)

    def has(marked: np.ndarray) -> np.ndarray:
        return np.diff(np.searchsorted(np.flatnonzero(marked), rest.offsets)) > 0

    lost[lost] = ~np.where(has(is_word), has(known & is_word), has(known))
    return lost


def _known_and_word(lexicon: Lexicon, words: list[str], ids: np.ndarray) -> np.ndarray:
    """bool [2, id]"""
    distinct, facts = distinct_ids(ids, len(words)), np.zeros((2, len(words)), bool)
    used = [words[each] for each in distinct.tolist()]
    facts[:, distinct] = lexicon.knows(used), _are_words(used)
    return facts[:, ids]


def _are_words(tokens: Sequence[str]) -> np.ndarray:
    return np.array([token.isalnum() or any(map(str.isalnum, token)) for token in tokens], bool)
