"""Reading numbers off the picture, and the network's own to hold them to."""

import pytest
import torch

from textcnn.classifier import Classifier

LAST_DIGIT = 0.0051


class Readable:
    """The plain network's numbers for one text, with no Trace in between."""

    @torch.no_grad()
    def __init__(self, run, text):
        classifier = Classifier(run)
        self.model, layers = classifier.model, classifier.model.layers
        words = [token.word for token in classifier.tokenizer.tokens(text)]
        vectors = self.model.embed(self.model.lexicon.lookup(words))[None]
        lengths = torch.tensor([len(words)])
        self.vectors = vectors[0]
        network, self.bias = self.model.network, layers.bias.tolist()
        picture = vectors.sum(2).transpose(1, 2)
        picture = torch.nn.functional.pad(picture, (0, max(max(network.widths) - len(words), 0)))
        biased = [row for bank in network.convolutions for row in bank(picture)[0]]
        self.scores = [row - bias for row, bias in zip(biased, self.bias, strict=True)]
        self.maps = list(map(network.activation, biased))
        pool = getattr(torch, classifier.info.config.pooling)
        self.pooled = torch.stack(list(map(pool, self.maps)))
        self.logits = self.model.forward(vectors, lengths)[0]
        self.shares = layers.output * self.pooled


def numbers(page, selector):
    """None is an empty cell."""
    texts = page.locator(f".lab-anatomy {selector} text").all_text_contents()
    return [float(text.replace("−", "-")) if text else None for text in texts]


def terms(page, *names):
    return [numbers(page, f"[data-term={name}]")[0] for name in names]


def about(values, tolerance=LAST_DIGIT):
    return pytest.approx(torch.as_tensor(values).flatten().tolist(), abs=tolerance)


def title(page):
    return page.locator(".lab-anatomy [data-title]")


def lit_words(page):
    return page.locator("[data-stage=wordMatrix] [data-lit]").all_text_contents()
