"""One file from the web: checked, with progress, and quick to give up."""

import os
from collections.abc import Callable
from pathlib import Path
from urllib.parse import urlsplit

from textcnn import paths
from textcnn.data.proxies import proxy_advice
from textcnn.messages import Message, UserError

# Bytes so far, and bytes in all (0 when the server does not say).
Progress = Callable[[int, int], None]

TIMEOUT_SECONDS = (5, 15)  # to connect, and between two pieces


def mirrored(url: str) -> str:
    """The address with its host replaced by TEXTCNN_MIRROR, or put in place of its `{url}`."""
    mirror = os.environ.get("TEXTCNN_MIRROR", "").strip()
    if not mirror:
        return url
    if "{url}" in mirror:
        return mirror.replace("{url}", url)
    return mirror.rstrip("/") + urlsplit(url).path


def download(url: str, sha256: str | None, target: Path, progress: Progress | None = None) -> Path:
    """Fetch `url` to `target`, which appears only when whole. Proxy variables are honoured."""
    import pooch
    import requests

    downloader = pooch.HTTPDownloader(
        progressbar=_Bar(progress) if progress else False,
        chunk_size=1 << 16,
        timeout=TIMEOUT_SECONDS,
    )
    try:
        with paths.replacing(target) as temporary:
            downloader(mirrored(url), str(temporary), None)
            if sha256 and pooch.file_hash(str(temporary)) != sha256:
                raise _failure(url, target, Message("what arrived is not the expected file"))
    except requests.HTTPError as error:
        cause = Message(
            "the server answered {status}", status=getattr(error.response, "status_code", "")
        )
        raise _failure(url, target, cause) from error
    except (requests.RequestException, ValueError) as error:  # the latter: a proxy of no known kind
        raise _failure(url, target, Message("the connection failed or timed out")) from error
    except OSError as error:
        raise unwritable(target, error) from error
    return target


def unwritable(target: Path, error: OSError) -> UserError:
    return UserError(
        "{target} cannot be written: {cause}. Set TEXTCNN_DATA to a folder with room for it.",
        target=str(target),
        cause=error.strerror or str(error),
    )


def _failure(url: str, target: Path, cause: Message) -> UserError:
    return UserError(
        "The download of {name} failed: {cause}. {proxy} You can also set TEXTCNN_MIRROR, "
        "or get {url} another way and put it at {target}",
        name=target.name,
        cause=cause,
        proxy=proxy_advice(),
        url=url,
        target=str(target),
    )


class _Bar:
    """Takes the place of the tqdm bar that pooch expects."""

    def __init__(self, report: Progress) -> None:
        self.report, self.done, self.total = report, 0, 0

    def update(self, count: int) -> None:
        self.done += count
        self.report(min(self.done, self.total or self.done), self.total)

    def reset(self) -> None:
        """pooch calls this before it fills the bar at the end; ours never goes back."""

    def close(self) -> None:
        pass
