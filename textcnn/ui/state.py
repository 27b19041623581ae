"""The user's place, mirrored in the address so that a link, a reload and Back all find it.

`State` follows the user from page to page. What belongs to one page is a `choices.Choice`.
"""

from dataclasses import dataclass, field, fields, replace
from typing import Any
from urllib.parse import quote_plus

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

# Servers refuse much longer addresses, and a reload must not fail.
MOST_ADDRESS_CHARACTERS = 30_000
# A click that changes one of these is a step that Back undoes.
STEPS = ("run", "filter", "word", "dataset", "study", "lesson", "tab", "view")
MOST_RECENT = 6
_KEY = "lab.place"


@dataclass(frozen=True)
class State:
    """Each field is a parameter of the address. None is "not chosen"; any value may be stale."""

    run: str | None = None
    sentence: str | None = None
    filter: int | None = None
    word: str | None = None
    dataset: str | None = None
    upload: str | None = None  # files on the Data page that are not kept yet
    study: str | None = None
    compared: str | None = None  # run ids, with spaces between
    lesson: str | None = None
    language: str | None = None
    presenter: int | None = None


_NAMES = [each.name for each in fields(State)]
_NUMBERS = {"filter", "presenter"}


@dataclass
class Place:
    """All that one browser tab has chosen."""

    state: State
    page: str = ""
    choices: dict[tuple[str, str], str] = field(default_factory=dict)  # by page and name
    of_run: set[tuple[str, str]] = field(default_factory=set)  # those that go with the model
    recent_sentences: list[str] = field(default_factory=list)  # the latest first
    replaced: State | None = None  # before a button changed both the model and the sentence


def place() -> Place:
    if _KEY not in st.session_state:
        named, choices = _read_address()
        st.session_state[_KEY] = Place(State(**named))
        _set_choices(choices)
    return st.session_state[_KEY]


def current() -> State:
    return place().state


def remember(**changes: Any) -> None:
    """Change fields of the state, such as `remember(filter=3)`."""
    _change(**changes)
    write_address()


def _change(**changes: Any) -> None:
    here, before = place(), current()
    if before.run and changes.get("run", before.run) != before.run:
        # A filter's number means nothing in another run.
        changes.setdefault("filter", None)
        here.choices = {key: text for key, text in here.choices.items() if key not in here.of_run}
        here.replaced = (here.replaced or before) if "sentence" in changes else None
    if changes.get("sentence", before.sentence) != before.sentence:
        keep_sentence()
    here.state = replace(before, **changes)


def keep_sentence() -> None:
    """Add the current sentence to the recent ones, in place of its own beginnings."""
    here = place()
    if (sentence := here.state.sentence) and sentence.strip():
        others = [each for each in here.recent_sentences if not sentence.startswith(each)]
        here.recent_sentences = [sentence, *others][:MOST_RECENT]


def enter_page(name: str) -> None:
    """A link, a reload and Back bring an address; the menu finds the page as it was left."""
    here, context = place(), get_script_run_ctx()
    arrived, here.page = not here.page or (context and context.is_history_navigation), name
    if arrived:
        named, choices = _read_address()
        # Back leads out of a filter or a word, but leaves the language and the presenter alone.
        left = dict.fromkeys(("filter", "word", "study", "compared", "lesson"))
        kept = {"language": here.state.language, "presenter": here.state.presenter}
        _change(**left | named | kept)
        here.replaced = None
        _set_choices(choices)
    write_address()


def address() -> dict[str, str]:
    here = place()
    values = {name: str(value) for name, value in vars(here.state).items() if value is not None}
    values |= {name: text for (page, name), text in here.choices.items() if page == here.page}
    while sum(map(_length, values.values())) > MOST_ADDRESS_CHARACTERS:
        del values[max(values, key=lambda name: _length(values[name]))]
    return values


def write_address() -> None:
    if (wanted := address()) != st.query_params.to_dict():
        st.query_params.from_dict(wanted)


def sync_widget(key: str, value: object) -> str:
    """Make the widget with this key show `value`. Call it before the widget; returns the key."""
    # On every rerun, since the browser may never draw one that another follows at once.
    st.session_state[key] = value
    return key


def sync_text(key: str, text: str) -> str:
    """The same for a text box; returns the text, which must also be the box's default."""
    # Assigning on every rerun would overwrite what the user has typed since.
    if st.session_state.get(key) != text:
        st.session_state[key] = text
    return text


def _length(value: str) -> int:
    return len(quote_plus(value))


def _read_address() -> tuple[dict[str, Any], dict[str, str]]:
    """The fields of the state that it names, and the page's choices."""
    choices = st.query_params.to_dict()
    named: dict[str, Any] = {name: choices.pop(name) for name in _NAMES if name in choices}
    for name in _NUMBERS & named.keys():
        value = named[name]
        named[name] = int(value) if value.isdecimal() and len(value) < 10 else None
    return named, choices


def _set_choices(choices: dict[str, str]) -> None:
    """For this page. One that was too long for the address is not missing from it by choice."""
    here, shown = place(), address()
    here.choices = {
        (page, name): text
        for (page, name), text in here.choices.items()
        if page != here.page or name not in shown
    } | {(here.page, name): text for name, text in choices.items()}
