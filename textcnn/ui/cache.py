"""The app's one way to keep what is slow to work out. What it keeps serves all users."""

import threading
from collections.abc import Callable, Hashable
from typing import Any

import cachetools
from cachetools.keys import hashkey


def cached[**P, R](
    most: float,
    key: Callable[..., Hashable] = hashkey,
    size: Callable[[Any], float] | None = None,
) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """A decorator that keeps the `most` results used last, by `key(*arguments)`.

    When a class opens the same page at once, one works and the others wait.
    """
    return cachetools.cached(cachetools.LRUCache(most, size), key, condition=threading.Condition())
