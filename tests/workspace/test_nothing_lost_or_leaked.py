"""Whatever a teacher does, in any order. Marked words show where each part of a file ends up."""

import io
import shutil
import tempfile
import zipfile
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from tests.homes import SMALL, new_student, submit, work
from textcnn import paths
from textcnn.classifier import train_dataset
from textcnn.config import configure
from textcnn.data.options import Upload
from textcnn.data.reading import read_dataset
from textcnn.messages import UserError
from textcnn.runs.archive import export_run
from textcnn.runs.run import Run
from textcnn.workspace.classroom import sharing
from textcnn.workspace.corrections import fixing, label_check
from textcnn.workspace.workspace import Workspace

FIXTURES = Path(__file__).parents[1] / "fixtures"
TOPICS, PRIVATE = ("apples", "boats"), b"confidential"
ANY = st.integers(0, 11)


def upload(topic, private):
    """Always train.csv. The private one has another column, and rows that are not learnt from."""
    rows = [["text", "label", "confidential"]]
    rows += [[f"{topic} {n} are {'ab'[n % 2]}", "xy"[n % 2], f"confidential{n}"] for n in range(30)]
    if private:
        rows += [["confidential and unlabelled", "", "confidential"], ["", "x", "confidential"]]
    content = "\n".join(",".join(row if private else row[:2]) for row in rows)
    return read_dataset(Upload("train.csv", content.encode()))


def spelt_out(name, content):
    if name.endswith(".parquet"):
        return repr(pq.read_table(io.BytesIO(content)).to_pydict()).encode()
    if name.endswith((".zip", ".npz")):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return b"".join(spelt_out(each, archive.read(each)) for each in archive.namelist())
    return content


def everything_in(folder):
    files = filter(Path.is_file, folder.rglob("*"))
    return b"".join(spelt_out(path.name, path.read_bytes()) for path in files)


def one_of(things, number):
    return list(things)[number % len(things)]


class Teacher(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.home = Path(tempfile.mkdtemp(dir=paths.home()))
        self.workspace = Workspace(self.home, self.home)
        self.datasets = {}  # id -> name, topic, whether it is private
        self.runs = {}  # run -> the id of its data set
        self.shared = {}  # id -> topic
        self.corrected = {}  # fingerprint -> the excluded rows

    def teardown(self):
        shutil.rmtree(self.home)

    @initialize(private=st.booleans())
    def start(self, private):
        self.upload(TOPICS[0], private)
        self.train(0)

    @rule(topic=st.sampled_from(TOPICS), private=st.booleans())
    def upload(self, topic, private):
        stored = self.workspace.add_dataset(upload(topic, private))
        assert self.datasets.setdefault(stored, ("train", topic, private))[1:] == (topic, private)

    @precondition(lambda self: self.datasets)
    @rule(number=ANY)
    def train(self, number):
        dataset_id = one_of(self.datasets, number)
        self.runs[self.workspace.submit(dataset_id, configure(**SMALL))] = dataset_id
        work(self.home)

    @precondition(lambda self: self.runs)
    @rule(number=ANY, row=ANY)
    def correct_and_retrain(self, number, row):
        dataset = (run := one_of(self.runs, number)).dataset()
        fixing.correct(self.workspace, dataset, lambda now: now.exclude(row))
        self.corrected.setdefault(dataset.fingerprint, set()).add(row)
        child = fixing.retrain(self.workspace, run, dataset)
        work(self.home)
        name, *facts = self.datasets[self.runs[run]]
        self.runs[child] = child.dataset_id
        self.datasets.setdefault(child.dataset_id, (f"{name.removesuffix(' ✎')} ✎", *facts))

    @precondition(lambda self: self.runs)
    @rule(number=ANY)
    def delete_run_during_a_label_check(self, number):
        run = one_of(self.runs, number)
        label_check.start(self.workspace, run, run.dataset())
        self.workspace.delete(run)
        del self.runs[run]

    @precondition(lambda self: self.runs)
    @rule(number=ANY)
    def share_and_download_run(self, number):
        run = one_of(self.runs, number)
        self.shared[sharing.share_run(self.home, run).id] = self.datasets[self.runs[run]][1]
        assert PRIVATE not in spelt_out(".zip", export_run(run, with_texts=True))

    @precondition(lambda self: self.datasets)
    @rule(number=ANY)
    def share_dataset(self, number):
        dataset_id = one_of(self.datasets, number)
        shared = sharing.share_dataset(self.home, self.workspace.dataset(dataset_id))
        self.shared[shared] = self.datasets[dataset_id][1]

    @precondition(lambda self: self.shared)
    @rule(number=ANY)
    def withdraw(self, number):
        wanted, shared = one_of(self.shared, number), sharing.shared_workspace(self.home)
        if any(run.dataset_id == wanted for run in shared.runs()):
            with pytest.raises(UserError, match="Delete its runs first"):
                sharing.unshare(self.home, wanted)
        else:
            sharing.unshare(self.home, wanted)
            del self.shared[wanted]

    @precondition(lambda self: self.datasets)
    @rule(number=ANY, name=st.sampled_from(["train", "我的数据"]))
    def rename(self, number, name):
        self.workspace.rename_dataset(dataset_id := one_of(self.datasets, number), name)
        self.datasets[dataset_id] = name, *self.datasets[dataset_id][1:]

    @precondition(lambda self: self.datasets)
    @rule(number=ANY)
    def delete_dataset(self, number):
        if (dataset_id := one_of(self.datasets, number)) in self.runs.values():
            with pytest.raises(UserError, match="Delete its runs first"):
                self.workspace.delete_dataset(dataset_id)
            return
        self.workspace.delete_dataset(dataset_id)
        del self.datasets[dataset_id]
        left = {each[:16] for each in self.datasets}
        self.corrected = {key: rows for key, rows in self.corrected.items() if key in left}

    @invariant()
    def nothing_goes_that_was_not_deleted(self):
        for dataset_id, (name, _topic, private) in self.datasets.items():
            dataset = self.workspace.dataset(dataset_id)
            assert dataset.name == name
            assert ("confidential" in dataset.columns.column_names) == private
            excluded = fixing.stored_corrections(self.workspace, dataset).excluded
            assert excluded == self.corrected.get(dataset.fingerprint, set())
        assert all(run.has_model and run.dataset_id == self.runs[run] for run in self.runs)
        shared = sharing.shared_workspace(self.home)
        for each in self.shared:
            assert each in shared.dataset_ids() or shared.run(each).has_dataset

    @invariant()
    def nothing_stays_that_was(self):
        def names(pattern):
            return {path.stem for path in self.home.glob(pattern)}

        assert names("runs/*") == {run.id for run in self.runs}
        assert names("datasets/*") == set(self.datasets)
        assert names("corrections/*.json") == set(self.corrected)
        shared = sharing.shared_workspace(self.home)
        needed = {run.dataset_id for run in map(shared.run, self.shared) if run}
        assert names("shared/*/*") == needed.union(self.shared)

    @invariant()
    def only_what_was_learnt_from_leaves(self):
        shared = everything_in(self.home / "shared")
        assert PRIVATE not in shared + everything_in(self.home / "runs")
        assert {each for each in TOPICS if each.encode() in shared} == set(self.shared.values())


def test_in_any_order(idle_home):
    run_state_machine_as_test(Teacher, settings=settings(max_examples=6, stateful_step_count=18))


def test_a_folder_trained_into_holds_no_other_column(tmp_path):
    train_dataset(upload("apples", private=True), tmp_path / "out", "default", SMALL)
    found = everything_in(tmp_path / "out")
    assert b"apples 7 are b" in found
    assert PRIVATE not in found


def test_an_old_run_leaves_its_other_columns_behind_and_replaces_its_old_share(idle_home):
    run = Run(shutil.copytree(FIXTURES / "format-2" / "english", idle_home / "old"))
    (run.folder / "notes.csv").write_bytes(b"'shop'")
    shutil.copytree(run.dataset_folder, idle_home / "shared" / "datasets" / run.info.dataset)
    assert b"'shop'" in everything_in(idle_home / "shared")
    shared = sharing.share_run(idle_home, run)
    zipped = spelt_out(".zip", export_run(run, with_texts=True))
    for found in everything_in(idle_home / "shared"), zipped:
        assert b"The soup was good" in found
        assert b"'shop'" not in found
    assert shared.columns == (("text",), ("label",))


def test_a_shared_run_leaves_unlabelled_texts_behind_and_takes_its_vectors_away(idle_home, reviews):
    owner = new_student(idle_home)
    texts = owner.add_upload("more.txt", PRIVATE)
    vectors = owner.add_upload("vectors.txt", b"2 2\ngood 1 0\nbad 0 1\n")
    run = submit(owner, reviews, vectors=vectors, unlabelled=texts)
    work(idle_home)
    shared = sharing.share_run(idle_home, run)
    assert PRIVATE not in everything_in(idle_home / "shared")
    assert b"good 1 0" in everything_in(idle_home / "shared")
    sharing.unshare(idle_home, shared.id)
    assert everything_in(idle_home / "shared") == b""
