"""Label these next: the unlabelled texts most worth labelling, one key each."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from textcnn.analysis import label_next
from textcnn.analysis.corrections import Corrections, class_numbers
from textcnn.charts import views
from textcnn.charts.evaluate import labelling
from textcnn.charts.markup import Html, tag
from textcnn.classifier import Classifier
from textcnn.messages import _
from textcnn.ui.choices import Choice
from textcnn.ui.components import mount, show_html
from textcnn.ui.evaluate.label_dialog import Change, ask_for_labels
from textcnn.ui.model_cache import per_model

SHOWN = 4
_SKIPPED: Choice[tuple[int, ...]] = Choice("skipped", (), tuple[int, ...], of_run=True)
_OTHER = "evaluate.other-label"


def show_next(classifier: Classifier, corrections: Corrections, change: Change) -> None:
    dataset, names = classifier.dataset, corrections.class_names(classifier.dataset)
    with st.spinner(_("Choosing the texts…")):
        found = _suggestions(classifier)
    texts = [dataset.unlabelled.texts[row] for row in found.rows.tolist()]
    skipped = [at for at in _SKIPPED.get() if at in range(len(texts))]
    order = [at for at in range(len(texts)) if at not in skipped] + skipped
    waiting = [at for at in order if texts[at] not in corrections.added][:SHOWN]
    last = next(reversed(corrections.added), None)

    def add(at: int, classes: Sequence[int]) -> None:
        change(lambda now: now.add(texts[at], classes))

    def follow(click: dict[str, Any]) -> None:
        match click:
            case {"label": at, "as": classes} if at in waiting:
                add(at, [each for each in classes if each in range(len(names))])
            case {"skip": at} if at in waiting:
                _SKIPPED.set((*(each for each in skipped if each != at), at))
            case {"other": at} if at in waiting:
                st.session_state[_OTHER] = at
            case {"undo": _row} if last is not None:
                change(lambda now: now.withdraw(last))

    def item(at: int) -> Html:
        answer = names, found.decisions[at], found.probabilities[at]
        shown = labelling.suggested(_coloured(classifier, texts[at]), *answer)
        if at != waiting[0]:
            return tag("li", shown)
        return tag("li.current", shown, labelling.keys(at, *answer, can_undo=last is not None))

    how = _(
        "The model is unsure of these, and they differ from each other. Blue words speak for the "
        "suggestion. Press a key or click to label the framed text."
    )
    if not texts:
        how = _("Every unlabelled text is a copy of a labelled one.")
    elif not waiting:
        how = _("All are labelled. Retrain, and the new run will choose the next texts.")
    count = _(
        "{done} labelled, {left} to go",
        done=(done := sum(text in corrections.added for text in texts)),
        left=len(texts) - done,
    )
    body = [views.note(how), tag("ul.lab-texts"), tag("ul.lab-texts.to-label", map(item, waiting))]
    if last is not None:
        undone = labelling.newly_labelled(last, names, corrections.added[last], {"undo": 0})
        body[1] = tag("ul.lab-texts.to-fix.last", undone)
    panel = views.panel(_("Label these next"), body, aside=tag("span.lab-pager", count))
    show_html(panel, key="label-next", on_click=follow)
    mount("keys", {}, key="label-keys")
    if (at := st.session_state.pop(_OTHER, None)) is not None:
        suggested = class_numbers(found.decisions[at])
        ask_for_labels(texts[at], names, suggested, dataset.multi_label, lambda c: add(at, c))


@per_model
def _suggestions(classifier: Classifier) -> label_next.Suggestions:
    return label_next.suggest(classifier.pooler, classifier.tokenizer, classifier.dataset)


@per_model
def _coloured(classifier: Classifier, text: str) -> Html:
    if not classifier.model.is_textbook:
        return tag("div.lab-words.long", text)
    trace = classifier.trace(text)
    scores = trace.word_shares[:, classifier.model.answer(trace.logits)]
    return views.coloured_words(text, trace.tokens, scores, known=trace.known)
