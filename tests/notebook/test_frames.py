"""The Python interface as a notebook uses it: DataFrames, and no folder until one is wanted."""

import copy
import gc
import pickle
import shutil

import pandas as pd
import pytest

import textcnn
from tests.recipes import SMALL
from textcnn.runs.archive import export_run

NEW = ["really good", "quite bad", "zzqx"]


@pytest.fixture(scope="module")
def frame(reviews):
    return pd.DataFrame(
        {
            "question": reviews.texts,
            "answer": [f"Thank you, we will look into ticket {n} very soon" for n in range(400)],
            "intent": [reviews.labels(row)[0] for row in range(400)],
        }
    )


@pytest.fixture(scope="module")
def trained(frame):
    return textcnn.train(frame, text="question", quiet=True, **SMALL)


def test_a_frame_texts_with_labels_and_a_file_train_the_same_model(frame, trained, tmp_path, capfd):
    frame.to_csv(tmp_path / "tickets.csv", index=False)
    from_file = textcnn.train(tmp_path / "tickets.csv", text="question", quiet=True, **SMALL)
    assert capfd.readouterr() == ("", "")
    from_texts = textcnn.train(list(frame.question), labels=frame.intent, **SMALL)
    assert trained.predict(NEW) == from_file.predict(NEW) == from_texts.predict(NEW)
    out, err = capfd.readouterr()
    assert (out, err.count("dev accuracy")) == ("", from_texts.run.status.epochs)
    assert "positive" in err


def test_labels_is_not_mistaken_for_the_label_column(frame):
    for labels in ("intent", frame.intent):
        with pytest.raises(textcnn.UserError, match="use label="):
            textcnn.train(frame, labels=labels)


def test_a_frame_is_read_by_the_columns_learnt_from_and_keeps_its_index(frame, trained):
    new = frame.loc[[7, 2, 4]].assign(question=["quite bad", None, "really good"])
    for given in (new, new.question):
        answers = trained.predict(given).to_frame()
        assert answers["predicted label"].dropna().to_dict() == {7: "negative", 4: "positive"}
        assert answers["note"].dropna().to_dict() == {2: "empty text"}
        assert answers.loc[4, "P(positive)"] > 0.5 > answers.loc[4, "P(negative)"]
    assert trained.predict(new, text="answer")[0].text.startswith("Thank you")
    with pytest.warns(UserWarning, match="body"):
        assert trained.predict(pd.DataFrame({"id": range(3), "body": NEW})) == trained.predict(NEW)
    assert trained.predict([]).to_frame().empty


def test_without_out_the_folder_goes_with_the_model_and_a_pickle_outlives_it(frame):
    classifier = textcnn.train(frame, text="question", quiet=True, **SMALL | {"epochs": 1})
    classifier.unsure = 0.99
    folder, status, expected = classifier.run.folder, classifier.run.status, classifier.predict(NEW)
    pickled = pickle.dumps(classifier)
    del classifier
    gc.collect()
    assert not folder.exists()
    again = copy.deepcopy(pickle.loads(pickled))
    assert (again.predict(NEW), again.run.status, again.unsure) == (expected, status, 0.99)


def test_a_pickle_holds_neither_the_cache_nor_the_texts(trained):
    trained.predict(trained.dataset.texts * 3)
    pickled = pickle.dumps(trained)
    assert len(pickled) < len(export_run(trained.run)) + 500 < 30_000
    assert not pickle.loads(pickled).run.has_dataset


def test_save_replaces_a_run_only_when_told_and_nothing_else_ever(trained, classifier, tmp_path):
    folder = tmp_path / "kept"
    classifier.save(folder)
    earlier = textcnn.load(folder)
    with pytest.raises(textcnn.UserError, match="already exists"):
        trained.save(folder)
    (folder / "notes.txt").write_text("mine")
    trained.save(folder, overwrite=True)
    loaded = textcnn.load(folder)
    loaded.save(folder, overwrite=True)
    assert loaded.predict(NEW) == trained.predict(NEW)
    assert (loaded.dataset.texts, loaded.dataset.columns) == (trained.dataset.texts, None)
    assert (folder / "notes.txt").read_text() == "mine"
    with pytest.raises(textcnn.UserError, match="already exists"):
        trained.save(tmp_path, overwrite=True)
    with pytest.raises(textcnn.UserError, match="replaced or deleted"):
        pickle.dumps(earlier)
    shutil.rmtree(folder)
    assert loaded.predict(pd.DataFrame({"question": NEW})) == trained.predict(NEW)
