import os

from tests.homes import new_student


def test_sharing_and_withdrawing(textcnn, idle_home, classifier, reviews_csv):
    student = new_student(idle_home)
    assert textcnn("share").out == "Nothing is shared.\n"
    [dataset] = textcnn("share", reviews_csv, "--json").json
    assert student.dataset_ids() == [dataset["id"]]

    textcnn("share", classifier.run.folder)
    [run] = [
        row
        for row in textcnn("share", classifier.run.folder, "--json").json
        if row["kind"] == "run"
    ]
    assert student.run(run["id"]).dataset().texts == classifier.dataset.texts
    assert "Delete its runs first" in textcnn("share", "--remove", classifier.info.dataset).err
    assert textcnn("share", "--remove", run["id"]).code == 0
    assert (student.runs(), student.dataset_ids()) == ([], [dataset["id"]])
    assert "Nothing shared has the id" in textcnn("share", "--remove", "../runs").err


def test_a_classroom_listens_on_the_network_and_a_bad_limit_stops_it(
    textcnn, idle_home, monkeypatch
):
    started = []
    monkeypatch.setattr(os, "environ", dict(os.environ))
    monkeypatch.setattr("runpy.run_module", lambda *_, **__: started.append(dict(os.environ)))
    textcnn("app")
    textcnn("app", "--classroom")
    assert [each.get("STREAMLIT_SERVER_ADDRESS") for each in started] == [None, "0.0.0.0"]
    (idle_home / "classroom.toml").write_text("disk_mb = -1", encoding="utf-8")
    assert "classroom.toml" in textcnn("app", "--classroom").err
