"""Shares out work between this process and helper processes, one core each."""

import signal
import threading
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from queue import SimpleQueue

from loky import ProcessPoolExecutor

from textcnn.training import capacity
from textcnn.workspace.processes import ONE_CORE

_SECONDS_ALONE = 0.5  # work that ends this soon would only be slowed by starting helpers
_SECONDS_IDLE = 10  # so that a helper does not outlive a parent that was killed
# loky would take the memory of a first run for a leak, and start the helper again.
_SETTINGS = ONE_CORE | {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e15"}


def helper_pool(processes: int) -> ProcessPoolExecutor:
    # Ctrl+C is this process's to handle.
    deaf = {"initializer": signal.signal, "initargs": (signal.SIGINT, signal.SIG_IGN)}
    return ProcessPoolExecutor(processes, timeout=_SECONDS_IDLE, env=_SETTINGS, **deaf)


class Helpers[Item, Result]:
    """A helper takes no item until it is ready, so nothing waits for its start.

    It takes none at all unless `outlook` gives the same there as here.
    """

    def __init__(
        self, work: Callable[[Item], Result], items: Iterator[Item], outlook: Callable[[], object]
    ) -> None:
        self._work, self._items, self._outlook = work, items, outlook
        self._lock, self._closed = threading.Lock(), threading.Event()
        self._processes: list[ProcessPoolExecutor] = []
        self._returned: SimpleQueue[tuple[Item, Result | None]] = SimpleQueue()
        self._taken = 0

    def results(self, helpers: int) -> Generator[tuple[Item, Result], None, None]:
        """In the order in which they end. Closing this ends the helpers, whatever they do."""
        expected = self._outlook() if helpers > 0 else None
        for number in range(helpers):
            threading.Thread(target=self._help, args=(number, expected), daemon=True).start()
        try:
            given = 0
            while True:
                if self._returned.empty() and (own := self._take()) is not None:
                    self._returned.put((own, self._work(own)))
                if given == self._taken:
                    return
                item, result = self._returned.get()
                # What a helper failed at is done here, where an error reaches the caller.
                yield item, self._work(item) if result is None else result
                given += 1
        finally:
            with self._lock:
                self._closed.set()
            for process in self._processes:
                process.shutdown(kill_workers=True)

    def _take(self) -> Item | None:
        with self._lock:
            item = None if self._closed.is_set() else next(self._items, None)
            self._taken += item is not None
            return item

    def _help(self, number: int, expected: object) -> None:
        self._closed.wait(_SECONDS_ALONE)
        with suppress(Exception):
            with self._lock:
                if self._closed.is_set() or number >= capacity.further_runs():
                    return
                self._processes.append(process := helper_pool(1))
                found = process.submit(self._outlook)
            agrees = found.result() == expected
            while agrees and capacity.further_runs() and (item := self._take()) is not None:
                result = None
                try:
                    result = process.submit(self._work, item).result()
                finally:
                    self._returned.put((item, result))
