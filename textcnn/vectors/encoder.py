"""A frozen sentence encoder: the mean of a Transformer's last layer (Reimers and Gurevych 2019)."""

import hashlib
import uuid
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any
from zipfile import BadZipFile

import numpy as np

from textcnn import paths
from textcnn.data.download import Progress
from textcnn.messages import UserError
from textcnn.vectors import catalogue, hub
from textcnn.vectors.embeddings import encoder_files, open_tokenizer

if TYPE_CHECKING:
    import torch

MOST_PIECES = 256  # of a text; the encoder does not read the rest
_TEXTS_PER_BATCH = 32
_TEXTS_PER_FILE = 2048
_DIGEST_BYTES = 16
# Raise this when a text would get another encoding, so that stored ones are not used.
_RULES_VERSION = 1


def find(name: str) -> Path | None:
    """The model's folder, if it is on this computer. Never uses the network."""
    if model := _hub_name(name):
        return hub.find(model, encoder_files)
    places = Path(name).expanduser(), catalogue.folder() / name
    return next(filter(encoder_files, places), None)


def is_present(name: str) -> bool:
    return find(name) is not None


def obtain(name: str, progress: Progress | None = None) -> Path:
    """As `find`, but downloads what is missing. `progress` gets bytes done and bytes in all."""
    if not find(name) and (model := _hub_name(name)):
        hub.download(model, progress)
    if folder := find(name):
        return folder
    raise _not_an_encoder(name)


class Encoder:
    """`name` is a folder, a name in the catalogue, or a hub model that is on this computer."""

    def __init__(self, name: str, device: "torch.device | str" = "cpu") -> None:
        folder = find(name)
        if folder is None and _hub_name(name):
            raise UserError(
                "{name} is not on this computer yet. Download it with: textcnn fetch {name}",
                name=name,
            )
        if folder is None:
            raise _not_an_encoder(name)
        self.name, self.folder, self.device = name, folder, device

    @cached_property
    def key(self) -> str:
        """Changes with anything in the model's files."""
        digest = hashlib.sha256(bytes([_RULES_VERSION]))
        for path in encoder_files(self.folder):
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        return digest.hexdigest()[:12]

    def encode(
        self,
        texts: Sequence[str],
        cache: Path | None = None,
        progress: Callable[[int, int], object] | None = None,
        should_stop: Callable[[], bool] = lambda: False,
    ) -> np.ndarray | None:
        """float32 [text, dim], each of length 1, or None if it was stopped.

        Each distinct text is encoded once, and kept in the existing folder `cache`, even if the
        job stops. `progress` gets the distinct texts done, and their number.
        """
        digests = list(map(_digest, texts))
        distinct = dict(zip(digests, texts, strict=True))
        known = self._load(cache) if cache else {}
        # Texts of like length share a batch, so that little of it is padding.
        missing = [digest for digest in distinct if digest not in known]
        missing.sort(key=lambda digest: -len(distinct[digest]))
        unsaved: dict[bytes, np.ndarray] = {}
        try:
            for first in range(0, len(missing), _TEXTS_PER_BATCH):
                if should_stop():
                    return None
                batch = missing[first : first + _TEXTS_PER_BATCH]
                rows = self._run([distinct[digest] for digest in batch])
                new = dict(zip(batch, rows, strict=True))
                known |= new
                unsaved |= new
                if len(unsaved) >= _TEXTS_PER_FILE:
                    self._save(cache, unsaved)
                    unsaved = {}
                if progress:
                    progress(len(distinct) - len(missing) + first + len(batch), len(distinct))
        finally:
            self._save(cache, unsaved)
        if not digests:
            return np.zeros((0, self.network.config.hidden_size), np.float32)
        return np.array([known[digest] for digest in digests], np.float32)

    @cached_property
    def network(self) -> Any:
        """Loaded when it is first needed, which takes seconds."""
        import torch
        from transformers import AutoModel
        from transformers.utils import logging

        logging.disable_progress_bar()
        logging.set_verbosity_error()
        try:
            network, report = AutoModel.from_pretrained(
                self.folder, use_safetensors=True, trust_remote_code=False, local_files_only=True,
                dtype=torch.float32, output_loading_info=True,
            )  # fmt: skip
        except Exception as error:  # each kind of model fails in its own way
            raise _not_an_encoder(self.name) from error
        # Weights that the file lacks would be random. The pooler's are not used.
        lacking = [name for name in report["missing_keys"] if not name.startswith("pooler.")]
        if lacking or network.config.is_encoder_decoder:
            raise _not_an_encoder(self.name)
        return network.eval().to(self.device)

    @cached_property
    def _tokenizer(self) -> Any:
        config, tokenizer = self.network.config, open_tokenizer(self.folder)
        # RoBERTa's first two positions are not for pieces.
        positions = getattr(config, "max_position_embeddings", MOST_PIECES + 2) - 2
        tokenizer.enable_truncation(min(MOST_PIECES, positions))
        tokenizer.enable_padding(pad_id=config.pad_token_id or 0)
        return tokenizer

    def _run(self, texts: list[str]) -> np.ndarray:
        """In half precision, as they are stored, so that the cache changes no result."""
        import torch

        whole = [text.encode(errors="replace").decode() for text in texts]  # no lone surrogates
        pieces = self._tokenizer.encode_batch_fast(whole)
        ids = torch.tensor([each.ids for each in pieces], device=self.device)  # [text, piece]
        mask = torch.tensor([each.attention_mask for each in pieces], device=self.device)
        with torch.inference_mode():
            states = self.network(input_ids=ids, attention_mask=mask).last_hidden_state
            sums = (states * mask[:, :, None]).sum(dim=1)  # [text, dim]
            return torch.nn.functional.normalize(sums).half().cpu().numpy()

    def _load(self, cache: Path) -> dict[bytes, np.ndarray]:
        known: dict[bytes, np.ndarray] = {}
        for path in sorted(cache.glob(f"encodings-{self.key}-*.npz")):
            # Only a cache, so a damaged file is no reason to fail.
            with suppress(OSError, BadZipFile, EOFError, ValueError, KeyError), np.load(path) as f:
                known.update(zip(map(bytes, f["digests"]), f["vectors"], strict=True))
        return known

    def _save(self, cache: Path | None, encodings: dict[bytes, np.ndarray]) -> None:
        if not (encodings and cache and cache.is_dir()):  # a deleted data set stays deleted
            return
        path = cache / f"encodings-{self.key}-{uuid.uuid4().hex[:12]}.npz"
        digests = np.frombuffer(b"".join(encodings), np.uint8).reshape(-1, _DIGEST_BYTES)
        with suppress(OSError), paths.replacing(path) as temporary, temporary.open("wb") as file:
            np.savez(file, digests=digests, vectors=np.array(list(encodings.values())))


def _digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=_DIGEST_BYTES).digest()


def _hub_name(name: str) -> str:
    if not Path(name).expanduser().is_dir():
        with suppress(UserError):  # which would speak of word vectors
            return catalogue.entry(name).model
    return ""


def _not_an_encoder(name: str) -> UserError:
    return UserError(
        "{name} is not a sentence encoder that can be run here. Give {example}, or the hub name "
        "or folder of a model like BERT with a config.json, a tokenizer.json and one "
        "model.safetensors.",
        name=name,
        example=catalogue.recommended("en").name,
    )
