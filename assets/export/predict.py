"""Classify a text with this folder's TextCNN. It needs only torch and safetensors.

    python predict.py "not bad at all !"

Put a space between all tokens: around punctuation, and between Chinese words, too.
"""

import hashlib
import json
import re
import sys
from pathlib import Path

import torch
from network import PADDING, TextCNN
from safetensors.torch import load_file

FOLDER = Path(__file__).parent
model = json.loads((FOLDER / "model.json").read_bytes())
words = json.loads((FOLDER / "words.json").read_bytes())
weights = load_file(FOLDER / "model.safetensors")

# Training words have rows 1 and up of the embedding. Other words may have a frozen spare vector.
rows = {word: row for row, word in enumerate(words["words"], 1)}
spare = dict(zip(words["spare"], weights.pop("spare"), strict=True))

network = TextCNN(weights["embedding.weight"], len(model["classes"]), **model["architecture"])
network.load_state_dict(weights)
network.eval()  # no dropout
dim = network.embedding.embedding_dim


def extra_vector(word: str) -> torch.Tensor:
    """What a word that has no row is read as."""
    if word in rows:
        return torch.zeros(dim)
    if word in spare:
        return spare[word].float()
    characters = [spare[each].float() for each in word if each in spare]
    if characters and re.fullmatch(model["chinese_word"], word):
        return sum(characters) / len(word) ** 0.5
    # An unknown word is always the same noise; at a scale of 0, the zero vector.
    noise = bytearray(hashlib.shake_128(word.encode(errors="replace")).digest(2 * dim))
    return torch.frombuffer(noise, dtype=torch.int16) * (model["unknown_scale"] / 2**15)


@torch.no_grad()
def predict(text: str) -> dict[str, float]:
    """Each class's probability."""
    tokens = (text.lower() if model["lowercase"] else text).split()
    if not tokens:
        return {}
    ids = torch.tensor([[rows.get(token, PADDING) for token in tokens]])  # [1, token]
    extra = torch.stack([extra_vector(token) for token in tokens])[None]  # [1, token, dim]
    channels = 2 if model["architecture"]["mode"] == "multichannel" else 1  # each has the vector
    [logits] = network(ids, torch.tensor([len(tokens)]), channels * extra).double()
    probabilities = logits.sigmoid() if model["thresholds"] else logits.softmax(dim=0)
    return dict(zip(model["classes"], probabilities.tolist(), strict=True))


def labels(probabilities: dict[str, float]) -> list[str]:
    """The likeliest class or, with several labels per text, all that pass their thresholds."""
    if thresholds := model["thresholds"]:
        return [name for name, chance in probabilities.items() if chance > thresholds[name]]
    return sorted(probabilities, key=probabilities.get, reverse=True)[:1]


if __name__ == "__main__":
    if not (found := predict(" ".join(sys.argv[1:]))):
        sys.exit(__doc__)
    print(json.dumps(found))
    print("Answer:", ", ".join(labels(found)) or "no label", file=sys.stderr)
