"""What the names of files and folders mean: classes, splits and the list of class names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

from textcnn.data.dataset import Split
from textcnn.data.files import File, decode
from textcnn.data.formats import DATA_SUFFIXES, read_table
from textcnn.data.options import ReadOptions
from textcnn.data.table import Table, make_table
from textcnn.messages import Message, UserError

_SPLITS = {
    Split.TRAIN: "train|training|训练集",
    Split.DEV: "dev|val|valid|validation|验证集",
    Split.TEST: "test|testing|测试集",
}
_SPLIT_WORD = {
    split: re.compile(rf"(?<![^\W_])(?:{words})(?![^\W_])", re.IGNORECASE)
    for split, words in _SPLITS.items()
}
_CLASS_FILE = re.compile(r"(class|classes|labels|class_names|label_names)\.txt", re.IGNORECASE)


@dataclass(frozen=True)
class Part:
    """A table and its place in the data set."""

    table: Table
    split: Split
    label: str | None = None  # the class that the file's name gives, if it has no label column


def take_class_file(files: list[File]) -> tuple[list[File], File | None]:
    """Set apart a class.txt or labels.txt that came with the data."""
    found = [file for file in files if _CLASS_FILE.fullmatch(file.parts[-1])]
    if len(found) != 1 or len(files) == 1:
        return files, None
    return [file for file in files if file is not found[0]], found[0]


def by_split(files: list[File]) -> dict[Split, list[File]]:
    """Files named train and test (or dev), or in such folders, keep that split."""
    shared = _shared_folders(files)
    groups: dict[Split | None, list[File]] = {}
    for file in files:
        name = file.parts[shared]
        found = [split for split, word in _SPLIT_WORD.items() if word.search(name)]
        groups.setdefault(found[0] if len(found) == 1 else None, []).append(file)
    if None in groups or Split.TRAIN not in groups:
        return {Split.TRAIN: files}
    return {split: groups[split] for split in Split if split in groups}


def read_parts(files: list[File], split: Split, options: ReadOptions) -> list[Part]:
    if len(files) == 1:
        return [Part(read_table(files[0], options, must_have_labels=True), split)]
    shared = _shared_folders(files)
    in_folders = [file for file in files if len(file.parts) > shared + 1]
    folders = {file.parts[shared] for file in in_folders}
    tables = sum(file.suffix in DATA_SUFFIXES for file in in_folders)
    if len(folders) < len(in_folders) > 2 * tables:
        return [Part(_documents(files, shared, options), split)]
    if len(in_folders) == len(files):
        labels = [file.parts[shared] for file in files]
    else:
        labels = _class_names([file.parts[-1] for file in files])
    return [
        Part(read_table(file, options, must_have_labels=False), split, label)
        for file, label in zip(files, labels, strict=True)
    ]


def _shared_folders(files: Sequence[File]) -> int:
    levels = zip(*(file.parts[:-1] for file in files), strict=False)
    return sum(1 for _ in takewhile(lambda names: len(set(names)) == 1, levels))


def _documents(files: list[File], shared: int, options: ReadOptions) -> Table:
    """One folder per class and one text per file. A file's number stands for its line."""
    texts, labels, faults = [], [], {}
    for number, file in enumerate(files, 1):
        text, in_folder = "", len(file.parts) > shared + 1
        try:
            text = decode(file, options.encoding)
        except UserError:
            if options.encoding:
                raise
            faults[number] = Message("{name} is not a text file.", name=file.name)
        if not in_folder:
            faults[number] = Message("{name} is in no class's folder.", name=file.name)
        elif not text.strip():
            faults.setdefault(number, Message("{name} is empty.", name=file.name))
        texts.append(text)
        labels.append(file.parts[shared] if in_folder else "")
    name = "/".join(files[0].parts[:shared]) or files[0].parts[0]
    columns = [[file.name for file in files], texts, labels]
    return make_table(name, columns, range(1, len(files) + 1), ["file", "text", "label"], faults)


def _class_names(names: list[str]) -> list[str]:
    """What tells the files apart: good.txt is good, and rt-polarity.neg is neg."""
    pieces = []
    for name in names:
        stem, dot, suffix = name.rpartition(".")
        name = stem if stem and dot + suffix.lower() in (".txt", *DATA_SUFFIXES) else name
        pieces.append(name.split("."))
    for end in (0, -1):
        while all(len(each) > 1 and each[end] == pieces[0][end] for each in pieces):
            for each in pieces:
                del each[end]
    labels = [".".join(each) for each in pieces]
    for word in _SPLIT_WORD.values():
        if all(word.search(label) for label in labels):
            return [word.sub("", label).strip("._- ") or label for label in labels]
    return labels
