"""Several files' tables -> the same text and label columns in each."""

import re
from dataclasses import dataclass, replace

import pyarrow as pa

from textcnn.data import column_names, columns, places
from textcnn.data.columns import FILE_NAME
from textcnn.data.layout import Part
from textcnn.data.options import Answer, Question, ReadOptions, quoted
from textcnn.data.places import Place
from textcnn.data.table import TEXT, Table
from textcnn.messages import Message, UserError

_ODD_MARKS = re.compile(r"""[^\w\s.,!?'"。，！？-]|_""")


@dataclass(frozen=True)
class Aligned:
    parts: list[Part]  # their text and label columns are all named as in the first
    text: tuple[str, ...]
    label: tuple[str, ...]
    split: str | None
    left_out: list[str]


def align(parts: list[Part], options: ReadOptions) -> Aligned:
    lead = leading(parts)
    first = lead.table
    split = columns.split_column(first, options)
    by_name = options.label == (FILE_NAME,) and FILE_NAME not in first.columns
    label = () if by_name else columns.find(first, options.label)
    text = columns.text_columns(first, options.text, (*label, split or ""))
    if both := [name for name in label if name in text]:
        raise UserError(
            'The column "{column}" cannot be both the text and the label. Choose another.',
            column=both[0],
        )
    if not options.label:
        label = columns.label_columns(first, (*text, split or ""), lead.label is not None)
    if not label and lead.label is None:
        raise _no_labels(first, text)

    aligned, left_out = [], []
    for part in parts:
        table = part.table
        own_label = label if part is lead else _label_like(first, label, table)
        is_labelled = bool(own_label if label else part.label)
        place = _place(part, first, is_labelled, bool(label), options)
        if place is Place.SKIP:
            left_out.append(table.name)
            continue
        own_text = text if part is lead else _text_like(first, text, table, own_label, options)
        names = dict(zip(own_text + own_label, text + label, strict=False))
        table = table.renamed(names, dropped=text + (label or (FILE_NAME,)))
        if not label:
            cells = pa.repeat(pa.scalar(part.label or "", TEXT), len(table))
            table = replace(table, cells=table.cells.append_column(FILE_NAME, cells))
        aligned.append(replace(part, table=table, place=place))
    aligned.sort(key=lambda part: part.place)
    return Aligned(aligned, text, label or (FILE_NAME,), split, left_out)


def leading(parts: list[Part]) -> Part:
    """The part whose columns are chosen: the first to train on, or one with a label column."""
    train = [part for part in parts if part.place is parts[0].place]
    return max(train, key=lambda part: 2 in map(column_names.label_rank, part.table.columns))


def _place(
    part: Part, first: Table, is_labelled: bool, has_label_column: bool, options: ReadOptions
) -> Place:
    """Files that do not look like parts of one data set are joined only if the user says so."""
    table, place = part.table, part.place if is_labelled else Place.UNLABELLED
    if part.is_given or part.place is Place.UNLABELLED:
        return place
    if not is_labelled and part.place is Place.TRAIN:
        asked = Message("{name} has texts but no labels. What is it for?", name=table.name)
        question = places.question(asked, "unlabelled", "skip")
    elif is_labelled and has_label_column and not _shared_columns(first, table):
        asked = Message(
            "{name} and {first} share no column. Are they parts of one data set?",
            name=table.name,
            first=first.name,
        )
        answers = [
            Answer(Message("Yes, join them"), "train", quoted(table.columns)),
            Answer(Message("No, leave out {name}", name=table.name), "skip"),
        ]
        question = Question(asked, "other_parts", answers)
    else:
        return place
    if options.other_parts is None:
        raise question
    return {"skip": Place.SKIP, "unlabelled": Place.UNLABELLED}.get(options.other_parts, place)


def _shared_columns(first: Table, table: Table) -> list[str]:
    """Made-up column names match only between files of the same width."""
    if table.header is False and len(table.columns) != len(first.columns):
        return []
    names = {name.casefold() for name in first.columns}
    return [name for name in table.columns if name.casefold() in names]


def _label_like(first: Table, label: tuple[str, ...], table: Table) -> tuple[str, ...]:
    """The columns of the same name; or else one with the same labels, or one called label."""
    shared = _shared_columns(first, table)
    if not label or (len(label) > 1 and not any(columns.named_alike(table, [n]) for n in label)):
        return ()
    if len(label) > 1 or (shared and columns.named_alike(table, label)):
        return columns.find(table, label)
    known = first.contents[label[0]].part_counts

    def likeness(name: str) -> float:
        found = table.contents[name].part_counts
        common = sum(count for each, count in found.items() if each in known)
        return common / max(found.total(), 1) + 0.6 * column_names.label_rank(name)

    others = [name for name in table.columns if name not in shared]
    best = max(others, key=likeness, default=None)
    return (best,) if best and len(table.columns) > 1 and likeness(best) > 0.5 else ()


def _text_like(
    first: Table, text: tuple[str, ...], table: Table, label: tuple[str, ...], options: ReadOptions
) -> tuple[str, ...]:
    if _shared_columns(first, table) and (same := columns.named_alike(table, text)):
        return same
    try:
        found = columns.text_columns(table, (), label)
    except Question:
        if not options.text:
            raise
        found = columns.find(table, options.text)
    if len(found) != len(text):
        raise UserError(
            "{name} lacks the columns of {first}: {columns}. Give all the files the same columns.",
            name=table.name,
            first=first.name,
            columns=quoted(text),
        )
    return found


def _no_labels(table: Table, text: tuple[str, ...]) -> UserError:
    if len(table.columns) > len(text):
        asked = Message(
            "No column of {name} looks like labels, since none has recurring values. Which is it?",
            name=table.name,
        )
        return columns.label_question(asked, table, text)
    texts = table.contents[text[0]].cells or [""]
    runs = (run.strip() for run in re.findall(r"[\W_]+", texts[0]) if _ODD_MARKS.search(run))
    marks = {mark for run in runs for mark in (run, *_ODD_MARKS.findall(run))}
    if len(texts) > 2 and (found := [m for m in marks if all(m in each for each in texts)]):
        mark = max(sorted(found), key=len)
        asked = Message(
            '{name} has texts but no labels, unless "{mark}" stands between its columns.',
            name=table.name,
            mark=mark,
        )
        title = Message('Split at "{mark}"', mark=mark)
        return Question(asked, "separator", [Answer(title, mark, " | ".join(texts[0].split(mark)))])
    return UserError(
        "{name} has texts but no labels, so it is one class only. Add a label column, or give "
        "one such file for each class.",
        name=table.name,
    )
