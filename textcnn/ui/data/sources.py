"""Where the Data page's data comes from: an upload, a sample, the catalogue or the workspace."""

import time
from functools import partial

import streamlit as st

from textcnn.charts.markup import tag
from textcnn.data import catalogue
from textcnn.data.dataset import Dataset
from textcnn.data.draft import Draft
from textcnn.data.samples import SAMPLES, load_sample
from textcnn.messages import N_, _
from textcnn.ui import state
from textcnn.ui.components import show_html
from textcnn.ui.data.upload import drafts_folder
from textcnn.ui.errors import showing_errors
from textcnn.ui.home import current_workspace
from textcnn.ui.inert import plain

LANGUAGES = {"en": N_("English"), "zh": N_("Chinese")}


def open_data(dataset: Dataset) -> None:
    state.remember(dataset=current_workspace().add_dataset(dataset))
    st.rerun()


def _entry(title: str, details: str) -> None:
    with st.container(width="stretch"):
        show_html(tag("div.lab-data-entry", tag("b", title), tag("p", details)))


def _row() -> st.delta_generator.DeltaGenerator:
    return st.container(horizontal=True, vertical_alignment="center", wrap=False, gap="xsmall")


def sample_list() -> None:
    st.caption(_("Small sets that come with the app, model-written and model-labelled."))
    for name, sample in SAMPLES.items():
        with _row():
            _entry(_(sample.title), _(sample.summary))
            if st.button(_("Open"), key=f"data.sample.{name}"):
                open_data(load_sample(name))


def public_list() -> None:
    st.caption(_("Published benchmarks. Nothing downloads until you ask."))
    for name, entry in catalogue.CATALOGUE.items():
        present = catalogue.is_present(name)
        classes = _("{count:,} classes", count=len(entry.classes))
        facts = [_(LANGUAGES[entry.language]), classes, f"{entry.size / 1e6:.1f} MB", entry.credit]
        with _row():
            _entry(_(entry.title), " · ".join(facts))
            clicked = st.button(_("Open") if present else _("Download"), key=f"data.public.{name}")
        if clicked:
            with showing_errors():
                _open_public(name)


def _open_public(name: str) -> None:
    bar = st.empty()

    def report(done: int, total: int) -> None:
        text = _("{done:.1f} of {total:.1f} MB", done=done / 1e6, total=total / 1e6)
        bar.progress(done / total, text)

    if not catalogue.is_present(name):
        bar.progress(0.0, _("Connecting…"))
    try:
        catalogue.fetch(name, report)
    finally:
        bar.empty()
    open_data(catalogue.load(name))


def stored_list() -> None:
    workspace = current_workspace()
    stored = workspace.listed_datasets()
    if not stored:
        st.caption(_("Data sets that you keep or train on are listed here."))
    for dataset_id, (name, rows) in stored.items():
        date = time.strftime("%Y-%m-%d %H:%M", time.localtime(workspace.dataset_date(dataset_id)))
        with _row():
            _entry(name, f"{_('{count:,} rows', count=rows)} · {date}")
            choose = partial(state.remember, dataset=dataset_id)
            st.button(_("Open"), key=f"data.stored.{dataset_id}", on_click=choose)
            if not workspace.owns(workspace.dataset_folder(dataset_id)):
                st.badge(_("Shared"), color="gray")
                continue
            menu = st.popover(
                _("Edit"), type="tertiary", key=f"data.ask.{dataset_id}", on_change="rerun"
            )
            if menu.open:
                with menu, showing_errors():
                    _edit(dataset_id, name)


def _edit(dataset_id: str, name: str) -> None:
    workspace = current_workspace()
    with st.form(f"data.rename.{dataset_id}", border=False):
        typed = st.text_input(_("Name"), name)
        is_renamed = st.form_submit_button(_("Rename"))
    label = plain(_("Delete {name} from this app", name=name))
    is_deleted = st.button(label, key=f"data.delete.{dataset_id}", icon=":material/delete:")
    if is_renamed:
        workspace.rename_dataset(dataset_id, typed)
    elif is_deleted:
        workspace.delete_dataset(dataset_id)
        Draft.discard_kept_as(drafts_folder(), dataset_id)
        if state.current().dataset == dataset_id:
            state.remember(dataset=None)
    else:
        return
    st.rerun()
