"""The chosen data set on the Data page: pictures, first rows, and what may be wrong with it."""

from contextlib import suppress
from pathlib import Path

import numpy as np
import streamlit as st

from textcnn.charts.data import overview as charts
from textcnn.charts.markup import join, shorten, tag
from textcnn.config import RunConfig
from textcnn.data.checks import Finding, check
from textcnn.data.dataset import Dataset, Split, stored_summary
from textcnn.data.draft import Draft
from textcnn.data.options import Question
from textcnn.data.report import decisions
from textcnn.data.samples import load_sample
from textcnn.data.splits import require_trainable
from textcnn.messages import UserError, _
from textcnn.text.tokenizer import Tokenizer
from textcnn.ui import state
from textcnn.ui.cache import cached
from textcnn.ui.components import show, show_html
from textcnn.ui.data import questions, upload
from textcnn.ui.data.sources import open_data
from textcnn.ui.errors import show_error, showing_errors
from textcnn.ui.home import current_workspace
from textcnn.ui.inert import plain
from textcnn.ui.language import current_language
from textcnn.ui.navigation import open_dataset

PREVIEW_ROWS = 6
LENGTH_SAMPLE = 2000
MOST_LISTED = 1000


def show_chosen_data() -> None:
    workspace, chosen = current_workspace(), state.current().dataset
    if draft := upload.shown_draft():
        try:
            dataset = upload.read_draft(draft)
        except UserError as error:
            if isinstance(error, Question):
                questions.ask(error, upload.change)
            else:
                show_error(error)
            upload.first_rows(draft)
            return
        _show(dataset, draft.dataset if draft.dataset in workspace.dataset_ids() else "", draft)
    elif chosen and chosen in workspace.dataset_ids():
        _show(_stored(workspace.dataset_folder(chosen)), chosen, None)
    else:
        _invite()


def _invite() -> None:
    text = _("Upload a file with a text and a label in each row. It opens as it is.")
    with st.container(border=True, horizontal_alignment="center"):
        show_html(tag("div.lab-empty", tag("h2", _("Start with labelled texts")), tag("p", text)))
        if st.button(_("Or look at a sample")):
            open_data(load_sample(f"opinions-{current_language()}"))
        st.space()


@cached(2)
def _stored(folder: Path) -> Dataset:
    return Dataset.load(folder)


@cached(8, key=lambda dataset: dataset.fingerprint)
def _findings(dataset: Dataset) -> list[Finding]:
    return check(dataset)


@cached(8, key=lambda dataset: dataset.fingerprint)
def _lengths(dataset: Dataset) -> np.ndarray:
    rows = np.linspace(0, len(dataset) - 1, min(len(dataset), LENGTH_SAMPLE)).astype(int)
    return Tokenizer(RunConfig()).corpus([dataset.texts[row] for row in rows]).lengths


def _show(dataset: Dataset, stored_as: str, draft: Draft | None) -> None:
    """`stored_as` is empty for an upload that has not been kept."""
    obstacle = None
    try:
        require_trainable(dataset)
    except UserError as error:
        obstacle = error
    with st.container(border=True, gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center", key="data-head"):
            with st.container(width="stretch"):
                _heading(dataset, stored_as)
            keep = not stored_as and st.button(_("Keep"), help=_("Add it to the stored data sets."))
            train = st.button(
                _("Train on this data"),
                type="primary",
                icon=":material/arrow_forward:",
                disabled=obstacle is not None,
            )
        if draft and (keep or train):
            stored_as = upload.keep(draft, dataset)
        if train:
            open_dataset(stored_as, "train")
        if keep:
            st.rerun()
        if obstacle:
            show_error(obstacle)
        classes, lengths = st.columns(2, gap="medium")
        with classes:
            show_html(
                join([tag("p.lab-data-title", _("Rows per class")), charts.class_balance(dataset)])
            )
        with lengths, st.container(gap=None), showing_errors():
            _show_lengths(dataset)
        lines = (tag("p", str(line)) for line in decisions(dataset))
        show_html(join([charts.split_sizes(dataset), tag("div.lab-data-decisions", *lines)]))
    warnings = st.container(gap="xsmall")
    with suppress(UserError):  # a text past the limit; the lengths above say so
        _preview(dataset)
    with warnings:
        _warnings(dataset)


def _heading(dataset: Dataset, stored_as: str) -> None:
    name = (
        stored_summary(current_workspace().dataset_folder(stored_as))[0]
        if stored_as
        else dataset.name
    )
    facts = [_("{count:,} rows", count=len(dataset))]
    if len(dataset.classes) > 1:
        facts.append(_("{count:,} classes", count=len(dataset.classes)))
    if dataset.multi_label:
        facts.append(_("several labels per text"))
    facts.append(_("stored") if stored_as else _("not kept yet"))
    show_html(tag("div.lab-data-head", tag("h2", name), tag("p", " · ".join(facts))))


def _show_lengths(dataset: Dataset) -> None:
    lengths = _lengths(dataset)
    note = _("median {median}", median=int(np.median(lengths)))
    if len(lengths) < len(dataset):
        note = _(
            "median {median}, in {count:,} of the texts",
            median=int(np.median(lengths)),
            count=len(lengths),
        )
    show_html(tag("p.lab-data-title", _("Tokens per text"), tag("span", note)))
    show(
        charts.text_lengths(lengths),
        key="lengths",
        alt=_("Tokens per text"),
        view=dataset.fingerprint,
    )


def _preview(dataset: Dataset) -> None:
    rows, tokenizer = charts.preview_rows(dataset, PREVIEW_ROWS), Tokenizer(RunConfig())
    tokens = [[token.word for token in tokenizer.tokens(dataset.texts[row][:2000])] for row in rows]
    show_html(charts.preview(dataset, rows, tokens))


def _warnings(dataset: Dataset) -> None:
    """Only an open one gets its table, which is slow to load and to draw."""
    if skipped := dataset.skipped:
        title = _("Rows that were skipped: {count:,}.", count=len(skipped))
        with st.expander(title, icon=":material/block:", on_change="rerun") as fold:
            if fold.open:
                rows = [(each.file, each.line, str(each.reason)) for each in skipped[:MOST_LISTED]]
                _list(dataset, [_("File"), _("Line"), _("Reason")], rows, len(skipped))
    if spare := dataset.unlabelled:
        title = _("Texts without a label, kept apart: {count:,}.", count=len(spare))
        with st.expander(title, icon=":material/label_off:", on_change="rerun") as fold:
            if fold.open:
                origins = zip(
                    spare.file_index[:MOST_LISTED], spare.lines, spare.texts, strict=False
                )
                rows = [
                    (dataset.files[at], int(line), shorten(text, 300)) for at, line, text in origins
                ]
                _list(dataset, [_("File"), _("Line"), _("Text")], rows, len(spare))
    for finding in _findings(dataset):
        title = plain(finding.message)
        with st.expander(title, icon=":material/warning:", on_change="rerun") as fold:
            if fold.open:
                _list_examples(dataset, finding)


def _list_examples(dataset: Dataset, finding: Finding) -> None:
    examples = [
        (
            *dataset.origin(row),
            ", ".join(dataset.labels(row)),
            _(charts.SPLIT_NAMES[Split(dataset.split[row])]),
            shorten(dataset.texts[row], 300),
        )
        for row in finding.rows[:MOST_LISTED].tolist()
    ]
    titles = [_("File"), _("Line"), _("Label"), _("Split"), _("Text")]
    _list(dataset, titles, examples, len(finding.rows))


def _list(dataset: Dataset, titles: list[str], rows: list[tuple], total: int) -> None:
    table = dict(zip(titles, map(list, zip(*rows, strict=True)), strict=False))
    if len(dataset.files) == 1:
        table.pop(titles[0], None)
    st.dataframe(table, hide_index=True, height=min(35 * len(rows) + 38, 250))
    if total > len(rows):
        st.caption(_("The first {shown:,} of {total:,} rows.", shown=len(rows), total=total))
