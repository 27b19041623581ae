"""Named word vectors: found on this computer, and downloaded only when asked."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path

from textcnn import paths
from textcnn.data.download import Progress, download
from textcnn.messages import UserError
from textcnn.vectors import hub
from textcnn.vectors.embeddings import encoder_files, model_files

GENSIM_DATA = "https://github.com/RaRe-Technologies/gensim-data/releases/download"
FILE_SUFFIXES = (".bin", ".txt", ".vec", ".w2v", ".word", ".char", ".gz", ".bz2", ".xz", ".zip")

_HUB_NAME = re.compile(r"(?!.*(--|\.\.))\w([\w.-]{0,94}\w)?/\w([\w.-]{0,94}\w)?", re.ASCII)


@dataclass(frozen=True)
class Entry:
    name: str  # what the `vectors` setting takes
    title: str
    language: str  # "en", "zh", or "" where it is not known
    size: int  # bytes
    model: str = ""  # its name on the hub
    md5: str = ""  # of its file, as gensim's catalogue publishes it

    @property
    def url(self) -> str:
        return f"{GENSIM_DATA}/{self.name}/{self.name}.gz"

    @property
    def path(self) -> Path:
        return folder() / (f"{self.name}.gz" if self.md5 else self.name)


def _model(name: str, title: str, language: str, size: int) -> Entry:
    return Entry(name, title, language, size, model=f"sentence-transformers/{name}")


def _gensim(name: str, title: str, size: int, md5: str) -> Entry:
    return Entry(name, title, "en", size, md5=md5)


# The first entry of each language is the recommended one, as word vectors and as an encoder.
_ENTRIES = (
    _model("all-MiniLM-L6-v2", "MiniLM", "en", 91_334_623),
    _model("paraphrase-multilingual-MiniLM-L12-v2", "Multilingual MiniLM", "zh", 479_723_118),
    _gensim("word2vec-google-news-300", "GoogleNews, 300d",
            1_743_563_840, "a5e5354d40acb95f9ec66d5977d140ef"),
    _gensim("glove-wiki-gigaword-50", "GloVe Wikipedia, 50d",
            69_182_535, "c289bc5d7f2f02c6dc9f2f9b67641813"),
    _gensim("glove-wiki-gigaword-100", "GloVe Wikipedia, 100d",
            134_300_434, "40ec481866001177b8cd4cb0df92924f"),
    _gensim("glove-wiki-gigaword-300", "GloVe Wikipedia, 300d",
            394_362_229, "29e9329ac2241937d55b852e8284e89b"),
    _gensim("glove-twitter-100", "GloVe Twitter, 100d",
            405_932_991, "b04f7bed38756d64cf55b58ce7e97b15"),
)  # fmt: skip
CATALOGUE = {entry.name: entry for entry in _ENTRIES}


def folder() -> Path:
    return paths.data_folder() / "vectors"


def recommended(language: str) -> Entry:
    return next(entry for entry in _ENTRIES if entry.language == language)


def available() -> list[Entry]:
    """The catalogue, then the other vector files and model folders in the data folder."""
    listed = {hub.portable_folder(e.model) if e.model else e.path for e in CATALOGUE.values()}
    others = []
    for path in sorted(set(folder().glob("[!.]*")) - listed):
        files = model_files(path) if path.is_dir() else [path] * _is_vector_file(path)
        if files:
            language = path.name[:2] if path.name.startswith(("en-", "zh-")) else ""
            size = sum(file.stat().st_size for file in files)
            others.append(Entry(path.name, path.name, language, size))
    return [*CATALOGUE.values(), *others]


def entry(name: str) -> Entry:
    """The entry of a catalogue name, of a name in the data folder, or of any hub model."""
    for each in available():
        if name and name in (each.name, each.model):
            return each
    if _HUB_NAME.fullmatch(name) and not _is_vector_file(Path(name)):
        return Entry(name, name, "", 0, model=name)
    raise UserError(
        'There are no word vectors "{name}". Give a file, a hub model\'s folder or its name '
        "(owner/model), corpus, or one of: {names}.",
        name=name,
        names=", ".join(each.name for each in available()),
    )


def find(name: str) -> Path | None:
    """The entry's file or model folder, if it is on this computer."""
    wanted = entry(name)
    if wanted.model:
        return hub.find(wanted.model)
    return wanted.path if wanted.path.exists() else None


def is_present(name: str) -> bool:
    return find(name) is not None


def obtain(name: str, progress: Progress | None = None) -> Path:
    """As `find`, but downloads what is missing. `progress` gets bytes done and bytes in all."""
    if found := find(name):
        return found
    wanted = entry(name)
    if wanted.model:
        return hub.download(wanted.model, progress)
    with download(wanted.url, None, wanted.path, progress).open("rb") as file:
        digest = hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False))
    if digest.hexdigest() != wanted.md5:
        wanted.path.unlink()
        raise UserError(
            "What arrived is not {name}. Try again, or get {url} another way and put it at {path}",
            name=name,
            url=wanted.url,
            path=str(wanted.path),
        )
    return wanted.path


def fetch(name: str, progress: Progress | None = None) -> None:
    """As `obtain`, and a hub model ends up in the data folder too, ready for a USB stick."""
    if model := entry(name).model:
        found = hub.find(model, encoder_files) or hub.download(model, progress)
        hub.copy_to_data_folder(model, found)
    else:
        obtain(name, progress)


def _is_vector_file(path: Path) -> bool:
    return path.suffix.lower() in FILE_SUFFIXES
