"""Looks at the network between epochs, without changing it and within a small share of the time."""

import math
import time
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from textcnn.model.model import Model
from textcnn.model.network import PADDING
from textcnn.runs.recording import Followed, Layer, Recording, Spread
from textcnn.text.corpus import Corpus
from textcnn.training.phrase_sample import PhraseSample
from textcnn.training.trainer import Trainer

BUDGET = 0.03  # of the training time
BINS = 31
FILTERS_FOLLOWED = 8
_NUMBERS_SAMPLED = 4096
_MOST_BYTES_HELD = 2**28
# A moment's phrases are found at the end, which costs about as much again as taking it.
_WHOLE_COST = 2


class _Moment(NamedTuple):
    epoch: float
    weights: list[Spread]  # [layer]
    gradients: list[Spread | None]  # [layer]
    vectors: np.ndarray  # [sample word, dim]
    filters: np.ndarray  # [slot, filter, dim]
    bias: np.ndarray
    labels: np.ndarray  # [feature]: the class that each filter spoke for then, or -1 for none


class Recorder:
    """Make it before the first step, call `after` on each epoch, and `finish` at the end.

    Which filters will matter is not known until the end, and reading all of them would cost too
    much. So each moment copies the filters and a sample's word vectors, to be read afterwards.
    """

    def __init__(self, trainer: Trainer, corpus: Corpus) -> None:
        self._trainer, self._model = trainer, trainer.model
        self._sample = PhraseSample(corpus, trainer.model)
        self._lookup = self._model.lexicon.lookup(self._sample.words, self._model.vectors.device)
        self._moments: list[_Moment] = []
        self._epoch = self._spent = 0.0
        self._take()

    def after(self, epoch: float, seconds: float) -> None:
        """Every early epoch and ever fewer later ones, at most 50, while time and memory allow."""
        self._epoch, last, config = epoch, self._moments[-1], self._trainer.config
        count = len(self._moments)
        # The first epochs say most, so they may borrow from the few that are sure to follow.
        sure = min(epoch + min(config.patience or 3, 3), config.epochs)
        # With this moment and the last, which is always taken.
        cost = _WHOLE_COST * self._spent / count * (count + 2)
        if (
            epoch > last.epoch + last.epoch // 8
            and cost <= BUDGET * seconds * sure / epoch
            and count * (last.vectors.nbytes + last.filters.nbytes) < _MOST_BYTES_HELD
        ):
            self._take()

    def finish(self, kept: Model) -> Recording:
        if self._moments[-1].epoch < self._epoch:
            self._take()
        moments, layers = self._moments, []
        for at, (name, width, values) in enumerate(self._layers(self._parameters())):
            weights = [moment.weights[at] for moment in moments]
            gradients = [spread for moment in moments if (spread := moment.gradients[at])]
            layers.append(Layer(name, width, values.size, weights, gradients))
        epochs = [round(moment.epoch, 3) for moment in moments]
        return Recording(epochs, layers, self._follow(kept), self._sample.texts)

    def _take(self) -> None:
        started = time.thread_time()
        with self._trainer.steps.settled():
            current = self._parameters()
            weights = [_spread(values) for *_, values in self._layers(current)]
            vectors = self._model.embed(self._lookup)
            vectors = vectors.sum(1) if vectors.shape[1] > 1 else vectors[:, 0]
            output = current["output"]
            labels = np.where(np.ptp(output, axis=0) > 0, output.argmax(0), -1)
            copies = _numbers(vectors), current["filters"].copy(), current["bias"].copy(), labels
        gradients: list[Spread | None] = [None] * len(weights)
        if self._epoch:
            gradients = self._gradients()
        self._moments.append(_Moment(self._epoch, weights, gradients, *copies))
        self._spent += time.thread_time() - started

    def _parameters(self) -> dict[str, np.ndarray]:
        layers = {name: _numbers(each) for name, each in self._model.layers._asdict().items()}
        return {"vectors": _numbers(self._model.vectors[PADDING + 1 :])} | layers

    def _gradients(self) -> list[Spread | None]:
        """Of the last batch."""
        last, of_vectors = self._trainer.steps.gradients(), None
        if len(last.ids):
            # On a GPU a word comes once for each use. The padding's row never trains.
            ids, firsts = np.unique(_numbers(last.ids), return_index=True)
            rows = _numbers(last.vectors)[firsts[ids != PADDING]]
            of_vectors = _spread(rows, self._model.vectors[PADDING + 1 :].numel())
        others = {name: _numbers(each) for name, each in last.layers._asdict().items()}
        return [of_vectors, *(_spread(values) for *_, values in self._layers(others))]

    def _layers(self, arrays: dict[str, np.ndarray]) -> list[tuple[str, int, np.ndarray]]:
        """Name, width and numbers, with each bank of filters as a layer of its own."""
        widths, layers = self._model.widths, []
        for name, values in arrays.items():
            if name == "filters":
                ends = [sum(widths[: bank + 1]) for bank in range(len(widths))]
                layers += [(name, w, values[e - w : e]) for w, e in zip(widths, ends, strict=True)]
            else:
                layers.append((name, 0, values))
        return layers

    def _follow(self, kept: Model) -> list[Followed]:
        followed = []
        for feature in _strongest(kept):
            place = kept.slots(feature)
            tables = [moment.vectors @ moment.filters[place].T for moment in self._moments]
            biases = np.array([moment.bias[feature] for moment in self._moments])
            phrases = self._sample.top(np.stack(tables, axis=2), biases)
            labels = [int(moment.labels[feature]) for moment in self._moments]
            followed.append(Followed(feature, int(kept.filter_classes[feature]), phrases, labels))
        return followed


def _strongest(model: Model) -> list[int]:
    """By the length of a filter's weights times its output weight; the classes take turns."""
    layers = model.layers
    squares = np.einsum("sfd,sfd->sf", *[_numbers(layers.filters)] * 2)
    firsts = np.cumsum([0, *model.widths[:-1]])
    strength = np.add.reduceat(squares, firsts).ravel() ** 0.5 * _numbers(layers.output).max(0)
    ranking = np.argsort(-strength, kind="stable")
    labels = model.filter_classes[ranking]
    by_class = np.argsort(labels, kind="stable")
    turns = np.empty(len(labels), int)
    turns[by_class] = np.arange(len(labels)) - np.searchsorted(labels[by_class], labels[by_class])
    return ranking[np.argsort(turns, kind="stable")[:FILTERS_FOLLOWED]].tolist()


def _numbers(values: Tensor) -> np.ndarray:
    return values.detach().cpu().numpy()


def _spread(values: np.ndarray, size: int = 0) -> Spread:
    """`size` counts further zeros that `values` leaves out."""
    flat, stride = values.ravel(), values.size // _NUMBERS_SAMPLED + 1
    # A stride that shared a factor with a row's length would keep to a few columns.
    while math.gcd(stride, values.shape[-1]) > 1:
        stride += 1
    sample = flat[::stride]
    sample = sample[sample != 0]
    reach = float(np.abs(sample).max(initial=0))
    if not 1e-30 < reach < math.inf:
        sample, reach = sample[:0], 0.0
    bins = ((sample / (reach or 1) + 1) * (BINS / 2)).astype(np.intp)
    counts = np.bincount(np.minimum(bins, BINS - 1), minlength=BINS).tolist()
    zeros = 1 - np.count_nonzero(flat != 0) / (size or flat.size)
    norm = float(torch.linalg.vector_norm(torch.from_numpy(flat)))
    return Spread(float(f"{norm:.6g}"), round(zeros, 6), float(f"{reach:.4g}"), counts)
