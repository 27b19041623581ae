"""A penalty that makes a few filters carry each answer, and the count of how many do."""

import numpy as np
import torch
from torch import Tensor

from textcnn.model.fast.dense import Features
from textcnn.model.inference import Pooler
from textcnn.text.corpus import Corpus

RISING_STEPS = 250  # the filters first learn something, and the penalty grows meanwhile
SETTLING_STEPS = 400
FREE_FILTERS = 6
_VARIETY = 0.1
_CARRIED = 0.8
_MOST_TEXTS_COUNTED = 2000


def penalty(features: Tensor, weights: Tensor) -> Tensor:
    """The part of an answer that lies outside its largest few filters; both are [text, feature].

    It is a part, not a size, so shrinking everything cannot evade it. The second term is lowest
    when different texts use different filters; without it, a few would learn to fire on anything.
    """
    sizes = (features * weights).abs() + 1e-8
    parts = sizes / sizes.sum(1, keepdim=True)
    largest = parts.topk(min(FREE_FILTERS, parts.shape[1]), 1, sorted=False).values
    usage = parts.mean(0)
    return 1 - largest.sum(1).mean() + _VARIETY * (usage * usage.log()).sum()


def filters_needed(pooler: Pooler, corpus: Corpus) -> float:
    """The median number of filters that carry 80% of the summed sizes of an answer's shares."""
    model, counts = pooler.model, []

    def count(_rows: np.ndarray, found: Features) -> None:
        answers = list(map(model.answer, model.classify(found.pooled).numpy()))
        sizes = (found.pooled * model.layers.output[answers]).abs()
        carried = sizes.sort(1, descending=True).values.cumsum(1)
        before = torch.nn.functional.pad(carried[:, :-1], (1, 0))
        counts.append((before < _CARRIED * carried[:, -1:]).sum(1))

    pooler.visit(
        corpus.take(np.arange(0, len(corpus), len(corpus) // _MOST_TEXTS_COUNTED + 1)), count
    )
    return float(np.median(torch.cat(counts)))
