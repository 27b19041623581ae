"""`textcnn app`"""

import os
import runpy
import sys
from typing import Annotated

import typer

from textcnn import paths

Classroom = Annotated[
    bool,
    typer.Option(
        "--classroom",
        help="Serve a class: ask for a join code, and give each browser a workspace of its own. "
        "Listens on the network, unless --server.address says otherwise.",
    ),
]
NewCode = Annotated[
    bool, typer.Option("--new-code", help="Change the join code. Who has joined stays in.")
]


def app(context: typer.Context, classroom: Classroom = False, new_code: NewCode = False) -> None:
    """Start the web app. Streamlit's options, such as --server.port, are passed on."""
    if new_code:
        from textcnn.workspace.classroom.joining import join_code

        join_code(paths.home(), new=True)
    if classroom:
        from textcnn.workspace.classroom.limits import read_limits

        read_limits(paths.home())  # a mistake in them is told now, in one line
        os.environ["TEXTCNN_CLASSROOM"] = "1"
        # Streamlit puts an option before a variable, and a variable before its config file.
        os.environ.setdefault("STREAMLIT_SERVER_ADDRESS", "0.0.0.0")
    sys.argv = ["streamlit", "run", str(paths.ROOT / "app.py"), *context.args]
    runpy.run_module("streamlit", run_name="__main__")
