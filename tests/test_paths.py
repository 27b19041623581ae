import os
from pathlib import Path

import pytest

from textcnn import paths


def write(target, content):
    with paths.replacing(target) as temporary:
        temporary.write_bytes(content)


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    write(tmp_path / "file", b"old")
    with pytest.raises(ZeroDivisionError), paths.replacing(tmp_path / "file") as temporary:
        temporary.write_bytes(b"half")
        raise ZeroDivisionError
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [("file", b"old")]


@pytest.mark.parametrize("method", ["replace", "rename"])
def test_a_rename_waits_while_windows_says_the_file_is_open(tmp_path, monkeypatch, method):
    real, refusals = getattr(Path, method), iter(range(3))

    def as_on_windows(self, target):
        if next(refusals, None) is not None:
            raise PermissionError("in use by another process")
        return real(self, target)

    monkeypatch.setattr(paths, "PATIENCE_SECONDS", 60)
    monkeypatch.setattr(Path, method, as_on_windows)
    write(tmp_path / "folder" / "file", b"new")
    assert (tmp_path / "folder" / "file").read_bytes() == b"new"
    paths.remove(tmp_path / "folder")
    assert list(tmp_path.iterdir()) == list(refusals) == []


def test_a_lasting_refusal_is_raised(monkeypatch):
    def refuse():
        raise PermissionError

    monkeypatch.setattr(paths, "PATIENCE_SECONDS", 0.02)
    with pytest.raises(PermissionError):
        paths.patiently(refuse)


def test_a_quota_counts_everything_below_it_but_not_what_is_replaced(tmp_path):
    write(tmp_path / paths.QUOTA, b"250000")
    write(tmp_path / "a" / "b" / "one", bytes(100_000))
    write(tmp_path / "two", bytes(100_000))
    write(tmp_path / "two", bytes(140_000))
    with pytest.raises(paths.QuotaError):
        write(tmp_path / "a" / "three", bytes(100_000))
    assert paths.size(tmp_path) == 240_006


def test_only_old_temporary_files_are_swept(tmp_path):
    for name in (".old.tmp", ".new.tmp", "old"):
        (tmp_path / name).touch()
        if "old" in name:
            os.utime(tmp_path / name, (0, 0))
    paths.sweep(tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == {".new.tmp", "old"}


def test_a_file_is_on_the_disk_before_it_takes_its_name(tmp_path, monkeypatch):
    synced = {}
    monkeypatch.setattr(os, "fsync", lambda at: synced.update({os.fstat(at).st_ino: run.exists()}))
    with paths.replacing(run := tmp_path / "run") as temporary:
        (temporary / "data").mkdir(parents=True)
        (temporary / "data" / "rows").write_bytes(b"all of it")
    assert synced == {(run / "data" / "rows").stat().st_ino: False}


def test_a_command_replaces_only_what_it_wrote(tmp_path):
    for content in b"first", b"second":
        paths.write_claimed(tmp_path, {"results.csv": content})
    (tmp_path / "report.html").write_bytes(b"mine")
    with pytest.raises(paths.TakenError):
        paths.write_claimed(tmp_path, {"results.csv": b"third", "report.html": b""})
    assert (tmp_path / "results.csv").read_bytes() == b"second"
    (tmp_path / "results.csv").write_bytes(b"second, with my notes")
    with pytest.raises(paths.TakenError):
        paths.claim(tmp_path, ["results.csv"])
