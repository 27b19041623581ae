import shutil
import sys

import pytest

from textcnn.workspace.workspace import Workspace

AppTest = pytest.importorskip("streamlit.testing.v1").AppTest
jobs = pytest.importorskip("textcnn.ui.jobs")
MINILM = "all-MiniLM-L6-v2"


def page(dataset_id):
    import streamlit as st

    from textcnn.config import configure
    from textcnn.ui.train.vector_picker import pick_vectors

    st.session_state.picked = pick_vectors(dataset_id, configure(mode="static"))


@pytest.fixture
def app(reviews):
    return AppTest.from_function(
        page, args=[Workspace.default().add_dataset(reviews)], default_timeout=30
    )


def test_word2vec_until_one_click_brings_the_recommended_vectors(app, web, make_model):
    published = web.folder / "sentence-transformers" / MINILM / "resolve" / "main"
    make_model(published)
    shutil.copytree(published, published.with_name("c" * 40))
    assert app.run().session_state.picked["vectors"] == "corpus"
    assert not web.requests

    app.button[0].click().run()
    jobs.find(("download", MINILM)).wait(None)
    assert app.run().session_state.picked == {"vectors": MINILM}
    assert "4 numbers a word" in app.caption[0].value


def test_without_gensim_it_says_how_to_get_it_and_offers_the_download(app, web, monkeypatch):
    monkeypatch.setitem(sys.modules, "gensim", None)
    assert app.run().session_state.picked is None
    assert "install-gensim" in app.error[0].value.replace("\\", "")
    assert app.button[0].label.startswith("Download")


def test_a_failed_download_says_why_and_blocks_training(app, web):
    app.run().button[0].click().run()
    jobs.find(("download", MINILM)).wait(None)
    assert app.run().session_state.picked is None
    assert "no open model" in app.error[0].value


def test_a_file_in_the_texts_language_is_preselected_and_checked(app, data):
    (data / "en-bad.txt").write_text("good nan 1", encoding="utf-8")
    (data / "en-few.txt").write_text("good 1 1", encoding="utf-8")
    assert app.run().session_state.picked is None
    assert "NaN" in app.error[0].value

    app.selectbox[0].select("en-few.txt").run()
    assert app.session_state.picked == {"vectors": "en-few.txt"}
    assert "Most of the text has no vector" in app.warning[0].value
