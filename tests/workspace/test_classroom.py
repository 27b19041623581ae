import pytest

from tests.homes import ENDLESS, SMALL, new_student, set_limits, submit, work
from textcnn import paths
from textcnn.analysis.rivals import outcome_of
from textcnn.classifier import Classifier
from textcnn.config import configure
from textcnn.messages import UserError
from textcnn.runs.records import State
from textcnn.text.tokenizer import cut_dataset
from textcnn.training.job import new_info
from textcnn.workspace import queue, worker
from textcnn.workspace.classroom import joining as classroom
from textcnn.workspace.classroom import sharing
from textcnn.workspace.classroom.limits import FILE, read_limits
from textcnn.workspace.corrections import fixing, label_check
from textcnn.workspace.demos import ensure_demos
from textcnn.workspace.editing import save_without
from textcnn.workspace.workspace import Workspace

VECTORS = b"good 1 0\nbad 0 1\n"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_code_lasts_until_a_new_one_is_asked_for(idle_home):
    code = classroom.join_code(idle_home)
    assert classroom.join_code(idle_home) == code
    changed = classroom.join_code(idle_home, new=True)
    assert not changed.matches(code.code)
    assert changed.cookie == code.cookie


def test_the_code_is_read_as_people_type_it():
    code = classroom.JoinCode("ABCD-2345", "")
    assert all(map(code.matches, ["abcd2345", " ABCD 2345 ", "ＡＢＣＤ－２３４５"]))
    assert not any(map(code.matches, ["", "ABCD", "ABCD-2346", "课堂"]))


def test_students_see_neither_each_other_nor_the_teacher(idle_home, reviews):
    secret = classroom.admit(idle_home)
    owner, other = classroom.workspace_of(idle_home, secret), new_student(idle_home)
    runs = [submit(each, reviews) for each in (owner, Workspace.default())]
    assert other.runs() == other.dataset_ids() == []
    assert [other.run(run.id) for run in runs] == [None, None]
    assert classroom.workspace_of(idle_home, secret).runs() == runs[:1]
    for guess in ("", "..", owner.folder.name):
        assert classroom.workspace_of(idle_home, guess) is None


def test_a_class_has_one_of_each_demo(idle_home):
    first, second = (ensure_demos(new_student(idle_home)) for _ in range(2))
    assert first == second
    assert queue.waiting(idle_home) == list(first.values())


def test_a_shared_run_is_used_by_all_and_changed_by_none(idle_home, classifier):
    shared = sharing.share_run(idle_home, classifier.run)
    student, other = new_student(idle_home), new_student(idle_home)
    before = contents(idle_home / paths.SHARED)
    [run] = student.runs()
    assert run == shared == other.run(shared.id)
    opened = Classifier(run)
    assert opened.predict("really good") == classifier.predict("really good")

    for change in (
        lambda: student.rename(run, "mine"),
        lambda: student.stop(run),
        lambda: student.delete(run),
        lambda: student.delete_dataset(run.info.dataset),
    ):
        with pytest.raises(UserError, match="whole class shares"):
            change()
    with pytest.raises(paths.ReadOnlyError):
        run.write_json("anything.json", 1)

    cut_dataset(opened.dataset, configure(lowercase=False), run.dataset_folder)
    fixing.set_unsure_percent(student.notes(run), 70)
    edited, again = save_without(student, opened, [0]), student.restart(run)
    label_check.start(student, run, opened.dataset)
    work(idle_home)
    label_check.collect(student)
    assert contents(idle_home / paths.SHARED) == before
    notes = [each.notes(run) for each in (student, other)]
    assert list(map(fixing.unsure_percent, notes)) == [70, 0]
    assert list(map(label_check.is_checked, notes)) == [True, False]
    assert other.runs() == [shared]
    assert len(outcome_of("tfidf", run).decisions["dev"]) == run.status.dev.rows

    sharing.unshare(idle_home, shared.id)
    assert student.runs() == [again, edited]
    assert all(len(each.dataset()) == len(opened.dataset) for each in (again, edited))


def test_an_upload_is_its_owners_until_a_run_on_it_is_shared(idle_home, reviews):
    owner, other = new_student(idle_home), new_student(idle_home)
    setting = owner.add_upload("词 vectors.txt", VECTORS)
    run = submit(owner, reviews, vectors=setting)
    work(idle_home)
    with pytest.raises(UserError, match="not on this server for you"):
        submit(other, reviews, vectors=setting)
    again = other.restart(sharing.share_run(idle_home, run))
    work(idle_home)
    assert run.status.state is again.status.state is State.FINISHED


def test_old_uploads_go_unless_a_run_names_them(idle_home, reviews):
    student = new_student(idle_home)
    submit(student, reviews, vectors=student.add_upload("used.txt", VECTORS))
    for number in range(6):
        student.add_upload(f"{number}.txt", b"word %d" % number)
    left = {path.name for path in student.folder.glob("uploads/*/*")}
    assert len(left) == 4
    assert {"used.txt", "5.txt"} <= left


@pytest.mark.parametrize("name", ["vectors", "unlabelled", "teacher"])
def test_a_students_run_opens_no_path_however_it_was_queued(idle_home, reviews, name):
    student, path = new_student(idle_home), idle_home / "private.txt"
    path.write_bytes(VECTORS)
    config = configure(**SMALL | {"mode": "static", name: str(path)})
    with pytest.raises(UserError, match="not on this server for you"):
        student.submit(student.add_dataset(reviews), config)
    run = queue.create(idle_home, student.new_run_folder(), new_info(reviews, config, "direct"))
    work(idle_home)
    assert "not on this server for you" in str(run.status.error)


def test_a_students_run_downloads_nothing(idle_home, reviews, monkeypatch):
    monkeypatch.delenv("TEXTCNN_DATA", raising=False)
    with pytest.raises(UserError, match="ask your teacher"):
        submit(new_student(idle_home), reviews, vectors="glove-twitter-100")


def test_the_limits_on_waiting_runs_and_workspaces(idle_home, reviews):
    set_limits(idle_home, waiting_runs=2, workspaces=2)
    student, other = new_student(idle_home), new_student(idle_home)
    runs = [submit(student, reviews, seed=seed) for seed in range(2)]
    with pytest.raises(UserError, match="at most 2 runs waiting"):
        submit(student, reviews, seed=2)
    assert student.runs() == runs[::-1]
    assert submit(other, reviews).status.state is State.QUEUED
    with pytest.raises(UserError, match="limit of 2 workspaces"):
        new_student(idle_home)


def test_the_limit_on_disk_holds_for_uploads_and_runs(idle_home, reviews):
    student = new_student(idle_home)
    set_limits(idle_home, disk_mb=1)
    classroom.apply_disk_limit(idle_home)
    with pytest.raises(paths.QuotaError):
        student.add_upload("large.txt", bytes(1_100_000))
    large, small = submit(student, reviews, dim=512, filters=100), submit(student, reviews)
    work(idle_home)
    assert "limit of 1 MB" in str(large.status.error)
    assert small.status.state is State.FINISHED
    assert paths.size(student.folder) < 10**6


def test_the_limits_on_time_and_weights(idle_home, reviews, monkeypatch):
    monkeypatch.setattr(worker, "_OVERTIME", 1000)  # or a slow machine would end this process
    set_limits(idle_home, run_seconds=1, weights=10_000)
    student = new_student(idle_home)
    long, large = submit(student, reviews, **ENDLESS), submit(student, reviews, dim=2000)
    work(idle_home)
    assert (long.status.state, long.has_model) == (State.STOPPED, True)
    assert "limit of 1 seconds" in str(long.status.error)
    assert "the limit is 10,000" in str(large.status.error)


@pytest.mark.parametrize("text", ["disk_mb = 0", "disk_mb = '9'", "disk = 9", "disk_mb: 9"])
def test_a_mistake_in_the_limits_is_named(idle_home, text):
    (idle_home / FILE).write_text(text, encoding="utf-8")
    with pytest.raises(UserError, match=FILE):
        read_limits(idle_home)


def test_the_guide_states_the_limits(idle_home):
    guide = (paths.ROOT / "docs" / "classroom.md").read_text(encoding="utf-8")
    for name, value in vars(read_limits(idle_home)).items():
        assert f"| `{name}` | {value} |" in guide
