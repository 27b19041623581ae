"""Taking a run away: as a zip, into another workspace, or as the lines that train it again."""

import re
from typing import TYPE_CHECKING

import streamlit as st

from textcnn.data.dataset import Dataset
from textcnn.messages import _
from textcnn.paths import replacing
from textcnn.runs.run import OWN_DATA, Run
from textcnn.ui import state
from textcnn.ui.cache import cached
from textcnn.ui.errors import showing_errors
from textcnn.ui.home import current_workspace
from textcnn.ui.inert import plain
from textcnn.ui.language import fragment
from textcnn.ui.model_cache import load_classifier

if TYPE_CHECKING:
    from textcnn.runs.recipe import Recipe

_IMPORTS = "takeaway.imports"


@fragment
def take_away(run: Run) -> None:
    """Folded away, and computed only when open."""
    folded = st.expander(
        _("Take it away"), icon=":material/download:", key="takeaway", on_change="rerun"
    )
    if folded.open:
        with folded:
            _download(run)
            _reproduce(run)


def _download(run: Run) -> None:
    from textcnn.export import pytorch_zip
    from textcnn.runs.archive import export_run

    stem = re.sub(r"[^\w-]+", "-", run.info.name).strip("-")[:60] or "run"
    with st.container(horizontal=True, vertical_alignment="center"):
        place = st.container(width="content")
        with_texts = st.checkbox(
            _("Include the texts"), key=f"takeaway.texts.{run.id}", disabled=not run.has_dataset
        )
        st.space("stretch")
        st.download_button(
            _("Export to PyTorch"),
            lambda: pytorch_zip(load_classifier(run)),
            file_name=f"{stem}-pytorch.zip",
            mime="application/zip",
            help=_(
                "network.py, the weights, the words and a short predict.py. They need only torch "
                "and safetensors."
            ),
            icon=":material/code:",
            on_click="ignore",
            key=f"takeaway.pytorch.{run.id}",
        )
    place.download_button(
        _("Download as a zip"),
        lambda: export_run(run, with_texts=with_texts),
        file_name=f"{stem}.zip",
        mime="application/zip",
        icon=":material/download:",
        type="primary",
        on_click="ignore",
        key=f"takeaway.download.{run.id}.{with_texts}",
    )
    if with_texts:
        said = _(
            "The zip holds the model, its vocabulary, and every training, dev and test text with "
            "its label. Other columns and unlabelled texts stay here."
        )
    else:
        said = _(
            "The zip holds no texts. It does hold the vocabulary, which lists the words of the "
            "training texts, names and numbers among them."
        )
    st.caption(plain(said))
    st.caption(plain(_("Import it on another computer, or unzip it and use it from Python:")))
    st.code(f"import textcnn\ntextcnn.load({stem!r}).predict(['…'])", wrap_lines=True)


@cached(16)
def _recipe(run: Run, version: int, has_dataset: bool) -> "Recipe":
    from textcnn.runs.recipe import recipe

    return recipe(run)


def _reproduce(run: Run) -> None:
    found = _recipe(run, run.model_version, run.has_dataset)
    command, python = st.tabs([_("Train it again: command"), _("Train it again: Python")])
    command.code(found.command, language="bash", wrap_lines=True)
    python.code(found.python, wrap_lines=True)
    st.caption("  \n".join(map(plain, found.notes)))


def import_button() -> None:
    # New keys after each import empty the uploader and close the popover.
    number = st.session_state.get(_IMPORTS, 0)
    with st.popover(
        _("Import a run"), icon=":material/upload:", type="tertiary", key=f"import.{number}"
    ):
        upload = st.file_uploader(
            _("A zip that was downloaded from a run"), type="zip", key=f"import-file.{number}"
        )
        if upload is not None:
            with showing_errors():
                state.remember(run=_import(upload.name, upload.getvalue()).id)
                st.session_state[_IMPORTS] = number + 1
                st.rerun()


def _import(name: str, content: bytes) -> Run:
    from textcnn.runs.archive import import_run

    workspace = current_workspace()
    folder = workspace.new_run_folder()
    # It joins the list only once it has a name that no other run has.
    with replacing(folder) as draft:
        run = import_run(name, content, draft)
        workspace.rename(run, workspace.unused_name(run.info.name))
        if (draft / OWN_DATA).is_dir():
            # Training on the texts again needs them among the data sets.
            workspace.add_dataset(Dataset.load(draft / OWN_DATA))
    return Run(folder)
