import errno
import json
import shutil
import subprocess
from itertools import count
from pathlib import Path

import pytest

from tests.homes import new_student, submit, work
from textcnn import paths
from textcnn.classifier import Classifier
from textcnn.messages import UserError
from textcnn.runs.records import State
from textcnn.runs.run import EVENTS, INFO, MODEL, QUEUED, STATUS
from textcnn.workspace import queue, worker
from textcnn.workspace.workspace import Workspace


@pytest.fixture
def workspace(idle_home):
    return Workspace.default()


def test_a_double_click_starts_one_run_and_names_stay_apart(workspace, reviews):
    first = submit(workspace, reviews, "run")
    assert submit(workspace, reviews, "run") == first
    second = submit(workspace, reviews, "run", seed=1)
    assert work(workspace.home) == ["run", "run (2)"]
    assert workspace.runs() == [second, first]
    assert {run.status.state for run in workspace.runs()} == {State.FINISHED}


def test_a_waiting_run_that_is_stopped_never_trains(workspace, reviews):
    run = submit(workspace, reviews)
    workspace.stop(run)
    assert (work(workspace.home), run.status.state) == ([], State.STOPPED)
    assert queue.position(workspace.home, workspace.restart(run)) == 1


def test_a_data_set_outlives_its_runs(workspace, reviews):
    run = submit(workspace, reviews, "mine")
    with pytest.raises(UserError, match='"mine" uses this data set'):
        workspace.delete_dataset(reviews.fingerprint)
    workspace.delete(run)
    workspace.delete_dataset(reviews.fingerprint)
    assert workspace.runs() == workspace.dataset_ids() == []


@pytest.mark.parametrize("name", ["", "..", "../runs", "/", "a/..", "a\\..", "\0", "a" * 5000])
def test_an_id_never_acts_as_a_path(workspace, reviews, name):
    submit(workspace, reviews)
    assert workspace.run(name) is None
    with pytest.raises(UserError, match="no longer here"):
        workspace.dataset_folder(name)


def test_workspaces_take_turns_and_each_sees_its_place(idle_home, reviews):
    students = {name: new_student(idle_home) for name in "abc"}
    runs = [
        submit(students[name[0]], reviews, name, seed=seed)
        for seed, name in enumerate(["a1", "a2", "a3", "b1", "b2", "c1"])
    ]
    assert [queue.position(idle_home, run) for run in runs] == [1, 4, 6, 2, 5, 3]
    assert work(idle_home) == ["a1", "b1", "c1", "a2", "b2", "a3"]


def test_who_has_just_been_served_waits_behind_a_later_arrival(idle_home, reviews):
    early, late = new_student(idle_home), new_student(idle_home)
    first = submit(early, reviews, "early 1")
    submit(early, reviews, "early 2", seed=1)
    submit(late, reviews, "late")
    worker.take_turn(idle_home, first)
    assert work(idle_home) == ["late", "early 2"]


def rewritten(name, /, **changes):
    def damage(folder):
        stored = json.loads((folder / name).read_bytes())
        (folder / name).write_text(json.dumps(stored | changes), encoding="utf-8")

    return damage


DAMAGES = {
    "no run.json": lambda folder: (folder / INFO).unlink(),
    "no status": lambda folder: (folder / STATUS).unlink(),
    "cut run.json": lambda folder: (folder / INFO).write_bytes(b'{"format": 1, "na'),
    "zeroed status": lambda folder: (folder / STATUS).write_bytes(bytes(300)),
    "a list": lambda folder: (folder / INFO).write_bytes(b"[]"),
    "deep": lambda folder: (folder / INFO).write_bytes(b"[" * 100_000),
    "name": rewritten(INFO, name=None),
    "created": rewritten(INFO, created="yesterday"),
    "settings": rewritten(INFO, config={"filters": -1}),
    "state": rewritten(STATUS, state="asleep"),
}


@pytest.mark.parametrize("damage", DAMAGES.values(), ids=DAMAGES)
def test_one_damaged_run_breaks_neither_the_list_nor_the_queue(workspace, reviews, damage):
    bad = submit(workspace, reviews, "bad")
    damage(bad.folder)
    good = submit(workspace, reviews, "good", seed=1)
    assert worker.take_turn(workspace.home, bad)
    assert queue.waiting(workspace.home) == [good]
    states = {run: run.status.state for run in workspace.runs()}
    assert states == {good: State.QUEUED, bad: State.DAMAGED}
    assert str(bad.status.error)
    workspace.delete(bad)
    assert workspace.runs() == [good]


def test_half_written_files(workspace, reviews):
    run = submit(workspace, reviews)
    (run.folder / QUEUED).write_bytes(b"")
    (workspace.folder / "served").write_bytes(b"\0\0")
    shutil.copytree(run.folder, run.folder.with_name(".abandoned.tmp"))
    assert len(work(workspace.home)) == 1
    assert workspace.runs() == [run]

    events = run.events()
    with (run.folder / EVENTS).open("ab") as file:
        file.write(b'{"progress": {"epo')
    assert run.events() == events
    (run.folder / MODEL).write_bytes((run.folder / MODEL).read_bytes()[:500])
    with pytest.raises(UserError, match="damaged"):
        Classifier(run)


def test_opening_the_files_again_mends_a_damaged_data_set(workspace, reviews):
    folder = workspace.dataset_folder(workspace.add_dataset(reviews))
    (folder / "rows.parquet").write_bytes(b"PAR1")
    with pytest.raises(UserError, match="damaged"):
        workspace.dataset(folder.name)
    assert workspace.dataset(workspace.add_dataset(reviews)).texts == reviews.texts


def test_nothing_brings_a_deleted_run_back(workspace, reviews):
    run = submit(workspace, reviews)
    workspace.delete(run)
    worker.take_turn(workspace.home, run)  # it had just chosen this one
    workspace.stop(run)
    workspace.delete(run)
    for action in (lambda: workspace.rename(run, "new"), lambda: workspace.notes(run)):
        with pytest.raises(UserError, match="deleted"):
            action()
    assert list(run.folder.parent.iterdir()) == []


def fill_disk(patch, after):
    """Every write from this one on gets half way. Empty files and renames still work."""
    writes, real_open = count(), Path.open

    def opening(self, mode="r", *args, **kwargs):
        file = real_open(self, mode, *args, **kwargs)
        if mode[0] in "wa" and next(writes) >= after:
            with file:
                file.write(b"{" if "b" in mode else "{")
            raise OSError(errno.ENOSPC, "No space left on device")
        return file

    patch.setattr(Path, "open", opening)
    return writes


def test_a_disk_that_fills_at_any_write_loses_nothing_and_says_so(workspace, reviews, monkeypatch):
    kept = submit(workspace, reviews, "kept", epochs=1, batch_size=400)
    with monkeypatch.context() as patch:
        writes = fill_disk(patch, after=10**9)
        work(workspace.home)
    answer = Classifier(kept).predict("really good")

    states = []
    for after in range(next(writes)):
        run = submit(workspace, reviews, epochs=1, batch_size=400)
        with monkeypatch.context() as patch:
            fill_disk(patch, after)
            work(workspace.home)
            states.append(run.status.state)
            if states[-1] is not State.FINISHED:
                assert "disk is full" in str(run.status.error)
            if run.has_model:
                assert Classifier(run).predict("really good") == answer
            assert not list(run.folder.glob(".*"))
            workspace.delete(run)
    assert set(states) == {State.FAILED, State.FINISHED}
    assert states.count(State.FAILED) > 8
    assert workspace.runs() == [kept]
    assert Classifier(kept).predict("really good") == answer


@pytest.fixture
def small_disk(idle_home):
    mount = ["mount", "-t", "tmpfs", "-o", "size=1m", "tmpfs", idle_home]
    if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("may not mount a small disk; the test above covers the same by simulation")
    yield Workspace.default()
    subprocess.run(["umount", "--lazy", idle_home], check=True)


def test_a_disk_that_is_really_full(small_disk, reviews):
    kept = submit(small_disk, reviews)
    large = submit(small_disk, reviews, dim=512, filters=100)
    work(small_disk.home)
    waiting = submit(small_disk, reviews, seed=1)
    with pytest.raises(OSError, match="No space"):
        (small_disk.home / "filler").write_bytes(bytes(2**20))
    work(small_disk.home)
    for run in (large, waiting):
        assert "disk is full" in str(run.status.error)
        small_disk.delete(run)
    assert Classifier(kept).predict("really good")[0].labels == ["positive"]

    (small_disk.home / "filler").unlink()
    again = small_disk.restart(kept)
    work(small_disk.home)
    assert again.status.state is State.FINISHED


def test_a_full_disk_stores_no_half_data_set_or_run(workspace, reviews, monkeypatch):
    waiting = submit(workspace, reviews)
    before = paths.size(workspace.folder)
    fill_disk(monkeypatch, after=0)
    for dataset in (reviews, reviews.take(range(300))):
        with pytest.raises(OSError, match="No space"):
            submit(workspace, dataset, seed=1)
    assert paths.size(workspace.folder) == before
    workspace.delete(waiting)
    assert workspace.runs() == []


def test_data_sets_stay_in_the_order_of_their_dates_when_an_older_one_is_used(workspace, reviews):
    older, newer = (workspace.add_dataset(reviews.take(range(rows))) for rows in (100, 200))
    workspace.rename_dataset(older, "used again")
    assert workspace.dataset_ids() == [newer, older]
