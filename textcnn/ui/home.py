"""The user's Workspace, and the work that is done once so that the first click is quick."""

import gc
import threading

import streamlit as st

from textcnn.messages import _
from textcnn.workspace import queue
from textcnn.workspace.demos import ensure_demos
from textcnn.workspace.workspace import Workspace


def current_workspace() -> Workspace:
    """Every page gets its data sets and runs here."""
    return Workspace.default()


def _warm_up() -> None:
    workspace = Workspace.default()
    queue.keep_worker_warm(workspace.home)

    import torch

    # The cores belong to the worker. An environment variable would reach it too.
    torch.set_num_threads(1)
    ensure_demos(workspace)

    import textcnn.classifier  # noqa: F401

    # Later collections then skip the libraries' many objects.
    gc.freeze()


warm_up = threading.Thread(target=_warm_up, name="warm-up", daemon=True)


def wait_until_warm() -> None:
    if warm_up.is_alive():
        with st.spinner(_("Starting up…")):
            warm_up.join()
