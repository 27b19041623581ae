"""A Trace as the data from which assets/components/anatomy.js draws the network."""

import base64
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from textcnn import metrics
from textcnn.analysis import anatomy
from textcnn.analysis.anatomy import Choices, Parameters
from textcnn.analysis.notes import NO_KNOWN_WORD, note_number
from textcnn.charts import theme
from textcnn.charts.anatomy.texts import POOLING_TEXTS, TEXTS, tiny_meanings
from textcnn.charts.playground.answer import doubt
from textcnn.charts.views import percent
from textcnn.messages import UserError, _
from textcnn.model.trace import Trace
from textcnn.workspace.diagram import is_diagram

if TYPE_CHECKING:
    from textcnn.classifier import Classifier

MOST_TOKENS = 1000
CLASSES_SHOWN = 3


def parameters_of(classifier: "Classifier") -> Parameters:
    static = classifier.info.config.mode == "static"
    return anatomy.count_parameters(classifier.model, static=static)


def picture_of(
    classifier: "Classifier", trace: Trace, choices: Choices, *, events: Sequence[str]
) -> dict[str, Any]:
    """The picture offers only the `events` that its page answers."""
    data = picture(trace, choices, parameters_of(classifier)) | {"events": list(events)}
    if is_diagram(classifier.run):
        data |= tiny_meanings() | {"badge": _("Weights set, not learnt")}
    return data


def picture(trace: Trace, choices: Choices, parameters: Parameters) -> dict[str, Any]:
    """Only the filters that are drawn bring their weights, so that a keystroke sends little."""
    if len(trace.tokens) > MOST_TOKENS:
        raise UserError(
            "This text has {count} tokens. Shorten it to {most} to draw its anatomy.",
            count=len(trace.tokens),
            most=MOST_TOKENS,
        )
    model, target = trace.model, choices.explained(trace)
    wanted = [anatomy.opening_filter(trace, target), *choices.picked]
    shown = anatomy.shown_filters(trace, target, wanted)
    words = [token.word for token in trace.tokens]
    _distinct, firsts, rows = np.unique(words, return_index=True, return_inverse=True)
    return {
        "words": anatomy.typed_words(trace),
        "known": trace.known.tolist(),
        "vectorRows": rows.tolist(),
        "vectors": _packed(trace.vectors[firsts]),
        "channels": trace.vectors.shape[1],
        "dim": trace.vectors.shape[2],
        "banks": [
            {"width": bank.width, "margin": bank.margin, "windows": bank.maps.shape[1]}
            for bank in trace.banks
        ],
        "filters": [_filter(trace, feature) for feature in shown],
        "ranking": anatomy.by_influence(trace, target),
        "selected": wanted[-1],
        "picks": choices.picks,
        "chosen": bool(choices.picked) or choices.target is not None,
        "activation": anatomy.activation_name(model),
        "pooling": model.pooling,
        "pooled": _packed(trace.pooled),
        "winners": trace.winners.tolist(),
        "target": target,
        "classNames": model.classes,
        "logits": trace.logits.tolist(),
        "classes": _classes(trace, target),
        "multiLabel": model.multi_label,
        "parameters": {
            "vectors": parameters.vectors,
            "filters": sum(parameters.banks),
            "output": parameters.output,
        },
        "colours": {"for": theme.FOR, "against": theme.AGAINST, "activation": theme.ACTIVATION},
        "unknownIsZero": model.lexicon.noise is None,
        "warning": doubt(trace) if note_number(trace) == NO_KNOWN_WORD else None,
        "texts": {name: _(text) for name, text in (TEXTS | POOLING_TEXTS[model.pooling]).items()},
    }


def _filter(trace: Trace, feature: int) -> dict[str, Any]:
    layers, bank = trace.model.layers, anatomy.bank_of(trace, feature)
    return {
        "number": feature,
        "weights": _packed(layers.filters[trace.model.slots(feature)].numpy()),
        "bias": float(layers.bias[feature]),
        "map": _packed(bank.maps[feature - bank.features.start]),
    }


def _classes(trace: Trace, target: int) -> list[dict[str, Any]]:
    """All of a few classes in their own order; of many, the likeliest and the chosen one."""
    model = trace.model
    shown = list(range(len(model.classes)))
    if len(shown) > CLASSES_SHOWN:
        shown = np.argsort(-trace.logits, kind="stable")[:CLASSES_SHOWN].tolist()
        if target not in shown:
            shown[-1] = target
    chances = metrics.probabilities(trace.logits, model.multi_label).tolist()
    return [
        {
            "index": index,
            "colour": theme.class_colour(index, model.classes),
            "weights": _packed(model.layers.output[index].numpy()),
            "bias": float(model.layers.output_bias[index]),
            "probability": chances[index],
            "percent": percent(chances[index]),
            "threshold": None if model.thresholds is None else float(model.thresholds[index]),
        }
        for index in shown
    ]


def _packed(values: ArrayLike) -> str:
    return base64.b64encode(np.asarray(values, "<f4").tobytes()).decode("ascii")
