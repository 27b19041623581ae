"""The small models that train by themselves on first start."""

from textcnn.config import configure
from textcnn.runs.records import State
from textcnn.runs.run import Run
from textcnn.workspace.workspace import Workspace

DEMOS = {"en": "demo-en", "zh": "demo-zh"}
_SAMPLES = {"en": ("opinions-en", "English demo"), "zh": ("opinions-zh", "中文演示")}


def is_demo(run: Run) -> bool:
    return run.id in DEMOS.values()


def ensure_demos(workspace: Workspace) -> dict[str, Run]:
    """The demo of each language, queued now if it is missing or was cut short without a model."""
    return {language: _demo(workspace, language) for language in DEMOS}


def _demo(workspace: Workspace, language: str) -> Run:
    if (run := workspace.run(DEMOS[language])) is not None:
        state = run.status.state
        if state is not State.DAMAGED and (run.has_model or state is not State.INTERRUPTED):
            return run
        workspace.delete(run)
    from textcnn.data.samples import load_sample

    sample, name = _SAMPLES[language]
    dataset_id = workspace.add_dataset(load_sample(sample))
    # Starting a GPU takes longer than training these.
    # So few Chinese texts leave most words unknown, but cover the common characters.
    config = configure(device="cpu", unit="characters" if language == "zh" else "words")
    return workspace.submit(dataset_id, config, name, run_id=DEMOS[language])
