"""Files with one text a line: fastText's marks, "label, space, text", and plain lines."""

import json
import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from textcnn.data.delimited import Lines
from textcnn.data.table import SAMPLE_ROWS, Table, filled, make_table
from textcnn.messages import Message

_MARK = re.compile(r"(?<!\S)__label__(\S+)")
_CODE = re.compile(r"[-+]?\d+(\.\d+)?|[A-Z]+:\w+")
_OPENERS = re.compile(
    r"the|an|it|it's|this|that|we|you|my|what|how|who|why|where|when|is|very|not", re.IGNORECASE
)


def _sample(lines: Lines) -> list[str]:
    spread = np.arange(0, len(lines), max(len(lines) // (5 * SAMPLE_ROWS), 1))
    return [line for each in lines.array.take(spread).to_pylist() if (line := each.strip())]


def is_fasttext(lines: Lines) -> bool:
    sample = _sample(lines)
    marked = sum("__label__" in line and bool(_MARK.search(line)) for line in sample)
    return marked > len(sample) / 2


def read_fasttext(lines: Lines, every_row: bool) -> Table:
    texts, labels, numbers = [], [], []
    for number, line in enumerate(lines.array.to_pylist(), 1):
        if every_row or line.strip():
            pieces = _MARK.split(line)
            marks = [mark.rstrip(",") for mark in pieces[1::2]]
            # fastText's own example files put a comma between the label and the text.
            texts.append(" ".join(filter(None, map(str.strip, pieces[::2]))).removeprefix(", "))
            labels.append(json.dumps(marks, ensure_ascii=False) if marks[1:] else "".join(marks))
            numbers.append(number)
    table = make_table(lines.name, [labels, texts], numbers, ["label", "text"])
    return replace(table, facts=(Message("fastText lines"),))


def starts_with_labels(lines: Lines, must: bool) -> bool:
    """Whether each line opens with a label. Unless it `must`, only codes such as 0 count."""
    sample = [line.split(maxsplit=1) for line in _sample(lines)]
    firsts = Counter(words[0].casefold() for words in sample)
    if sum(len(words) > 1 for words in sample) <= len(sample) / 2:
        return False
    alone = list(firsts.values()).count(1)
    if sum(bool(_CODE.fullmatch(words[0])) for words in sample) >= 0.85 * len(sample):
        return alone <= len(sample) / 2 and (must or len(firsts) > 1)
    if not must or len(firsts) == 1 or any(map(_OPENERS.fullmatch, firsts)):
        return False
    return alone <= max(len(sample) / 10, len(sample) > 4)


def read_labelled_lines(lines: Lines, every_row: bool) -> Table:
    trimmed = pc.utf8_trim_whitespace(lines.array)
    used = filled(trimmed) | every_row
    found = pc.extract_regex(trimmed.filter(used), r"^(?P<label>[^\s\pZ]*)")
    labels = pc.utf8_rtrim(found.field("label"), ",:，：")
    texts = pc.replace_substring_regex(trimmed.filter(used), r"^[^\s\pZ]*", "", max_replacements=1)
    table = make_table(lines.name, [labels, texts], np.flatnonzero(used) + 1, ["label", "text"])
    return replace(table, facts=(Message("a label, a space and a text in each line"),))


def read_plain(lines: Lines, has_header: bool, every_row: bool) -> Table:
    name = lines.array[0].as_py().strip(' "\n') if has_header else "text"
    table = make_table(lines.name, [lines.array], np.arange(len(lines)) + 1, [name])
    used = filled(table.cells[0])
    keep = np.full(len(table), used.any()) if every_row else used
    keep[0] &= not has_header
    facts = [Message("a text in each line"), Message("column names in line {line}", line=1)]
    return replace(table.where(keep), facts=tuple(facts[: 1 + has_header]))
