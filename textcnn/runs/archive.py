"""A run as a zip, which unzips to a run folder. A zip that is brought in is not trusted."""

import io
import json
import zipfile
import zlib
from dataclasses import replace
from pathlib import Path, PurePosixPath, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import Any

from textcnn.config import RunConfig
from textcnn.data import limits
from textcnn.messages import UserError
from textcnn.paths import replacing
from textcnn.runs import recording, vetting
from textcnn.runs.records import Info
from textcnn.runs.run import DECISIONS, EVENTS, FORMAT, INFO, MODEL, OWN_DATA, STATUS, UNSURE, Run
from textcnn.runs.weights import SPARE, START, WORDS
from textcnn.vectors.uploads import path_of

_MB = 10**6
# The only names that are ever packed or unpacked, each with the most bytes that it may have.
RUN_FILES = {
    INFO: 20 * _MB, STATUS: _MB, EVENTS: 20 * _MB, WORDS: 100 * _MB, UNSURE: 100,
    recording.RECORDING: recording.MOST_BYTES,
    **dict.fromkeys((MODEL, SPARE, START, DECISIONS), limits.MAX_BYTES),
}  # fmt: skip
TEXT_FILES = {
    f"{OWN_DATA}/dataset.json": 100 * _MB,
    f"{OWN_DATA}/rows.parquet": limits.MAX_BYTES,
    f"{OWN_DATA}/columns.parquet": limits.MAX_BYTES,  # only in zips of earlier formats
}
_NEEDED = (INFO, STATUS, WORDS, MODEL, START)
_NAMING_FILES = ("vectors", "unlabelled", "teacher")
_MOST_MEMBERS = 1000
# What zipfile raises on a broken or encrypted archive.
_BROKEN_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OverflowError)


def export_run(run: Run, *, with_texts: bool = False) -> bytes:
    """The vocabulary is always in it; the labelled texts only if asked."""
    info = run.info
    if not run.has_model:
        raise UserError('"{run}" has no trained model.', run=info.name)
    files = {name: run.folder / name for name in RUN_FILES if name != INFO}
    facts = replace(shareable_info(run), config=_without_folders(info.config)).to_json()

    packed = io.BytesIO()
    with (
        TemporaryDirectory() as scratch,
        zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive,
    ):
        if with_texts:
            run.stored_dataset().shareable().save(Path(scratch, OWN_DATA))
            files |= {name: Path(scratch, name) for name in TEXT_FILES}
        else:
            del files[recording.RECORDING]  # its phrases are pieces of the texts
        archive.writestr(INFO, json.dumps({"format": FORMAT} | facts, ensure_ascii=False))
        for name, path in files.items():
            if path.is_file():
                # Weights and Parquet hardly shrink, and trying is slow.
                is_text = path.suffix.startswith(".json")
                archive.write(path, name, None if is_text else zipfile.ZIP_STORED)
    return packed.getvalue()


def shareable_info(run: Run) -> Info:
    """For a copy of the run that leaves, with or without the shareable copy of its data set."""
    info, (text, label) = run.info, run.columns
    return replace(info, dataset=info.fingerprint, text_columns=text, label_columns=label)


def _without_folders(config: RunConfig) -> RunConfig:
    """A path can hold the user's name, and means nothing on another computer."""

    def shortened(setting: str) -> str:
        windows = PureWindowsPath(setting)  # reads both kinds of slash
        is_path = windows.anchor or path_of(setting).exists() or len(windows.parts) > 2
        return windows.name if is_path else setting

    changes: dict[str, Any] = {name: shortened(getattr(config, name)) for name in _NAMING_FILES}
    return replace(config, **changes)


def import_run(name: str, content: bytes, folder: Path) -> Run:
    """Unpack the zip called `name` as the new `folder`, which appears only if all checks pass."""
    limits.check_bytes(name, len(content))
    with replacing(folder) as temporary:
        try:
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                members = _members(name, archive)
                _check_sizes(name, members, len(content))
                for member, entry in members.items():
                    _unpack(archive, entry, temporary / member)
        except _BROKEN_ZIP as error:
            raise UserError(
                "{name} is not a zip, or is damaged or encrypted. Download the run again.",
                name=name,
            ) from error
        vetting.vet(Run(temporary), name)
    return Run(folder)


def _members(name: str, archive: zipfile.ZipFile) -> dict[str, zipfile.ZipInfo]:
    """The known files, also when the unzipped folder was zipped again. Others are ignored."""
    entries = {entry.filename: entry for entry in archive.infolist()}
    roots = [path.removesuffix(INFO) for path in entries if PurePosixPath(path).name == INFO]
    if len(roots) != 1 or len(entries) > _MOST_MEMBERS:
        raise UserError(
            "{name} does not hold exactly one run. Choose a zip that was downloaded from a run on "
            "the Train page.",
            name=name,
        )
    paths = {member: roots[0] + member for member in RUN_FILES | TEXT_FILES}
    members = {member: entries[path] for member, path in paths.items() if path in entries}
    for member in _NEEDED:
        if member not in members:
            raise UserError("{name} lacks {file}. Download the run again.", name=name, file=member)
    return members


def _check_sizes(name: str, members: dict[str, zipfile.ZipInfo], packed: int) -> None:
    room = limits.most_unpacked(packed)
    for member, entry in members.items():
        most = min((RUN_FILES | TEXT_FILES)[member], room)
        if entry.file_size > most:
            raise UserError(
                "In {name}, {file} unpacks to {size} bytes, past the limit of {most}. Download "
                "the run again, without its texts if they are very large.",
                name=name,
                file=member,
                size=f"{entry.file_size:,}",
                most=f"{most:,}",
            )
        room -= entry.file_size


def _unpack(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, target: Path) -> None:
    # zipfile bounds what one read unpacks for these two methods only.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise zipfile.BadZipFile("an unusual compression")
    target.parent.mkdir(parents=True, exist_ok=True)
    with archive.open(entry) as source, target.open("wb") as file:
        # Never past the size that was checked, whatever the stream really holds.
        while piece := source.read(min(_MB, entry.file_size - file.tell())):
            file.write(piece)
        if file.tell() != entry.file_size or source.read(1):
            raise zipfile.BadZipFile("a wrong size")
