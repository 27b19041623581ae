"""The user's Workspace, and the work that is done once so that the first click is quick."""

import gc
import threading
from contextlib import suppress

import streamlit as st
from threadpoolctl import threadpool_limits

from textcnn import paths
from textcnn.messages import UserError, _
from textcnn.ui import classroom
from textcnn.workspace import queue
from textcnn.workspace.classroom.sharing import shared_workspace
from textcnn.workspace.demos import DEMOS, ensure_demos
from textcnn.workspace.workspace import Workspace


def current_workspace() -> Workspace:
    """Every page gets its data sets and runs here. In a class it is the browser's own, or none."""
    if workspace := classroom.workspace_of(st.context.cookies):
        return workspace
    raise UserError("This browser has no workspace here. Reload the page to join the class.")


def _warm_up() -> None:
    workspace = shared_workspace(paths.home()) if classroom.is_on() else Workspace.default()
    if not all(map(workspace.run, DEMOS.values())):
        queue.keep_worker_warm(workspace.home)

    gc.disable()  # it would go through torch's objects many times while they are made
    try:
        import torch

        import textcnn.classifier  # noqa: F401
    finally:
        # Later collections then skip the libraries' many objects.
        gc.freeze()
        gc.enable()

    # The cores belong to the worker. An environment variable would reach it too.
    torch.set_num_threads(1)
    threadpool_limits(1, "blas")  # numpy's idle threads would spin for 100 ms after each product
    with suppress(OSError):  # a full disk, which the first page will report
        ensure_demos(workspace, retry=True)
    # Last, unless the demos need it: its start would take a core from the first prediction.
    queue.keep_worker_warm(workspace.home)


warm_up = threading.Thread(target=_warm_up, name="warm-up", daemon=True)


def wait_until_warm() -> None:
    if warm_up.is_alive():
        with st.spinner(_("Starting up…")):
            warm_up.join()
