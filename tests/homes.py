"""Scratch home folders, with a worker that is real or is played by the test."""

import time

from textcnn.config import configure
from textcnn.workspace import queue, worker
from textcnn.workspace.classroom import joining as classroom
from textcnn.workspace.classroom.limits import FILE

SMALL = {"dim": 8, "filters": 4, "epochs": 2, "learning_rate": 0.02, "device": "cpu"}
ENDLESS = {"epochs": 1000, "patience": 0, "batch_size": 1}


def new_student(home):
    return classroom.workspace_of(home, classroom.admit(home))


def set_limits(home, **limits):
    home.mkdir(exist_ok=True)
    lines = [f"{name} = {value}" for name, value in limits.items()]
    (home / FILE).write_text("\n".join(lines), encoding="utf-8")


def submit(workspace, dataset, name="", **settings):
    return workspace.submit(workspace.add_dataset(dataset), configure(**SMALL | settings), name)


def work(home):
    """Be the worker until the queue is empty; returns the runs' names in the order trained."""
    names = []
    while runs := queue.waiting(home):
        names.append(runs[0].info.name)
        assert worker.take_turn(home, runs[0])
    return names


def eventually(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return result
