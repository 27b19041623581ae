import gzip
import hashlib
import shutil
import socket
from dataclasses import replace
from urllib.parse import urlsplit

import pytest
from huggingface_hub import constants

from textcnn.config import configure
from textcnn.data.download import download
from textcnn.messages import UserError
from textcnn.text.corpus import Corpus
from textcnn.vectors import catalogue, hub
from textcnn.vectors.sources import coverage

GLOVE, MINILM = "glove-wiki-gigaword-50", "all-MiniLM-L6-v2"


def publish_glove(web, content):
    path = web.folder / urlsplit(catalogue.CATALOGUE[GLOVE].url).path[1:]
    path.parent.mkdir(parents=True)
    path.write_bytes(content)


def test_a_gensim_file_is_downloaded_once(web, load, monkeypatch):
    publish_glove(web, content := gzip.compress(b"1 2\nthe 1 2\n"))
    entry = replace(catalogue.CATALOGUE[GLOVE], md5=hashlib.md5(content).hexdigest())
    monkeypatch.setitem(catalogue.CATALOGUE, GLOVE, entry)
    assert not catalogue.is_present(GLOVE)
    for _ in range(2):
        assert load(GLOVE, ["the"]).vectors.tolist() == [[1, 2]]
    assert len(web.requests) == 1
    assert catalogue.available() == list(catalogue.CATALOGUE.values())


def test_a_wrong_download_is_not_kept(web):
    publish_glove(web, b"Please sign in to the school's network")
    with pytest.raises(UserError, match="What arrived is not"):
        catalogue.obtain(GLOVE)
    assert not catalogue.is_present(GLOVE)


def test_a_fetched_model_travels_in_the_data_folder(web, make_model, load, tmp_path):
    published = web.publish(f"sentence-transformers/{MINILM}", make_model)
    cached = load(MINILM, ["good", "film"])
    shutil.rmtree(tmp_path / "cache")

    reports = []
    catalogue.fetch(MINILM, lambda *report: reports.append(report))
    assert reports[-1] == ((published / "model.safetensors").stat().st_size,) * 2

    shutil.rmtree(tmp_path / "cache")
    web.requests.clear()
    carried = load(f"sentence-transformers/{MINILM}", ["good", "film"])
    assert carried.vectors.tolist() == cached.vectors.tolist()
    assert carried.origin == cached.origin == "c" * 40
    assert not web.requests


def test_the_weights_come_from_the_mirror_though_it_offers_xet(web, make_model, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_XET", False)
    web.publish("some/model", make_model)
    web.headers = {
        "X-Xet-Hash": "a" * 64,
        "X-Xet-Refresh-Route": f"http://127.0.0.1:{web.server_port}/xet",
    }
    catalogue.obtain("some/model")
    assert not [path for path in web.requests if "xet" in path]
    assert not constants.HF_HUB_DISABLE_XET


def test_a_timeout_set_to_years_does_not_break_a_download(web, make_model, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", 10**10)
    web.publish("some/model", make_model)
    assert (catalogue.obtain("some/model") / "model.safetensors").is_file()


def test_progress_stands_still_while_a_broken_download_starts_over():
    reports = []
    bar = hub._progress_bar(lambda done, total: reports.append(done))(total=100)
    for count in (60, -60, 40, 60):
        bar.update(count)
    assert reports == [60, 60, 60, 100]


def test_downloads_go_through_a_socks_proxy(web, socks, make_model, tmp_path):
    web.publish("some/model", make_model)
    catalogue.obtain("some/model")
    assert catalogue.is_present("some/model") and socks.ports
    socks.ports.clear()
    url = f"http://127.0.0.1:{web.server_port}/some/model/resolve/main/tokenizer.json"
    download(url, None, tmp_path / "file")
    assert socks.ports == [web.server_port]


@pytest.mark.parametrize("scheme", ["socks", "socks4"])
def test_a_proxy_of_an_unknown_kind_is_named(scheme, web, socks, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", f"{scheme}://ann:secret@127.0.0.1:{socks.server_address[1]}")
    for name in ("some/model", GLOVE):
        with pytest.raises(UserError, match=r"proxy in ALL_PROXY.*socks5://") as raised:
            catalogue.obtain(name)
        assert "secret" not in str(raised.value)


def test_a_model_that_the_hub_lacks(web, load):
    with pytest.raises(UserError, match='no open model "some/model"'):
        load("some/model", ["good"])


def test_a_silent_hub_says_where_to_put_the_files(web, load, monkeypatch):
    monkeypatch.setattr("textcnn.vectors.hub.TIMEOUT_SECONDS", (0.1, 0.1))
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{silent.getsockname()[1]}")
        with pytest.raises(UserError, match=f"HF_ENDPOINT.*sentence-transformers--{MINILM}"):
            load(MINILM, ["good"])


@pytest.mark.parametrize("typed", ["glove", "data/glove.txt", "./a/b", "http://localhost/a.bin"])
def test_a_mistyped_source_is_not_sent_to_the_network(typed, web, load):
    with pytest.raises(UserError, match="There are no word vectors"):
        load(typed, ["good"])
    assert not web.requests


def test_coverage_downloads_nothing(web):
    with pytest.raises(UserError, match=f"textcnn fetch {MINILM}"):
        coverage(configure(vectors=MINILM), Corpus.from_tokens([["good"]]))
    assert not web.requests


def test_what_lies_in_the_data_folder_is_offered_by_name(data, make_model, load):
    (data / "zh-mine.txt").write_text("好 1 2", encoding="utf-8")
    (data / "README.md").write_text("Notes", encoding="utf-8")
    make_model(data / "tiny")
    others = catalogue.available()[len(catalogue.CATALOGUE) :]
    assert [(each.name, each.language) for each in others] == [("tiny", ""), ("zh-mine.txt", "zh")]
    assert load("zh-mine.txt", ["好"]).found.all() and load("tiny", ["good"]).found.all()


def test_long_numbers_in_a_vector_file_are_no_spare_words(data, load):
    (data / "mine.txt").write_text("good 1 2\n5551234567 3 4\n1999 5 6", encoding="utf-8")
    assert load("mine.txt", ["good"]).spare.words == ["1999"]
    assert load("mine.txt", ["good"], hide_private=False).spare.words == ["5551234567", "1999"]
