"""A pandas DataFrame as a Parquet file in memory, so that it is read like any other file."""

import io
from collections.abc import Iterable
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from textcnn.data.binary import as_text
from textcnn.data.options import Upload
from textcnn.data.records import cell
from textcnn.data.table import TEXT
from textcnn.messages import UserError


def is_frame(value: object) -> bool:
    return hasattr(value, "columns") and hasattr(value, "iloc")


def as_upload(frame: Any, name: str = "DataFrame") -> Upload:
    names = [str(column) for column in frame.columns]
    return _upload(name, names, [frame.iloc[:, at] for at in range(len(names))])


def labelled(texts: Iterable[Any], labels: Iterable[Any]) -> Upload:
    """A label may be a list of labels, or missing."""
    both = list(texts), list(labels)
    if len(both[0]) != len(both[1]):
        raise UserError(
            "There are {texts:,} texts but {labels:,} labels. Give one label for each text.",
            texts=len(both[0]),
            labels=len(both[1]),
        )
    return _upload("texts", ["text", "label"], both)


def _upload(name: str, names: list[str], columns: Iterable[Any]) -> Upload:
    import pyarrow.parquet as pq

    file = io.BytesIO()
    pq.write_table(pa.table(list(map(_cells, columns)), names=names), file, compression="none")
    return Upload(name, file.getvalue())


def _cells(values: Any) -> pa.Array:
    """Whole numbers that NaN has turned into floats are whole again, and NaN is empty."""
    try:
        column = pa.chunked_array([pa.array(values, from_pandas=True)])
    except (pa.ArrowException, TypeError, ValueError, OverflowError):  # of mixed types
        return pa.array(list(map(_cell, values)), TEXT)
    text = as_text(column)
    return pc.utf8_capitalize(text) if pa.types.is_boolean(column.type) else text


def _cell(value: Any) -> str:
    import pandas as pd

    if pd.api.types.is_list_like(value):
        return cell(list(value))
    return "" if pd.isna(value) else cell(str(value))
