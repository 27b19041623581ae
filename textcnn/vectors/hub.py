"""Finds a Hugging Face model's files in the data folder or the hub's cache, and downloads them."""

import os
import shutil
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from textcnn import paths
from textcnn.data.download import TIMEOUT_SECONDS, Progress, unwritable
from textcnn.data.proxies import proxy_advice
from textcnn.messages import UserError
from textcnn.vectors.embeddings import CONFIG, INDEX, TOKENIZER, WEIGHTS, model_files, weights_name

# The files that a use of a model needs, if its folder has them all.
Needs = Callable[[Path], list[Path]]

_REVISION = "revision.txt"
_DOWNLOADING = threading.Lock()


def portable_folder(model: str) -> Path:
    return paths.data_folder() / "vectors" / model.replace("/", "--")


def find(model: str, needs: Needs = model_files) -> Path | None:
    """The model's folder on this computer. Never uses the network."""
    if needs(portable_folder(model)):
        return portable_folder(model)
    from huggingface_hub import try_to_load_from_cache

    cached = try_to_load_from_cache(model, TOKENIZER)
    if isinstance(cached, str) and needs(Path(cached).parent):
        return Path(cached).parent
    return None


def revision(folder: Path) -> str | None:
    """The hub's commit, if the folder came from the hub."""
    if (folder / _REVISION).is_file():
        return (folder / _REVISION).read_text(encoding="utf-8").strip()
    return folder.name if folder.parent.name == "snapshots" else None


def download(model: str, progress: Progress | None = None) -> Path:
    """Fetch the tokenizer, the config and the embeddings' file into the hub's cache. No code."""
    from huggingface_hub import errors, get_hf_file_metadata, hf_hub_download, hf_hub_url

    endpoint = os.environ.get("HF_ENDPOINT", "").rstrip("/") or None
    seconds = TIMEOUT_SECONDS[0]

    def get(name: str, progress: Progress | None = None) -> Path:
        # The download itself would go on retrying a host that does not answer.
        get_hf_file_metadata(hf_hub_url(model, name, endpoint=endpoint), timeout=seconds)
        bar = _progress_bar(progress) if progress else None
        path = hf_hub_download(model, name, endpoint=endpoint, etag_timeout=seconds, tqdm_class=bar)
        return Path(path)

    try:
        with _hub_settings():
            folder = get(TOKENIZER).parent
            with suppress(errors.RemoteEntryNotFoundError):  # word vectors do without
                get(CONFIG)
            try:
                get(WEIGHTS, progress)
            except errors.RemoteEntryNotFoundError:
                get(weights_name(get(INDEX).parent), progress)
    except (errors.RepositoryNotFoundError, errors.RemoteEntryNotFoundError) as error:
        raise UserError(
            'The hub has no open model "{model}" with a tokenizer.json and safetensors weights. '
            "Check the name, or choose another model.",
            model=model,
        ) from error
    except UserError:
        raise
    except Exception as error:  # the client's HTTP library, and so its errors, vary by version
        raise UserError(
            "The download of {model} failed ({cause}). {proxy} You can also set HF_ENDPOINT to a "
            "mirror, or put its config.json, tokenizer.json and model.safetensors in {folder}",
            model=model,
            cause=type(error).__name__,
            proxy=proxy_advice(),
            folder=str(portable_folder(model)),
        ) from error
    return folder


def copy_to_data_folder(model: str, folder: Path) -> None:
    """Real files in place of the cache's links, so that the data folder can be passed round."""
    target = portable_folder(model)
    if folder == target:
        return
    try:
        with paths.replacing(target / _REVISION) as temporary:
            temporary.write_text(folder.name, encoding="utf-8")
        for file in [*folder.glob(INDEX), *folder.glob(CONFIG), *model_files(folder)]:
            with paths.replacing(target / file.name) as temporary:
                shutil.copyfile(file, temporary)
    except OSError as error:
        raise unwritable(target, error) from error


@contextmanager
def _hub_settings() -> Iterator[None]:
    """Xet goes to a host of its own, whatever HF_ENDPOINT says. These switches are global."""
    from huggingface_hub import constants

    with _DOWNLOADING:
        before = constants.HF_HUB_DISABLE_XET, constants.HF_HUB_ETAG_TIMEOUT
        # A timeout of years, set to mean "never", overflows in the hub's client.
        constants.HF_HUB_DISABLE_XET, constants.HF_HUB_ETAG_TIMEOUT = True, min(before[1], 3600)
        try:
            yield
        finally:
            constants.HF_HUB_DISABLE_XET, constants.HF_HUB_ETAG_TIMEOUT = before


def _progress_bar(progress: Progress) -> Any:
    from tqdm import tqdm

    class Bar(tqdm):
        def __init__(self, *_: Any, total: int | None = 0, initial: int = 0, **__: Any) -> None:
            super().__init__(total=total, initial=initial, disable=True)
            self.furthest = initial

        def update(self, count: float | None = 1) -> None:
            self.n += count or 0  # negative when a broken download starts over
            self.furthest = max(self.furthest, int(self.n))
            progress(self.furthest, int(self.total or 0))

    return Bar
