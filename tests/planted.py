"""A data set on which one setting really matters, for tests of studies and comparisons."""

import random

from textcnn.data.dataset import Dataset

SMALL = {"dim": 16, "filters": 8, "epochs": 5, "learning_rate": 0.02, "device": "cpu"}


def word_order(rows=600, name="order", labels=("bites", "bitten")):
    """Only the order of two words gives the label, so filters of width 1 can only guess."""
    chance = random.Random(0)
    filler = [f"w{letter}{vowel}" for letter in "bcdfghjk" for vowel in "aeiou"]
    texts, given = [], []
    for number in range(rows):
        words = chance.choices(filler, k=chance.randint(2, 5))
        words.insert(chance.randint(0, len(words)), ["dog man", "man dog"][number % 2])
        texts.append(" ".join(words))
        given.append(labels[(number + (chance.random() < 0.1)) % 2])
    return Dataset.from_texts(name, texts, given)
