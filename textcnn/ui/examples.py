"""Sentences to click. The last is one that the model really gets wrong, if any can be found."""

import json
from typing import TYPE_CHECKING

from textcnn import paths
from textcnn.charts.playground.answer import Example
from textcnn.data.dataset import Split
from textcnn.messages import UserError
from textcnn.ui.model_cache import per_model

if TYPE_CHECKING:
    from textcnn.classifier import Classifier

RIGHT_EXAMPLES = 3
_ROWS_TRIED = 300
_PLEASANT_LENGTH = {"en": 50, "zh": 18}


@per_model
def examples_for(classifier: "Classifier") -> list[Example]:
    written = json.loads((paths.ASSETS / "examples.json").read_bytes()).get(classifier.run.id, [])
    judged = _judge(classifier, [(text, [label]) for label, text in written])
    if not any(example.mistaken for example in judged):
        judged += _judge(classifier, _dev_rows(classifier))

    right = [example for example in judged if not example.mistaken]
    if not written:
        # One of each label first.
        firsts = {example.labels: example for example in reversed(right)}.values()
        right.sort(key=lambda example: example not in firsts)
    return right[:RIGHT_EXAMPLES] + [example for example in judged if example.mistaken][:1]


def _dev_rows(classifier: "Classifier") -> list[tuple[str, list[str]]]:
    try:
        dataset = classifier.dataset
    except UserError:
        return []  # A run that was brought without its texts still predicts.
    rows = dataset.rows(Split.DEV)
    spread = rows[:: len(rows) // _ROWS_TRIED + 1].tolist()
    pleasant = _PLEASANT_LENGTH[classifier.info.language]
    spread.sort(key=lambda row: abs(len(dataset.texts[row]) - pleasant))
    return list({dataset.texts[row]: dataset.labels(row) for row in spread}.items())


def _judge(classifier: "Classifier", labelled: list[tuple[str, list[str]]]) -> list[Example]:
    if not labelled:
        return []
    predictions = classifier.predict([text for text, _ in labelled])
    return [
        Example(text, tuple(labels), mistaken=prediction.labels != labels)
        for (text, labels), prediction in zip(labelled, predictions, strict=True)
    ]
