"""The interface language. Fragments and callbacks run in fresh threads, which know none."""

from collections.abc import Callable
from functools import wraps

import streamlit as st

from textcnn.messages import LANGUAGES, _, language
from textcnn.ui import classroom, state
from textcnn.ui.errors import showing_errors
from textcnn.workspace.demos import DEMOS

COOKIE = "textcnn-language"
_CLASS_SLOWDOWN = 2.5  # thirty pages that wait for their runs must leave time for clicks


def current_language() -> str:
    """The one chosen with the switch, on this visit or an earlier one, else the browser's."""
    browser = (st.context.locale or "").lower().split("-")[0]
    for code in state.current().language, st.context.cookies.get(COOKIE), browser:
        if code in LANGUAGES:
            return code
    return "en"


def use_session_language() -> None:
    language.set(current_language())


def fragment[**P, R](
    function: Callable[P, R], *, run_every: float | None = None, key: str | None = None
) -> Callable[P, R | None]:
    """`st.fragment` in the user's language: `@fragment`, or `fragment(f, run_every=1)(...)`."""

    @wraps(function)
    def speaking(*args: P.args, **kwargs: P.kwargs) -> R | None:
        use_session_language()
        with showing_errors():
            return function(*args, **kwargs)
        return None

    if run_every and classroom.is_on():
        run_every *= _CLASS_SLOWDOWN
    return st.fragment(speaking, run_every=run_every, key=key)


def translated[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """For a callback, a dialog or a deferred download that calls `_`. Wrap it where it is used."""
    code = language.get()

    @wraps(function)
    def speaking(*args: P.args, **kwargs: P.kwargs) -> R:
        language.set(code)
        return function(*args, **kwargs)

    return speaking


def language_switch() -> None:
    key = state.sync_widget("lab.language", current_language())
    st.segmented_control(
        _("Language"),
        list(LANGUAGES),
        format_func=LANGUAGES.__getitem__,
        required=True,
        key=key,
        on_change=lambda: _switch_to(st.session_state[key]),
        label_visibility="collapsed",
        width="stretch",
    )


def _switch_to(code: str) -> None:
    """The demo follows, until the user has a sentence or a model of their own."""
    if state.current().run in DEMOS.values() and state.current().sentence is None:
        state.remember(run=DEMOS[code])
    state.remember(language=code)
