import os
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

pytest.importorskip("streamlit")
from textcnn.runs.run import MODEL, Run
from textcnn.ui import jobs, model_cache
from textcnn.workspace.workspace import copy_stored


def endless(report):
    yield "first"
    while True:
        report(0.5)


def test_a_running_job_is_joined_stops_when_asked_and_can_then_start_again(tmp_path):
    job = jobs.start(tmp_path, endless)
    assert jobs.start(tmp_path, endless) is job
    job.stop()
    job.wait(None)
    assert (job.results, job.progress, job.error) == (["first"], 0.5, None)

    again = jobs.start(tmp_path, lambda report: [1 / 0])
    again.wait(None)
    assert jobs.find(tmp_path) is again
    assert isinstance(again.error, ZeroDivisionError)


def test_a_job_that_nobody_watches_stops():
    job = jobs.Job(endless, patience=0.01)
    job.wait(None)
    assert job.stopped


@pytest.fixture
def runs(classifier, tmp_path):
    copies = [Run(tmp_path / name) for name in "abc"]
    for run in copies:
        copy_stored(classifier.run.folder, run.folder)
    return copies


def test_of_large_models_the_two_used_last_stay_loaded(runs, monkeypatch):
    monkeypatch.setattr(model_cache, "MOST_STORED_BYTES", 1)
    load = model_cache.load_classifier
    first, second = load(runs[0]), load(runs[1])
    assert load(runs[0]) is first
    load(runs[2])
    assert load(runs[0]) is first
    assert load(runs[1]) is not second


def test_small_models_all_stay_loaded_until_a_better_epoch_is_saved(runs):
    before = list(map(model_cache.load_classifier, runs))
    os.utime(runs[0].folder / MODEL, ns=(1, 1))
    after = map(model_cache.load_classifier, runs)
    assert [old is new for old, new in zip(before, after, strict=True)] == [False, True, True]


def test_users_who_ask_at_once_share_one_answer_for_each_model_and_choice(runs):
    together = threading.Barrier(4)

    @model_cache.per_model
    def slow(classifier, choice):
        threading.Event().wait(0.02)
        return object()

    def ask(run, choice):
        together.wait()
        return slow(model_cache.load_classifier(run), choice)

    with ThreadPoolExecutor(4) as users:
        answers = list(users.map(ask, [runs[0]] * 3 + [runs[1]], "aaba"))
    assert answers[0] is answers[1]
    assert len(set(answers)) == 3
