"""A widget for each setting of RunConfig, derived from its type, bounds and help."""

import re
from typing import Any

import streamlit as st

from textcnn.config import SETTINGS, RunConfig
from textcnn.messages import _
from textcnn.ui.inert import plain
from textcnn.workspace.studies.plan import value_text


def setting_widget(name: str, start: RunConfig, *, key: str) -> Any:
    """What the user chose for one setting, unchecked: `configure` parses it."""
    setting, value = SETTINGS[name], getattr(start, name)
    label = _(setting.label)
    shared: dict[str, Any] = {
        "key": f"{key}.{name}",
        "help": plain(_(setting.help)),
        "persist_state": "session",
    }
    if name == "dictionary":
        hint = _("One word a line")
        return _words(st.text_area(label, "\n".join(value), placeholder=hint, **shared))
    if isinstance(value, bool):
        return st.toggle(label, value, **shared)
    if setting.choices:
        index = setting.choices.index(value)
        return st.selectbox(label, setting.choices, index, filter_mode=None, **shared)
    if isinstance(value, int):
        return st.number_input(label, int(setting.low), int(setting.high), value, **shared)
    # A number box would round a rate such as 1e-5 to its format.
    return st.text_input(label, setting_text(value), **shared)


def folded_settings(start: RunConfig, *, key: str, without: set[str]) -> dict[str, Any]:
    """Every other setting, in one closed section per group.

    A closed section draws no widgets, since the browser goes through all of them on each click.
    """
    groups: dict[str, list[str]] = {}
    for name, setting in SETTINGS.items():
        if name not in without:
            groups.setdefault(setting.group, []).append(name)
    chosen: dict[str, Any] = {}
    for group, names in groups.items():
        fold = st.expander(_(group), type="compact", key=f"folded.{group}", on_change="rerun")
        with fold:
            read = setting_widget if fold.open else _last_chosen
            chosen |= {name: read(name, start, key=key) for name in names}
    return chosen


def _last_chosen(name: str, start: RunConfig, *, key: str) -> Any:
    if (value := st.session_state.get(f"{key}.{name}")) is None:
        return getattr(start, name)
    return _words(value) if name == "dictionary" else value


def _words(typed: str | None) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, re.split("[\n,，、]", typed or ""))))


def setting_text(value: object) -> str:
    """A setting's value as one would type it."""
    if isinstance(value, tuple):
        return ", ".join(map(str, value))
    return value_text(value)
