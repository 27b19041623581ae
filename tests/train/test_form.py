"""The Train page without a browser. Runs are queued, and nothing trains them."""

from dataclasses import replace

import pytest
from safetensors.numpy import load_file, save_file

from textcnn import paths
from textcnn.config import configure
from textcnn.data.reading import read_dataset
from textcnn.messages import Message, language
from textcnn.runs.records import Status
from textcnn.runs.run import MODEL, Run
from textcnn.vectors import catalogue, encoder
from textcnn.workspace.workspace import Workspace, copy_stored

AppTest = pytest.importorskip("streamlit.testing.v1").AppTest


def page():
    from textcnn.ui.models import current_run
    from textcnn.ui.train.form import train_form
    from textcnn.ui.train.run_view import show_run

    train_form()
    show_run(current_run())


@pytest.fixture
def run(idle_home, classifier, reviews):
    workspace = Workspace.default()
    workspace.add_dataset(reviews)
    (idle_home / "runs").mkdir(exist_ok=True)
    copy_stored(classifier.run.folder, idle_home / "runs" / "first")
    return Run(idle_home / "runs" / "first")


def opened(run, **address):
    app = AppTest.from_function(page, default_timeout=60)
    app.query_params.update(address, run=run.id)
    assert not app.run().exception
    return app


def labelled(widgets, label):
    return next(each for each in widgets if each.label.startswith(label))


def started(app):
    labelled(app.button, "Start training").click().run()
    return Workspace.default().runs()[0].info


def notes(app):
    return "".join(each.proto.body for each in app.get("html"))


def test_one_switch_asks_for_legible_filters(run):
    app = opened(run)
    labelled(app.toggle, "Filters that a person can read").set_value(True).run()
    labelled(app.selectbox, "Pooling").select("mean").run()
    info = started(app)
    assert (info.preset, info.config) == ("legible", configure("legible", pooling="mean"))


def test_the_form_starts_from_a_finished_runs_settings(run):
    config = configure(
        "kim2014", vectors="corpus", word2vec="cbow", mode="static", widths=(2, 7), seed=2**31 - 1,
        learning_rate=0.123456789, l2=1e-5, dictionary=("云计算", "C++"), lowercase=False,
    )  # fmt: skip
    run.write_info(replace(run.info, preset="kim2014", config=config))
    app = opened(run, **{"kim2014.epochs": "3"})
    labelled(app.button, "Use its settings").click().run()
    info = started(app)
    assert info.name != run.info.name
    assert (info.dataset, info.preset, info.config) == (run.dataset_id, "kim2014", config)


@pytest.mark.parametrize("typed", ["3000", "", "1.5"])
def test_start_is_off_while_a_field_in_a_closed_section_is_invalid(run, typed):
    app = opened(run, **{"default.epochs": typed})
    assert labelled(app.button, "Start training").disabled
    assert app.error[0].value.startswith("Most epochs must be")


def test_an_address_cannot_name_a_file_to_read(run, tmp_path):
    (file := tmp_path / "other.txt").write_text("good 1 1", encoding="utf-8")
    app = opened(run, mode="static", vectors="upload:", **{"vectors.file": str(file)})
    assert "not among your files" in app.warning[0].value
    assert labelled(app.button, "Start training").disabled


def test_a_teacher_is_offered_for_unlabelled_rows_and_downloads_only_when_asked(
    run, reviews, tmp_path, monkeypatch
):
    from textcnn.ui import jobs

    assert not [each for each in opened(run).toggle if each.label.startswith("Teacher")]
    name, asked = catalogue.recommended("en").name, []
    monkeypatch.setattr(encoder, "find", lambda _name: tmp_path if asked else None)
    monkeypatch.setattr(encoder, "obtain", lambda wanted, progress: asked.append(wanted))
    rows = [f"{text},{reviews.labels(row)[0]}" for row, text in enumerate(reviews.texts)]
    rows += ["one more film,", "and another film,", f"{reviews.texts[0]},"]
    (file := tmp_path / "some.csv").write_text("\n".join(["text,label", *rows]), encoding="utf-8")
    dataset_id = Workspace.default().add_dataset(read_dataset([file]))

    app = opened(run, dataset=dataset_id)
    labelled(app.toggle, "Teacher for 2 unlabelled").set_value(True).run()
    assert labelled(app.button, "Start training").disabled
    assert (app.query_params["mode"], app.query_params["vectors"]) == ("non-static", name)
    assert not asked
    labelled(app.selectbox, "Embedding mode").select("rand").run()
    labelled(app.button, "Download").click().run()
    jobs.find(("download", name)).wait(None)
    assert asked == [name]
    assert started(app.run()).config.teacher == name

    waiting = Workspace.default().runs()[0]
    with waiting.lock():
        waiting.write_status(Status("running", encoded=(30, 120)))
        app = opened(waiting)
    assert app.get("progress")[0].proto.text == "The teacher has read 30 of 120 texts"
    assert not labelled(app.button, "Stop").disabled


def test_a_run_says_that_the_plain_path_ran_and_that_its_rows_are_few(run):
    run.write_status(replace(run.status, path_reason=Message("The plain path ran.")))
    said = notes(opened(run))
    assert "The plain path ran." in said
    assert f"rests on only {run.status.test.rows} rows" in said


def test_a_run_of_another_network_gives_its_reason_and_can_start_again(run):
    weights = load_file(run.folder / MODEL)
    save_file(weights | {"probe": weights["probe"] + 1}, run.folder / MODEL)
    app = opened(run)
    assert "would answer differently" in app.error[0].value
    labels = {each.label for each in app.button}
    assert "Try it" not in labels
    assert {"Start again", "Start training"} <= labels

    other_page = AppTest.from_file(paths.ROOT / "pages" / "playground.py", default_timeout=60)
    other_page.query_params["run"] = run.id
    assert "would answer differently" in notes(other_page.run())
    assert labelled(other_page.selectbox, "Model").value == run.id


def test_values_of_settings_are_translated():
    from textcnn.ui.settings_form import setting_text

    values = True, False, "words", "characters", "output", "adam"
    token = language.set("zh")
    shown = list(map(setting_text, values))
    language.reset(token)
    assert shown == ["开", "关", "词", "字", "输出层", "adam"]
    assert list(map(setting_text, values)) == ["on", "off", *values[2:]]
