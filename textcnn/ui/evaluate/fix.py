"""The tab on which labels are corrected: the rows on the left, what follows on the right."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from textcnn.analysis.corrections import Corrections, class_numbers, regroup
from textcnn.analysis.evaluation import Scored, containing
from textcnn.charts import views
from textcnn.charts.evaluate.fixing import row_to_correct
from textcnn.charts.markup import shorten, tag
from textcnn.classifier import Classifier
from textcnn.data.dataset import Dataset
from textcnn.messages import _
from textcnn.metrics import correct as agree
from textcnn.runs.run import Run
from textcnn.ui.cache import cached
from textcnn.ui.components import show_html
from textcnn.ui.evaluate import retrain
from textcnn.ui.evaluate.check import show_check
from textcnn.ui.evaluate.texts import Place
from textcnn.ui.home import current_workspace
from textcnn.ui.language import translated
from textcnn.ui.model_cache import per_model
from textcnn.ui.navigation import open_example
from textcnn.workspace.corrections import fixing, label_check

ROWS_PER_PAGE = 7
_EDITING = "evaluate.editing"

Change = Callable[[Callable[[Corrections], Corrections]], None]


def show_fix(classifier: Classifier) -> None:
    if not classifier.run.has_dataset:
        missing = _("This run came without its texts, so there are no labels to correct.")
        show_html(tag("div.lab-empty", tag("p", missing)))
        return
    workspace, dataset = current_workspace(), classifier.dataset
    corrections = fixing.stored_corrections(workspace, dataset)
    change = partial(fixing.correct, workspace, dataset)

    left, right = st.columns([1.75, 1])
    with left, st.container(gap="xsmall"):
        _rows(classifier, corrections, change)
    with right, st.container(gap="xsmall"):
        retrain.show_corrections(classifier, corrections)
        retrain.show_before_and_after(classifier.run, corrections)
    if (row := st.session_state.pop(_EDITING, None)) is not None:
        st.dialog(_("Relabel this text"))(translated(_relabel))(dataset, corrections, row, change)


def _rows(classifier: Classifier, corrections: Corrections, change: Change) -> None:
    run, dataset = classifier.run, classifier.dataset
    titles = {"doubtful": _("Likely wrong"), "all": _("All rows"), "changed": _("Corrected")}
    with st.container(horizontal=True, vertical_alignment="center"):
        mode = st.segmented_control(
            _("Rows to show"), list(titles), default="doubtful", format_func=titles.__getitem__,
            required=True, key="evaluate.fix.mode", persist_state="session",
            label_visibility="collapsed",
        )  # fmt: skip
        phrase = st.text_input(
            _("Search the texts"), placeholder=_("Search the texts"), icon=":material/search:",
            key="evaluate.fix.search", persist_state="session", live=True,
            label_visibility="collapsed",
        ).strip()  # fmt: skip

    open_rows = label_check.checked_rows(dataset)
    notes = current_workspace().notes(run)
    checked = _checked(classifier, notes) if label_check.is_checked(notes) else None
    if mode == "doubtful":
        if checked is None:
            show_check(run, dataset)
            return
        names = tuple(corrections.class_names(dataset))
        rows = open_rows[_disputed(checked, names)]
        title = _("Labels that the models dispute, most doubtful first")
        how = _("A model that never saw the row disagrees with its label. Either may be wrong.")
    elif mode == "all":
        rows, title = open_rows, _("Training and dev texts")
        how = _("Test texts are left out, so that the test score stays honest.")
    else:
        rows, title = np.array(corrections.rows, np.int64), _("Your corrections")
        how = _("Each is saved at once. The original data set stays as it was.")
    if phrase:
        rows = rows[_containing(classifier, phrase)[rows]]

    place = Place("fix", (run.id, mode, phrase))
    shown, turning = place.page_of(rows, ROWS_PER_PAGE)
    position = {row: int(np.searchsorted(open_rows, row)) for row in shown}

    def follow(click: dict[str, Any]) -> None:
        match click:
            case {"accept": row} if checked and row in position:
                suggested = class_numbers(checked.decisions[position[row]])
                change(lambda now: now.relabel(dataset, row, suggested))
            case {"exclude": row} if row in position:
                change(lambda now: now.exclude(row))
            case {"undo": row}:
                change(lambda now: now.undo(row))
            case {"change": row} if row in position:
                st.session_state[_EDITING] = row
            case {"explain": row}:
                open_example(dataset.texts[row], "explain")
            case {"page": page}:
                place.turn(page)

    items = [row_to_correct(dataset, corrections, row, checked, position[row]) for row in shown]
    body = tag("ul.lab-texts.to-fix", items) if items else views.note(_("There are no such texts."))
    show_html(views.panel(title, views.note(how), body, aside=turning), key="rows", on_click=follow)


@per_model
def _checked(classifier: Classifier, notes: Run) -> Scored:
    return label_check.answers(notes, classifier.dataset)


@cached(2)
def _disputed(checked: Scored, names: tuple[str, ...]) -> np.ndarray:
    """A dispute between two classes ends when they are merged."""
    merged = (regroup(each, names, names) for each in (checked.decisions, checked.targets))
    return checked.ranked(~agree(*merged))


@per_model
def _containing(classifier: Classifier, phrase: str) -> np.ndarray:
    return containing(classifier.dataset.texts, phrase)


def _relabel(dataset: Dataset, corrections: Corrections, row: int, change: Change) -> None:
    names, original = corrections.class_names(dataset), class_numbers(dataset.targets[row])
    choices = list(dict.fromkeys(names))
    now = list(dict.fromkeys(names[at] for at in original))
    st.text(shorten(dataset.texts[row], 1500))
    if dataset.multi_label:
        chosen = st.multiselect(
            _("Its labels"), choices, now, select_all=False, placeholder=_("no label")
        )
    else:
        chosen = [st.selectbox(_("Its label"), choices, choices.index(now[0]))]
    if st.button(_("Save"), type="primary"):
        numbers = original if set(chosen) == set(now) else map(names.index, chosen)
        change(lambda stored: stored.relabel(dataset, row, numbers))
        st.rerun()
