"""A file that the user brings. It outlasts other pages, other models and a reload, in memory."""

import threading
import uuid
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import streamlit as st
from cachetools import TTLCache

from textcnn.charts.markup import shorten
from textcnn.data.options import Question, ReadOptions, Upload
from textcnn.messages import Message, UserError, _
from textcnn.ui.choices import Choice
from textcnn.ui.data import questions
from textcnn.ui.errors import show_error
from textcnn.ui.home import current_workspace
from textcnn.ui.inert import plain

_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_MOST_KEPT_BYTES, _SECONDS_KEPT = 50_000_000, 3600


@dataclass
class HeldFile:
    slot: str
    id: str
    upload: Upload
    options: ReadOptions = field(default_factory=ReadOptions)
    same_as: dict[str, str] = field(default_factory=dict)  # a label of the file -> a class
    _results: dict[str, tuple[Hashable, Any]] = field(default_factory=dict)

    def cached[T](self, name: str, depends_on: Hashable, compute: Callable[[], T]) -> T:
        """Only the newest result of each name is kept."""
        key = self.options, depends_on
        if name not in self._results or self._results[name][0] != key:
            self._results[name] = key, compute()
        return self._results[name][1]

    def choose(self, option: str, value: Any) -> None:
        self.options = self.options.answered(option, value)


# A reload ends the session, which then finds its file here by the id in its address.
_lock = threading.Lock()
_kept: TTLCache[tuple[Path, str], HeldFile] = TTLCache(
    _MOST_KEPT_BYTES, _SECONDS_KEPT, getsizeof=lambda held: len(held.upload.content)
)


def held_file(slot: str, label: str, hint: str) -> HeldFile | None:
    """The file; until there is one, the box to drop it in."""
    owner, chosen, key = current_workspace().folder, Choice(slot, ""), f"evaluate.{slot}"
    with _lock:
        held = st.session_state.get(key) or _kept.get((owner, chosen.get()))
    if held and held.slot == slot:
        st.session_state[key] = held
        chosen.set(held.id)
        return held

    def take() -> None:
        if file := st.session_state[f"{key}.box"]:
            held = HeldFile(slot, uuid.uuid4().hex, Upload(file.name, file.getvalue()))
            st.session_state[key] = held
            if file.size <= _MOST_KEPT_BYTES:
                with _lock:
                    _kept[owner, held.id] = held

    st.file_uploader(label, key=f"{key}.box", on_change=take)
    st.caption(hint)
    return None


def _let_go(held: HeldFile) -> None:
    st.session_state.pop(f"evaluate.{held.slot}", None)
    Choice(held.slot, "").set("")
    with _lock:
        _kept.pop((current_workspace().folder, held.id), None)


def read_held[T](
    held: HeldFile, depends_on: Hashable, read: Callable[[Upload, ReadOptions], T], *, labels: bool
) -> T | None:
    """What `read` gives; or else the question or the error, with the ways out."""
    try:
        with st.spinner(_("Reading the file…")):
            return held.cached("read", depends_on, lambda: read(held.upload, held.options))
    except Question as question:
        questions.ask(question, held.choose)
    except UserError as error:
        show_error(error.message)
    with st.container(horizontal=True):
        file_menu(held, [], {"label": ()} if labels else {})
    return None


def file_menu(
    held: HeldFile,
    columns: Sequence[str],
    chosen: dict[str, Sequence[str]],
    decisions: Sequence[Message] = (),
) -> None:
    """The file's name, which opens how it is read. `chosen` has the text and label columns."""

    def widget(option: str, value: Callable[[Any], Any]) -> dict[str, Any]:
        # A new key for new options, so that each box shows what the reader made of them.
        key = f"{held.id}.{option}.{hash(held.options)}"
        return {"key": key, "on_change": lambda: held.choose(option, value(st.session_state[key]))}

    name = plain(shorten(held.upload.name, 28))
    with st.popover(name, icon=":material/description:", key=f"{held.id}.menu"):
        if decisions:
            st.caption("  \n".join(map(plain, decisions)))
        if "text" in chosen:
            st.multiselect(
                _("Text"), columns, chosen["text"], select_all=False, **widget("text", tuple)
            )
        if len(chosen.get("label", ())) == 1:
            index = columns.index(chosen["label"][0])
            st.selectbox(_("Label"), columns, index, **widget("label", lambda name: (name,)))
        if held.upload.name.lower().endswith(_WORKBOOKS):
            sheet = widget("sheet", lambda typed: typed.strip() or None)
            st.text_input(_("Sheet"), held.options.sheet or "", placeholder=_("Automatic"), **sheet)
        questions.more_options(held.options, held.choose, held.id, labels="label" in chosen)
        if held.options != ReadOptions():
            st.button(
                _("Read it automatically"), on_click=setattr, args=(held, "options", ReadOptions())
            )
    st.button(_("Another file"), type="tertiary", on_click=_let_go, args=(held,))
