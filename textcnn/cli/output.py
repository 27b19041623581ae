"""Results go to standard output, and progress to standard error."""

import json
import sys
from collections.abc import Iterable, Sequence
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
    widths = [max(cell_len(row[at]) for row in table) for at in range(len(header) - 1)]
    for *cells, last in table:
        padded = (c + " " * (width - cell_len(c)) for c, width in zip(cells, widths, strict=True))
        print(*padded, last, sep="  ")


def plain_words(error: Exception) -> str:
    """Without Python's "[Errno 13]"."""
    if advice := storage_advice(error):
        return str(advice)
    if isinstance(error, OSError) and error.strerror:
        path = error.filename2 or error.filename
        return f"{path}: {error.strerror}." if path else f"{error.strerror}."
    return str(error)
