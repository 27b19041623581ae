"""The small models that train by themselves on first start."""

import threading
from dataclasses import replace
from typing import Any

from textcnn import paths
from textcnn.config import configure
from textcnn.runs.records import State
from textcnn.runs.run import Run
from textcnn.workspace.classroom.sharing import seal
from textcnn.workspace.workspace import Workspace

DEMOS = {"en": "demo-en", "zh": "demo-zh"}
_SAMPLES = {"en": ("opinions-en", "English demo"), "zh": ("opinions-zh", "中文演示")}
# A softer focus leaves filters for negation and contrast, and dropping a "not" would flip a label.
# Small vectors and a fixed, short course keep the first start quick; a GPU takes longer to start.
_RECIPE = configure(
    "legible", dropout=0.3, word_dropout=0, adversarial=0.2, dim=48, spelling_start=False,
    learning_rate=0.002, batch_size=32, patience=0, device="cpu",
)  # fmt: skip
# In English, filters of one word learn lists of rare words that nobody could name.
_BY_LANGUAGE: dict[str, dict[str, Any]] = {
    "en": {"widths": (2, 3, 4), "vector_scale": 0.01, "focus": 0.1, "epochs": 11},
    "zh": {"widths": (1, 2, 3, 4), "vector_scale": 0.03, "focus": 0.15, "epochs": 13},
}
_checking = threading.Lock()  # or one page might delete the run that another has just queued


def is_demo(run: Run) -> bool:
    return run.id in DEMOS.values()


def ensure_demos(workspace: Workspace, *, retry: bool = False) -> dict[str, Run]:
    """The demo of each language, queued now if it is missing or was cut short without a model.

    A class has one of each, shared. With `retry`, as when the app starts, so is one that failed or
    that today's network.py would answer differently.
    """
    owner = workspace.shared or workspace
    with _checking:
        demos = {language: _demo(owner, language, retry) for language in DEMOS}
    if owner.folder == owner.home / paths.SHARED:
        for run in demos.values():
            if not paths.is_read_only(run.folder) and not run.status.state.active:
                seal(run.dataset_folder)
                seal(run.folder)
    return demos


def _will_do(run: Run, retry: bool) -> bool:
    state = run.status.state
    if state is State.DAMAGED:
        return False
    if not run.has_model:
        return state is not State.INTERRUPTED and not (retry and state is State.FAILED)
    from textcnn.runs.weights import can_load

    return not retry or state.active or can_load(run)


def _demo(workspace: Workspace, language: str, retry: bool) -> Run:
    if (run := workspace.run(DEMOS[language])) is not None:
        if _will_do(run, retry):
            return run
        workspace.delete(run)
    from textcnn.data.samples import load_sample

    sample, name = _SAMPLES[language]
    dataset_id = workspace.add_dataset(load_sample(sample))
    config = replace(_RECIPE, **_BY_LANGUAGE[language])
    return workspace.submit(dataset_id, config, name, run_id=DEMOS[language], preset="legible")
