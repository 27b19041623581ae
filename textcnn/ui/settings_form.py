"""A widget for each setting of RunConfig, derived from its type, bounds and help."""

import re
from typing import Any

import streamlit as st

from textcnn.config import SETTINGS, RunConfig
from textcnn.messages import _
from textcnn.ui.inert import plain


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
        typed = st.text_area(label, "\n".join(value), placeholder=_("One word a line"), **shared)
        return tuple(filter(None, map(str.strip, re.split("[\n,，、]", typed or ""))))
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
    """Every other setting, in one closed section per group."""
    groups: dict[str, list[str]] = {}
    for name, setting in SETTINGS.items():
        if name not in without:
            groups.setdefault(setting.group, []).append(name)
    chosen: dict[str, Any] = {}
    for group, names in groups.items():
        with st.expander(_(group), type="compact"):
            chosen |= {name: setting_widget(name, start, key=key) for name in names}
    return chosen


def setting_text(value: object) -> str:
    """A setting's value as one would type it."""
    if isinstance(value, tuple):
        return ", ".join(map(str, value))
    return f"{value:g}" if isinstance(value, float) else str(value)
