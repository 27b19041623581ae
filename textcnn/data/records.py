"""JSON Lines and JSON, in the shapes that programs and people write."""

import json
import re
from collections.abc import Iterator
from typing import Any

from textcnn.data import column_names, limits
from textcnn.data.files import valid
from textcnn.data.table import Table, find_header, make_table
from textcnn.messages import Message, UserError

# Numbers stay as they were typed, so that the labels 1 and 1.0 do.
_DECODER = json.JSONDecoder(
    parse_float=str, parse_int=str, parse_constant=lambda _: "", strict=False
)
_GAP = re.compile(r"(?:[\s,]++|//.*)*+")
_START = re.compile(r"""(?:\s++|//.*)*+(?:\{\s*"[^"\n]*"\s*:|\[\s*(?:[\[{]\s*")|\[\s*")""")
_BROKEN = object()


def is_json(text: str, suffix: str) -> bool:
    if suffix in (".json", ".jsonl", ".ndjson"):
        return True
    return suffix not in (".csv", ".tsv") and bool(_START.match(text))


def read_json(name: str, text: str, header: bool | None) -> Table:
    limits.check_shape(name, text.count("\n") // 20)  # indented JSON has many lines to a row
    try:
        records = list(_line_records(text) if _is_one_a_line(text) else _records(text))
        limits.check_shape(name, len(records))
        return _table(name, records, header)
    except json.JSONDecodeError as error:
        raise UserError(
            "{name} is not valid JSON at line {line}, character {column}. Mend it there.",
            name=name,
            line=error.lineno,
            column=error.colno,
        ) from error
    except RecursionError as error:
        raise UserError(
            "{name} is nested too deeply. Save it with one flat record a line.", name=name
        ) from error


def cell(value: Any) -> str:
    if value is None:
        return ""
    return valid(
        value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
    )


def _is_one_a_line(text: str) -> bool:
    head = [line for line in text[:1_000_000].split("\n", 50)[:50] if line.strip()]
    whole = sum(line[0] + line.rstrip()[-1] in ("{}", "[]") for line in head)
    return len(head) > 1 and whole >= len(head) / 2 and head[0].strip() not in ("[", "{")


def _line_records(text: str) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip() and not line.startswith("//"):
            try:
                yield number, _DECODER.decode(line.rstrip(" ,"))
            except json.JSONDecodeError:
                yield number, _BROKEN


def _records(text: str) -> Iterator[tuple[int, Any]]:
    """The items of an array or a run of values, with their lines, or those of one big object."""
    position, line, counted = _skip(text, 0), 1, 0
    in_array = text.startswith("[", position)
    values = []
    position = _skip(text, position + in_array)
    while position < len(text) and not (in_array and text[position] == "]"):
        line, counted = line + text.count("\n", counted, position), position
        value, position = _DECODER.raw_decode(text, position)
        values.append((line, value))
        position = _skip(text, position)
    if in_array and (position == len(text) or _skip(text, position + 1) < len(text)):
        raise json.JSONDecodeError("", text, position)
    if len(values) == 1 and not in_array and isinstance(values[0][1], dict):
        return enumerate(_unwrap(values[0][1]), 1)
    return iter(values)


def _skip(text: str, position: int) -> int:
    gap = _GAP.match(text, position)
    return gap.end() if gap else position


def _unwrap(whole: dict[str, Any]) -> list[Any]:
    lists = {key: value for key, value in whole.items() if isinstance(value, list) and value}
    nested = [value for value in lists.values() if isinstance(value[0], dict | list)]
    has_text = any(column_names.text_rank(key) > 0 for key in whole)
    if "columns" in lists and "data" in lists:
        rows = [row for row in lists["data"] if isinstance(row, list)]
        return [dict(zip(map(cell, lists["columns"]), row, strict=False)) for row in rows]
    if (
        has_text
        and len(lists) == len(whole)
        and len(set(map(len, lists.values()))) == 1 < len(whole)
    ):
        return [dict(zip(whole, row, strict=True)) for row in zip(*lists.values(), strict=True)]
    if nested:
        return [record for records in nested for record in records]
    if whole and all(isinstance(value, dict) for value in whole.values()):
        if not has_text:
            return list(whole.values())
        keys = dict.fromkeys(key for column in whole.values() for key in column)  # as pandas writes
        return [{name: column.get(key) for name, column in whole.items()} for key in keys]
    if len(lists) == len(whole) > 1:
        return [{"text": text, "label": label} for label, texts in lists.items() for text in texts]
    if len(lists) == len(whole) == 1:
        return next(iter(lists.values()))
    return [whole]


def _flat(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _table(name: str, records: list[tuple[int, Any]], header: bool | None) -> Table:
    columns: dict[str, list[str]] = {}
    faults = {}
    keyed = any(isinstance(record, dict) for _, record in records)
    for row, (line, record) in enumerate(records):
        if record is _BROKEN or keyed != isinstance(record, dict):
            faults[line] = Message("It is not a valid JSON record.")
            continue
        if keyed:
            items = _flat(record)
        else:
            items = enumerate(record) if isinstance(record, list) else [(0, record)]  # type: ignore[assignment]
        for key, value in items:
            if key not in columns:
                limits.check_shape(name, len(records), len(columns) + 1)
                columns[key] = [""] * len(records)
            columns[key][row] = cell(value)
    lines = [line for line, _ in records]
    if not keyed:
        return find_header(make_table(name, list(columns.values()), lines, faults=faults), header)
    return make_table(name, list(columns.values()), lines, list(map(valid, columns)), faults)
