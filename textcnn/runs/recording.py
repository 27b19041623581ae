"""The file in which a run keeps what its layers and filters were like, epoch by epoch."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import msgspec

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
    labels: Sequence[int] = ()  # [moment]: the class that it spoke for, or -1; none in format 2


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
        found = msgspec.convert(json.loads((run.folder / RECORDING).read_bytes()), Recording)
        epochs, layers, filters = found.epochs, found.layers, found.filters
        lengths = {len(each.weights) for each in layers} | {len(each.phrases) for each in filters}
        lengths |= {len(each.gradients) + 1 for each in layers if each.gradients}
        lengths |= {len(each.labels) for each in filters if each.labels}
        if lengths != {len(epochs)} or len(epochs) < 2 or not (layers and filters):
            raise ValueError("the parts do not cover the same moments")
        if not all(
            each.label in classes and set(each.labels) <= {-1, *classes} for each in filters
        ):
            raise ValueError("no such class")
        return found
