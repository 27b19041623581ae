import json
import os
import subprocess
import sys
import time

import numpy as np
import pytest
import torch

import textcnn
from tests.recipes import SMALL
from textcnn import paths
from textcnn.classifier import train_dataset
from textcnn.config import configure
from textcnn.messages import UserError
from textcnn.runs.records import Epoch, State
from textcnn.runs.run import Run
from textcnn.training.devices import choose_device
from textcnn.workspace.workspace import Workspace


def pretend(monkeypatch, cuda, mps):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: cuda)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)


@pytest.mark.parametrize(
    ("cuda", "mps", "expected"), [(True, True, "cuda"), (False, True, "cpu"), (False, False, "cpu")]
)
def test_auto_takes_cuda_or_else_the_cpu(monkeypatch, cuda, mps, expected):
    pretend(monkeypatch, cuda, mps)
    assert choose_device("auto")[0].type == expected
    assert choose_device("cpu")[0].type == "cpu"
    assert not mps or choose_device("mps")[0].type == "mps"


@pytest.mark.parametrize("device", ["cuda", "mps"])
def test_a_missing_device_is_a_clear_error(monkeypatch, reviews, tmp_path, device):
    pretend(monkeypatch, False, False)
    with pytest.raises(UserError, match=f"{device} is not available"):
        train_dataset(reviews, tmp_path, "default", {"device": device})


def test_a_run_records_its_device_and_the_reason(classifier):
    status = classifier.run.status
    assert (status.device, str(status.device_reason)) == ("cpu", "It was asked for.")


def exhaust_cuda():
    torch.empty(2**50, device="cuda")


def exhaust_cpu():
    torch.empty(2**60, dtype=torch.uint8)


@pytest.mark.parametrize(
    ("device", "exhaust"),
    [("cpu", exhaust_cpu), pytest.param("cuda", exhaust_cuda, marks=pytest.mark.gpu)],
)
def test_running_out_of_memory_gives_advice_and_keeps_the_best_model(
    reviews, tmp_path, device, exhaust
):
    def fail_late(event):
        if isinstance(event, Epoch) and event.epoch == 7:
            exhaust()

    with pytest.raises(UserError, match="ran out of memory"):
        train_dataset(
            reviews, tmp_path, "default", SMALL | {"device": device, "patience": 0}, fail_late
        )
    status = Run(tmp_path).status
    assert status.state is State.FAILED
    assert status.best_epoch == max(
        epoch.epoch for epoch in Run(tmp_path).events()[1] if epoch.best
    )
    assert textcnn.load(tmp_path).predict(["quite bad"])[0].labels == ["negative"]


def python(script, *arguments, **environment):
    command = [sys.executable, "-c", script, *map(str, arguments)]
    done = subprocess.run(
        command, capture_output=True, cwd=paths.ROOT, env=os.environ | environment
    )
    assert done.returncode == 0, done.stderr.decode()
    return json.loads(done.stdout)


@pytest.mark.gpu
def test_the_worker_trains_on_the_gpu_and_the_run_opens_without_one(reviews, tmp_path):
    workspace = Workspace(tmp_path, tmp_path)
    run = workspace.submit(workspace.add_dataset(reviews), configure(**SMALL | {"device": "auto"}))
    deadline = time.monotonic() + 120
    while run.status.state.active and time.monotonic() < deadline:
        time.sleep(0.1)
    status = run.status
    assert (status.state, status.device) == (State.FINISHED, "cuda"), status.error
    assert status.test.accuracy > 0.9

    script = """
import json, sys, torch, textcnn
classifier = textcnn.load(sys.argv[1])
labels = [p.labels for p in classifier.predict(["really good", "quite bad"])]
print(json.dumps([torch.cuda.is_available(), labels]))
"""
    assert python(script, run.folder, CUDA_VISIBLE_DEVICES="") == [
        False,
        [["positive"], ["negative"]],
    ]


@pytest.mark.gpu
def test_what_the_web_server_does_opens_no_cuda_context(classifier, tmp_path):
    script = """
import json, sys, pathlib, torch, textcnn
from textcnn.workspace.workspace import Workspace
classifier, home = textcnn.load(sys.argv[1]), pathlib.Path(sys.argv[2])
workspace = Workspace(home, home)
workspace.stop(workspace.submit(workspace.add_dataset(classifier.dataset), classifier.info.config))
classifier.predict(classifier.dataset.texts)
classifier.explain("really good")
print(json.dumps([torch.cuda.is_initialized(), torch._C._cuda_hasPrimaryContext(0)]))
"""
    assert python(script, classifier.run.folder, tmp_path) == [False, False]


@pytest.mark.gpu
def test_one_run_after_another_does_not_pile_up_memory(reviews, tmp_path):
    reserved = []
    for number in range(12):
        train_dataset(reviews, tmp_path / str(number), "kim2014", {"epochs": 2, "device": "cuda"})
        reserved.append(torch.cuda.memory_reserved())
    assert np.max(reserved[6:]) < 1.5 * np.max(reserved[:6])
