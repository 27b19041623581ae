"""Label cells -> classes and targets."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textcnn.data import limits
from textcnn.data.contents import flag
from textcnn.data.dataset import natural_key
from textcnn.data.files import File, decode, is_utf8, valid
from textcnn.data.options import Answer, Question, quoted
from textcnn.data.table import TEXT
from textcnn.messages import N_, Message, UserError

SEPARATORS = ";|,；，、\n#"
HIDDEN = "-1"  # how public test sets say that a label is withheld
NONE = -1  # as a target: an empty list, where the other rows have one label each
_DECIMAL = re.compile(r"[-+]?\d+,(\d\d?)")
_ITEM = re.compile(r"""'([^']*)'|"([^"]*)"|([^\s,'"][^,]*)""")
_NUMBERED = re.compile(r"(\d+)[\s,:=]+(\S.*)")


@dataclass(frozen=True)
class Labels:
    classes: tuple[str, ...]
    targets: np.ndarray
    decisions: tuple[Message, ...] = ()


class TooManyClassesError(UserError):
    """The column is probably not the label."""


def key(label: str) -> str:
    """Labels with the same key are one class."""
    return unicodedata.normalize("NFKC", label).casefold().strip(" \u200b\ufeff")


def from_columns(
    name: str,
    columns: Sequence[pa.ChunkedArray],
    separator: str | None,
    class_names: Sequence[str],
    most_classes: int | None,
) -> Labels:
    """From a column of labels, or from several such as label1 and label2."""
    if len(columns) == 1:
        return _from_cells(name, columns[0], separator, class_names, most_classes)
    separator = separator or "\n"
    cells = pc.binary_join_element_wise(*columns, pa.scalar(separator, TEXT))
    return replace(_from_cells(name, cells, separator, class_names, most_classes), decisions=())


def _from_cells(
    name: str,
    cells: pa.ChunkedArray,
    separator: str | None,
    class_names: Sequence[str],
    most_classes: int | None,
) -> Labels:
    """Only the distinct cells are looked at, so a million rows cost no more than a thousand."""
    encoded = pc.dictionary_encode(cells.combine_chunks())
    distinct, which = encoded.dictionary.to_pylist(), np.asarray(encoded.indices)
    lists, mark = _split(name, distinct, separator)

    spellings: dict[str, Counter[str]] = {}
    for labels, count in zip(lists, np.bincount(which).tolist(), strict=True):
        for label in labels:
            spellings.setdefault(key(label), Counter())[label] += count
        if most_classes and len(spellings) > most_classes:
            raise TooManyClassesError(
                N_(
                    "{name} has more than {most:,} different labels, the limit. They begin "
                    "{labels}: if those are not classes, choose another column."
                ),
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

    if not separator and all(len(each) <= 1 for each in chosen):
        targets = np.array([min(each, default=NONE) for each in chosen], np.int64)
        return Labels(tuple(index), targets[which])
    limits.check_shape(name, len(which), len(index))
    marks = np.zeros((len(chosen), len(index)), bool)
    for row, each in enumerate(chosen):
        marks[row, list(each)] = True
    said = Message("Labels are split at {mark}.", mark=quoted([mark]))
    return Labels(tuple(index), marks[which], (said,) if mark else ())


def are_flags(columns: Sequence[pa.ChunkedArray]) -> bool:
    """Whether several label columns are one per class, rather than hold the classes' names."""
    cells = pa.chunked_array([chunk for column in columns for chunk in column.chunks], TEXT)
    cells = cells.filter(pc.not_equal(cells, ""))
    fit = (flags(cells) >= 0) | np.asarray(pc.equal(cells, HIDDEN))
    return bool(fit.sum() >= 0.8 * len(fit))


def flags(column: pa.ChunkedArray) -> np.ndarray:
    encoded = pc.dictionary_encode(column.combine_chunks())
    return np.array(list(map(flag, encoded.dictionary.to_pylist())), np.int8)[encoded.indices]


def from_flags(names: Sequence[str], marks: np.ndarray) -> Labels:
    order = sorted(range(len(names)), key=lambda at: natural_key(names[at]))
    classes, marks = tuple(names[at] for at in order), marks[:, order]
    if (marks.sum(axis=1) == 1).all():
        return Labels(classes, marks.argmax(axis=1).astype(np.int64))
    return Labels(classes, np.ascontiguousarray(marks))


def read_class_names(file: File, encoding: str | None) -> list[str]:
    """One name a line, perhaps after its number; or JSON with names, or names and numbers."""
    text = decode(file, None if is_utf8(file.content) else encoding).strip()
    with suppress(ValueError, RecursionError):
        if isinstance(pairs := json.loads(text), dict):
            ordered = (pair if pair[0].isdigit() else pair[::-1] for pair in pairs.items())
            return [valid(f"{number} {name}") for number, name in ordered]
    return _as_list(text) or [" ".join(line.split()) for line in text.split("\n") if line.strip()]


def _split(name: str, cells: list[str], separator: str | None) -> tuple[list[list[str]], str]:
    """Each cell's labels, and the mark that they were split at."""
    lists = [_as_list(cell) if separator != "" else None for cell in cells]
    if separator is None:
        others = [cell for cell, each in zip(cells, lists, strict=True) if each is None]
        separator = _find_separator(name, others)
    # A Chinese keyboard types the wide forms of the same marks.
    wide = {",": "[,，]", "，": "[,，]", ";": "[;；]", "；": "[;；]"}
    pattern = re.compile(wide.get(separator, re.escape(separator)))
    return [
        [label.strip() for label in labels if label.strip()]
        for labels in (
            each if each is not None else pattern.split(cell) if separator else [cell]
            for cell, each in zip(cells, lists, strict=True)
        )
    ], separator


def _as_list(cell: str) -> list[str] | None:
    """The items of a list as JSON, Python or numpy writes it; [urgent] is a label, not a list."""
    if cell.startswith('{"choices": ['):  # as Label Studio writes several
        cell = cell.removeprefix('{"choices": ').removesuffix("}")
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


def _find_separator(name: str, cells: list[str]) -> str:
    """A mark separates labels if it joins pieces that also occur alone or in other company."""
    cells = list({key(cell): cell for cell in cells[:5000]}.values())
    doubts = []
    for mark in SEPARATORS:
        narrow = unicodedata.normalize("NFKC", mark)
        pieces = {cell: {p.strip() for p in key(cell).split(narrow)} - {""} for cell in cells}
        joined = [
            cell for cell in cells if narrow in key(cell) and (mark != "#" or len(pieces[cell]) > 1)
        ]
        cells_with = Counter(piece for each in pieces.values() for piece in each)
        recurring = {cell: [cells_with[piece] > 1 for piece in pieces[cell]] for cell in joined}
        decimals = [_DECIMAL.fullmatch(cell) for cell in joined]
        if all(each and each[1] in ("0", "5") for each in decimals):
            continue  # none has it, or they are half stars such as 4,5
        if any(map(all, recurring.values())) and not all(decimals):
            return mark
        doubts += [(mark, cell) for cell in joined if any(recurring[cell])]
    if not doubts:
        return ""
    mark, cell = doubts[0]
    asked = Message(
        "In {name}, is {label} one label, or several with a separator between them?",
        name=name,
        label=quoted([cell]),
    )
    several = quoted([piece.strip() for piece in cell.split(mark)])
    answers = (
        Answer(Message("One label"), "", quoted([cell])),
        Answer(Message("Several labels"), mark, several),
    )
    raise Question(asked, "label_separator", answers)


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
