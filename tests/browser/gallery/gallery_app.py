"""The real shell around pages that use each shared piece once."""

from pathlib import Path

import streamlit as st

from textcnn.ui import navigation, shell
from textcnn.ui.server import setup as server

navigation.script = lambda name: Path(__file__).parent / f"{name}.py"


def main():
    shell.show_page()


app = st.App(
    main, middleware=server.MIDDLEWARE, routes=server.ROUTES, on_script_error=shell.recover
)
