"""The file in which a run keeps what its layers and filters were like, epoch by epoch."""

import json
from dataclasses import dataclass
from typing import Any, NamedTuple

from textcnn.runs.run import Run

# Its phrases are pieces of the training texts, so it leaves the computer only with them.
RECORDING = "recording.json"
MOST_BYTES = 8 * 10**6  # above 50 moments of the most banks and the longest phrases


class Spread(NamedTuple):
    """One layer's weights, or their gradients, at one moment."""

    norm: float
    zeros: float  # the share that is exactly zero
    reach: float  # the histogram runs from -reach to +reach
    counts: list[int]  # of a sample of the numbers that are not zero


class Layer(NamedTuple):
    name: str  # "vectors", "filters", "bias", "output" or "output_bias"
    width: int  # of a bank of filters, else 0
    size: int
    weights: list[Spread]  # [moment]
    gradients: list[Spread]  # [moment] from the second on; none for a frozen layer


class Phrase(NamedTuple):
    words: tuple[str, ...]
    activation: float  # with the bias, before the activation function


class Followed(NamedTuple):
    feature: int
    label: int  # the class for which it speaks in the kept model
    phrases: list[list[Phrase]]  # [moment], the strongest first
    labels: list[int]  # [moment]: the class for which it spoke then, or -1; format 2 has none


@dataclass(frozen=True)
class Recording:
    epochs: list[float]  # [moment]; 0 is before the first step
    layers: list[Layer]
    filters: list[Followed]
    texts: int  # how many training texts the phrases were chosen from


def save_recording(run: Run, recording: Recording) -> None:
    run.write_json(RECORDING, vars(recording))


def load_recording(run: Run) -> Recording | None:
    """Checks every value, since the file may have come in a stranger's zip."""
    if not (run.folder / RECORDING).is_file():
        return None
    classes = range(len(run.info.classes))
    with run.reading():
        stored = json.loads((run.folder / RECORDING).read_bytes())
        epochs = [float(epoch) for epoch in stored["epochs"]]
        layers = [
            Layer(str(name), int(width), int(size), _spreads(weights), _spreads(gradients))
            for name, width, size, weights, gradients in stored["layers"]
        ]
        filters = [
            Followed(
                int(feature),
                classes.index(label),
                [_phrases(each) for each in moments],
                [classes.index(each) if each != -1 else -1 for some in labels for each in some],
            )
            for feature, label, moments, *labels in stored["filters"]
        ]
        lengths = {len(each.weights) for each in layers} | {len(each.phrases) for each in filters}
        lengths |= {len(each.gradients) + 1 for each in layers if each.gradients}
        lengths |= {len(each.labels) for each in filters if each.labels}
        if lengths != {len(epochs)} or len(epochs) < 2 or not (layers and filters):
            raise ValueError("the parts do not cover the same moments")
        return Recording(epochs, layers, filters, int(stored["texts"]))


def _spreads(stored: Any) -> list[Spread]:
    return [
        Spread(float(norm), float(zeros), float(reach), list(map(int, counts)))
        for norm, zeros, reach, counts in stored
    ]


def _phrases(stored: Any) -> list[Phrase]:
    return [Phrase(tuple(map(str, words)), float(activation)) for words, activation in stored]
