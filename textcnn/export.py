"""A model as plain PyTorch files, which need nothing of this package."""

import io
import json
import zipfile
from pathlib import Path

import numpy as np
from safetensors.numpy import save

from textcnn import metrics, paths
from textcnn.classifier import Classifier
from textcnn.model import network
from textcnn.model.layers import architecture
from textcnn.text.characters import HAN_CHARACTER


def pytorch_files(classifier: Classifier) -> dict[str, bytes]:
    """By name. They hold the vocabulary, and none of the texts."""
    model, config = classifier.model, classifier.info.config
    spare, thresholds = model.lexicon.spare, None
    if model.thresholds is not None:
        chances = metrics.probabilities(model.thresholds, multi_label=True).tolist()
        thresholds = dict(zip(model.classes, chances, strict=True))
    facts = {
        "architecture": architecture(config),
        "classes": model.classes,
        "thresholds": thresholds,
        "lowercase": config.lowercase,
        "unknown_scale": config.unknown_scale,
        "chinese_word": f"{HAN_CHARACTER.pattern}+",
    }
    words = {"words": model.lexicon.words, "spare": spare.words if spare else []}
    weights = {name: values.numpy() for name, values in model.network.state_dict().items()}
    weights["spare"] = spare.vectors if spare else np.zeros((0, model.vectors.shape[1]), np.float16)
    return {
        "network.py": Path(network.__file__).read_bytes(),
        "predict.py": (paths.ASSETS / "export" / "predict.py").read_bytes(),
        "model.json": json.dumps(facts, ensure_ascii=False, indent=2).encode(),
        "words.json": json.dumps(words, ensure_ascii=False).encode(),
        "model.safetensors": save({name: each.copy("C") for name, each in weights.items()}),
    }


def pytorch_zip(classifier: Classifier) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in pytorch_files(classifier).items():
            archive.writestr(name, content)
    return packed.getvalue()
