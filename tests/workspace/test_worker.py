"""Real worker processes, really killed."""

import subprocess
import sys

import loky
import psutil
import pytest
from filelock import FileLock

from tests.homes import ENDLESS, eventually, new_student, set_limits, submit
from textcnn import paths
from textcnn.classifier import Classifier
from textcnn.config import RunConfig
from textcnn.data.samples import load_sample
from textcnn.runs.records import State
from textcnn.runs.run import is_held
from textcnn.text.tokenizer import Tokenizer
from textcnn.workspace import queue, worker
from textcnn.workspace.workspace import Workspace

# As on Windows, a file opened with no encoding named is not read as UTF-8.
NO_UTF8 = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    home = tmp_path / "家 é"
    monkeypatch.setenv("TEXTCNN_HOME", str(home))
    monkeypatch.setenv("OMP_NUM_THREADS", "1")  # so one worker
    yield Workspace.default()
    if queue.worker_lock(home) in queue._started:
        worker_of(home).kill()


def worker_of(home):
    return queue._started[queue.worker_lock(home)][0]


def test_a_killed_worker_leaves_the_best_model_and_the_queue_goes_on(workspace, reviews):
    endless = submit(workspace, reviews, **ENDLESS)
    behind = submit(workspace, reviews)
    eventually(lambda: endless.has_model)
    worker_of(workspace.home).kill()
    worker_of(workspace.home).wait()

    assert endless.status.state is State.INTERRUPTED
    assert "interrupted" in str(endless.status.error)
    assert Classifier(endless).predict("really good")[0].labels == ["positive"]
    again = workspace.restart(endless)
    eventually(lambda: again.has_model)
    workspace.stop(again)
    assert worker_of(workspace.home).wait(90) == 0  # an empty queue, and no server
    states = [run.status.state for run in (endless, behind, again)]
    assert states == [State.INTERRUPTED, State.FINISHED, State.STOPPED]


@pytest.mark.skipif(loky.cpu_count() < 2, reason="needs two cores")
def test_a_second_core_takes_the_runs_that_wait_behind_a_long_one(workspace, reviews, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    endless = submit(workspace, reviews, **ENDLESS)
    behind = [submit(workspace, reviews) for _ in range(2)]
    eventually(lambda: all(run.status.state is State.FINISHED for run in behind))
    assert endless.status.state is State.RUNNING
    assert [run.status.threads for run in (endless, *behind)] == [1, 1, 1]
    first = psutil.Process(worker_of(workspace.home).pid)
    [further] = (child for child in first.children() if worker.__name__ in child.cmdline())
    assert further.nice() != first.nice() == psutil.Process().nice()
    workspace.stop(endless)
    assert worker_of(workspace.home).wait(90) == 0
    eventually(lambda: not is_held(queue.worker_lock(workspace.home, 1)))
    assert (workspace.home / queue.WORKER_LOG).read_bytes() == b""


def test_a_run_that_another_worker_has_claimed_is_left_to_it(idle_home, reviews):
    run = submit(Workspace.default(), reviews)
    with run.lock():
        assert worker.take_turn(idle_home, run)
    assert (queue.waiting(idle_home), run.status.state) == ([run], State.QUEUED)


# Each fork of a warm process ends itself just before its nth rename, so every state that a run's
# folder passes through is left behind once.
KILLED_AT_EACH_STEP = """
import itertools, os, pathlib, sys
from textcnn.workspace import queue, worker
from textcnn.workspace.workspace import Workspace
workspace = Workspace.default()
queue.ensure_worker = lambda home: None
[first] = workspace.runs()
worker.take_turn(workspace.home, first)
for last in itertools.count():
    run = workspace.restart(first)
    if not os.fork():
        renames, real = itertools.count(), pathlib.Path.replace
        def replace(self, target):
            return os.kill(os.getpid(), 9) if next(renames) == last else real(self, target)
        pathlib.Path.replace = replace
        worker.take_turn(workspace.home, run)
        os._exit(0)
    killed = os.wait()[1]
    for waiting in queue.waiting(workspace.home):
        worker.take_turn(workspace.home, waiting)
    if not killed:
        break
"""


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
def test_a_worker_killed_at_any_step_corrupts_nothing(idle_home, reviews, monkeypatch):
    workspace = Workspace.default()
    first = submit(workspace, reviews, epochs=1)
    for name in ("OMP_NUM_THREADS", "NUMBA_NUM_THREADS"):
        monkeypatch.setenv(name, "1")
    monkeypatch.setenv("NUMBA_THREADING_LAYER", "workqueue")  # the one that survives a fork
    command = [sys.executable, "-c", KILLED_AT_EACH_STEP]
    subprocess.run(command, cwd=paths.ROOT, check=True, timeout=180)

    answer, outcomes = Classifier(first).logits(["really good"]), set()
    for run in workspace.runs():
        outcomes.add((run.status.state, run.has_model))
        run.events()
        if run.has_model:
            # A fork takes the plain path, which rounds otherwise.
            assert Classifier(run).logits(["really good"]) == pytest.approx(answer, abs=1e-3)
    assert outcomes == {
        (State.INTERRUPTED, False),
        (State.INTERRUPTED, True),
        (State.FINISHED, True),
    }


def test_a_worker_leaves_with_its_home_folder(workspace, reviews):
    run = submit(workspace, reviews, **ENDLESS)
    eventually(lambda: run.has_model)
    # Only the lock, so that no failed write ends the run first.
    (workspace.home / queue.WORKER_LOCK).unlink()
    assert worker_of(workspace.home).wait(90) == 0
    assert run.status.state is State.INTERRUPTED


def test_a_run_that_cannot_be_stopped_is_ended(workspace, reviews):
    set_limits(workspace.home, run_seconds=1)
    student = new_student(workspace.home)
    folder = student.dataset_folder(student.add_dataset(reviews))
    with FileLock(folder / f"tokens-{Tokenizer(RunConfig()).key}.lock"):  # it hangs on this
        run = submit(student, reviews)
        assert worker_of(workspace.home).wait(90) == 1
    assert run.status.state is State.FAILED
    assert "limit of 1 seconds" in str(run.status.error)
    assert not is_held(workspace.home / queue.WORKER_LOCK)


def test_chinese_in_a_non_ascii_home_under_a_locale_without_utf8(workspace, monkeypatch):
    for name, value in NO_UTF8.items():
        monkeypatch.setenv(name, value)
    run = submit(workspace, load_sample("opinions-zh"), "中文 é", unit="characters")
    eventually(lambda: not run.status.state.active)
    assert (run.status.state, run.status.error) == (State.FINISHED, None)

    script = "import sys, textcnn; print(ascii(textcnn.load(sys.argv[1]).predict(['\\u597d'])))"
    said = subprocess.check_output([sys.executable, "-c", script, run.folder], cwd=paths.ROOT)
    assert said.decode().strip() == ascii(Classifier(run).predict(["好"]))
