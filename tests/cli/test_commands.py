import json
import os
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pyarrow.parquet as pq
import pytest

from textcnn import paths
from textcnn.data.reading import read_dataset
from textcnn.data.report import report
from textcnn.runs.run import Run

SMALL = ["--filters", 8, "--set", "dim=16", "--set", "learning-rate=0.01", "--device", "cpu"]


def test_data_reports_rows_labels_and_skipped_lines(textcnn, tmp_path):
    path = tmp_path / "few.csv"
    path.write_text(
        "text,label\nfine film,good\ndull film,bad\nno label here,\n,bad\n", encoding="utf-8"
    )
    found = textcnn("data", path, "--json").json
    assert (found["rows"], found["labels"]) == (2, {"bad": 1, "good": 1})
    assert [row["line"] for row in found["skipped"]] == [5]
    assert found["unlabelled"] == 1
    assert found["head"][0] == {"text": "fine film", "labels": ["good"]}
    assert "It has no text." in textcnn("data", path).out


def test_train_learns_and_reports_on_standard_error(textcnn, reviews_csv, tmp_path):
    done = textcnn("train", reviews_csv, "--out", tmp_path / "run", "--epochs", 8, *SMALL, "--json")
    assert (done.json["train_rows"], done.json["device"]) == (320, "cpu")
    assert done.json["epochs"] == done.err.count("dev accuracy")
    assert done.json["test"]["accuracy"] > 0.9 < done.json["dev"]["macro_f1"]


def test_train_offers_a_teacher_and_warns_of_its_test_rows(textcnn, reviews_csv, tmp_path):
    header, *rows = reviews_csv.read_text(encoding="utf-8").split("\n")
    (tmp_path / "again.csv").write_text("\n".join([header, *rows[:30]]))
    reviews_csv.write_text("\n".join([header, *rows, "fine film,", "dull film,"]))
    options = "--test", tmp_path / "again.csv", "--set", "fast=off", "--epochs", 3, *SMALL
    done = textcnn("train", reviews_csv, "--out", tmp_path / "run", *options)
    assert "2 rows have no label" in done.err
    assert "textcnn fetch all-MiniLM-L6-v2" in done.err
    assert str(report(read_dataset(reviews_csv, test=tmp_path / "again.csv"))[-1]) in done.err
    assert "rests on only 30 rows" in done.out
    status = Run(tmp_path / "run").status
    assert str(status.path_reason) in done.out
    assert f"Filters needed: {status.filters_needed:g} " in done.out


@pytest.mark.parametrize(("rare", "warned"), [(3, True), (100, False)])
def test_a_rare_class_makes_many_test_rows_too_few(textcnn, tmp_path, rare, warned):
    rows = [f"w{n} {'odd,rare' if n < 4 * rare else 'usual,common'}" for n in range(2000)]
    for name, part in (("a.csv", rows[1::4] + rows[2::4]), ("b.csv", rows[::4])):
        (tmp_path / name).write_text("\n".join(["text,label", *part]))
    files = tmp_path / "a.csv", "--test", tmp_path / "b.csv"
    done = textcnn("train", *files, "--out", tmp_path / "run", "--epochs", 1, *SMALL, "--json")
    assert any("too few test rows" in line for line in done.json["warnings"]) == warned


def test_a_mode_without_vectors_says_that_it_uses_the_corpus(textcnn, reviews_csv, tmp_path):
    done = textcnn("train", reviews_csv, "--out", tmp_path / "run", "--mode", "static", *SMALL)
    assert done.code == 0
    assert "word2vec trained on the training rows" in done.err
    assert "majority class" in done.out


def test_predict_answers_every_row_in_order(textcnn, classifier, tmp_path):
    path = tmp_path / "new.csv"
    path.write_text("id,text\n1,quite bad\n2,\n3,really good\n", encoding="utf-8")
    rows = textcnn("predict", classifier.run.folder, "--file", path, "--json").json
    assert [row["labels"] for row in rows] == [["negative"], [], ["positive"]]
    assert sum(rows[0]["probabilities"].values()) == pytest.approx(1)
    [alone] = textcnn("predict", classifier.run.folder, "quite bad", "--json").json
    assert alone["probabilities"] == pytest.approx(rows[0]["probabilities"], abs=1e-6)


def test_predict_reads_a_file_by_the_columns_learnt_from(textcnn, reviews, tmp_path):
    path, run = tmp_path / "tickets.csv", tmp_path / "run"
    reply = "Thank you for writing to us and we will look into ticket {} very soon"
    rows = [f"{t},{reply.format(n)},{reviews.labels(n)[0]}" for n, t in enumerate(reviews.texts)]
    path.write_text("\n".join(["question,answer,intent", *rows]))
    trained = textcnn("train", path, "--text", "question", "--out", run, "--epochs", 1, *SMALL)
    assert all(column in trained.err for column in ("question", "answer", "intent"))
    shutil.rmtree(run / "data")
    done = textcnn("predict", run, "--file", path, "--json")
    assert [row["text"] for row in done.json] == reviews.texts
    assert "question" in done.err


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("new.txt", "5 stars\n4 stars\n1 star\n", ["5 stars", "4 stars", "1 star"]),
        ("new.txt", "good, really\n\nbad, quite\n", ["good, really", "", "bad, quite"]),
        ("new.csv", "text\nreally good\n\nquite bad\n", ["really good", "", "quite bad"]),
    ],
)
def test_predict_gives_each_line_one_answer(textcnn, classifier, tmp_path, name, content, texts):
    (tmp_path / name).write_text(content)
    rows = textcnn("predict", classifier.run.folder, "--file", tmp_path / name, "--json").json
    assert [row["text"] for row in rows] == texts


def test_predict_notes_doubt_by_the_runs_threshold_or_the_one_given(textcnn, classifier, tmp_path):
    run = shutil.copytree(classifier.run.folder, tmp_path / "run")
    texts = ["zzqx vvkp", "really good", "wba", " "]

    def notes(*options):
        return [row["note"] for row in textcnn("predict", run, *texts, *options, "--json").json]

    assert notes() == ["no known word", None, None, "empty text"]
    clear, vague = (max(p.probabilities.values()) for p in classifier.predict(texts[1:3]))
    (run / "unsure.json").write_text(str(round(50 * (clear + vague))))
    assert notes() == ["no known word", None, "unsure", "empty text"]
    assert notes("--unsure", 1)[1] == "unsure"
    assert notes("--unsure", 0)[2] is None
    assert "from 0 to 1" in textcnn("predict", run, "fine", "--unsure", 80).err
    assert "no known word" in textcnn("predict", run, "zzqx").out


def test_windows_does_not_expand_a_text(textcnn, classifier, monkeypatch):
    windows = SimpleNamespace(**vars(os) | {"name": "nt"})
    monkeypatch.setattr("typer.core.os", windows)
    monkeypatch.setenv("PRICE", "low")
    rows = textcnn("predict", classifier.run.folder, "$PRICE", "*", "--json").json
    assert [row["text"] for row in rows] == ["$PRICE", "*"]


def test_users_text_is_printed_as_text(textcnn, classifier):
    shown = textcnn("predict", classifier.run.folder, "[bold]x[/nope] \x1b[2J").out
    assert "[bold]x[/nope]" in shown
    assert "\x1b" not in shown


def test_explain_adds_up(textcnn, classifier):
    found = textcnn(
        "explain", classifier.run.folder, "Quite bad", "--label", "positive", "--json"
    ).json
    assert (found["label"], found["tokens"]) == ("positive", ["Quite", "bad"])
    assert sum(found["scores"]) == pytest.approx(found["logit"] - found["baseline_logit"], abs=1e-4)
    assert sum(found["scores"]) < 0


def test_filters_find_the_planted_phrases(textcnn, classifier):
    rows = textcnn("filters", classifier.run.folder, "--json").json
    assert [row["filter"] for row in rows] == list(range(len(classifier.model.filter_widths)))
    tops = {
        (r["label"], *r["ngrams"][0]["tokens"]) for r in rows if r["width"] == 2 and r["ngrams"]
    }
    assert {("positive", "really", "good"), ("negative", "quite", "bad")} <= tops


def test_fetch_without_a_name_lists_and_downloads_nothing(textcnn, tmp_path, monkeypatch):
    monkeypatch.setenv("TEXTCNN_DATA", str(tmp_path))
    assert ["mr", "data", "1.2", "MB", "no"] in map(str.split, textcnn("fetch").out.split("\n"))
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("content", "extra", "cause"),
    [
        ("", [], "empty"),
        ("text,label\n" + "".join(f"film {n},good\n" for n in range(30)), [], "one class"),
        ("text,label\nfine film,good\ndull film,bad\n", [], "too few"),
        (None, ["--set", "colour=red"], 'no setting "colour"'),
        (None, ["--epochs", 0], "epochs must be a number from 1"),
        (None, ["--vectors", "BROKEN"], "broken.bin"),
        (None, ["--preset", "sgd", "--set", "learning_rate=999"], "stopped being finite"),
    ],
)
def test_bad_input_names_its_cause(textcnn, reviews_csv, tmp_path, content, extra, cause):
    if content is not None:
        reviews_csv.write_text(content, encoding="utf-8")
    broken = tmp_path / "broken.bin"
    broken.write_bytes(b"\x00\x01 not vectors")
    extra = [broken if each == "BROKEN" else each for each in extra]
    done = textcnn("train", reviews_csv, "--out", tmp_path / "run", *extra)
    assert done.code == 1
    assert cause in done.err.lower()


def test_a_runs_folder_holds_no_other_column(textcnn, reviews_csv, tmp_path):
    header, *rows = reviews_csv.read_text(encoding="utf-8").split("\n")
    private = [f"{row},p{number}@example.com" for number, row in enumerate(rows)]
    reviews_csv.write_text("\n".join([f"{header},email", *private]), encoding="utf-8")
    out = tmp_path / "run"
    assert textcnn("train", reviews_csv, "--out", out, "--epochs", 1, *SMALL).code == 0
    tables = [str(pq.read_table(path).to_pydict()) for path in out.rglob("*.parquet")]
    assert "really good" in "".join(tables)
    assert "example.com" not in "".join(tables)
    assert not any(b"example.com" in path.read_bytes() for path in out.rglob("*.*"))


def test_train_never_overwrites_a_folder(textcnn, reviews_csv, tmp_path):
    assert "already exists" in textcnn("train", reviews_csv, "--out", tmp_path).err
    assert list(tmp_path.iterdir()) == [reviews_csv]


def test_english_needs_no_optional_library_and_no_utf8_locale(reviews_csv, tmp_path):
    script = """
import sys
for name in ("streamlit", "plotly", "gensim", "jieba", "captum", "numba"):
    sys.modules[name] = None
import textcnn
from textcnn.cli import main
textcnn.train([sys.argv[1]], sys.argv[2], dim=16, filters=8, learning_rate=0.01, device="cpu")
sys.argv = ["textcnn", "predict", sys.argv[2], "really good caf\\xe9", "--json"]
main()
"""
    ascii_locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = subprocess.run(
        [sys.executable, "-c", script, reviews_csv.rename(tmp_path / "a.csv"), tmp_path / "run"],
        capture_output=True, cwd=paths.ROOT, env=os.environ | ascii_locale,
    )  # fmt: skip
    assert done.returncode == 0, done.stderr
    [row] = json.loads(done.stdout)
    assert (row["text"], row["labels"]) == ("really good café", ["positive"])
