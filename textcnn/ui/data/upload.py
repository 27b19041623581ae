"""The upload on the Data page: its files, and the choices of how to read them."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import streamlit as st

from textcnn.data import columns
from textcnn.data.alignment import FILE_NAME
from textcnn.data.dataset import Dataset
from textcnn.data.draft import ROLES, Draft
from textcnn.data.files import ENCODINGS
from textcnn.data.options import TieError, Upload
from textcnn.data.reading import Opened, assemble
from textcnn.data.table import Table
from textcnn.messages import N_, UserError, _
from textcnn.ui import state
from textcnn.ui.home import current_workspace
from textcnn.ui.inert import plain

# In place of a data set's id, while the upload is not yet stored.
PENDING = "upload"
_EMPTIED = "data.emptied"
_EXTRAS = {"dev": N_("Dev file"), "test": N_("Test file"), "class_names": N_("Class names file")}
_QUESTIONS = {
    "text": N_("Which column holds the text?"),
    "label": N_("Which column holds the label?"),
    "sheet": N_("Which sheet holds the data?"),
}


def current_draft() -> Draft:
    return Draft.load(current_workspace().folder / "upload")


def shown_draft() -> Draft | None:
    """The upload, if it is what the page is showing."""
    draft = current_draft()
    is_shown = draft.names("train") and state.current().dataset in (PENDING, draft.dataset)
    return draft if is_shown else None


def read_draft(draft: Draft) -> Dataset:
    return _assembled(repr((draft.files, draft.options)), draft)


def _open(draft: Draft) -> Opened:
    options = draft.options
    return _opened(repr((draft.files, options.encoding, options.sheet, options.header)), draft)


@st.cache_resource(max_entries=2, show_spinner=False)
def _opened(key: str, _draft: Draft) -> Opened:
    return _draft.open()


@st.cache_resource(max_entries=2, show_spinner=False)
def _assembled(key: str, _draft: Draft) -> Dataset:
    return assemble(_open(_draft), _draft.options)


def store(draft: Draft, dataset: Dataset) -> None:
    """Store the upload as it is read now, in place of how it was read before."""
    workspace = current_workspace()
    if draft.dataset != dataset.fingerprint:
        is_new = dataset.fingerprint not in workspace.dataset_ids()
        if draft.owns_dataset:
            with suppress(UserError):  # a run has come to use it
                workspace.delete_dataset(draft.dataset)
        replace(draft, dataset=dataset.fingerprint, owns_dataset=is_new).save()
    state.remember(dataset=workspace.add_dataset(dataset))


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
        if current_draft().names("train"):
            name = current_draft().names("train")[0]
            label = _("Back to {name}", name=name)
            st.button(
                plain(label), type="tertiary", on_click=lambda: state.remember(dataset=PENDING)
            )
        return
    if not st.session_state.get("data.files.train"):
        names = ", ".join(name for role in ROLES for name in draft.names(role))
        st.caption(plain(_("Uploaded: {names}", names=names)))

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
        automatic = _("Automatic")
        headers = {None: automatic, True: _("Column names"), False: _("A text like the others")}
        _select(_("The first row is"), "header", headers, draft.options.header)
        marks = {None: automatic, "": _("Never"), " ": _("Space")} | {m: m for m in ",;|/、"}
        _select(
            _("Split several labels at"), "label_separator", marks, draft.options.label_separator
        )
        encodings = {None: automatic} | {name: name for name in ENCODINGS}
        _select(_("Encoding"), "encoding", encodings, draft.options.encoding)


def ask(tie: TieError) -> None:
    """A real tie is the user's to settle."""
    with st.container(border=True):
        st.subheader(_(_QUESTIONS[tie.option]), anchor=False)
        st.caption(_("These look equally likely. You can change your answer afterwards."))
        answers: list[tuple[str, tuple[str, ...]]] = [
            (_column_title(name), (name,)) for name in tie.choices
        ]
        if tie.option == "text":
            answers.append((_("All of them, joined"), tie.choices))
        with st.container(horizontal=True):
            for number, (title, names) in enumerate(answers):
                value = names[0] if tie.option == "sheet" else names
                st.button(
                    plain(title),
                    key=f"data.answer.{number}",
                    on_click=_change,
                    args=(tie.option, value),
                )


def first_rows(draft: Draft) -> None:
    """The file as it was read, to help with a question or an error about its columns."""
    with suppress(UserError):
        cells = _open(draft).parts[0].table.cells
        st.dataframe(cells.slice(0, 8).select(range(min(cells.num_columns, 30))), hide_index=True)


def _column_choices(draft: Draft, opened: Opened, dataset: Dataset | None) -> None:
    first = opened.parts[0]
    table, options = first.table, draft.options
    if len(table.sheets) > 1:
        _select(_("Sheet"), "sheet", {name: name for name in table.sheets}, table.sheet)
    if len(table.columns) < 2:
        return
    text, label = options.text, options.label
    if dataset:
        text, label = dataset.text_columns, dataset.label_columns
    else:
        with suppress(UserError):
            text = columns.text_columns(table, text, label)
    by_name = [FILE_NAME] if first.label and FILE_NAME not in table.columns else []
    _pick_columns(_("Text"), _("Several columns are joined."), "text", table, table.columns, text)
    help = _("One column of labels, or one 0/1 column for each label.")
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
        if option == "label" and not columns.are_flags(table, picked):
            picked = picked[-1:]  # a second column of labels takes the place of the first
        if picked:
            _change(option, picked)

    titles = {name: _column_title(name) for name in names}
    st.multiselect(
        label, names, key=key, help=help, format_func=titles.__getitem__, on_change=changed,
        placeholder=_("Choose a column"), select_all=False,
    )  # fmt: skip


def _column_title(name: str) -> str:
    return _("file name") if name == FILE_NAME else name


def _select(label: str, option: str, titles: dict[Any, str], chosen: Any) -> None:
    # By position, since a select box takes None for "nothing chosen".
    values = list(titles)
    key = state.sync_widget(f"data.{option}", values.index(chosen) if chosen in values else 0)
    st.selectbox(
        label,
        range(len(values)),
        format_func=lambda at: titles[values[at]],
        key=key,
        filter_mode=None,
        on_change=lambda: _change(option, values[st.session_state[key]]),
    )


def _change(option: str, value: Any) -> None:
    draft = current_draft()
    changes: dict[str, Any] = {option: value}
    if option in ("sheet", "header", "encoding"):
        changes |= {"text": (), "label": ()}  # the columns have other names now
    elif option in ("text", "label"):
        other = "label" if option == "text" else "text"
        changes[other] = tuple(name for name in getattr(draft.options, other) if name not in value)
    st.session_state[_EMPTIED] = None
    replace(draft, options=replace(draft.options, **changes)).save()
    state.remember(dataset=PENDING)


def _uploader(role: str) -> dict[str, Any]:
    return {
        "key": f"data.files.{role}",
        "accept_multiple_files": role != "class_names",
        "on_change": _take_files,
        "args": (role,),
    }


def _take_files(changed: str) -> None:
    draft = current_draft()
    if changed == "train":
        # Other files are another data set; only one that has just grown is replaced.
        before = draft.names("train")
        grown = before and before == [each.name for each in _uploads("train")][: len(before)]
        draft = (
            replace(draft, options=Draft(draft.folder).options) if grown else Draft(draft.folder)
        )
    for role in ROLES if changed == "train" else [changed]:
        draft = draft.with_files(role, _uploads(role))
    draft.save()
    st.session_state[_EMPTIED] = None
    state.remember(dataset=PENDING if draft.names("train") else None)


def _uploads(role: str) -> list[Upload]:
    files = st.session_state.get(f"data.files.{role}") or []
    return [Upload(f.name, f.getvalue()) for f in (files if isinstance(files, list) else [files])]
