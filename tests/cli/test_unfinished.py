"""Ctrl-C and a full disk, in the middle of `train`."""

import errno

import pytest

import textcnn as package
from textcnn.data.dataset import Dataset
from textcnn.runs.records import Epoch
from textcnn.runs.run import Run

QUICK = ["--filters", 4, "--epochs", 3, "--set", "dim=8", "--device", "cpu"]
FULL = OSError(errno.ENOSPC, "No space left on device")


def fail_in_second_epoch(patch, error):
    append = Run.append

    def failing(run, event):
        if isinstance(event, Epoch) and event.epoch == 2:
            raise error
        append(run, event)

    patch.setattr(Run, "append", failing)


@pytest.mark.parametrize(
    ("error", "code", "cause"),
    [(KeyboardInterrupt(), 130, "Training was interrupted"), (FULL, 1, "The disk is full")],
)
def test_an_unfinished_model_is_named_as_such_until_the_rerun_replaces_it(
    textcnn, reviews_csv, tmp_path, error, code, cause
):
    out = tmp_path / "run"
    with pytest.MonkeyPatch.context() as patch:
        fail_in_second_epoch(patch, error)
        done = textcnn("train", reviews_csv, "--out", out, *QUICK)
    assert done.code == code
    assert cause in done.err
    assert "holds an unfinished model" in done.err
    for command in ("predict", "explain"):
        assert "has not run to its end" in textcnn(command, out, "really good", "--json").err
    with pytest.warns(UserWarning, match="has not run to its end"):
        package.load(out)

    (out / "notes.txt").write_text("mine")
    again = textcnn("train", reviews_csv, "--out", out, *QUICK, "--json").json
    assert again["state"] == "finished"
    assert len(Run(out).events()[1]) == again["epochs"]
    assert (out / "notes.txt").read_text() == "mine"
    assert textcnn("predict", out, "really good").err == ""
    assert "already exists" in textcnn("train", reviews_csv, "--out", out, *QUICK).err


@pytest.mark.parametrize(
    ("error", "said"),
    [
        (KeyboardInterrupt(), "Training was interrupted.\n"),
        (FULL, "The disk is full"),
        (PermissionError(errno.EACCES, "Permission denied", "data"), "data: Permission denied."),
    ],
)
def test_a_failure_before_training_is_told_in_plain_words(
    textcnn, reviews_csv, tmp_path, error, said
):
    def fail(*arguments):
        raise error

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Dataset, "save", fail)
        done = textcnn("train", reviews_csv, "--out", tmp_path / "run", *QUICK)
    assert said in done.err
    assert "Errno" not in done.err
    assert textcnn("train", reviews_csv, "--out", tmp_path / "run", *QUICK).code == 0


def test_a_run_that_is_being_trained_is_not_replaced(textcnn, reviews_csv, tmp_path):
    out = tmp_path / "run"
    with pytest.MonkeyPatch.context() as patch:
        fail_in_second_epoch(patch, KeyboardInterrupt())
        textcnn("train", reviews_csv, "--out", out, *QUICK)
    with Run(out).lock():
        assert "already exists" in textcnn("train", reviews_csv, "--out", out, *QUICK).err
    assert Run(out).has_model
