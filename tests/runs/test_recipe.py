"""The lines that a run shows are run, and must give the same weights."""

import io
import runpy
import shlex
import shutil
import zipfile
from pathlib import Path

import pytest
from typer.testing import CliRunner

from tests.homes import work
from textcnn.analysis.corrections import Corrections, corrected
from textcnn.cli import commands
from textcnn.config import configure
from textcnn.data import catalogue
from textcnn.data.reading import ReadOptions, read_dataset
from textcnn.data.samples import load_sample
from textcnn.data.splits import fold
from textcnn.runs.archive import export_run, import_run
from textcnn.runs.recipe import OUT, recipe
from textcnn.runs.run import MODEL, Run
from textcnn.vectors import uploads
from textcnn.workspace.workspace import Workspace

SMALL = {"dim": 4, "filters": 2, "epochs": 1, "device": "cpu"}


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch, idle_home):
    monkeypatch.chdir(tmp_path)


def trained(dataset, preset, settings):
    """As in the app, where the lines are shown."""
    workspace = Workspace.default()
    run = workspace.submit(
        workspace.add_dataset(dataset), configure(preset, **settings), preset=preset
    )
    work(workspace.home)
    return run


def write(name, header, rows):
    Path(name).write_text("\n".join([header, *rows]) + "\n", encoding="utf-8")
    return name


def assert_both_reproduce(run):
    lines = recipe(run)
    program, *arguments = shlex.split(lines.command)
    assert program == "textcnn"
    result = CliRunner().invoke(commands, arguments)
    assert result.exit_code == 0, (lines.command, result.output, result.exception)
    assert Path(OUT, MODEL).read_bytes() == (run.folder / MODEL).read_bytes()
    assert Run(Path(OUT)).info.fingerprint == run.info.fingerprint
    shutil.rmtree(OUT)

    Path("again.py").write_text(lines.python, encoding="utf-8")
    again = runpy.run_path("again.py")["classifier"].run
    assert (again.folder / MODEL).read_bytes() == (run.folder / MODEL).read_bytes()
    return lines


def test_a_file_with_chosen_columns_a_dev_file_and_any_kind_of_setting(reviews):
    rows = [f"{text},{reviews.labels(n)[0]},t{n % 3}" for n, text in enumerate(reviews.texts)]
    train = write("-it's mine.csv", "body,mood,the topic", rows[:80])
    dev = write("more.csv", "body,mood,the topic", rows[80:100])
    dataset = read_dataset(train, dev=dev, options=ReadOptions(label=("the topic",)))
    settings = {
        "widths": (2, 3),
        "lowercase": False,
        "dropout": 0.25,
        "dictionary": ("深度", "学习"),
    }
    run = trained(dataset, "kim2014", SMALL | settings | {"seed": 7})
    command = assert_both_reproduce(run).command
    assert "--dev more.csv --text body --label 'the topic' --preset kim2014" in command
    assert "--set dropout=0.25" in command


def test_one_file_per_class_and_uploaded_vectors(reviews):
    names = [write(f"{name}.txt", "wba", reviews.texts[n:60:2]) for n, name in enumerate("ab")]
    vectors = Path(write("mine.vec", "2 3", ["good 1 0 0", "bad 0 1 0"]))
    settings = {"mode": "static", "vectors": uploads.store(vectors.name, vectors.read_bytes())}
    run = trained(read_dataset(names), "default", SMALL | settings)
    lines = assert_both_reproduce(run)
    assert lines.command.startswith("textcnn train a.txt b.txt ")
    assert "It also needs mine.vec." in map(str, lines.notes)


def test_a_sample_is_named():
    settings = SMALL | {"unit": "characters"}
    run = trained(load_sample("headlines-zh"), "default", settings)
    assert assert_both_reproduce(run).command.startswith("textcnn train headlines-zh ")


@pytest.mark.parametrize("change", ["labels", "split"])
def test_changed_data_comes_from_the_download(reviews, change):
    rows = [f"{text},{reviews.labels(n)[0]}" for n, text in enumerate(reviews.texts[:80])]
    dataset = read_dataset(write("mine.csv", "text,label", rows))
    renamed = corrected(dataset, Corrections().rename(dataset, ["negative"], "no"))
    dataset = renamed if change == "labels" else fold(dataset, 3, 1)
    run = trained(dataset, "default", SMALL)
    zipfile.ZipFile(io.BytesIO(export_run(run, with_texts=True))).extractall()
    assert assert_both_reproduce(run).command.startswith("textcnn train data ")


def test_without_its_texts_a_run_asks_for_them(classifier, tmp_path):
    lines = recipe(import_run("x.zip", export_run(classifier.run), tmp_path / "runs" / "x"))
    assert lines.command.startswith("textcnn train FILE ")
    assert "not here" in str(lines.notes[0])


def test_a_public_set_is_named(public_data):
    run = trained(catalogue.load("trec"), "default", SMALL)
    assert assert_both_reproduce(run).command.startswith("textcnn train trec ")
