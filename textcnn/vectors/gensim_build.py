"""Compiles gensim's release from its source, since PyPI has no build for Python 3.14 or later."""

import shutil
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

from textcnn.data.download import download
from textcnn.messages import Message, UserError

_RELEASE = "gensim-4.4.0"
_URL = (
    "https://files.pythonhosted.org/packages/1a/80/"
    f"fe9d2e1ace968041814dbcfce4e8499a643a36c41267fa4b6c4f54cce420/{_RELEASE}.tar.gz"
)
_SHA256 = "a3f5b626da5518e79a479140361c663089fe7998df8ba52d56e1ded71ac5bdf5"
MISSING = Message(
    "word2vec on your own texts needs gensim. Choose other word vectors, or install it once "
    "with: python -m textcnn install-gensim"
)


def is_installed() -> bool:
    return find_spec("gensim") is not None


def install() -> None:
    """Into the running Python's environment."""
    with tempfile.TemporaryDirectory() as folder:
        archive = download(_URL, _SHA256, Path(folder, f"{_RELEASE}.tar.gz"))
        shutil.unpack_archive(archive, folder, filter="data")
        source = Path(folder, _RELEASE)
        _drop_outdated_code(source)
        command = [sys.executable, "-m", "pip", "install", "--quiet", str(source)]
        if subprocess.run(command, check=False).returncode:
            raise UserError(
                "gensim could not be compiled. That takes pip and a compiler for C and C++: "
                "build-essential, Xcode's command line tools or Microsoft's C++ Build Tools."
            )


def _drop_outdated_code(source: Path) -> None:
    """The release's C was generated for older Pythons. Without it, Cython generates it afresh."""
    for generated in [*source.glob("gensim/**/*.c"), *source.glob("gensim/**/*.cpp")]:
        generated.unlink()
    # The release lacks the source of its index of edit distances, which word2vec does not use.
    mentions = {"setup.py": b"fastss", "gensim/similarities/__init__.py": b"Levenshtein"}
    for name, word in mentions.items():
        lines = (source / name).read_bytes().splitlines(keepends=True)
        (source / name).write_bytes(b"".join(line for line in lines if word not in line))
