"""A study's runs on several cores, with real helper processes."""

import os
import time
from functools import partial

import loky
import pytest
import torch

from tests.homes import eventually
from tests.planted import SMALL, word_order
from textcnn.model import network
from textcnn.training import capacity
from textcnn.workspace.studies import Study
from textcnn.workspace.studies.helpers import Helpers
from textcnn.workspace.studies_design import plan_study
from textcnn.workspace.workspace import Workspace

DATASET = word_order()


@pytest.fixture
def study(tmp_path):
    workspace = Workspace(tmp_path, tmp_path)
    workspace.add_dataset(DATASET)
    plan = plan_study(DATASET, {}, settings=SMALL | {"epochs": 1}, seeds=2)
    return Study.create(workspace, plan)


def meet(folder, parent, fails, item):
    """The parent's item ends only when a helper has begun one."""
    if os.getpid() == parent:
        eventually((folder / "helped").exists)
    else:
        (folder / "helped").touch()
        if fails:
            os._exit(1)
    return os.getpid()


@pytest.mark.parametrize("fails", [False, True])
def test_a_helper_takes_its_share_and_what_it_dies_at_is_done_here(tmp_path, fails):
    work = partial(meet, tmp_path, os.getpid(), fails)
    done = list(Helpers(work, iter("ab"), int).results(1))
    assert sorted(item for item, _ in done) == ["a", "b"]
    assert (dict(done)["b"] == os.getpid()) is fails


def look(folder, parent):
    if os.getpid() != parent:
        (folder / "looked").touch()
    return os.getpid()


def linger(folder, item):
    eventually((folder / "looked").exists)
    time.sleep(0.1)
    return os.getpid()


def test_a_helper_that_sees_things_otherwise_takes_nothing(tmp_path):
    outlook = partial(look, tmp_path, os.getpid())
    done = dict(Helpers(partial(linger, tmp_path), iter(range(5)), outlook).results(1))
    assert done == dict.fromkeys(range(5), os.getpid())


def test_a_network_changed_in_memory_changes_the_outlook(study, monkeypatch):
    before = study._sample_answers()
    assert study._sample_answers() == before
    monkeypatch.setitem(network.ACTIVATIONS, "relu", torch.nn.GELU)
    assert study._sample_answers() != before


def test_a_studys_runs_take_one_thread_and_leave_the_callers_setting(study):
    with capacity.threads(2):
        study.train()
        assert torch.get_num_threads() == 2
    assert [study.run(slot).status.threads for slot in study.slots] == [1, 1]


def test_runs_at_once_keep_within_threads_quota_and_memory(study, tmp_path, monkeypatch):
    monkeypatch.setattr(loky, "cpu_count", lambda: 3)
    monkeypatch.setattr(capacity, "_CONTAINER", tmp_path)
    for threads, cores in ((2, 2), (8, 3)):
        with capacity.threads(threads):
            assert capacity.cores() == cores
    (tmp_path / "memory.stat").write_text("anon 3000000000\nfile 9\n")
    (tmp_path / "memory.max").write_text("3500000000\n")
    with capacity.threads(8):
        assert study.runs_at_once() == 1
