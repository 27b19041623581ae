"""What the user has chosen on one page. It outlasts a reload, Back and a visit to other pages."""

from collections.abc import Container, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import msgspec
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from textcnn.ui import state
from textcnn.ui.language import current_language


@dataclass(frozen=True)
class Choice[T]:
    """One parameter of the page's address, left out while it has its default.

    `kind` is its type, where the default does not tell it: `int | None`, `list[int]`, a dataclass.
    One that is `of_run` goes back to its default when the model changes.
    """

    name: str
    default: T
    kind: Any = None
    of_run: bool = False

    def get(self, among: Container[Any] | None = None) -> T:
        """Anyone can type an address, so what is not of its kind, or `among` these, is ignored."""
        here, kind = state.place(), self.kind or type(self.default)
        if self.of_run:
            here.of_run.add((here.page, self.name))
        if (text := here.choices.get((here.page, self.name))) is not None:
            with suppress(msgspec.DecodeError):
                value: Any = text if self._is_text else msgspec.json.decode(text, type=kind)
                if among is None or value in among:
                    return value
        return self.default

    def set(self, value: T, *, page: str = "") -> None:
        """`page` names another than the open one, before going there."""
        here = state.place()
        key = page or here.page, self.name
        if value == self.default:
            here.choices.pop(key, None)
        elif self._is_text:
            here.choices[key] = str(value)
        else:
            here.choices[key] = msgspec.json.encode(value, order="deterministic").decode()
        state.write_address()

    def widget(self, among: Container[Any] | None = None) -> dict[str, Any]:
        """Arguments that tie a widget to it: `st.radio(label, views, **VIEW.widget(views))`."""
        # A widget's options are known by their labels, so each language needs its own widget.
        return self._tie(state.sync_widget(self._key(current_language()), self.get(among)))

    def box(self, key: str = "") -> dict[str, Any]:
        """The same for a text box."""
        key = key or self._key("box")
        return self._tie(key) | {"value": state.sync_text(key, str(self.get()))}

    @property
    def _is_text(self) -> bool:
        return isinstance(self.default, str)

    def _key(self, variant: str) -> str:
        return f"{state.place().page}.{variant}.{self.name}"

    def _tie(self, key: str) -> dict[str, Any]:
        return {"key": key, "on_change": lambda: self.set(st.session_state[key])}


def tabs(titles: Mapping[str, str], choice: Choice[str]) -> tuple[str, DeltaGenerator]:
    """Tabs from name -> title. Returns the open one's name, and the place to draw it in."""
    names, opened = {title: name for name, title in titles.items()}, choice.get(titles)
    key = state.sync_widget(choice._key(current_language()), titles[opened])
    drawn = st.tabs(
        list(names), key=key, on_change=lambda: choice.set(names[st.session_state[key]])
    )
    return opened, drawn[list(titles).index(opened)]
