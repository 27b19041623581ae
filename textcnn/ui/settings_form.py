"""A widget for each setting of RunConfig, derived from its type, bounds and help."""

import re
from collections.abc import Mapping
from typing import Any

import streamlit as st

from textcnn.config import SETTINGS, START, RunConfig, parse_setting
from textcnn.messages import N_, UserError, _
from textcnn.ui.choices import Choice
from textcnn.ui.inert import plain
from textcnn.workspace.studies.plan import value_name

# What `value_name` translates. "words" or "off" alone means other things; names such as adam stay.
_TRANSLATED_VALUES = {
    N_("value|on"), N_("value|off"), N_("value|auto"), N_("value|rand"), N_("value|static"),
    N_("value|non-static"), N_("value|multichannel"), N_("value|corpus"), N_("value|full"),
    N_("value|valid"), N_("value|max"), N_("value|mean"), N_("value|identity"), N_("value|words"),
    N_("value|characters"), N_("value|uniform"), N_("value|normal"), N_("value|truncated"),
    N_("value|output"), N_("value|layers"), N_("value|all"), N_("value|default"),
    N_("value|legible"), N_("value|diagram"),
}  # fmt: skip


def setting_widget(name: str, start: RunConfig, *, key: str) -> Any:
    """What the user chose for one setting, unchecked: `parse_form` parses it."""
    setting, choice = SETTINGS[name], _choice(name, start, key)
    label, about = _(setting.label), plain(_(setting.help))
    if name == "dictionary":
        st.text_area(label, placeholder=_("One word a line"), help=about, **choice.box())
    elif isinstance(choice.default, bool):
        st.toggle(label, help=about, **choice.widget())
    elif options := setting.choices:
        tie = choice.widget(options)
        st.selectbox(label, options, format_func=setting_text, filter_mode=None, help=about, **tie)
    else:
        # A number box keeps what is out of range to itself, and reports the value before it.
        st.text_input(label, live=True, autocomplete="off", help=about, **choice.box())
    return chosen_setting(name, start, key=key)


def chosen_setting(name: str, start: RunConfig, *, key: str) -> Any:
    """What `setting_widget` would return, without drawing it."""
    value = _choice(name, start, key).get(SETTINGS[name].choices or None)
    if name == "dictionary":
        return tuple(filter(None, map(str.strip, re.split("[\n,，、]", value))))
    return value


def fill_form(settings: Mapping[str, Any], start: RunConfig, *, key: str) -> None:
    """Make the widgets that have this `key` and `start` show these settings."""
    for name, value in settings.items():
        _choice(name, start, key).set(_typed(name, value))


def folded_settings(start: RunConfig, *, key: str, without: set[str]) -> dict[str, Any]:
    """Every other setting, in one closed section per group, the experts' last.

    A closed section draws no widgets, since the browser goes through all of them on each click.
    """
    groups: dict[str, list[str]] = {}
    for name in sorted(SETTINGS, key=lambda name: SETTINGS[name].group == START):
        if name not in without:
            groups.setdefault(SETTINGS[name].group, []).append(name)
    chosen: dict[str, Any] = {}
    for group, names in groups.items():
        title = _("For experts: starting weights") if group == START else _(group)
        is_open = Choice(f"open.{names[0]}", False)
        with st.expander(title, type="compact", **is_open.widget()) as fold:
            read = setting_widget if fold.open else chosen_setting
            chosen |= {name: read(name, start, key=key) for name in names}
    return chosen


def parse_form(typed: Mapping[str, Any]) -> dict[str, Any]:
    """Checked settings. A refusal names the field as the form does."""
    parsed = {}
    for name, value in typed.items():
        try:
            parsed[name] = parse_setting(name, value)
        except UserError as error:
            facts = {**error.message.values, "name": _(SETTINGS[name].label)}
            raise UserError(error.message.template, **facts) from error
    return parsed


def whole_number(label: str, typed: str, low: int, high: int) -> int:
    """What was typed in a live text box, which stands in for a number box as in the settings."""
    if not (typed.strip().isdecimal() and low <= float(typed) <= high):
        facts = {"name": label, "low": low, "high": high, "value": typed[:20]}
        raise UserError(
            '{name} must be a whole number from {low} to {high}, not "{value}".', **facts
        )
    return int(float(typed))


def setting_text(value: object) -> str:
    """A setting's value in the user's language."""
    return ", ".join(map(str, value)) if isinstance(value, tuple) else value_name(value)


def _choice(name: str, start: RunConfig, key: str) -> Choice[Any]:
    return Choice(f"{key}.{name}", _typed(name, getattr(start, name)))


def _typed(name: str, value: Any) -> str | bool:
    """As the setting's widget holds it."""
    if isinstance(value, tuple):
        return ("\n" if name == "dictionary" else ", ").join(map(str, value))
    return value if isinstance(value, bool) else str(value).removesuffix(".0")
