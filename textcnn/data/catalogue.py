"""The public data sets: found in the data folder, and downloaded only when asked."""

from dataclasses import replace
from pathlib import Path

from textcnn import paths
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

        download(file.url, file.sha256, file.path, report)
        done += file.size


def load(name: str, *, phrases: bool = False) -> Dataset:
    """A public set with its official splits. `phrases` trains SST on phrases, as Kim does."""
    entry = _entry(name)
    train = [_phrase_file(entry)] if phrases else [file.path for file in entry.train]
    for file in filter(None, (*(() if phrases else entry.train), entry.dev, entry.test)):
        if not (_is_there(file) and _is_intact(file)):
            raise UserError(
                "{path} is missing or damaged. Download it with: textcnn fetch {name}",
                path=str(file.path),
                name=name,
            )
    return _read(entry, train)


def _phrase_file(entry: Entry) -> Path:
    if not entry.phrases:
        raise UserError("{name} has no phrase training set; sst1 and sst2 do.", name=entry.name)
    if not (path := paths.data_folder() / entry.phrases).is_file():
        raise UserError(
            "The phrase training set of {name} is not here. Get {url} and put it at {path}",
            name=entry.name,
            url=entry.phrases_url,
            path=str(path),
        )
    return path


def _read(entry: Entry, train: list[Path]) -> Dataset:
    from textcnn.data.reading import read_dataset

    dataset = read_dataset(
        train,
        dev=entry.dev.path if entry.dev else None,
        test=entry.test.path if entry.test else None,
    )
    # The files number their classes from 0 (MR has neg and pos), and classes come in that order.
    return replace(dataset, name=entry.name, classes=entry.classes)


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
