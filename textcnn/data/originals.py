"""The owner's own CSV or XLSX file with its labels edited, and nothing else touched.

Only the edited cells are rewritten. A library that loads and saves a workbook would lose its
charts, its pictures and the results of its formulas.
"""

import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from html import escape
from itertools import pairwise
from xml.etree import ElementTree

from textcnn.data import export
from textcnn.data.dataset import Dataset, Original

_ROW = re.compile(r"(<((?:\w+:)?)row\b[^>]*?)(?:/>|>(.*?)</\2row>)", re.DOTALL)
_CELL = re.compile(r"<((?:\w+:)?)c\b[^>]*?(?:/>|>.*?</\1c>)", re.DOTALL)
_MERGED = re.compile(r'mergeCell ref="([A-Z]+)(\d+):([A-Z]+)(\d+)"')
_SHARED_FORMULA = re.compile(r"<(?:\w+:)?f\b[^>]* ref=")
_CALCULATION_ORDER = re.compile(rb"<[^<>]*calcChain[^<>]*>")
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")


class _EntangledError(Exception):
    """Other cells depend on the one to edit: it is merged with them, or holds their formula."""


def edited_file(dataset: Dataset, number: int) -> bytes | None:
    """One of `dataset.originals`; None if that cannot be done without changing other cells."""
    original = dataset.originals[number]
    if original.sheet:
        try:
            return _edited_workbook(original)
        except _EntangledError:
            return None
    parts = dataset, dataset.unlabelled
    starts = {line for part in parts for line in part.lines[part.file_index == number].tolist()}
    starts |= {row.line for row in dataset.skipped if row.file == dataset.files[number]}
    return _edited_text(original, sorted(starts | {1, *original.edits}))


def _edited_text(original: Original, starts: list[int]) -> bytes:
    """`starts` are the lines on which rows begin, so that a stray quote harms no other row."""
    encoding, separator = original.encoding, original.separator
    text = original.content.decode(encoding, "surrogateescape")  # a damaged row stays as it is
    mark = "\ufeff" * text.startswith("\ufeff")
    ending = "\r" if text.count("\r") - text.count("\r\n") >= max(text.count("\n"), 1) else "\n"
    lines = re.split(r"(?<=\n)|(?<=\r)(?!\n)" if ending == "\r" else r"(?<=\n)", text[len(mark) :])
    cell = re.compile(rf'( *+"(?:[^"]++|"")*+" *+|.*?)({re.escape(separator)}|\r\n|{ending}|\Z)')

    rows, was_guarded = [], export.is_marked(original.content)
    for start, stop in pairwise([*starts, len(lines) + 1]):
        found = list(_rows("".join(lines[start - 1 : stop - 1]), cell, separator))
        if start in original.edits:
            if (changes := original.edits[start]) is None:
                del found[0]
            else:
                for place, (old, new) in zip(original.label_places, changes, strict=True):
                    label = export.guarded(new) if was_guarded else new
                    if new != old:
                        _set_label(found[0][0], place, old, _quoted(label, separator))
        rows += found

    if not (was_guarded or any(export.is_formula(_unquoted(c)) for row, _ in rows for c in row)):
        written = mark + "".join(separator.join(cells) + end for cells, end in rows)
        try:
            return written.encode(encoding, "surrogateescape")
        except UnicodeEncodeError:  # a class's new name
            return written.encode("utf-8-sig", "replace")
    guard = str if was_guarded else _guarded
    written = "".join(f"{separator.join(map(guard, cells))}\r\n" for cells, _end in rows)
    return export.marked(written.encode("utf-8-sig", "replace"))


def _rows(text: str, cell: re.Pattern[str], separator: str) -> Iterator[tuple[list[str], str]]:
    """Each row's cells as they are written, quotes and all, and its line end."""
    cells: list[str] = []
    for content, end in cell.findall(text):
        cells.append(content)
        if end != separator and (end or cells != [""]):
            yield cells, end
            cells = []


def _set_label(cells: list[str], place: int, old: str, new: str) -> None:
    cells += [""] * (place + 1 - len(cells))
    # A text that was typed without its quotes pushes the label further on.
    later = (at for at in range(place, len(cells)) if _unquoted(cells[at]).strip() == old)
    cells[next(later, place)] = new


def _unquoted(cell: str) -> str:
    bare = cell.strip(" ")
    return bare[1:-1].replace('""', '"') if len(bare) > 1 and bare[0] == bare[-1] == '"' else cell


def _quoted(text: str, separator: str) -> str:
    is_plain = not any(mark in text for mark in (separator, '"', "\n", "\r"))
    return text if is_plain else '"' + text.replace('"', '""') + '"'


def _guarded(cell: str) -> str:
    text = _unquoted(cell)
    if export.guarded(text) == text:
        return cell
    return f"'{cell}" if text == cell else cell.replace('"', "\"'", 1)


def _edited_workbook(original: Original) -> bytes:
    result = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(original.content)) as book,
        zipfile.ZipFile(result, "w", zipfile.ZIP_DEFLATED) as copy,
    ):
        sheet = _sheet_part(book, original.sheet)
        # Excel works the order of calculation out again, and must, if a formula was replaced.
        for name in (name for name in book.namelist() if "calcChain" not in name):
            content = book.read(name)
            if name == sheet:
                content = _edited_sheet(content.decode(), original).encode()
            elif name in ("[Content_Types].xml", "xl/_rels/workbook.xml.rels"):
                content = _CALCULATION_ORDER.sub(b"", content)
            elif name == "xl/workbook.xml" and b"fullCalcOnLoad" not in content:
                content = content.replace(b"<calcPr", b'<calcPr fullCalcOnLoad="1"')
            copy.writestr(name, content)
    return result.getvalue()


def _sheet_part(book: zipfile.ZipFile, name: str) -> str:
    sheets = ElementTree.fromstring(book.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    facts = next(each.attrib for each in sheets if each.get("name") == name)
    link = next(value for key, value in facts.items() if key.endswith("}id"))
    links = ElementTree.fromstring(book.read("xl/_rels/workbook.xml.rels"))
    target = next(each.attrib["Target"] for each in links if each.get("Id") == link)
    return target[1:] if target.startswith("/") else f"xl/{target}"


def _edited_sheet(sheet: str, original: Original) -> str:
    """An excluded row is emptied and keeps its place, so that formulas still point aright."""
    for left, top, right, bottom in _MERGED.findall(sheet):
        spans = any(_place(left) <= at <= _place(right) for at in original.label_places)
        if spans and any(int(top) <= line <= int(bottom) for line in original.edits):
            raise _EntangledError
    line = 0

    def edited(row: re.Match[str]) -> str:
        nonlocal line
        opening, prefix, inside = row.groups("")
        line = int(_attribute(opening, "r") or line + 1)
        if line not in original.edits:
            return row[0]
        cells, place = {}, -1
        for cell in _CELL.finditer(inside):
            name = _attribute(cell[0], "r")
            place = _place(name) if name else place + 1
            cells[place] = cell[0]
        changes = original.edits[line]
        for place, label in _labels(original, changes) if changes else dict.fromkeys(cells).items():
            old = cells.get(place, "")
            if _SHARED_FORMULA.search(old):
                raise _EntangledError
            cells[place] = _cell(prefix, f"{_letters(place)}{line}", old, label or "")
        opening = re.sub(r' spans="[^"]*"', "", opening)
        return f"{opening}>{''.join(cells[at] for at in sorted(cells))}</{prefix}row>"

    return _ROW.sub(edited, sheet)


def _labels(original: Original, changes: Sequence[Sequence[str]]) -> Iterator[tuple[int, str]]:
    pairs = zip(original.label_places, changes, strict=True)
    return ((place, new) for place, (old, new) in pairs if new != old)


def _cell(prefix: str, name: str, old: str, text: str) -> str:
    """In the old cell's style. A number or TRUE stays one, unless the old cell held text."""
    kind, was_text = "inlineStr", _attribute(old, "t") in ("s", "str", "inlineStr")
    shown = escape(_NOT_XML.sub("", text))
    value = f'<{prefix}is><{prefix}t xml:space="preserve">{shown}</{prefix}t></{prefix}is>'
    if not text:
        kind, value = "n", ""
    elif text in ("TRUE", "FALSE") and not was_text:
        kind, value = "b", f"<{prefix}v>{int(text == 'TRUE')}</{prefix}v>"
    elif export.NUMBER.fullmatch(text) and not was_text:
        kind, value = "n", f"<{prefix}v>{text}</{prefix}v>"
    style = _attribute(old, "s") or 0
    return f'<{prefix}c r="{name}" s="{style}" t="{kind}">{value}</{prefix}c>'


def _attribute(element: str, name: str) -> str:
    found = re.match(rf"""<[^>]*?\s{name}=["']([^"']*)""", element)
    return found[1] if found else ""


def _place(name: str) -> int:
    """Column A is 0."""
    letters = name.rstrip("0123456789")
    return sum((ord(letter) - 64) * 26**at for at, letter in enumerate(reversed(letters))) - 1


def _letters(place: int) -> str:
    from xlsxwriter.utility import xl_col_to_name

    return str(xl_col_to_name(place))
