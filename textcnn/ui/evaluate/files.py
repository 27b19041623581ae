"""A file that the user brings. It stays while they look at another page or try another model."""

from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import streamlit as st

from textcnn.charts.markup import shorten
from textcnn.classifier import Classifier
from textcnn.data.files import ENCODINGS
from textcnn.data.options import ReadOptions, TieError, Upload
from textcnn.messages import N_, UserError, _
from textcnn.ui.errors import show_error
from textcnn.ui.inert import plain

T = TypeVar("T")

_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_QUESTIONS = {
    "text": N_("Which column holds the text?"),
    "label": N_("Which column holds the label?"),
    "sheet": N_("Which sheet holds the data?"),
}


@dataclass
class HeldFile:
    slot: str
    id: str
    upload: Upload
    options: ReadOptions = field(default_factory=ReadOptions)
    same_as: dict[str, str] = field(default_factory=dict)  # a label of the file -> a class
    _results: dict[str, tuple[Hashable, Any]] = field(default_factory=dict)

    def cached(self, name: str, depends_on: Hashable, compute: Callable[[], T]) -> T:
        """Only the newest result of each name is kept."""
        key = self.options, depends_on
        if name not in self._results or self._results[name][0] != key:
            self._results[name] = key, compute()
        return self._results[name][1]

    def choose(self, option: str, value: Any) -> None:
        renaming = option in ("header", "encoding", "sheet")
        cleared: dict[str, Any] = {"text": (), "label": ()} if renaming else {}
        self.options = replace(self.options, **cleared | {option: value})


def held_file(slot: str, label: str, hint: str) -> HeldFile | None:
    """The file; until there is one, the box to drop it in."""
    if held := st.session_state.get(slot):
        return held

    def take() -> None:
        if file := st.session_state[f"{slot}.box"]:
            st.session_state[slot] = HeldFile(
                slot, file.file_id, Upload(file.name, file.getvalue())
            )

    st.file_uploader(label, key=f"{slot}.box", on_change=take)
    st.caption(hint)
    return None


def read_held(
    held: HeldFile, classifier: Classifier, read: Callable[[Upload, ReadOptions], T]
) -> T | None:
    """What `read` gives; or else the question or the error, with the ways out."""
    learnt_from = classifier.dataset.text_columns if classifier.run.has_dataset else ()
    joined = learnt_from if len(learnt_from) > 1 and not held.options.text else ()

    def attempt() -> T:
        if joined:
            # A model that learnt from title and body should get both, if the file has them.
            with suppress(UserError):
                return read(held.upload, replace(held.options, text=joined))
        return read(held.upload, held.options)

    try:
        with st.spinner(_("Reading the file…")):
            return held.cached("read", (joined, classifier.info.multi_label), attempt)
    except TieError as tie:
        st.markdown(_(_QUESTIONS[tie.option]))
        with st.container(horizontal=True):
            for name in tie.choices:
                st.button(plain(name), on_click=held.choose, args=(tie.option, name))
    except UserError as error:
        show_error(error)
    with st.container(horizontal=True):
        file_menu(held, [], {})
    return None


def file_menu(held: HeldFile, columns: Sequence[str], chosen: dict[str, Sequence[str]]) -> None:
    """The file's name, which opens how it is read. `chosen` has the text and label columns."""

    def widget(option: str, value: Callable[[Any], Any]) -> dict[str, Any]:
        # A new key for new options, so that each box shows what the reader made of them.
        key = f"{held.id}.{option}.{hash(held.options)}"
        return {"key": key, "on_change": lambda: held.choose(option, value(st.session_state[key]))}

    def select(label: str, option: str, titles: dict[Any, str]) -> None:
        values = list(titles)
        index = values.index(getattr(held.options, option))
        shown = list(titles.values())
        st.selectbox(
            label, shown, index, **widget(option, lambda title: values[shown.index(title)])
        )

    name = plain(shorten(held.upload.name, 28))
    with st.popover(name, icon=":material/description:", key=f"{held.id}.menu"):
        if "text" in chosen:
            st.multiselect(
                _("Text"), columns, chosen["text"], select_all=False, **widget("text", tuple)
            )
        if len(chosen.get("label", ())) == 1:
            index = columns.index(chosen["label"][0])
            st.selectbox(_("Label"), columns, index, **widget("label", str))
        if held.upload.name.lower().endswith(_WORKBOOKS):
            sheet = widget("sheet", lambda typed: typed.strip() or None)
            st.text_input(_("Sheet"), held.options.sheet or "", placeholder=_("Automatic"), **sheet)
        automatic = {None: _("Automatic")}
        headers = {True: _("Column names"), False: _("A text like the others")}
        select(_("The first row is"), "header", {**automatic, **headers})
        select(_("Encoding"), "encoding", {**automatic, **{name: name for name in ENCODINGS}})
        if held.options != ReadOptions():
            st.button(
                _("Read it automatically"), on_click=setattr, args=(held, "options", ReadOptions())
            )
    st.button(_("Another file"), type="tertiary", on_click=st.session_state.pop, args=(held.slot,))
