"""How far a queued or running run has come."""

from collections.abc import Sequence

import streamlit as st

from textcnn.charts.markup import tag
from textcnn.charts.train.runs import duration
from textcnn.messages import _
from textcnn.runs.records import CurvePoint, State
from textcnn.runs.run import Run
from textcnn.ui.components import show_html
from textcnn.ui.home import current_workspace
from textcnn.ui.jobs import poll
from textcnn.workspace import queue

_POINTS_FOR_SPEED = 16


def seconds_left(points: Sequence[CurvePoint], epochs: int) -> float | None:
    """Until the last epoch, at the recent speed: the first batches are much slower."""
    if len(points) < 2:
        return None
    first, last = points[-_POINTS_FOR_SPEED:][0], points[-1]
    return (epochs - last.epoch) * (last.seconds - first.seconds) / (last.epoch - first.epoch)


def progress_bar(run: Run, state: State, points: Sequence[CurvePoint]) -> None:
    config, home = run.info.config, current_workspace().home
    done = points[-1].epoch if points else 0
    if state is State.QUEUED:
        queue.ensure_worker(home)
        place = queue.position(home, run)
        text = _("Waiting: number {place} in the queue", place=max(place, 1))
    elif run.stop_requested:
        text = _("Stopping, and scoring the best model so far…") if points else _("Stopping…")
    elif not points and (encoded := run.status.encoded)[0] < encoded[1]:
        text = _("The teacher has read {done:,} of {all:,} texts", done=encoded[0], all=encoded[1])
        st.progress(encoded[0] / encoded[1], text)
        return
    elif (left := seconds_left(points, config.epochs)) is None:
        text = _("Preparing the texts and word vectors…")
    else:
        facts = {"epoch": f"{done:.1f}", "epochs": config.epochs, "time": duration(left)}
        if config.patience:
            text = _("Epoch {epoch} of at most {epochs} · up to {time} left", **facts)
        else:
            text = _("Epoch {epoch} of {epochs} · about {time} left", **facts)
    st.progress(min(done / config.epochs, 1.0), text)


def show_turn() -> None:
    """For a page that waits for many runs: the next one's place, if others are first."""
    workspace = current_workspace()
    queue.ensure_worker(workspace.home)
    owners = [run.folder.parent.parent for run in queue.waiting(workspace.home)]
    if workspace.folder in owners and (ahead := owners.index(workspace.folder)):
        st.caption(_("Waiting: number {place} in the queue", place=ahead + 1))


def wait_for(run: Run, remark: str | None = None) -> None:
    """Show the run's progress, and rerun the page when it has ended."""
    title = _("Training {name}", name=run.info.name)
    show_html(tag("div.lab-empty", tag("h2", title), tag("p", remark)))
    with st.container(horizontal_alignment="center"), st.container(width=480):
        follow_run(run)


def follow_run(run: Run) -> None:
    """A progress bar that moves, until the run ends and the page is drawn again."""
    poll(
        lambda: progress_bar(run, run.status.state, run.events()[0]),
        until=lambda: not run.status.state.active,
    )
