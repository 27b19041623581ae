"""How much input is accepted. Every limit is far above real use."""

from textcnn.messages import UserError

MAX_BYTES = 1_000_000_000  # of all the files together, packed or unpacked
MAX_PACKING = 200  # text packs to about a third; only a zip bomb packs 200-fold
FREE_UNPACKED_BYTES = 50_000_000  # below this, any packing is accepted
MAX_ROWS = 5_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = 200_000_000
MAX_CLASSES = 1_000


def lower_to(most_bytes: int) -> None:
    """For the rest of this process: a class's server has many users' inputs to hold."""
    global MAX_BYTES
    MAX_BYTES = min(MAX_BYTES, most_bytes)


def check_bytes(name: str, size: int) -> None:
    if size > MAX_BYTES:
        raise UserError(
            "{name} takes the input past the limit of {most} MB. Use a part of it.",
            name=name,
            most=MAX_BYTES // 10**6,
        )


def most_unpacked(packed: int) -> int:
    return min(MAX_BYTES, max(FREE_UNPACKED_BYTES, packed * MAX_PACKING))


def check_unpacked(name: str, packed: int, unpacked: int) -> None:
    if unpacked > most_unpacked(packed):
        raise UserError(
            "{name} unpacks to more than {most} MB, the limit for a file of its size. Use a part "
            "of it, or save it as CSV.",
            name=name,
            most=most_unpacked(packed) // 10**6,
        )


def check_shape(name: str, rows: int, columns: int = 1) -> None:
    if rows > MAX_ROWS:
        raise UserError(
            "{name} has more than {most:,} rows, the limit. Use a part of it.",
            name=name,
            most=MAX_ROWS,
        )
    if columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise UserError(
            "{name} is past the limit of {columns:,} columns or {cells:,} cells. Keep only the "
            "text and label columns.",
            name=name,
            columns=MAX_COLUMNS,
            cells=MAX_CELLS,
        )
