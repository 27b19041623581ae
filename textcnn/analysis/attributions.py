"""Which words mattered for one class of one text: the exact shares, and Captum's methods.

Captum runs on the readable network, over the word vectors of all channels. It never gets a layer:
hooks on a network that users share would mix up their results.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from textcnn import metrics
from textcnn.messages import N_, UserError

if TYPE_CHECKING:
    from torch import Tensor

    from textcnn.model.model import Model
    from textcnn.model.trace import Trace

STEPS, ORDERS, SEED = 50, 25, 0
_NUMBERS_PER_BATCH = 2**19

# Told the part of the work that is done, from 0 to 1. It may raise to abandon the work.
Report = Callable[[float], None]


class Target(NamedTuple):
    """What is explained: a class's logit, or its lead over another class's."""

    label: int
    against: int | None = None

    def score(self, per_class: Any) -> Any:
        """[..., class] -> [...], for logits and for shares of them."""
        own = per_class[..., self.label]
        return own if self.against is None else own - per_class[..., self.against]

    def probability(self, model: "Model", logits: np.ndarray) -> np.ndarray:
        """The class's probability; against another class, were the choice between those two."""
        if self.against is None:
            return metrics.probabilities(logits, model.multi_label)[..., self.label]
        return metrics.probabilities(self.score(logits), multi_label=True)


@dataclass(frozen=True)
class Attribution:
    scores: np.ndarray  # [token]
    # The scores' sum minus the score's change from the baseline; None for scores with no sign.
    convergence_error: float | None


class _Question:
    """One text and target, as the function of word vectors that Captum studies."""

    def __init__(self, trace: "Trace", target: Target, progress: Report | None) -> None:
        import torch

        self.trace, self.target, self.progress = trace, target, progress
        self.tokens = len(trace.tokens)
        self.vectors = torch.tensor(trace.vectors)[None]  # [1, token, channel, dim]
        widest = max(trace.vectors[0].size, len(trace.scores))
        self.batch = max(_NUMBERS_PER_BATCH // (self.tokens * widest), 1)

    def forward(self, passes: int) -> Callable[["Tensor"], "Tensor"]:
        """[text, token, channel, dim] -> the target's score [text]; `passes` texts are expected."""
        import torch

        done = 0

        def score(vectors: "Tensor") -> "Tensor":
            nonlocal done
            if self.progress:
                self.progress(min(done / passes, 1))
            done += len(vectors)
            lengths = torch.full([len(vectors)], self.tokens)
            return self.target.score(self.trace.model.forward(vectors, lengths))

        return score


def _integrated_gradients(question: _Question) -> "Tensor":
    from captum.attr import IntegratedGradients

    method = IntegratedGradients(question.forward(STEPS))
    batch = question.batch if question.batch < STEPS else None
    return method.attribute(question.vectors, n_steps=STEPS, internal_batch_size=batch).sum((2, 3))


def _saliency(question: _Question) -> "Tensor":
    from captum.attr import Saliency

    return Saliency(question.forward(1)).attribute(question.vectors.requires_grad_()).sum((2, 3))


def _input_x_gradient(question: _Question) -> "Tensor":
    from captum.attr import InputXGradient

    method = InputXGradient(question.forward(1))
    return method.attribute(question.vectors.requires_grad_()).sum((2, 3))


def _occlusion(question: _Question) -> "Tensor":
    from captum.attr import Occlusion

    return Occlusion(question.forward(1 + question.tokens)).attribute(
        question.vectors,
        sliding_window_shapes=(1, *question.vectors.shape[2:]),
        perturbations_per_eval=min(question.batch, question.tokens),
    )[:, :, 0, 0]  # every number of a word is given the whole word's score


def _shapley_sampling(question: _Question) -> "Tensor":
    import torch
    from captum.attr import ShapleyValueSampling

    def orders(tokens: int, count: int) -> Iterator[list[int]]:
        # Captum's own orders come from the global generator, which all threads share.
        random = torch.Generator().manual_seed(SEED)
        return (torch.randperm(tokens, generator=random).tolist() for _ in range(count))

    method = ShapleyValueSampling(question.forward(1 + ORDERS * question.tokens))
    method.permutation_generator = orders
    return method.attribute(
        question.vectors,
        feature_mask=torch.arange(question.tokens).view(1, -1, 1, 1),
        n_samples=ORDERS,
        perturbations_per_eval=min(question.batch, question.tokens),
    )[:, :, 0, 0]


@dataclass(frozen=True)
class Method:
    title: str
    summary: str
    paper: str
    captum: Callable[[_Question], "Tensor"] | None = None  # gives [1, token]
    signed: bool = True
    most_tokens: int | None = None  # where the work grows with the square of the length


# fmt: off
METHODS = {
    "exact": Method(
        N_("Exact shares"),
        N_("Each filter's gain over the baseline, split among the words in its pooled windows."),
        ""),
    "integrated-gradients": Method(
        N_("Integrated Gradients"),
        N_("Adds up the gradients at 50 steps on the way from the baseline to the text."),
        "Sundararajan, Taly & Yan 2017, Axiomatic Attribution for Deep Networks",
        _integrated_gradients),
    "saliency": Method(
        N_("Saliency"),
        N_("How strongly the score reacts to a nudge of the word's vector, in either direction."),
        "Simonyan, Vedaldi & Zisserman 2014, Deep Inside Convolutional Networks",
        _saliency, signed=False),
    "input-x-gradient": Method(
        N_("Input × Gradient"),
        N_("The word's vector times the gradient at the text itself."),
        "Shrikumar et al. 2016, Not Just a Black Box",
        _input_x_gradient),
    "occlusion": Method(
        N_("Occlusion"),
        N_("How far the score falls when this word alone gets the zero vector."),
        "Zeiler & Fergus 2014, Visualizing and Understanding Convolutional Networks",
        _occlusion, most_tokens=3000),
    "shapley-sampling": Method(
        N_("Shapley sampling"),
        N_("What the word adds on average when the words are put in one by one, in 25 orders."),
        "Štrumbelj & Kononenko 2010, An Efficient Explanation of Individual Classifications using "
        "Game Theory",
        _shapley_sampling, most_tokens=600),
}
# fmt: on


def attribute(
    trace: "Trace", target: int | Target, method: str, progress: Report | None = None
) -> Attribution:
    """The baseline is the same text with the zero vector for every word."""
    if method not in METHODS:
        raise UserError(
            'There is no method "{method}". Choose from: {methods}.',
            method=method,
            methods=", ".join(METHODS),
        )
    chosen = METHODS[method]
    if chosen.most_tokens and len(trace.tokens) > chosen.most_tokens:
        raise UserError(
            "This method takes up to {most} tokens, and the text has {tokens}. Shorten the text "
            "or use another method.",
            most=chosen.most_tokens,
            tokens=len(trace.tokens),
        )
    target = target if isinstance(target, Target) else Target(target)
    if chosen.captum is None or not trace.tokens:
        scores = target.score(trace.word_shares)
    else:
        scores = chosen.captum(_Question(trace, target, progress))[0].detach().numpy().copy()
    change = target.score(trace.logits - trace.baseline_logits)
    return Attribution(scores, float(scores.sum() - change) if chosen.signed else None)
