"""A UserError, or a full disk, becomes a message on the page."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from textcnn.messages import Message, UserError
from textcnn.runs.storage import storage_advice
from textcnn.ui.inert import plain


def show_error(error: object) -> None:
    st.error(plain(error), icon=":material/error:")


def advice_on(error: Exception) -> Message | None:
    """None for an error that the user can do nothing about."""
    return error.message if isinstance(error, UserError) else storage_advice(error)


@contextmanager
def showing_errors() -> Iterator[None]:
    """Shows a UserError here, and lets the rest of the page go on."""
    try:
        yield
    except (UserError, OSError) as error:
        if (advice := advice_on(error)) is None:
            raise
        show_error(advice)
