"""One tokenizer for English, Chinese and mixed text.

A text is split at its spaces into chunks, a chunk into pieces, and a piece of Han characters
into words. No step looks beyond its input, so in bulk each distinct input is worked out once.
"""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from functools import cache
from itertools import chain, compress, islice
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple
from zipfile import BadZipFile

from textcnn import paths
from textcnn.config import RunConfig
from textcnn.messages import UserError
from textcnn.text.characters import HAN_CHARACTER, is_han, shape
from textcnn.text.chinese import simplified_runs
from textcnn.text.chunks import in_slabs, split_at_spaces
from textcnn.text.corpus import Corpus
from textcnn.text.dictionary import UserDictionary
from textcnn.text.scanner import LONGEST_RUN, Scanner, Span, prepare, prepare_all
from textcnn.text.segmenter import cut_runs

if TYPE_CHECKING:
    from textcnn.data.dataset import Dataset

MAX_TOKENS = 500_000

# Raise this when the rules change, so that stored tokens are cut again.
_RULES_VERSION = 1
_SETTINGS = (
    "lowercase", "stop_words", "strip_html", "mask_numbers", "mask_addresses", "hide_private",
    "dictionary",
)  # fmt: skip
_CHUNK = re.compile("[^ ]+")
_FEW_TEXTS = 8
_PLAIN_MARKS = frozenset(".,!?;:()")


class Token(NamedTuple):
    """A word in its usual form; `text[start:end]` is how it was typed."""

    word: str
    start: int
    end: int


class Tokenizer:
    """Follows the text settings of a RunConfig. Threads may share one."""

    def __init__(self, config: RunConfig) -> None:
        self._config = config
        self._scanner = Scanner(config)
        self._dictionary = UserDictionary(config.dictionary, self._scanner)
        self._stop_words = _stop_words() if config.stop_words else frozenset()
        self._by_character = config.unit == "characters"
        settings = [
            _RULES_VERSION,
            self._by_character,
            *(getattr(config, name) for name in _SETTINGS),
        ]
        self.key = hashlib.sha256(json.dumps(settings).encode()).hexdigest()[:12]

    def tokens(self, text: str) -> list[Token]:
        self._check_lengths([text])
        pieces = [
            (word, chunk.start() + start, chunk.start() + end)
            for chunk in _CHUNK.finditer(prepare(text, self._config))
            for word, start, end in self._pieces(chunk.group())
        ]
        tokens = []
        cuts = self._cut([piece for piece, *_ in pieces])
        for (_, start, end), words in zip(pieces, cuts, strict=True):
            for word in words:
                stop = end if len(words) == 1 else start + len(word)
                if self._keeps(word):
                    tokens.append(Token(word, start, stop))
                start = stop
        return tokens

    def corpus(self, texts: Sequence[str]) -> Corpus:
        """The same words as `tokens` gives, for many texts at once."""
        self._check_lengths(texts)
        if len(texts) <= _FEW_TEXTS:
            pieces = (self._piece_words(prepare(text, self._config).split(" ")) for text in texts)
            return self._words(Corpus.from_tokens([*chain.from_iterable(each)] for each in pieces))
        chunks = split_at_spaces(prepare_all(slab, self._config) for slab in in_slabs(texts))
        # Each step is composed with the next over distinct items; the texts are expanded once.
        return chunks.expand(self._words(Corpus.from_tokens(self._piece_words(chunks.words))))

    def _words(self, pieces: Corpus) -> Corpus:
        if not (self._stop_words or HAN_CHARACTER.search("".join(pieces.words))):
            return pieces
        cuts = self._cut(pieces.words)
        if self._stop_words:
            cuts = (list(filter(self._keeps, words)) for words in cuts)
        return pieces.expand(Corpus.from_tokens(cuts))

    def _pieces(self, chunk: str) -> Iterable[Span]:
        pieces = self._scanner.pieces(chunk)
        return self._dictionary.join(pieces) if self._dictionary.words else pieces

    def _piece_words(self, chunks: Iterable[str]) -> Iterator[Sequence[str]]:
        lowercase, has_entries = self._config.lowercase, bool(self._dictionary.words)
        for chunk in map(str.strip, chunks):
            # Most chunks are a word, a mark or one of each, and need no scanning.
            word = chunk.lower() if lowercase else chunk
            if (is_ascii := chunk.isascii()) and word.isalpha():
                yield (word,)
            elif has_entries:
                yield [word for word, _, _ in self._pieces(chunk)]
            elif word in _PLAIN_MARKS:
                yield (word,)
            elif is_ascii and word[-1:] in _PLAIN_MARKS and word[:-1].isalpha():
                yield word[:-1], word[-1]
            elif len(chunk) <= LONGEST_RUN and is_han(chunk):
                yield (chunk,)
            else:
                yield [word for word, _, _ in self._pieces(chunk)]

    def _cut(self, pieces: Sequence[str]) -> Iterator[Sequence[str]]:
        """The words of each piece."""
        is_run = [is_han(piece) and piece not in self._dictionary.words for piece in pieces]
        runs = simplified_runs(list(compress(pieces, is_run)))
        cuts = iter(runs) if self._by_character else cut_runs(runs)
        for piece, cut in zip(pieces, is_run, strict=True):
            yield next(cuts) if cut else (piece,)

    def _keeps(self, word: str) -> bool:
        return word.lower() not in self._stop_words

    def _check_lengths(self, texts: Sequence[str]) -> None:
        if max(map(len, texts), default=0) <= MAX_TOKENS:
            return
        for number, text in enumerate(texts, 1):
            if len(text) > MAX_TOKENS and self._is_too_long(text):
                raise UserError(
                    'Text {number}, which begins "{beginning}", has more than {most} tokens. '
                    "Split it into shorter texts.",
                    number=number,
                    beginning=text[:30],
                    most=f"{MAX_TOKENS:,}",
                )

    def _is_too_long(self, text: str) -> bool:
        """Counts each Han character as a token, so that the answer does not wait for jieba."""
        total = 0
        for word, _, _ in self._scanner.pieces(prepare(text, self._config)):
            total += len(word) if is_han(word) else 1
            if total > MAX_TOKENS:
                return True
        return False


@cache
def _stop_words() -> frozenset[str]:
    lists = (paths.ASSETS / "stop_words").glob("*.txt")
    return frozenset(word for path in lists for word in path.read_text(encoding="utf-8").split())


def cut_dataset(dataset: "Dataset", config: RunConfig, folder: Path | None) -> Corpus:
    """The data set's tokens, which are kept in its folder if it has one."""
    tokenizer = Tokenizer(config)
    if folder is None:
        return tokenizer.corpus(dataset.texts)
    from filelock import FileLock

    path = folder / f"tokens-{tokenizer.key}.npz"
    with ExitStack() as held:
        # Only a cache: a damaged file, or a folder that cannot be written, is no reason to fail.
        if not path.exists() and not paths.is_read_only(folder):
            with suppress(OSError):  # a page and a worker may both ask
                held.enter_context(FileLock(path.with_suffix(".lock")))
        with suppress(OSError, BadZipFile, EOFError, ValueError, KeyError):
            return Corpus.load(path)
        corpus = tokenizer.corpus(dataset.texts)
        if folder.is_dir():  # unless the data set was deleted meanwhile
            with suppress(OSError):
                corpus.save(path)
        return corpus


def language_of(texts: Sequence[str]) -> Literal["en", "zh"]:
    """Chinese if Han characters outnumber other words, in an even sample of the texts."""
    sample = islice(texts, 0, None, len(texts) // 1000 + 1)
    shaped = shape(" ".join(text[:500] for text in sample))
    return "zh" if shaped.count("H") > len(re.findall("[a-zL]+", shaped)) else "en"
