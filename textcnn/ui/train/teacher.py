"""The offer to learn from a data set's unlabelled rows too, through a teacher."""

from collections.abc import Callable
from pathlib import Path

import streamlit as st

from textcnn.config import RunConfig
from textcnn.data.dataset import Dataset
from textcnn.messages import _
from textcnn.text.tokenizer import language_of
from textcnn.ui.cache import cached
from textcnn.ui.choices import Choice
from textcnn.ui.home import current_workspace
from textcnn.ui.inert import plain
from textcnn.ui.train.download import show_download
from textcnn.vectors import catalogue, encoder

TEACHER = Choice("teacher", False)


def offer_teacher(dataset_id: str, on_accept: Callable[[str], None]) -> str | None:
    """The setting: "" for no teacher, or None while the chosen one is not on this computer."""
    count, language = _unlabelled(current_workspace().dataset_folder(dataset_id))
    if not count:
        return ""
    entry, tie = catalogue.recommended(language), TEACHER.widget()

    def switch() -> None:
        tie["on_change"]()
        if TEACHER.get():
            on_accept(entry.name)

    about = _(
        "The sentence encoder {name} learns your labels and labels the other texts. The TextCNN "
        "learns from both, and needs no teacher afterwards. It helps most where labels are few.",
        name=entry.title,
    )
    label = _("Teacher for {count:,} unlabelled texts", count=count)
    if not st.toggle(label, key=tie["key"], on_change=switch, help=plain(about)):
        return ""
    if encoder.is_present(entry.name):
        return entry.name
    st.caption(plain(_("The teacher, {name}, is not on this computer yet.", name=entry.title)))
    show_download(entry, source=encoder)
    return None


@cached(64)
def _unlabelled(folder: Path) -> tuple[int, str]:
    """How many texts a teacher could label, and the data set's language."""
    from textcnn.training.teacher import texts_to_teach

    dataset = Dataset.load(folder)
    if not len(dataset.unlabelled):
        return 0, ""
    return len(texts_to_teach(dataset, RunConfig())), language_of(dataset.texts)
