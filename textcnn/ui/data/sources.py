"""Where the Data page's data comes from: an upload, a sample, the catalogue or the workspace."""

from functools import partial

import streamlit as st

from textcnn.charts.markup import tag
from textcnn.data import catalogue
from textcnn.data.dataset import Dataset
from textcnn.data.samples import SAMPLES, load_sample
from textcnn.messages import N_, _
from textcnn.ui import state
from textcnn.ui.components import show_html
from textcnn.ui.data.upload import current_draft
from textcnn.ui.home import current_workspace
from textcnn.ui.inert import plain
from textcnn.ui.shell import showing_errors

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
        st.caption(_("Data sets that you open are kept here."))
    for dataset_id, (name, rows) in stored.items():
        with _row():
            _entry(name, _("{count:,} rows", count=rows))
            choose = partial(state.remember, dataset=dataset_id)
            st.button(_("Open"), key=f"data.stored.{dataset_id}", on_click=choose)
            if not workspace.owns(workspace.dataset_folder(dataset_id)):
                st.badge(_("Shared"), color="gray")
                continue
            with st.popover(_("Delete"), type="tertiary", key=f"data.ask.{dataset_id}"):
                label = plain(_("Delete {name} from this app", name=name))
                st.button(
                    label, key=f"data.delete.{dataset_id}", on_click=_delete, args=(dataset_id,)
                )


def _delete(dataset_id: str) -> None:
    current_workspace().delete_dataset(dataset_id)
    if (draft := current_draft()).dataset == dataset_id:
        draft.discard()
    if state.current().dataset == dataset_id:
        state.remember(dataset=None)
