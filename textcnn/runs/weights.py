"""A model's files: safetensors and JSON, never a pickle."""

import json
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import load_file, save

from textcnn.messages import UserError
from textcnn.model.model import Lexicon, Model, Noise
from textcnn.model.stored import OtherNetworkError, from_tensors, to_tensors
from textcnn.paths import patiently, replacing
from textcnn.runs.run import MODEL, Run
from textcnn.vectors.table import VectorTable

WORDS, SPARE, START = "words.json", "spare.safetensors", "start.safetensors"


def write_arrays(path: Path, arrays: dict[str, np.ndarray]) -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(save({name: np.ascontiguousarray(a) for name, a in arrays.items()}))


def save_lexicon(
    run: Run, lexicon: Lexicon, start: np.ndarray, given: np.ndarray | None = None
) -> None:
    """What training never changes: the words, the spare vectors and the starting vectors."""
    spare = lexicon.spare
    run.write_json(WORDS, {"words": lexicon.words, "spare": spare.words if spare else []})
    if spare is not None:
        write_arrays(run.folder / SPARE, {"vectors": spare.vectors.astype(np.float16)})
    arrays = {"vectors": torch.from_numpy(start).half().numpy()}
    write_arrays(run.folder / START, arrays if given is None else arrays | {"given": given})


def save_weights(run: Run, model: Model) -> None:
    arrays = {name: values.numpy() for name, values in to_tensors(model).items()}
    if model.thresholds is not None:
        arrays["thresholds"] = model.thresholds
    write_arrays(run.folder / MODEL, arrays)


def load_model(run: Run) -> Model:
    """On the CPU, wherever it was trained."""
    info = run.info
    with run.reading():
        stored = json.loads((run.folder / WORDS).read_bytes())
        spare = None
        if stored["spare"]:
            spare = VectorTable(stored["spare"], load_file(run.folder / SPARE)["vectors"])
        arrays = patiently(lambda: load_file(run.folder / MODEL))
        thresholds = arrays.pop("thresholds") if info.multi_label else None
        tensors = {name: torch.from_numpy(values).float() for name, values in arrays.items()}
        if len(tensors["vectors"]) != 1 + len(stored["words"]):
            raise ValueError("the words and their vectors do not match")
        try:
            network = from_tensors(info.config, len(info.classes), tensors)
        except OtherNetworkError as error:
            raise UserError(
                'network.py would answer differently from when "{run}" was trained: it was edited '
                "in between, or the run is damaged. Restore that network.py, or train again.",
                run=info.name,
            ) from error
    noise = Noise.of(info.config, tensors["vectors"].shape[1])
    return Model(network, Lexicon(stored["words"], spare, noise), info.classes, thresholds)


def can_load(run: Run) -> bool:
    try:
        load_model(run)
    except UserError:
        return False
    return True


def load_start_vectors(run: Run) -> np.ndarray:
    """The table before training, [word, dim], with padding first."""
    with run.reading():
        return load_file(run.folder / START)["vectors"].astype(np.float32)


def load_given(run: Run) -> np.ndarray | None:
    """bool [word]: which started from a given vector. None in the rand mode and before format 3."""
    with run.reading():
        stored = load_file(run.folder / START)
        given = stored.get("given")
        return None if given is None else given.astype(bool).reshape(len(stored["vectors"]) - 1)
