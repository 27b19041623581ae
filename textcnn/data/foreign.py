"""Opens a stored data set that a stranger made. Parquet can unpack to any size, like a zip."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from textcnn.data import limits
from textcnn.data.dataset import Dataset, Split

_TYPES = {"split": np.int8, "ids": np.int64, "file_index": np.int32, "lines": np.int64}
_ENCODINGS = {"PLAIN", "RLE", "RLE_DICTIONARY"}  # as `Dataset.save` writes


def load_foreign(folder: Path) -> Dataset:
    """Raises ValueError unless it is sound. The messages in it are left behind."""
    for path in folder.glob("*.parquet"):
        if not _is_modest(path):
            raise ValueError(f"{path.name} is too large, or not as this program writes it")
    dataset = Dataset.load(folder)
    if not _is_sound(dataset):
        raise ValueError("the parts of the data set do not fit together")
    return replace(dataset, skipped=(), decisions=())


def _is_modest(path: Path) -> bool:
    room = limits.most_unpacked(path.stat().st_size)
    with pq.ParquetFile(path) as file:
        facts, fields = file.metadata, list(file.schema_arrow)
    if facts.num_rows > limits.MAX_ROWS or facts.num_columns > limits.MAX_COLUMNS:
        return False
    groups = map(facts.row_group, range(facts.num_row_groups))
    chunks = [group.column(at) for group in groups for at in range(group.num_columns)]
    if (
        sum(chunk.num_values for chunk in chunks) > limits.MAX_CELLS
        or sum(chunk.total_uncompressed_size for chunk in chunks) > room
        or any(each.compression != "SNAPPY" or set(each.encodings) - _ENCODINGS for each in chunks)
    ):
        return False
    texts = [field.name for field in fields if _is_text(field.type)]
    if len(texts) != sum(column.physical_type.endswith("ARRAY") for column in facts.schema):
        return False  # bytes that the count below would miss
    # One long text can be stored once and stand in every row, so measure before spelling it out.
    with pq.ParquetFile(path, read_dictionary=texts) as file:
        for column in file.read(texts).columns:
            for chunk in column.chunks:
                room -= pc.sum(pc.binary_length(chunk.dictionary).take(chunk.indices)).as_py() or 0
    return room >= 0


def _is_text(kind: pa.DataType) -> bool:
    return bool(pa.types.is_string(kind) or pa.types.is_large_string(kind))


def _is_sound(dataset: Dataset) -> bool:
    rows, cells = len(dataset), dataset.columns
    named = (*dataset.text_columns, *dataset.label_columns)
    if cells is not None:
        cells.validate(full=True)
        if len(cells) != rows or len(set(cells.column_names)) != cells.num_columns:
            return False
        if not all(_is_text(column.type) and not column.null_count for column in cells.columns):
            return False
        if not set(named) <= set(cells.column_names):
            return False
    return bool(
        all(
            isinstance(text, str) for text in (dataset.name, *dataset.files, *named, *dataset.texts)
        )
        and all(getattr(dataset, name).dtype == kind for name, kind in _TYPES.items())
        and np.isin(dataset.split, list(Split)).all()
        and np.isin(dataset.file_index, range(len(dataset.files))).all()
        and len(np.unique(dataset.ids)) == rows
        and dataset.ids.min() >= 0
        and dataset.ids.max() < limits.MAX_ROWS
    )
