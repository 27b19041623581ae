"""A UserError becomes a message on the page."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from textcnn.messages import UserError
from textcnn.ui.inert import plain


def show_error(error: object) -> None:
    st.error(plain(error), icon=":material/error:")


@contextmanager
def showing_errors() -> Iterator[None]:
    """Shows a UserError here, and lets the rest of the page go on."""
    try:
        yield
    except UserError as error:
        show_error(error)
