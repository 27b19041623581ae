"""Downloads that go on while their page reruns or is closed, one for each name."""

import threading

from textcnn.messages import Message, UserError
from textcnn.vectors import catalogue

_LOCK = threading.Lock()
_DOWNLOADS: dict[str, "Download"] = {}


class Download(threading.Thread):
    def __init__(self, name: str) -> None:
        super().__init__(name=name, daemon=True)
        self.done = 0  # bytes
        self.error: Message | None = None

    def run(self) -> None:
        try:
            catalogue.obtain(self.name, self._report)
        except UserError as error:
            self.error = error.message

    def _report(self, done: int, total: int) -> None:
        self.done = done


def start(name: str) -> None:
    with _LOCK:
        if name not in _DOWNLOADS or not _DOWNLOADS[name].is_alive():
            _DOWNLOADS[name] = Download(name)
            _DOWNLOADS[name].start()


def latest(name: str) -> Download | None:
    with _LOCK:
        return _DOWNLOADS.get(name)
