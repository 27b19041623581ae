"""What a student adds to a lesson: guesses before the run, notes after it, and their download."""

from collections.abc import Callable
from dataclasses import replace

import streamlit as st

from textcnn.charts import views
from textcnn.charts.lessons.findings import VERDICTS
from textcnn.charts.markup import tag
from textcnn.messages import _
from textcnn.ui import state
from textcnn.ui.compare.tabs import author_box, save_page
from textcnn.ui.components import show_html
from textcnn.ui.home import current_workspace
from textcnn.ui.language import current_language
from textcnn.workspace.lessons.files import Claim, Lesson
from textcnn.workspace.lessons.worksheet import (
    MOST_NOTE_CHARACTERS,
    Worksheet,
    load_worksheet,
    save_worksheet,
)


def change_sheet(lesson: Lesson, shown: Worksheet, how: Callable[[Worksheet], Worksheet]) -> None:
    """Starts from what is stored, which an earlier click may have changed since it was shown."""
    workspace = current_workspace()
    save_worksheet(workspace, lesson.id, how(load_worksheet(workspace, lesson.id) or shown))


def ask_guesses(lesson: Lesson, sheet: Worksheet) -> None:
    def guess(claim: Claim, key: str) -> None:
        change_sheet(lesson, sheet, lambda own: own.guessed(claim.key, st.session_state[key]))

    answers = {each: _(VERDICTS[each]) for each in (True, False)}
    show_html(tag("h2.lab-guess-title", _("Guess first: true or false?")))
    for at, claim in enumerate(lesson.claims):
        key = f"lesson.guess.{lesson.id}.{at}.{current_language()}"
        with st.container(horizontal=True, vertical_alignment="center", gap="small", wrap=False):
            show_html(tag("p.lab-claim", claim.says))
            st.segmented_control(
                _("Your guess on claim {number}", number=at + 1),
                list(answers),
                format_func=answers.__getitem__,
                key=state.sync_widget(key, sheet.guesses.get(claim.key)),
                on_change=guess,
                args=(claim, key),
                disabled=sheet.committed,
                label_visibility="collapsed",
                wrap=False,
            )


def take_notes(lesson: Lesson, sheet: Worksheet, page: Callable[[str], str]) -> None:
    """`page(author)` is the file to hand in."""
    key = f"lesson.notes.{lesson.id}"
    notes, download = st.columns([2, 1])
    notes.text_area(
        _("Notes"),
        state.sync_text(key, sheet.notes),
        max_chars=MOST_NOTE_CHARACTERS,
        placeholder=_("What did you expect, and what did you find?"),
        key=key,
        on_change=lambda: change_sheet(
            lesson, sheet, lambda own: replace(own, notes=st.session_state[key])
        ),
    )
    with download, st.container(gap="xsmall"):
        author = author_box()
        if st.button(_("Download my lessons"), icon=":material/description:"):
            save_page("lessons.html", page(author))
        show_html(views.note(_("Your guesses, results and notes of every lesson, in one file.")))
