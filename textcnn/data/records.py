"""JSON Lines and JSON, in the shapes that programs and people write."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pyarrow as pa

from textcnn.data import column_names, limits, places
from textcnn.data.files import valid
from textcnn.data.table import TEXT, Heading, Table, find_header, make_table
from textcnn.messages import Message, UserError

# Numbers stay as they were typed, so that the labels 1 and 1.0 do.
_DECODER = json.JSONDecoder(
    parse_float=str, parse_int=str, parse_constant=lambda _: "", strict=False
)
_GAP = re.compile(r"(?:[\s,]++|//.*)*+")
_START = re.compile(r"""(?:\s++|//.*)*+(?:\{\s*"[^"\n]*"\s*:|\[\s*(?:[\[{]\s*")|\[\s*")""")
_OPENING = re.compile(rb'\s*\[\s*(\{\s*"[^"\n]*"\s*:|\[")')
_BROKEN = Message("It is not a valid JSON record.")

Record = tuple[int, Any, str]  # its line, its value, and the key under which its list stands


def is_json(text: str, suffix: str) -> bool:
    if suffix in (".json", ".jsonl", ".ndjson"):
        return True
    return suffix not in (".csv", ".tsv") and bool(_START.match(text))


def read_json(name: str, raw: bytes, heading: Heading) -> Table:
    # Count the rows without parsing them: one a line, or each opening as the first does.
    is_one_a_line = _is_one_a_line(raw[:1_000_000].decode(errors="ignore"))
    opening = None if is_one_a_line else _OPENING.match(raw)
    lines = raw.count(b"\n") + (not raw.endswith(b"\n"))
    limits.check_shape(name, raw.count(opening[1]) if opening else lines if is_one_a_line else 0)
    limits.check_shape(name, lines // 20)  # indented JSON has many lines to a row
    try:
        records = list(_line_records(raw.decode()) if is_one_a_line else _records(raw.decode()))
        limits.check_shape(name, len(records))
        return _table(name, records, heading)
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
    head = [line for line in text.split("\n", 50)[:50] if line.strip()]
    whole = sum(line[0] + line.rstrip()[-1] in ("{}", "[]") for line in head)
    return len(head) > 1 and whole >= len(head) / 2 and head[0].strip() not in ("[", "{")


def _line_records(text: str) -> Iterator[Record]:
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip() and not line.startswith("//"):
            try:
                yield number, _DECODER.decode(line.rstrip(" ,")), ""
            except json.JSONDecodeError:
                yield number, _BROKEN, ""


def _records(text: str) -> list[Record]:
    """The items of an array or a run of values, with their lines, or those of one big object."""
    position, line, counted = _skip(text, 0), 1, 0
    in_array = text.startswith("[", position)
    values = []
    position = _skip(text, position + in_array)
    while position < len(text) and not (in_array and text[position] == "]"):
        line, counted = line + text.count("\n", counted, position), position
        value, position = _DECODER.raw_decode(text, position)
        values.append((line, value, ""))
        position = _skip(text, position)
    if in_array and (position == len(text) or _skip(text, position + 1) < len(text)):
        raise json.JSONDecodeError("", text, position)
    if len(values) == 1 and not in_array and isinstance(values[0][1], dict):
        groups = _groups(values[0][1]).items()
        pairs = ((key, record) for key, records in groups for record in records)
        return [(number, record, key) for number, (key, record) in enumerate(pairs, 1)]
    if len({line for line, _, _ in values}) < len(values):  # several on one line
        return [(number, value, "") for number, (_, value, _) in enumerate(values, 1)]
    return values


def _skip(text: str, position: int) -> int:
    gap = _GAP.match(text, position)
    return gap.end() if gap else position


def _groups(whole: dict[str, Any]) -> dict[str, list[Any]]:
    """The records in one big object, by the key that they stand under: a split, or a class."""
    objects = {key: value for key, value in whole.items() if isinstance(value, dict)}
    nested = {
        key: value
        for key, value in whole.items()
        if isinstance(value, list) and value and isinstance(value[0], dict | list)
    }
    if "columns" in whole or _is_task(whole) or _is_by_column(whole):
        return {"": _unwrap(whole)}
    if nested or any(map(places.named_in, objects)):
        return nested | {
            key: _unwrap(each) for key, each in objects.items() if places.named_in(key)
        }
    inner = [
        each for each in objects.values() if any(isinstance(v, list | dict) for v in each.values())
    ]
    if len(inner) == 1 and not any(column_names.text_rank(key) > 0 for key in whole):
        return _groups(inner[0])
    return {"": _unwrap(whole)}


def _is_by_column(whole: dict[str, Any]) -> bool:
    sizes = {len(value) if isinstance(value, list) else -1 for value in whole.values()}
    has_text = any(column_names.text_rank(key) > 0 for key in whole)
    return has_text and len(sizes) == 1 < len(whole) and sizes != {-1}


def _unwrap(whole: dict[str, Any]) -> list[Any]:
    lists = {key: value for key, value in whole.items() if isinstance(value, list) and value}
    has_text = any(column_names.text_rank(key) > 0 for key in whole)
    if "columns" in lists and "data" in lists:
        rows = [row for row in lists["data"] if isinstance(row, list)]
        return [dict(zip(map(cell, lists["columns"]), row, strict=False)) for row in rows]
    if _is_by_column(whole):
        return [dict(zip(whole, row, strict=True)) for row in zip(*whole.values(), strict=True)]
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


def _is_task(record: dict[str, Any]) -> bool:
    annotations = record.get("annotations", record.get("completions"))
    return isinstance(annotations, list) and isinstance(record.get("data"), dict)


def _from_label_studio(task: dict[str, Any]) -> dict[str, Any] | Message:
    """The task's data, with a column for each question that was answered by a choice."""
    done = [
        each
        for each in _objects(task.get("annotations", task.get("completions")))
        if not each.get("was_cancelled")
    ]
    verdicts = [
        {
            cell(result.get("from_name")): sorted(map(cell, chosen))
            for result in _objects(annotation.get("result"))
            for value in _objects([result.get("value")])
            if isinstance(chosen := value.get("choices"), list)
        }
        for annotation in [each for each in done if each.get("ground_truth")] or done
    ]
    verdicts = list(filter(None, verdicts))
    if any(each != verdicts[0] for each in verdicts):
        return Message("Its annotators disagree.")
    return {"id": task.get("id"), **task["data"], **(verdicts[0] if verdicts else {})}


def _objects(value: Any) -> list[dict[str, Any]]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def _flat(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, dict) and list(value) != ["choices"]:
            yield from _flat(value, f"{prefix}{key}.")
        elif key == "annotations" and isinstance(value, list) and "label" not in record:
            yield "label", [each.get("label") for each in _objects(value)] or value  # doccano's
        else:
            yield prefix + key, value


def _table(name: str, records: list[Record], heading: Heading) -> Table:
    columns: dict[str, list[str]] = {}
    faults = {}
    keyed = any(isinstance(record, dict) for _, record, _ in records)
    for row, (line, record, _) in enumerate(records):
        if isinstance(record, dict) and "data" in record and _is_task(record):
            record = _from_label_studio(record)
        if isinstance(record, Message) or keyed != isinstance(record, dict):
            faults[line] = record if isinstance(record, Message) else _BROKEN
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
    lines = [line for line, _, _ in records]
    table = make_table(
        name, list(columns.values()), lines, list(map(valid, columns)) if keyed else (), faults
    )
    if not keyed:
        is_bare = len(columns) == 1 and heading.header is None
        table = find_header(table, replace(heading, header=False) if is_bare else heading)
    if len(keys := {key for _, _, key in records}) > 1:
        title = "split" if any(map(places.named_in, keys)) else "key"
        cells = pa.array([valid(records[line - 1][2]) for line in table.lines.tolist()], TEXT)
        table = table.renamed({}, dropped=[title])
        table = replace(table, cells=table.cells.append_column(title, cells))
    return replace(table, facts=("JSON",))
