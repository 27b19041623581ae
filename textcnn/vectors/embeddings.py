"""Word vectors from the input embeddings of a Hugging Face model. The model itself never runs."""

import json
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from textcnn.messages import UserError
from textcnn.text.characters import is_han, usual_form
from textcnn.text.chinese import simplified_runs
from textcnn.vectors.table import VectorTable, is_whole_word, usual_scale

TOKENIZER, WEIGHTS, INDEX = "tokenizer.json", "model.safetensors", "model.safetensors.index.json"
CONFIG = "config.json"

_TENSOR_NAMES = (
    "word_embeddings.weight", "embed_tokens.weight", "tok_embeddings.weight", "wte.weight",
    "shared.weight", "embed_in.weight", "embedding.weight", "embeddings",
)  # fmt: skip
# How SentencePiece and byte-level tokenizers write the space before a word.
_SPACES = ("▁", "Ġ")
_ROWS_PER_BLOCK = 8192


def weights_name(folder: Path) -> str:
    """The file that holds the embeddings; a large model is split, and has an index."""
    if not (folder / INDEX).is_file():
        return WEIGHTS
    try:
        files = json.loads((folder / INDEX).read_bytes())["weight_map"]
        return Path(files[_tensor_name(files)]).name
    except (ValueError, LookupError, TypeError) as error:
        raise _unreadable(folder) from error


def model_files(folder: Path) -> list[Path]:
    """The tokenizer and the weights; empty unless the folder has both."""
    files = [folder / TOKENIZER, folder / weights_name(folder)]
    return files if all(file.is_file() for file in files) else []


def encoder_files(folder: Path) -> list[Path]:
    """All that it takes to run the model; empty unless the folder has it all."""
    files = [folder / TOKENIZER, folder / WEIGHTS, folder / CONFIG]
    return files if all(file.is_file() for file in files) else []


def read_model(folder: Path, words: Sequence[str], *, lowercase: bool, spare: int) -> VectorTable:
    """Vectors for `words`, for the model's first `spare` whole words and its Han characters.

    A word is the sum of its n pieces' mean-centred embeddings over √n, and all are then scaled.
    """
    from safetensors import SafetensorError

    tokenizer = open_tokenizer(folder)
    own = _own_words(tokenizer, lowercase, spare) if spare else []
    pieces = _pieces(tokenizer, list(dict.fromkeys([*own, *words])))
    used = np.unique(np.fromiter(chain.from_iterable(pieces.values()), np.int64))
    try:
        rows = _centred_rows(folder / weights_name(folder), used)
    except (SafetensorError, OSError, LookupError) as error:
        raise _unreadable(folder) from error

    vectors = np.empty((len(pieces), rows.shape[1]), np.float32)
    lists = list(pieces.values())
    lengths = np.array([len(ids) for ids in lists])
    for length in np.unique(lengths):
        same = np.flatnonzero(lengths == length)
        places = np.searchsorted(used, [lists[word] for word in same])  # [word, piece]
        vectors[same] = rows[places].sum(axis=1) / np.float32(np.sqrt(length))
    table = VectorTable(list(pieces), vectors)
    vectors *= usual_scale(vectors[[table.rows[word] for word in words if word in pieces]])
    return table


def open_tokenizer(folder: Path) -> Any:
    from tokenizers import Tokenizer

    try:
        tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
    except Exception as error:  # the library raises nothing narrower
        raise _unreadable(folder) from error
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def _pieces(tokenizer: Any, words: list[str]) -> dict[str, list[int]]:
    """The ids of each word's pieces, without bare spaces and unknowns; no entry if none is left."""
    special = {id for id, token in tokenizer.get_added_tokens_decoder().items() if token.special}
    unknown = getattr(tokenizer.model, "unk_token", None) or "<unk>"
    empty = special | {tokenizer.token_to_id(piece) for piece in (*_SPACES, unknown)}
    encodings = tokenizer.encode_batch_fast(
        [f" {word}" for word in words], add_special_tokens=False
    )
    kept = ([id for id in encoding.ids if id not in empty] for encoding in encodings)
    return {word: ids for word, ids in zip(words, kept, strict=True) if ids}


def _own_words(tokenizer: Any, lowercase: bool, most: int) -> list[str]:
    """The model's first whole words and its Han characters, spelled as our tokenizer would."""
    pieces = list(filter(None, map(tokenizer.id_to_token, range(tokenizer.get_vocab_size()))))
    space = next((s for s in _SPACES if 10 * sum(p[0] == s for p in pieces) > len(pieces)), "")
    found: dict[str, None] = {}
    for piece in pieces:
        word = piece.removeprefix(space)
        if len(found) >= most and len(word) > 1:
            continue
        begins_a_word = piece.startswith(space) and (space != "Ġ" or word.isascii())
        if is_han(word):
            found[word] = None
        elif begins_a_word and is_whole_word(word) and len(found) < most:
            found[usual_form(word.lower() if lowercase else word)] = None
    chinese = [word for word in found if is_han(word)]
    spelled = dict(zip(chinese, simplified_runs(chinese), strict=True))
    return [spelled.get(word, word) for word in found]


def _tensor_name(names: Iterable[str]) -> str:
    for ending in _TENSOR_NAMES:
        for name in names:
            if f".{name}".endswith(f".{ending}"):
                return name
    raise LookupError("no input embeddings")


def _centred_rows(path: Path, rows: np.ndarray) -> np.ndarray:
    """These (sorted) rows of the embeddings, less the mean of all; read a block at a time."""
    from safetensors import safe_open

    with safe_open(path, "numpy") as file:
        name = _tensor_name(file.keys())
        needs_torch = file.get_slice(name).get_dtype() == "BF16"
    with safe_open(path, "pt" if needs_torch else "numpy") as file:
        tensor = file.get_slice(name)
        size, dim = tensor.get_shape()
        if len(rows) and rows[-1] >= size:
            raise LookupError("the tokenizer of another model")
        total, chosen = np.zeros(dim), np.empty((len(rows), dim), np.float32)
        for first in range(0, size, _ROWS_PER_BLOCK):
            block = tensor[first : min(first + _ROWS_PER_BLOCK, size)]
            block = block.float().numpy() if needs_torch else block
            total += block.sum(axis=0, dtype=np.float32)
            inside = slice(*np.searchsorted(rows, [first, first + _ROWS_PER_BLOCK]))
            chosen[inside] = block[rows[inside] - first]
    chosen -= (total / size).astype(np.float32)
    return chosen


def _unreadable(folder: Path) -> UserError:
    return UserError(
        "No input embeddings can be read from {folder}. It needs a model's own tokenizer.json and "
        "model.safetensors, both whole.",
        folder=str(folder),
    )
