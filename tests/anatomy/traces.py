"""Traces of small random models."""

from torch import nn

from tests.networks import random_model
from textcnn.config import configure
from textcnn.model.trace import trace
from textcnn.text.tokenizer import Token


def trace_of(model, text):
    """Each letter is a word."""
    return trace(model, text, [Token(word, at, at + 1) for at, word in enumerate(text)])


def with_gelu(model):
    """As with a student's row in ACTIVATIONS."""
    edited = model.copy()
    edited.network.activation = nn.GELU()
    return edited


def traced(text, classes=3, multi_label=False, **settings):
    config = configure(**{"dim": 4, "widths": (1, 3), "filters": 10} | settings)
    return trace_of(random_model(config, classes, multi_label=multi_label), text)
