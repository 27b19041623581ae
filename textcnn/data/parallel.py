"""Texts in one file and their labels in another, such as train_text.txt and train_labels.txt."""

import re
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from textcnn.data import columns
from textcnn.data.files import File
from textcnn.data.formats import Need, read_table
from textcnn.data.options import ReadOptions
from textcnn.data.table import Table
from textcnn.messages import Message, UserError

_LABEL_WORDS = {"label", "labels", "y", "target", "targets", "标签"}
_SUFFIX = re.compile(r"\.(txt|csv|tsv|jsonl?|parquet|xlsx)$", re.IGNORECASE)


def pair_up(files: list[File], options: ReadOptions) -> list[tuple[File, File | None]]:
    """The files of texts, each with its file of labels if it has one."""
    others = [file for file in files if not _words(file) & _LABEL_WORDS]
    named = [file for file in files if others and _words(file) & _LABEL_WORDS]
    label_files = [file for file in named if _holds_labels(file, options)]
    partners = {}
    for labels in label_files:
        rest = _words(labels) - _LABEL_WORDS
        beside = (file for file in others if file.parts[:-1] == labels.parts[:-1])
        alike = [(len(_words(file)), file) for file in beside if rest <= _words(file)]
        nearest = [file for size, file in alike if size == min(size for size, _ in alike)]
        if len(nearest) == 1:
            partners[nearest[0].parts] = labels
    return [(file, partners.get(file.parts)) for file in files if file not in label_files]


def read_pair(text_file: File, label_file: File, options: ReadOptions) -> Table:
    """Rows match by a column of ids if both files have it, or else line for line."""
    texts, labels = (read_table(file, options, Need.TEXTS) for file in (text_file, label_file))
    cells = labels.cells.rename_columns(["label"]) if len(labels.columns) == 1 else labels.cells
    shared = [name for name in cells.column_names if name in texts.columns]
    if shared and texts.header is not False and len(cells[shared[0]].unique()) == len(cells):
        cells = cells.take(pc.index_in(texts.cells[shared[0]], cells[shared[0]].combine_chunks()))
    elif len(texts) != len(labels):
        raise UserError(
            "{name} has {texts:,} texts, but {other} has {labels:,} labels. Give one label for "
            "each text, in the same order.",
            name=texts.name,
            texts=len(texts),
            other=labels.name,
            labels=len(labels),
        )
    added = {name: cells[name].fill_null("") for name in cells.column_names if name not in shared}
    both = pa.table(dict(zip(texts.columns, texts.cells.columns, strict=True)) | added)
    fact = Message("labels from {name}", name=label_file.parts[-1])
    return replace(texts, cells=both, original=None, facts=(*texts.facts, fact))


def _holds_labels(file: File, options: ReadOptions) -> bool:
    try:
        return not columns.has_texts(read_table(file, options, Need.TEXTS))
    except UserError:
        return False  # reading it as any other file will say what is wrong


def _words(file: File) -> set[str]:
    return set(re.findall(r"[^\W\d_]+|\d+", _SUFFIX.sub("", file.parts[-1]).casefold()))
