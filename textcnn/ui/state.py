"""What follows the user from page to page, mirrored in the address so that links can hold it."""

from dataclasses import dataclass, fields, replace
from typing import Any
from urllib.parse import quote_plus

import streamlit as st

# Servers refuse much longer addresses, and a reload must not fail.
MOST_ADDRESS_CHARACTERS = 30_000
_STATE, _PAGE = "lab.state", "lab.page"


@dataclass(frozen=True)
class State:
    """Each field is a parameter of the address. None is "not chosen"; any value may be stale."""

    run: str | None = None
    sentence: str | None = None
    filter: int | None = None
    word: str | None = None
    dataset: str | None = None
    study: str | None = None
    compared: str | None = None  # run ids, with spaces between
    lesson: str | None = None
    language: str | None = None
    presenter: int | None = None


_NAMES = [field.name for field in fields(State)]
_NUMBERS = {"filter", "presenter"}


def current() -> State:
    if _STATE not in st.session_state:
        st.session_state[_STATE] = State(**_read_address())
    return st.session_state[_STATE]


def remember(**changes: Any) -> None:
    """Change fields of the state, such as `remember(filter=3)`."""
    before = current()
    if before.run and changes.get("run", before.run) != before.run:
        # A filter's number means nothing in another run.
        changes.setdefault("filter", None)
    st.session_state[_STATE] = replace(before, **changes)
    _write_address()


def enter_page(name: str) -> None:
    """A link or the Back button brings values of its own; the menu brings an empty address."""
    if st.session_state.get(_PAGE) != name:
        st.session_state[_PAGE] = name
        remember(**_read_address())


def address() -> dict[str, str]:
    values = {name: str(value) for name, value in vars(current()).items() if value is not None}
    return {
        name: value
        for name, value in values.items()
        if len(quote_plus(value)) <= MOST_ADDRESS_CHARACTERS
    }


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


def _read_address() -> dict[str, Any]:
    found: dict[str, Any] = {}
    for name, value in st.query_params.to_dict().items():
        if name in _NUMBERS:
            found[name] = int(value) if value.isdecimal() and len(value) < 10 else None
        elif name in _NAMES:
            found[name] = value
    return found


def _write_address() -> None:
    shown = st.query_params.to_dict()
    wanted = {name: value for name, value in shown.items() if name not in _NAMES} | address()
    if wanted != shown:
        st.query_params.from_dict(wanted)
