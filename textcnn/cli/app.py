"""`textcnn app`"""

import runpy
import sys

import typer

from textcnn import paths


def app(context: typer.Context) -> None:
    """Start the web app. Streamlit's options, such as --server.port, are passed on."""
    sys.argv = ["streamlit", "run", str(paths.ROOT / "app.py"), *context.args]
    runpy.run_module("streamlit", run_name="__main__")
