"""Choosing word vectors on the Train page, and seeing how well they cover the texts."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import streamlit as st

from textcnn.charts.markup import tag
from textcnn.config import CORPUS_VECTORS, RunConfig
from textcnn.data.dataset import Dataset, Split
from textcnn.messages import Message, UserError, _
from textcnn.text.tokenizer import Tokenizer, cut_dataset, language_of
from textcnn.ui import state
from textcnn.ui.cache import cached
from textcnn.ui.choices import Choice
from textcnn.ui.components import show_html
from textcnn.ui.errors import show_error
from textcnn.ui.home import current_workspace
from textcnn.ui.inert import plain
from textcnn.ui.settings_form import fill_form, setting_widget
from textcnn.ui.train.download import download_button, show_download, size_text
from textcnn.vectors import catalogue, gensim_build, uploads
from textcnn.vectors.catalogue import Entry
from textcnn.vectors.sources import Coverage, coverage

UPLOAD = "upload:"
LOW_COVERAGE = 0.5
_MISSING_SHOWN = 10
_SOURCE = Choice("vectors", "")
_FILE, _UNLABELLED = Choice("vectors.file", ""), Choice("vectors.unlabelled", "")


def pick_vectors(dataset_id: str, config: RunConfig) -> dict[str, Any] | None:
    """The settings that name the chosen vectors, or None while they cannot be used yet."""
    folder = current_workspace().dataset_folder(dataset_id)
    language = _language(folder)
    best = catalogue.recommended(language)
    entries = {entry.name: entry for entry in (best, *catalogue.available())}
    present = [entry for entry in entries.values() if catalogue.is_present(entry.name)]
    if current_workspace().shared:  # downloads of this size are the teacher's to make
        entries = {entry.name: entry for entry in present}

    labels = _labels(entries, best, present)
    if _SOURCE.get() not in ("", *labels):
        _say_missing(_SOURCE.get())
    choice = _source_box(_SOURCE.get(labels) or _first_choice(language, present), labels)

    if choice == CORPUS_VECTORS:
        settings = _corpus_settings()
        if best not in present and best.name in entries:
            st.caption(_("Pretrained vectors usually score a few points higher."))
            label = _("Download them ({size})", size=size_text(best))
            download_button(best, label, on_click=lambda: _SOURCE.set(best.name))
        return settings
    if choice == UPLOAD:
        kinds = _(
            "word2vec (text or binary), GloVe or fastText .vec, plain or as zip, gz, bz2 or xz."
        )
        larger = _("A larger file goes in the vectors folder of TEXTCNN_DATA, and is then listed.")
        choice = _upload(_FILE, _("Vector file"), f"{kinds} {larger}")
    elif entries[choice] not in present:
        show_download(entries[choice])
        st.caption(_("word2vec on these texts needs no download."))
        return None
    if choice and _show_coverage(folder, replace(config, vectors=choice)):
        return {"vectors": choice}
    return None


@cached(64)
def _language(folder: Path) -> str:
    return language_of(Dataset.load(folder).texts)


def choose_vectors(config: RunConfig) -> None:
    """Make the picker show the vectors of these settings."""
    named = {entry.model: entry.name for entry in catalogue.available() if entry.model}
    uploaded = uploads.is_upload(config.vectors)
    _SOURCE.set(UPLOAD if uploaded else named.get(config.vectors, config.vectors))
    _FILE.set(config.vectors if uploaded else "")
    _UNLABELLED.set(config.unlabelled)
    fill_form({"word2vec": config.word2vec}, RunConfig(), key=_SOURCE.name)


def _first_choice(language: str, present: list[Entry]) -> str:
    """What is here in the texts' language, else what always works."""
    return next((entry.name for entry in present if entry.language == language), CORPUS_VECTORS)


def _labels(entries: dict[str, Entry], best: Entry, present: list[Entry]) -> dict[str, str]:
    def label(entry: Entry) -> str:
        notes = [_("recommended")] if entry == best else []
        if entry not in present:
            notes.append(f"↓ {size_text(entry)}")
        return " · ".join([entry.title, *notes])

    return {
        **{entry.name: label(entry) for entry in (best, *present) if entry.name in entries},
        CORPUS_VECTORS: _("word2vec on these texts · offline"),
        UPLOAD: _("Upload a file"),
        **{name: label(entry) for name, entry in entries.items()},
    }


def _source_box(chosen: str, labels: dict[str, str]) -> str:
    # The box is a new one whenever a label changes.
    box = state.sync_widget(f"vectors.box.{hash(tuple(labels.values()))}", chosen)
    return st.selectbox(
        _("Word vectors"),
        list(labels),
        format_func=labels.__getitem__,
        key=box,
        on_change=lambda: _SOURCE.set(st.session_state[box]),
        filter_mode=None,
    )


def _corpus_settings() -> dict[str, Any] | None:
    if not gensim_build.is_installed():
        show_error(gensim_build.MISSING)
        return None
    with st.expander(_("word2vec options"), type="compact"):
        method = setting_widget("word2vec", RunConfig(), key=_SOURCE.name)
        about = _("Optional: more texts of the same kind, one a line, for word2vec to learn from.")
        unlabelled = _upload(_UNLABELLED, _("Unlabelled text"), about)
    return {"vectors": CORPUS_VECTORS, "word2vec": method, "unlabelled": unlabelled}


def _upload(choice: Choice[str], label: str, about: str) -> str:
    """The setting that names the uploaded file, or ""."""
    box = f"{choice.name}.box"

    def keep() -> None:
        if file := st.session_state[box]:
            choice.set(current_workspace().add_upload(file.name, file.getbuffer()))

    # The setting comes from the address, so it could name any file.
    setting, workspace = choice.get(), current_workspace()
    owners = filter(None, (workspace, workspace.shared))
    if uploads.is_upload(setting) and any(
        uploads.kept_at(owner.folder, setting).is_file() for owner in owners
    ):
        remove = _("Remove {name}", name=plain(uploads.path_of(setting).name))
        key = f"{choice.name}.remove"
        st.button(remove, icon=":material/close:", key=key, on_click=choice.set, args=[""])
        return setting
    if setting:
        _say_missing(setting)
    st.file_uploader(label, help=plain(about), key=box, on_change=keep)
    return ""


def _say_missing(setting: str) -> None:
    name = uploads.name_of(setting)
    st.warning(plain(_("{name} is not among your files, so it is not used.", name=name)))


def _show_coverage(folder: Path, config: RunConfig) -> bool:
    """Whether the vectors can be used."""
    name = config.vectors
    path = uploads.path_of(name) if uploads.is_upload(name) else catalogue.find(name)
    changed = path.stat().st_mtime if path and path.exists() else None
    settings = (name, changed, Tokenizer(config).key, config.vocabulary)
    with st.spinner(_("Looking up the words…")):
        found = _coverage(folder, settings, config)
    if isinstance(found, Message):
        show_error(found)
        return False

    summary = _(
        "{dim} numbers a word. Found: {words} of the training words, {tokens} of the running text.",
        dim=found.dim,
        words=_percent(found.words),
        tokens=_percent(found.tokens),
    )
    st.caption(plain(summary))
    if found.missing:
        chips = [
            tag("span.lab-chip", word, title=_("{count} times", count=count))
            for word, count in found.missing[:_MISSING_SHOWN]
        ]
        show_html(tag("div.lab-row", tag("span.lab-note", _("Commonest missing:")), chips))
    if found.tokens < LOW_COVERAGE:
        st.warning(_("Most of the text has no vector. Are these vectors in its language?"))
    return True


def _percent(share: float) -> str:
    """Rounded down, so that 100% means all."""
    return f"{int(share * 1000) / 10:g}%"


@cached(64, key=lambda folder, settings, _config: (folder, settings))
def _coverage(folder: Path, settings: tuple[Any, ...], config: RunConfig) -> Coverage | Message:
    """Cached by the `settings` that matter. A refusal too, which may have read a long file."""
    dataset = Dataset.load(folder)
    try:
        corpus = cut_dataset(dataset, config, folder)
        return coverage(config, corpus.take(dataset.rows(Split.TRAIN)))
    except UserError as error:
        return error.message
