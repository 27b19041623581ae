"""What the names of files and folders mean: classes, splits, label files and the class names."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from textcnn.data import binary, columns, parallel, places
from textcnn.data.files import DAMAGE, File, as_utf8, detect_encoding, encoding_title, is_utf8
from textcnn.data.formats import DATA_SUFFIXES, Need, read_table
from textcnn.data.options import Question, ReadOptions, quoted
from textcnn.data.places import Place
from textcnn.data.table import Table, make_table
from textcnn.messages import Message, UserError

_CLASS_FILE = re.compile(
    r"(class(es)?|labels?|categories|mapping|(class|label)_?(names|map)|id2label|label2id)"
    r"\.(txt|json)",
    re.IGNORECASE,
)
_NOTE = re.compile(r"(readme|licen[cs]e)(\.\w+)*|sample_?submission\.csv", re.IGNORECASE)


@dataclass(frozen=True)
class Part:
    """A table and its place in the data set."""

    table: Table
    place: Place
    label: str | None = None  # the class that the file's name gives, if it has no label column
    is_given: bool = False  # as the dev or the test file


@dataclass(frozen=True)
class Layout:
    parts: list[Part]
    left_out: list[str]
    class_file: File | None


@dataclass(frozen=True)
class _Member:
    file: File
    path: tuple[str, ...]  # without the folders that all share, and the one that names its split
    place: Place
    labels: File | None  # the file that holds them, line for line
    is_given: bool

    @property
    def folder(self) -> str:
        return self.path[0] if len(self.path) > 1 else ""


def lay_out(files: list[File], given: Mapping[Place, list[File]], options: ReadOptions) -> Layout:
    """`given` has the files that the user named as a split."""
    if len(files) + sum(map(len, given.values())) > 1:
        files, given = _mark_utf8(files), {at: _mark_utf8(each) for at, each in given.items()}
    files = [sheet for file in files for sheet in binary.sheets_as_files(file, options)]
    files, class_file = _take_class_file(files)
    members, left_out = _members(files, None, options)
    for place, more in given.items():
        found, more_left_out = _members(more, place, options)
        members, left_out = members + found, left_out + more_left_out
    members.sort(key=lambda member: member.place)

    train = [member for member in members if member.place is members[0].place]
    in_folders = [member for member in train if member.folder and not member.labels]
    tables = sum(member.file.suffix in DATA_SUFFIXES for member in in_folders)
    classes = {member.folder for member in in_folders}
    if not len(classes) < len(in_folders) > 2 * tables:
        return Layout(_tables(members, train, options), left_out, class_file)
    parts = []
    for place in sorted({member.place for member in members}):
        group = [member for member in members if member.place is place]
        if any(member.folder for member in group):
            left_out += [member.file.name for member in group if not member.folder]
            group = [member for member in group if member.folder]
        elif len(group) == 1 and group[0].file.suffix in DATA_SUFFIXES:
            parts += _tables(group, group, options)
            continue
        parts.append(Part(_documents(group, classes, options), place))
    return Layout(parts, left_out, class_file)


def _mark_utf8(files: list[File]) -> list[File]:
    """One encoding is named for all the files, but those in UTF-8 are not meant."""
    return [
        replace(file, encoding="utf-8") if b"\0" not in raw and is_utf8(raw) else file
        for file in files
        for raw in [file.content]
    ]


def _take_class_file(files: list[File]) -> tuple[list[File], File | None]:
    """Set apart a class.txt or mapping.txt. Unlike a file of labels, it repeats no line."""
    found = [
        file
        for file in files
        if _CLASS_FILE.fullmatch(file.parts[-1])
        and file.content.count(b"{") <= 1
        and len(lines := file.content.strip().split(b"\n")) == len(set(lines))
    ]
    if not found or all(file in found or _NOTE.fullmatch(file.parts[-1]) for file in files):
        return files, None
    if len({file.content for file in found}) > 1:
        raise UserError(
            "These files name different classes, so they belong to different data sets: {names}. "
            "Open one of them at a time.",
            names=quoted([file.name for file in found], 4),
        )
    return [file for file in files if file not in found], found[0]


def _members(
    files: list[File], given: Place | None, options: ReadOptions
) -> tuple[list[_Member], list[str]]:
    """The files that hold data, each with its place, and the names of the others."""
    everything, top = files, _shared_folders(file.parts for file in files)
    files = [file for file in files if not is_note(file, top)] or files
    pairs = parallel.pair_up(files, options)
    paths, names, stated = _stated([file for file, _ in pairs], options)
    if given is not None:
        settled = [given if each is not Place.UNLABELLED else each for each in stated]
    else:
        if places.has_splits(stated) and options.other_parts != places.NO_SPLITS:
            stated = [
                Place.SKIP if place is None and not _holds_texts(file, path, options) else place
                for (file, _), path, place in zip(pairs, paths, stated, strict=True)
            ]
        settled = places.settle(names, stated, options)
    kept = [at for at, place in enumerate(settled) if place is not Place.SKIP]
    top = _shared_folders(paths[at] for at in kept)
    members = [
        _Member(pairs[at][0], paths[at][top:], settled[at], pairs[at][1], given is not None)
        for at in kept
    ]
    used = {id(file) for member in members for file in (member.file, member.labels)}
    return members, [file.name for file in everything if id(file) not in used]


def is_note(file: File, top: int) -> bool:
    """A README or the like beside the data. In a class's folder it is a text like any other."""
    is_beside = len(file.parts) == top + 1 > 1 or file.suffix in (".md", ".csv")
    return is_beside and bool(_NOTE.fullmatch(file.parts[-1]))


def _holds_texts(file: File, path: tuple[str, ...], options: ReadOptions) -> bool:
    """Word lists, scripts' settings and pictures are not worth a question."""
    if len(path) > 1 and file.suffix not in DATA_SUFFIXES:
        return True
    try:
        return columns.has_texts(read_table(file, options, Need.EITHER))
    except UserError as error:
        return isinstance(error, Question)


def _stated(
    files: list[File], options: ReadOptions
) -> tuple[list[tuple[str, ...]], list[str], list[Place | None]]:
    """For each file: its path without its split's folder, the name that counts, and its split."""
    top = _shared_folders(file.parts for file in files)
    # One document among many in a class's folder may be called test.txt by chance.
    names_count = 2 * sum(bool(places.named_in(file.parts[-1])) for file in files) > len(files)
    paths, names = [], []
    for file in files:
        path = file.parts[top:]
        is_own_name = names_count or len(path) == 1 or file.suffix in DATA_SUFFIXES
        naming = path if is_own_name else path[:-1]
        found = [at for at, name in enumerate(naming) if places.named_in(name)]
        deeper = [path[at] for at in found[1:] if Place.UNLABELLED in places.named_in(path[at])]
        at = found[0] if found else 0
        names.append("/".join([path[at], *deeper]))
        is_folder = found and at < len(path) - 1 and options.other_parts != places.NO_SPLITS
        paths.append(path[:at] + path[at + 1 :] if is_folder else path)
    return paths, names, places.stated(names)


def _shared_folders(paths: Iterable[Sequence[str]]) -> int:
    levels = zip(*(path[:-1] for path in paths), strict=False)
    return sum(1 for _ in takewhile(lambda names: len(set(names)) == 1, levels))


def _tables(members: list[_Member], train: list[_Member], options: ReadOptions) -> list[Part]:
    """Each file is a table. Of several training files, each may be a class."""
    labels: Sequence[str | None] = [None] * len(members)
    if len(train) > 1 and all(member.folder for member in train):
        labels = [member.folder or None for member in members]
    elif len(train) > 1:
        labels = _class_names([member.path[-1] for member in members], options)
    shards = {re.sub(r"\d", "", member.path[-1]) for member in train}
    is_one_table = len(train) == 1 or (len(shards) == 1 and bool(places.named_in(*shards)))
    parts = []
    for member, label in zip(members, labels, strict=True):
        if member.labels:
            table = parallel.read_pair(member.file, member.labels, options)
        else:
            is_labelled = is_one_table and member.place is not Place.UNLABELLED
            table = read_table(member.file, options, Need.LABELS if is_labelled else Need.EITHER)
        parts.append(Part(table, member.place, label, member.is_given))
    return parts


def _documents(members: list[_Member], classes: set[str], options: ReadOptions) -> Table:
    """One folder per class and one text per file. A file's number stands for its line."""
    files = [member.file for member in members]
    name = "/".join(files[0].parts[: max(_shared_folders(file.parts for file in files), 1)])
    # A single short text is too little to tell its encoding by.
    unknown = [file.content for file in files if not file.encoding and b"\0" not in file.content]
    encoding = options.encoding or detect_encoding(File((name,), b"\n".join(unknown)))
    texts, faults, encodings = [], {}, Counter[str]()
    for number, file in enumerate(files, 1):
        try:
            decoded = as_utf8(file, options.encoding if b"\0" in file.content else encoding)
        except UserError:
            if options.encoding:
                raise
            faults[number] = Message("{name} is not a text file.", name=file.name)
            texts.append("")
            continue
        texts.append(decoded.text.decode())
        encodings[title := encoding_title(decoded.encoding)] += 1
        if decoded.is_damaged and DAMAGE in texts[-1]:
            faults[number] = Message("{name} is not valid {code}.", name=file.name, code=title)
        elif not texts[-1].strip():
            faults[number] = Message("{name} is empty.", name=file.name)
    # A split with one class has lost that class's folder among those that all its files share.
    labels = [
        member.folder or next((each for each in member.file.parts[:-1] if each in classes), "")
        for member in members
    ]
    cells = [[file.name for file in files], texts, labels]
    table = make_table(name, cells, range(1, len(files) + 1), ["file", "text", "label"], faults)
    form = Message("a text in each file, and a class in each folder")
    return replace(table, facts=(form, ", ".join(encodings)))


def _class_names(names: list[str], options: ReadOptions) -> list[str | None]:
    """What tells the files apart: good.txt is good, and rt-polarity.neg is neg."""
    pieces = []
    for name in names:
        stem, dot, suffix = name.rpartition(".")
        name = stem if stem and dot + suffix.lower() in (".txt", *DATA_SUFFIXES) else name
        is_split = options.other_parts != places.NO_SPLITS
        pieces.append(re.split(r"\.+", places.without_places(name) if is_split else name))
    named = [each for each in pieces if each != [""]]
    for end in (0, -1):
        while named and all(len(each) > 1 and each[end] == named[0][end] for each in named):
            for each in named:
                del each[end]
    return [".".join(each) or None for each in pieces]
