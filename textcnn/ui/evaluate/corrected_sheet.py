"""The downloads of a data set with its corrections: the user's own files, where we have them."""

from functools import partial
from pathlib import PurePath

import streamlit as st

from textcnn.analysis.corrections import Corrections, corrected
from textcnn.classifier import Classifier
from textcnn.data import export
from textcnn.data.dataset import Dataset
from textcnn.data.originals import edited_file
from textcnn.data.sheets import sheet
from textcnn.messages import _
from textcnn.ui.inert import plain
from textcnn.ui.model_cache import per_model
from textcnn.ui.sheet_downloads import sheet_downloads


def corrected_sheet(classifier: Classifier, corrections: Corrections) -> None:
    opened = st.popover(
        _("Corrected sheet"), icon=":material/download:", width="stretch",
        key="evaluate.corrected", on_change="rerun",
    )  # fmt: skip
    if not opened.open:
        return
    fixed = corrected(classifier.dataset, corrections)
    name, instead = f"{fixed.name.removesuffix(' ✎')}-corrected", {}
    with opened:
        if len(fixed.originals) == 1:
            instead[_suffix(fixed, 0)] = partial(_own_file, fixed, 0)
            st.caption(
                _(
                    "The {format} is your own file, with only your corrections.",
                    format=_suffix(fixed, 0).upper(),
                )
            )
        elif fixed.originals:
            st.caption(_("Your own files, with only your corrections:"))
            for number, file in enumerate(fixed.files):
                st.download_button(
                    plain(file), partial(_own_file, fixed, number),
                    f"{PurePath(file).stem}-corrected.{_suffix(fixed, number)}",
                    key=f"evaluate.corrected.{number}", on_click="ignore",
                    icon=":material/download:",
                )  # fmt: skip
        if not instead:
            st.caption(_("One table of the rows that have a text, without the excluded ones:"))
        sheet_downloads(
            name, lambda: sheet(fixed), key="evaluate.corrected",
            as_large_as=_whole_sheet(classifier), instead=instead,
        )  # fmt: skip
        st.caption(_("The labels of the test rows were not checked."))


def _suffix(dataset: Dataset, number: int) -> str:
    return "xlsx" if dataset.originals[number].sheet else "csv"


def _own_file(dataset: Dataset, number: int) -> bytes:
    return edited_file(dataset, number) or export.to_xlsx(sheet(dataset))


@per_model
def _whole_sheet(classifier: Classifier) -> "export.Sheet":
    return sheet(classifier.dataset)
