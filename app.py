"""The entry point: `streamlit run app.py`."""

import streamlit as st

from textcnn.ui import shell
from textcnn.ui.server import setup as server


def main() -> None:
    shell.show_page()


# Given a function, Streamlit leaves pages/ to our navigation, even on a link straight to a page.
app = st.App(
    main,
    middleware=server.MIDDLEWARE,
    routes=server.ROUTES,
    lifespan=server.lifespan,
    on_script_error=shell.recover,
)
