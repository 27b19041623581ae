"""The public data sets: found in the data folder, and downloaded only when asked."""

from dataclasses import replace

from textcnn.data.dataset import Dataset
from textcnn.data.download import Progress, download
from textcnn.data.public import ENTRIES, Entry, PublicFile
from textcnn.messages import UserError

CATALOGUE: dict[str, Entry] = {entry.name: entry for entry in ENTRIES}


def is_present(name: str) -> bool:
    return all(_is_there(file) for file in _entry(name).files)


def fetch(name: str, progress: Progress | None = None) -> None:
    """Download what is missing or damaged. `progress` gets bytes done and bytes in all."""
    wanted = [file for file in _entry(name).files if not (_is_there(file) and _is_intact(file))]
    total, done = sum(file.size for file in wanted), 0
    for file in wanted:

        def report(count: int, _: int, before: int = done) -> None:
            if progress:
                progress(min(before + count, total), total)

        assert file.url
        download(file.url, file.sha256, file.path, report)
        done += file.size


def load(name: str, *, phrases: bool = False) -> Dataset:
    """A public set with its official splits. `phrases` trains SST on phrases, as Kim does."""
    entry = _entry(name)
    train = list(entry.train)
    if phrases:
        if entry.phrases is None:
            raise UserError("{name} has no phrase training set; sst1 and sst2 do.", name=name)
        if not _is_there(entry.phrases):
            raise UserError(
                "The phrase training set of {name} has no public address. Put it at {path}, or "
                "train on the sentences.",
                name=name,
                path=str(entry.phrases.path),
            )
        train = [entry.phrases]
    for file in filter(None, (*train, entry.dev, entry.test)):
        if not (_is_there(file) and _is_intact(file)):
            raise UserError(
                "{path} is missing or damaged. Download it with: textcnn fetch {name}",
                path=str(file.path),
                name=name,
            )
    return _read(entry, train)


def _read(entry: Entry, train: list[PublicFile]) -> Dataset:
    import numpy as np

    from textcnn.data.dataset import Split
    from textcnn.data.splits import hold_out

    texts, labels, split = [], [], []
    parts = [(f, 0) for f in train] + [(f, s) for f, s in ((entry.dev, 1), (entry.test, 2)) if f]
    for number, (file, place) in enumerate(parts):
        raw = file.path.read_bytes()
        content = raw.decode("cp1252" if entry.name == "mr" else "utf-8", "replace")
        for line in content.strip().split("\n")[entry.name == "waimai" :]:
            if entry.name == "mr":
                label, text = str(number), line
            elif entry.name in ("thucnews", "goemotions"):
                text, label = line.split("\t")[:2]
            else:
                label, text = line[0], line[2:]
            if text.strip():
                texts.append(text.strip())
                labels.append(label.split(",") if entry.name == "goemotions" else label)
                split.append(place)
    dataset = Dataset.from_texts(entry.name, texts, labels)
    dataset = replace(dataset, classes=entry.classes, split=np.array(split, np.int8))
    return hold_out(dataset, [s for s in (Split.TEST, Split.DEV) if s not in split])


def _entry(name: str) -> Entry:
    if name not in CATALOGUE:
        raise UserError(
            'There is no public data set "{name}". The catalogue has: {names}.',
            name=name,
            names=", ".join(CATALOGUE),
        )
    return CATALOGUE[name]


def _is_there(file: PublicFile) -> bool:
    return file.path.is_file() and file.path.stat().st_size == file.size


def _is_intact(file: PublicFile) -> bool:
    import hashlib

    with file.path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest() == file.sha256
