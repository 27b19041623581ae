"""This tab's upload on the Data page: its files, and the choices of how to read them."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import streamlit as st

from textcnn import paths
from textcnn.charts.markup import tag
from textcnn.data import columns
from textcnn.data.alignment import leading
from textcnn.data.columns import FILE_NAME
from textcnn.data.dataset import Dataset
from textcnn.data.draft import ROLES, Draft
from textcnn.data.options import ReadOptions, Upload
from textcnn.data.reading import Opened, assemble
from textcnn.data.table import Table
from textcnn.messages import N_, UserError, _
from textcnn.ui import state
from textcnn.ui.cache import cached
from textcnn.ui.components import show_html
from textcnn.ui.data import questions
from textcnn.ui.home import current_workspace
from textcnn.ui.inert import plain
from textcnn.ui.navigation import open_page

# In place of a data set's id, while the upload is not kept.
PENDING = "upload"
_EMPTIED, _BEGUN_HERE = "data.emptied", "data.begun"
_EXTRAS = {"dev": N_("Dev file"), "test": N_("Test file"), "class_names": N_("Class names file")}


def drafts_folder() -> Path:
    return current_workspace().folder / "upload"


def current_draft() -> Draft | None:
    return Draft.find(drafts_folder(), state.current().upload)


def shown_draft() -> Draft | None:
    """The upload, if it is what the page is showing."""
    draft = current_draft()
    return draft if draft and state.current().dataset in (PENDING, draft.dataset) else None


def _how_opened(draft: Draft) -> str:
    return repr((draft.folder, draft.files, replace(draft.options, label_separator=None)))


@cached(2, key=_how_opened)
def _open(draft: Draft) -> Opened:
    return draft.open()


@cached(2, key=lambda draft: repr(replace(draft, dataset="")))
def read_draft(draft: Draft) -> Dataset:
    return assemble(_open(draft), draft.options)


def keep(draft: Draft, dataset: Dataset) -> str:
    """Store the upload as it is read now. Nothing else ever stores or deletes for it."""
    dataset_id = current_workspace().add_dataset(dataset)
    replace(draft, dataset=dataset_id).save()
    state.remember(dataset=dataset_id)
    return dataset_id


def offer_unkept() -> None:
    """For pages that list the stored data sets, among which this upload is missing."""
    if (draft := current_draft()) and not draft.dataset:
        label = _(
            "{name} is uploaded but not kept yet. Go back to it", name=draft.names("train")[0]
        )
        if st.button(plain(label), type="tertiary", icon=":material/upload_file:"):
            open_page("data", dataset=PENDING)


def upload_form() -> None:
    st.file_uploader(
        _("Labelled texts: a table, or one file per class"),
        help=_("Files named train, dev and test keep that split, and class.txt names the classes."),
        **_uploader("train"),
    )
    draft = shown_draft()
    if draft is None:
        st.caption(
            _("CSV, TSV, Excel, JSON, Parquet, fastText lines, or a zip with one folder per class.")
        )
        if other := current_draft():
            label = plain(_("Back to {name}", name=other.names("train")[0]))
            st.button(label, type="tertiary", on_click=lambda: state.remember(dataset=PENDING))
        return
    _earlier_files(draft)
    opened = dataset = None
    with suppress(UserError):  # the view beside the form shows it
        opened = _open(draft)
        dataset = read_draft(draft)
    if opened:
        _column_choices(draft, opened, dataset)
    with st.expander(_("Dev, test and class name files")):
        st.caption(_("Without a dev or a test file, a tenth of the rows is held out for each."))
        for role, label in _EXTRAS.items():
            st.file_uploader(_(label), **_uploader(role))
    with st.expander(_("More reading options")):
        questions.more_options(draft.options, change, "data")
    if draft.options != ReadOptions():
        again = replace(draft, options=ReadOptions(), dataset="")
        st.button(_("Forget my answers"), type="tertiary", on_click=_show, args=(again,))


def first_rows(draft: Draft) -> None:
    """The file as it was read, to help with a question or an error about its columns."""
    with suppress(UserError):
        cells = leading(_open(draft).layout.parts).table.cells
        st.dataframe(cells.slice(0, 8).select(range(min(cells.num_columns, 30))), hide_index=True)


def change(option: str, value: Any) -> None:
    if draft := current_draft():
        _show(replace(draft, options=draft.options.answered(option, value), dataset=""))


def _show(draft: Draft) -> None:
    st.session_state[_EMPTIED] = None
    if draft.names("train"):
        draft.save()
        state.remember(upload=draft.folder.name, dataset=PENDING)
    else:
        paths.remove(draft.folder)
        state.remember(upload=None, dataset=None)


def _earlier_files(draft: Draft) -> None:
    """After a reload or a visit to another page, the boxes no longer show their files."""
    for role in ROLES:
        for at, name in enumerate([] if _uploads(role) else draft.names(role)):
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                with st.container(width="stretch"):
                    kind = tag("p", _(_EXTRAS[role])) if role in _EXTRAS else ""
                    show_html(tag("div.lab-data-entry", tag("b", name), kind))
                st.button(
                    _("Remove"),
                    key=f"data.remove.{role}.{at}",
                    type="tertiary",
                    on_click=_show,
                    args=(draft.without(role, at),),
                )


def _column_choices(draft: Draft, opened: Opened, dataset: Dataset | None) -> None:
    lead = leading(opened.layout.parts)
    table, text, label = lead.table, draft.options.text, draft.options.label
    if len(table.sheets) > 1:
        sheets = {name: name for name in table.sheets}
        questions.choose(_("Sheet"), "sheet", sheets, table.sheet, change, "data")
    if len(table.columns) < 2:
        return
    if dataset:
        text, label = dataset.text_columns, dataset.label_columns
    else:
        with suppress(UserError):
            text = columns.text_columns(table, text, label)
    by_name = [FILE_NAME] if lead.label and FILE_NAME not in table.columns else []
    _pick_columns(_("Text"), _("Several columns are joined."), "text", table, table.columns, text)
    help = _("One column of labels; or several, such as one 0/1 column for each label.")
    _pick_columns(_("Label"), help, "label", table, table.columns + by_name, label)


def _pick_columns(
    label: str, help: str, option: str, table: Table, names: list[str], chosen: tuple[str, ...]
) -> None:
    # Emptied on the way to another choice, the box must not spring back to the proposal.
    key = f"data.{option}"
    emptied = st.session_state.get(_EMPTIED) == option
    state.sync_widget(key, [] if emptied else [name for name in chosen if name in names])

    def changed() -> None:
        picked = tuple(st.session_state[key])
        st.session_state[_EMPTIED] = None if picked else option
        if option == "label" and not columns.go_together(table, picked):
            picked = picked[-1:]  # a second column of labels takes the place of the first
        if picked:
            change(option, picked)

    titles = {name: _("file name") if name == FILE_NAME else name for name in names}
    st.multiselect(
        label, names, key=key, help=help, format_func=titles.__getitem__, on_change=changed,
        placeholder=_("Choose a column"), select_all=False,
    )  # fmt: skip


def _uploader(role: str) -> dict[str, Any]:
    return {
        "key": f"data.files.{role}",
        "accept_multiple_files": role != "class_names",
        "on_change": _take_files,
        "args": (role,),
    }


def _take_files(role: str) -> None:
    before = current_draft()
    # An address can be opened in a second tab, whose new files must leave the first tab's alone.
    if not before or (role == "train" and st.session_state.get(_BEGUN_HERE) != before.folder):
        before = Draft.new(drafts_folder())
        st.session_state[_BEGUN_HERE] = before.folder
    draft = before.with_files(role, _uploads(role))
    if role == "train" and not any(
        each in draft.files[role] for each in before.files.get(role, ())
    ):
        for extra in _EXTRAS:  # other texts, to which an earlier test file does not belong
            draft = draft.with_files(extra, _uploads(extra))
    _show(draft)


def _uploads(role: str) -> list[Upload]:
    files = st.session_state.get(f"data.files.{role}") or []
    return [Upload(f.name, f.getvalue()) for f in (files if isinstance(files, list) else [files])]
