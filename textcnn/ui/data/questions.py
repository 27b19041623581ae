"""Controls for the readers' questions and options, wherever a page takes a file."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from textcnn.charts.markup import tag
from textcnn.data import places
from textcnn.data.files import ENCODING_TITLES
from textcnn.data.options import Question, ReadOptions
from textcnn.messages import _
from textcnn.ui import state
from textcnn.ui.components import show_html
from textcnn.ui.inert import plain

OnAnswer = Callable[[str, Any], None]  # the option and its value


def ask(question: Question, on_answer: OnAnswer) -> None:
    with st.container(border=True, gap="xsmall"):
        show_html(tag("p.lab-data-question", str(question.message)))
        for number, (title, value, example) in enumerate(question.answers):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.button(
                    plain(title),
                    key=f"answer.{question.option}.{number}",
                    on_click=on_answer,
                    args=(question.option, value),
                )
                if example:
                    with st.container(width="stretch"):
                        show_html(tag("p.lab-data-example", example))
        st.caption(_("You can change your answer afterwards."))


def more_options(options: ReadOptions, on_answer: OnAnswer, key: str, labels: bool = True) -> None:
    """A box for each option but the columns and the sheet. `labels`: the file is read for them."""

    def box(label: str, option: str, titles: dict[Any, str], typed: bool = False) -> None:
        titles = {None: _("Automatic")} | titles
        choose(label, option, titles, getattr(options, option), on_answer, key, typed)

    marks = {"": _("Nothing")} | {mark: mark for mark in ",;|"}
    box(
        _("The first row is"),
        "header",
        {True: _("Column names"), False: _("A text like the others")},
    )
    between = {"\t": _("Tab"), " ": _("A space after the label")}
    box(_("Between columns"), "separator", marks | between, typed=True)
    if labels:
        between = {"/": "/", "、": "、", " ": _("Space"), "\n": _("Line break")}
        box(_("Between several labels"), "label_separator", marks | between, typed=True)
        answers = {value: _(title) for value, title in places.ANSWERS.items()}
        box(_("Parts that name no split"), "other_parts", answers)
    box(
        _("Lines between two quotes"),
        "multiline",
        {True: _("One long text"), False: _("Rows of their own")},
    )
    box(_("Encoding"), "encoding", dict(ENCODING_TITLES), typed=True)


def choose(
    label: str,
    option: str,
    titles: dict[Any, str],
    chosen: Any,
    on_answer: OnAnswer,
    key: str,
    typed: bool = False,
) -> None:
    """A select box of `titles`, by value. If `typed`, the user may enter another value."""
    titles = titles if chosen in titles else titles | {chosen: str(chosen)}
    values = {title: value for value, title in titles.items()}
    key = state.sync_widget(f"{key}.{option}", titles[chosen])
    st.selectbox(
        label,
        list(values),
        key=key,
        accept_new_options=typed,
        help=_("Choose one, or type another.") if typed else None,
        on_change=lambda: on_answer(option, values.get(now := st.session_state[key], now)),
    )
