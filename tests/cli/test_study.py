import csv

import pytest

from tests.encoders import write_tiny_bert
from tests.planted import SMALL, word_order

TINY = [part for name, value in SMALL.items() for part in ("--set", f"{name}={value}")]


@pytest.fixture
def order_csv(tmp_path, monkeypatch):
    monkeypatch.setenv("TEXTCNN_HOME", str(tmp_path / "home"))
    dataset, path = word_order(), tmp_path / "order.csv"
    lines = [f"{text},{dataset.labels(row)[0]}" for row, text in enumerate(dataset.texts)]
    path.write_text("\n".join(["text,label", *lines]), encoding="utf-8")
    return path


def test_a_study_finds_the_effect_and_the_same_command_trains_nothing_again(textcnn, order_csv):
    command = ["study", order_csv, "--vary", "widths=1,2", "--folds", 3, "--seeds", 1, *TINY]
    first = textcnn(*command, "--json")
    blind, seeing = first.json
    assert [blind["settings"], seeing["settings"]] == [{"widths": [1]}, {"widths": [2]}]
    assert blind["interval"][0] < blind["accuracy"] < blind["interval"][1] < seeing["interval"][0]
    assert (seeing["rows"], seeing["difference"]["verdict"]) == (600, "better")
    assert "[6/6]" in first.err

    again = textcnn(*command, "--json")
    assert again.json == first.json
    assert "[6/6]" not in again.err


def test_the_baseline_of_folds_is_the_same_on_one_core_and_on_two(
    textcnn, order_csv, tmp_path, monkeypatch
):
    monkeypatch.setattr("textcnn.workspace.studies.helpers._SECONDS_ALONE", 0)
    shown = []
    for cores in (1, 2):
        monkeypatch.setattr("textcnn.training.capacity.cores", lambda cores=cores: cores)
        out = ["--out", tmp_path / str(cores)]
        shown.append(textcnn("study", order_csv, "--folds", 4, "--seeds", 1, *out, *TINY).out)
    assert shown[0] == shown[1] and "TF-IDF" in shown[0]


def test_cores_that_training_leaves_idle_make_the_same_baseline(
    textcnn, order_csv, tmp_path, monkeypatch
):
    command = ["study", order_csv, "--folds", 3, "--seeds", 1, *TINY, "--out"]
    monkeypatch.setattr("textcnn.training.capacity.runs_at_once", lambda: 1)
    alone = textcnn(*command, tmp_path / "alone").out

    monkeypatch.setattr("textcnn.training.capacity.runs_at_once", lambda: 2)
    monkeypatch.setattr("textcnn.workspace.studies.Study.runs_at_once", lambda study: 1)
    monkeypatch.setattr("textcnn.workspace.rivals.train_baselines", lambda runs: None)
    monkeypatch.delattr("textcnn.analysis.rivals.train_rival")  # only another process has it now
    assert textcnn(*command, tmp_path / "beside").out == alone and "TF-IDF" in alone


def test_out_gets_a_table_and_a_report_with_the_baselines(textcnn, order_csv, tmp_path):
    outcome = textcnn("study", order_csv, "--seeds", 2, "--out", tmp_path / "out", *TINY)
    assert "same 60 dev texts" in outcome.out
    with (tmp_path / "out" / "results.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [row["name"] for row in rows] == ["rand", "TF-IDF + linear SVM", "Commonest class"]
    shown = f"{float(rows[0]['accuracy']):.1%}"
    assert shown in outcome.out
    assert shown in (tmp_path / "out" / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--vary", "dropout"], "KEY=VALUE"),
        (["--rival", "gpt"], "Choose from: tfidf, averaged"),
        (["--folds", "1"], "between 2 and"),
        (["--preset", "sgd", "--set", "learning_rate=1000", "--set", "l2=0"], "learning rate"),
    ],
)
def test_bad_input_ends_with_one_message(textcnn, order_csv, options, cause):
    outcome = textcnn("study", order_csv, *TINY, *options, "--json")
    assert (outcome.code, outcome.out) == (1, "")
    assert cause in outcome.err.splitlines()[-1]


def test_out_replaces_only_its_own_files_and_gets_no_other_column(textcnn, order_csv, tmp_path):
    lines = order_csv.read_text(encoding="utf-8").split("\n")
    order_csv.write_text("\n".join([f"{lines[0]},salary", *(f"{n},7" for n in lines[1:])]))
    out = tmp_path / "out"
    command = ["study", order_csv, "--label", "label", "--seeds", 1, "--out", out, *TINY]
    out.mkdir()
    (out / "results.csv").write_text("mine")
    refused = textcnn(*command)
    assert refused.code == 1 and "results.csv is there already" in refused.err
    assert [(each.name, each.read_text()) for each in out.iterdir()] == [("results.csv", "mine")]

    (out / "results.csv").unlink()
    assert [textcnn(*command).code, textcnn(*command, "--final").code] == [0, 0]
    assert not [each for each in out.rglob("*.*") if b"salary" in each.read_bytes()]


def test_a_rival_joins_on_request(textcnn, order_csv):
    command = ["study", order_csv, "--seeds", 1, "--set", "widths=2", "--rival", "averaged", *TINY]
    run, rival = textcnn(*command, "--json").json
    assert (rival["rival"], rival["rows"], rival["train_rows"]) == ("averaged", run["rows"], 480)
    assert rival["difference"]["value"] == pytest.approx(rival["accuracy"] - run["accuracy"])
    assert rival["difference"]["verdict"] == "worse"
    assert rival["texts_a_second"] > 0


def test_a_teacher_reads_unlabelled_texts_that_out_does_not_get(textcnn, order_csv, tmp_path):
    with order_csv.open("a", encoding="utf-8") as file:
        file.writelines(f"\ndog man unseen{number}," for number in range(20))
    out, teacher = tmp_path / "out", write_tiny_bert(tmp_path / "bert")
    options = ["--vary", f"teacher=none,{teacher}", "--seeds", 1, "--epochs", 1, "--out", out]
    outcome = textcnn("study", order_csv, *TINY, *options, "--json")
    assert [each["error"] for each in outcome.json] == [None, None]
    assert "20" in outcome.err.partition("Runs:")[0]  # what the reader decided
    assert not [*out.rglob("unlabelled*"), *out.rglob("encodings*")]
