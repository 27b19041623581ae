"""Results go to standard output, and progress to standard error."""

import json
import sys
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

from textcnn.display import note, printable
from textcnn.runs.storage import storage_advice

__all__ = ["note", "plain_words", "print_json", "print_table", "printable"]


def print_json(value: Any) -> None:
    # JSON is UTF-8 whatever the terminal's encoding is.
    sys.stdout.buffer.write(json.dumps(value, ensure_ascii=False).encode(errors="replace") + b"\n")


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich.cells import cell_len

    table = [list(map(printable, row)) for row in (header, *rows)]
    widths = [max(map(cell_len, {row[at] for row in table})) for at in range(len(header) - 1)]

    @cache
    def padded(cell: str, width: int) -> str:
        return cell + " " * (width - cell_len(cell))

    print("\n".join("  ".join([*map(padded, cells, widths), last]) for *cells, last in table))


def plain_words(error: Exception) -> str:
    """Without Python's "[Errno 13]"."""
    if advice := storage_advice(error):
        return str(advice)
    if isinstance(error, OSError) and error.strerror:
        path = error.filename2 or error.filename
        return f"{path}: {error.strerror}." if path else f"{error.strerror}."
    return str(error)
