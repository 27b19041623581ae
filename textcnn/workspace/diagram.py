"""The tiny model whose weights are set rather than learnt, stored as an ordinary run."""

import json
import time
from functools import cache
from typing import TYPE_CHECKING, Any

from textcnn import paths
from textcnn.config import configure
from textcnn.messages import Message
from textcnn.runs.records import Info, State, Status
from textcnn.runs.run import Run
from textcnn.workspace.workspace import Workspace

if TYPE_CHECKING:
    from textcnn.model.model import Model

DIAGRAMS = {"en": "diagram-en", "zh": "diagram-zh"}
# No stored data set has this id, so every page knows that there are no training texts.
_NO_DATASET = "none"


def is_diagram(run: Run) -> bool:
    return run.id in DIAGRAMS.values()


def word_groups(language: str) -> list[tuple[list[int], list[str]]]:
    """Each vector, with the words that have it."""
    return [(group["vector"], group["words"].split()) for group in _weights()[language]["words"]]


def diagram_model(language: str) -> "Model":
    import torch

    from textcnn.model.layers import build_network
    from textcnn.model.model import Lexicon, Model

    config, filters = configure("diagram"), _weights()["filters"]
    vectors = {word: vector for vector, words in word_groups(language) for word in words}
    table = torch.tensor([[0] * config.dim, *vectors.values()]).float()
    network = build_network(config, table, classes=2).eval().requires_grad_(False)
    model = Model(network, Lexicon(list(vectors)), tuple(_weights()[language]["classes"]))
    layers = model.layers
    layers.output_bias.zero_()
    for feature, each in enumerate(filters):
        layers.filters[model.slots(feature)] = torch.tensor(each["slots"]).float()
        layers.bias[feature] = each["bias"]
        layers.output[:, feature] = torch.tensor([-each["for_positive"], each["for_positive"]])
    return model


def ensure_diagram(workspace: Workspace, language: str) -> Run:
    """The tiny model's run, stored now if it is missing, damaged or of another network.py."""
    from textcnn.runs.weights import can_load, save_lexicon, save_weights

    if (run := workspace.run(DIAGRAMS[language])) is not None:
        if run.status.state is State.FINISHED and can_load(run):
            return run
        workspace.delete(run)
    model = diagram_model(language)
    origin = Message("Its weights were set, not learnt, so it has no training texts or scores.")
    info = Info(
        _weights()[language]["name"], time.time(), configure("diagram"), _NO_DATASET, "—",
        model.classes, multi_label=False, language=language, preset="diagram", edit=origin,
    )  # fmt: skip
    run = Run(workspace.folder / "runs" / DIAGRAMS[language])
    try:
        with paths.replacing(run.folder) as temporary:
            draft = Run(temporary)
            draft.write_info(info)
            save_lexicon(draft, model.lexicon, model.vectors.numpy())
            save_weights(draft, model)
            draft.write_status(Status(State.FINISHED))
    except OSError:
        if not run.has_model:  # otherwise another tab stored it first
            raise
    return run


@cache
def _weights() -> dict[str, Any]:
    return json.loads((paths.ASSETS / "diagram.json").read_bytes())
