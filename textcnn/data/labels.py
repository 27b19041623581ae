"""Label cells -> classes and targets."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textcnn.data import limits
from textcnn.data.contents import flag
from textcnn.data.dataset import natural_key
from textcnn.data.files import decode, gather, valid
from textcnn.data.options import Source, quoted
from textcnn.messages import UserError

SEPARATORS = ";|,；，、"
_ITEM = re.compile(r"""'([^']*)'|"([^"]*)"|([^\s,'"][^,]*)""")
_NUMBERED = re.compile(r"(\d+)[\s,:=]+(\S.*)")


@dataclass(frozen=True)
class Labels:
    classes: tuple[str, ...]
    targets: np.ndarray


def key(label: str) -> str:
    """Labels with the same key are one class."""
    return unicodedata.normalize("NFKC", label).casefold().strip(" \u200b\ufeff")


def from_cells(
    name: str,
    cells: pa.ChunkedArray,
    separator: str | None,
    class_names: Sequence[str],
    most_classes: int | None,
) -> Labels:
    """Only the distinct cells are looked at, so a million rows cost no more than a thousand."""
    encoded = pc.dictionary_encode(cells.combine_chunks())
    distinct, which = encoded.dictionary.to_pylist(), np.asarray(encoded.indices)
    lists = _split(distinct, separator)

    spellings: dict[str, Counter[str]] = {}
    for labels, count in zip(lists, np.bincount(which).tolist(), strict=True):
        for label in labels:
            spellings.setdefault(key(label), Counter())[label] += count
        if most_classes and len(spellings) > most_classes:
            raise UserError(
                "{name} has more than {most:,} different labels, the limit. They begin {labels}: "
                "if those are not classes, choose another column with --label.",
                name=name,
                most=most_classes,
                labels=quoted(distinct, 3),
            )
    # The commonest spelling names the class.
    usual = {each: counts.most_common(1)[0][0] for each, counts in spellings.items()}
    named = dict(sorted(usual.items(), key=lambda item: natural_key(item[1])))
    if class_names:
        named = _rename(name, named, class_names)
    index = {label: at for at, label in enumerate(dict.fromkeys(named.values()))}
    chosen = [{index[named[key(label)]] for label in labels} for labels in lists]

    if not separator and all(len(each) == 1 for each in chosen):
        return Labels(tuple(index), np.array([min(each) for each in chosen], np.int64)[which])
    limits.check_shape(name, len(which), len(index))
    marks = np.zeros((len(chosen), len(index)), bool)
    for row, each in enumerate(chosen):
        marks[row, list(each)] = True
    return Labels(tuple(index), marks[which])


def flags(column: pa.ChunkedArray) -> np.ndarray:
    encoded = pc.dictionary_encode(column.combine_chunks())
    return np.array(list(map(flag, encoded.dictionary.to_pylist())), np.int8)[encoded.indices]


def from_flags(names: Sequence[str], marks: np.ndarray) -> Labels:
    order = sorted(range(len(names)), key=lambda at: natural_key(names[at]))
    classes, marks = tuple(names[at] for at in order), marks[:, order]
    if (marks.sum(axis=1) == 1).all():
        return Labels(classes, marks.argmax(axis=1).astype(np.int64))
    return Labels(classes, np.ascontiguousarray(marks))


def read_class_names(given: Sequence[str] | Source | None) -> list[str]:
    if not isinstance(given, Source):
        return list(given or ())
    text = decode(gather(given)[0]).strip()
    return _as_list(text) or [line.strip() for line in text.split("\n") if line.strip()]


def _split(cells: list[str], separator: str | None) -> list[list[str]]:
    lists = [_as_list(cell) if separator != "" else None for cell in cells]
    if separator is None:
        separator = _find_separator(
            [c for c, each in zip(cells, lists, strict=True) if each is None]
        )
    separator = "\t" if separator == "\\t" else separator
    # A Chinese keyboard types the wide forms of the same marks.
    wide = {",": "[,，]", "，": "[,，]", ";": "[;；]", "；": "[;；]"}
    pattern = re.compile(wide.get(separator, re.escape(separator)))
    return [
        [label.strip() for label in labels if label.strip()]
        for labels in (
            each if each is not None else pattern.split(cell) if separator else [cell]
            for cell, each in zip(cells, lists, strict=True)
        )
    ]


def _as_list(cell: str) -> list[str] | None:
    """The items of a list as JSON, Python or numpy writes it; [urgent] is a label, not a list."""
    if not (cell.startswith("[") and cell.endswith("]")):
        return None
    inner = cell[1:-1].strip()
    if re.fullmatch(r"[\d\s,.-]*", inner):
        return inner.replace(",", " ").split()
    try:
        return [valid(str(item)) for item in json.loads(cell, parse_float=str) if item is not None]
    except (ValueError, RecursionError):
        is_list = inner[0] in "'\"" or "," in inner
        return ["".join(found) for found in _ITEM.findall(inner)] if is_list else None


def _find_separator(cells: list[str]) -> str:
    """A mark separates labels if its pieces also occur alone or in other company."""
    cells = list({key(cell) for cell in cells[:5000]})
    for mark in SEPARATORS:
        joined = [{piece.strip() for piece in cell.split(mark)} for cell in cells if mark in cell]
        pieces = set().union(*joined) - {""}
        if joined and (pieces & set(cells) or len(pieces) <= len(joined)):
            return mark
    return ""


def _rename(name: str, labels: dict[str, str], class_names: Sequence[str]) -> dict[str, str]:
    """Give numbered labels their names, in the order of the names."""
    numbered = [match for line in class_names if (match := _NUMBERED.fullmatch(line))]
    if len(numbered) == len(class_names) and set(labels) <= {match[1] for match in numbered}:
        names = {match[1]: match[2] for match in numbered}
    elif set(labels) <= set(map(key, class_names)):
        names = {key(each): each for each in class_names}
    else:
        first = int("0" not in labels and str(len(class_names)) in labels)
        names = {str(number): each for number, each in enumerate(class_names, first)}
    if unnamed := [label for each, label in labels.items() if each not in names]:
        raise UserError(
            "The {count} class names do not cover these labels of {name}: {labels}. List one name "
            "a line, the first for label 0.",
            count=len(class_names),
            name=name,
            labels=quoted(unnamed),
        )
    return {each: label for each, label in names.items() if each in labels}
