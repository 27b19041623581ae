"""The tab on which labels are corrected: the rows on the left, what follows on the right."""

from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from textcnn.analysis.corrections import Corrections, class_numbers, regroup
from textcnn.analysis.evaluation import Scored, containing
from textcnn.charts import views
from textcnn.charts.evaluate.fixing import row_to_correct
from textcnn.charts.evaluate.labelling import newly_labelled
from textcnn.charts.markup import tag
from textcnn.classifier import Classifier
from textcnn.messages import _
from textcnn.metrics import correct as agree
from textcnn.runs.run import Run
from textcnn.ui.cache import cached
from textcnn.ui.choices import Choice
from textcnn.ui.components import show_html
from textcnn.ui.evaluate import retrain
from textcnn.ui.evaluate.check import show_check
from textcnn.ui.evaluate.label_dialog import Change, ask_for_labels
from textcnn.ui.evaluate.label_next import show_next
from textcnn.ui.evaluate.texts import Place
from textcnn.ui.home import current_workspace
from textcnn.ui.model_cache import per_model
from textcnn.ui.navigation import open_example
from textcnn.workspace.corrections import fixing, label_check

ROWS_PER_PAGE = 7
_EDITING, _SEARCH = "evaluate.editing", Choice("find", "")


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
        ask_for_labels(
            dataset.texts[row], corrections.class_names(dataset),
            class_numbers(dataset.targets[row]), dataset.multi_label,
            lambda classes: change(lambda now: now.relabel(dataset, row, classes)),
        )  # fmt: skip


def _rows(classifier: Classifier, corrections: Corrections, change: Change) -> None:
    run, dataset = classifier.run, classifier.dataset
    titles = {"doubtful": _("Likely wrong"), "all": _("All rows"), "changed": _("Corrected")}
    if dataset.unlabelled:
        titles = {"next": _("Label these next")} | titles
    view = Choice("view", next(iter(titles)))
    with st.container(horizontal=True, vertical_alignment="center", key="lab-fix-views"):
        st.segmented_control(
            _("Rows to show"), list(titles), format_func=titles.__getitem__, required=True,
            label_visibility="collapsed", **view.widget(titles),
        )  # fmt: skip
        if (mode := view.get(titles)) != "next":
            phrase = st.text_input(
                _("Search the texts"), placeholder=_("Search the texts"), icon=":material/search:",
                live=True, label_visibility="collapsed", **_SEARCH.box(),
            ).strip()  # fmt: skip
    if mode == "next":
        show_next(classifier, corrections, change)
        return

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
    # Newly labelled texts are numbered on from the data set's own, the newest first.
    added = dict(enumerate(reversed(corrections.added), len(dataset)))
    if mode == "changed":
        wanted = containing(list(added.values()), phrase)
        rows = np.concatenate([np.array(list(added), np.int64)[wanted], rows])

    place = Place("rows", (mode, phrase))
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
            case {"withdraw": row} if row in added:
                change(lambda now: now.withdraw(added[row]))
            case {"change": row} if row in position:
                st.session_state[_EDITING] = row
            case {"explain": row}:
                open_example(dataset.texts[row], "explain")
            case {"page": page}:
                place.turn(page)

    def item(row: int) -> views.Html:
        if row not in added:
            return row_to_correct(dataset, corrections, row, checked, position[row])
        names, classes = corrections.class_names(dataset), corrections.added[added[row]]
        return newly_labelled(added[row], names, classes, {"withdraw": row})

    items = list(map(item, shown))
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
