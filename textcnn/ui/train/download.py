"""Downloading an entry of the catalogue when asked. It goes on if the page is left."""

from collections.abc import Callable
from pathlib import Path
from types import ModuleType

import streamlit as st

from textcnn.messages import _
from textcnn.ui import jobs
from textcnn.ui.errors import advice_on, show_error
from textcnn.ui.home import current_workspace
from textcnn.ui.inert import plain
from textcnn.vectors import catalogue
from textcnn.vectors.catalogue import Entry


def size_text(entry: Entry) -> str:
    return f"{entry.size / 1e9:.1f} GB" if entry.size >= 1e9 else f"{entry.size / 1e6:.0f} MB"


def show_download(entry: Entry, *, source: ModuleType = catalogue) -> None:
    """The button, then its progress. `source` is `catalogue` for vectors, or else `encoder`."""
    download = jobs.find(("download", entry.name))
    # One that has ended well since the page looked is seen by the first poll.
    if download and not download.error and (download.running or source.find(entry.name)):
        jobs.poll(_show_progress, entry, download, until=lambda: not download.running)
        return
    if download and download.error:
        show_error(advice_on(download.error) or download.error)
    download_button(entry, _("Download ({size})", size=size_text(entry)), source)


def download_button(
    entry: Entry,
    label: str,
    source: ModuleType = catalogue,
    on_click: Callable[[], object] = lambda: None,
) -> None:
    def download(report: jobs.Report) -> list[Path]:
        return [source.obtain(entry.name, lambda done, _total: report(done))]

    def begin() -> None:
        on_click()
        jobs.start(("download", entry.name), download)

    if current_workspace().shared:
        advice = _("Ask your teacher to run: textcnn fetch {name}", name=entry.name)
        st.info(plain(advice), icon=":material/download:")
    else:
        st.button(label, icon=":material/download:", on_click=begin, width="stretch")


def _show_progress(entry: Entry, download: jobs.Job[Path]) -> None:
    megabytes = int(download.progress) // 10**6
    text = _("Downloading: {done} MB of {size}", done=megabytes, size=size_text(entry))
    st.progress(min(download.progress / entry.size, 1.0), text)
