"""The splits that data states in the names of files, folders, sheets and keys, or in a column."""

import re
import unicodedata
from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache

from textcnn.data.options import Answer, Question, ReadOptions, quoted
from textcnn.messages import N_, Message


class Place(IntEnum):
    """Where rows go. The first three are the splits, with the same numbers."""

    TRAIN = 0
    DEV = 1
    TEST = 2
    UNLABELLED = 3
    SKIP = 4


NO_SPLITS = "no-splits"
ANSWERS = {
    "train": N_("Add to the training set"),
    "dev": N_("Add to the dev set"),
    "test": N_("Add to the test set"),
    "unlabelled": N_("Keep as unlabelled texts"),
    "skip": N_("Leave out"),
    NO_SPLITS: N_("None of these names is a split"),
}
_HUMP = "(?<=[a-z])(?=[A-Z])"
_WORDS = {
    place: re.compile(
        rf"(?:(?<![A-Za-z])|{_HUMP})(?i:(?:{words})(?:set|data|集|数据)?)(?:(?![^\W\d_])|{_HUMP})"
    )
    for place, words in {
        Place.TRAIN: "train|training|训练",
        Place.DEV: "dev|val|valid|validation|验证",
        Place.TEST: "test|testing|测试",
        # Unless it names a shard on the Hugging Face hub, "unsupervised" may well be a class.
        Place.UNLABELLED: r"unsup|unlabell?ed|unsupervised(?=-\d)|未标注|无标签",
    }.items()
}


@lru_cache(maxsize=4096)
def named_in(name: str) -> frozenset[Place]:
    name = unicodedata.normalize("NFKC", name)
    return frozenset(place for place, word in _WORDS.items() if word.search(name))


def without_places(name: str) -> str:
    for word in _WORDS.values():
        name = word.sub("", name)
    return name.strip("._- ")


def stated(names: Sequence[str]) -> list[Place | None]:
    """What each name says. A word that all of them have tells none apart, so it does not count."""
    found = list(map(named_in, names))
    common = frozenset.intersection(*found) if found else frozenset()
    return [
        max(own) if len(own) == 1 or Place.UNLABELLED in own else None
        for own in (each - common for each in found)
    ]


def has_splits(places: Sequence[Place | None]) -> bool:
    return not {Place.TRAIN, Place.DEV, Place.TEST}.isdisjoint(places)


def settle(
    names: Sequence[str], places: Sequence[Place | None], options: ReadOptions
) -> list[Place]:
    """Beside parts that name a split, one that names none is never pooled unasked."""
    if options.other_parts == NO_SPLITS or not has_splits(places):
        return [place if place is Place.UNLABELLED else Place.TRAIN for place in places]
    if None in places and options.other_parts is None:
        pairs = dict(zip(names, places, strict=True))
        asked = Message(
            "Some parts of the data name a split: {named}. Where do the others go: {others}?",
            named=quoted([name for name, place in pairs.items() if place is not None], 6),
            others=quoted([name for name, place in pairs.items() if place is None], 6),
        )
        raise question(asked, *ANSWERS)
    other = Place[(options.other_parts or "skip").upper()]
    return [other if place is None else place for place in places]


def question(asked: Message, *answers: str) -> Question:
    return Question(asked, "other_parts", [Answer(Message(ANSWERS[a]), a) for a in answers])
