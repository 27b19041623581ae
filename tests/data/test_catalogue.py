import hashlib
import shutil
import threading
from contextlib import suppress
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

from textcnn.data import catalogue, download
from textcnn.data.public import PublicFile
from textcnn.data.reading import read_dataset
from textcnn.messages import UserError

CONTENT = "".join(f"{n % 2} text number {n}\n" for n in range(9000)).encode()
HASH = hashlib.sha256(CONTENT).hexdigest()


@pytest.fixture
def host(monkeypatch, tmp_path):
    """A server on loopback, with a list of the paths that it was `asked` for."""
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy", "textcnn_mirror"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    monkeypatch.setenv("TEXTCNN_DATA", str(tmp_path))
    over = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.path)
            if "stall" in self.path:
                over.wait()
            with suppress(OSError):
                self.send_response(404 if "missing" in self.path else 200)
                self.send_header("Content-Length", str(len(CONTENT)))
                self.end_headers()
                self.wfile.write(CONTENT[:100] if "cut" in self.path else CONTENT)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        over.set()
        server.shutdown()


def test_a_set_is_fetched_once_with_progress_and_never_by_loading(host, monkeypatch, tmp_path):
    file = PublicFile("tiny/all.txt", len(CONTENT), HASH, f"{host.url}/all.txt")
    monkeypatch.setitem(
        catalogue.CATALOGUE, "tiny", replace(catalogue.CATALOGUE["cr"], train=(file,))
    )
    with pytest.raises(UserError, match="textcnn fetch tiny"):
        catalogue.load("tiny")
    assert not catalogue.is_present("tiny") and not host.asked

    reports = []
    catalogue.fetch("tiny", lambda *report: reports.append(report))
    catalogue.fetch("tiny")
    assert host.asked == ["/all.txt"]
    assert reports == sorted(reports) and reports[0][0] < reports[-1][0] == len(CONTENT)
    assert catalogue.load("tiny").labels(1) == ["positive"]

    (tmp_path / "tiny" / "all.txt").write_bytes(CONTENT[::-1])
    with pytest.raises(UserError, match="damaged"):
        catalogue.load("tiny")
    catalogue.fetch("tiny")
    assert len(catalogue.load("tiny")) == 9000


@pytest.mark.parametrize(
    ("path", "sha256", "cause"),
    [
        ("missing", HASH, "answered 404"),
        ("other", "0" * 64, "not the expected file"),
        ("cut", None, "connection failed"),
        ("stall", HASH, "timed out"),
    ],
)
def test_a_failed_download_leaves_nothing_and_says_where_to_put_the_file(
    host, monkeypatch, tmp_path, path, sha256, cause
):
    if path == "stall":
        monkeypatch.setattr(download, "TIMEOUT_SECONDS", 0.1)
    with pytest.raises(UserError, match=cause) as raised:
        download.download(f"{host.url}/{path}", sha256, tmp_path / "file")
    assert f"put it at {tmp_path / 'file'}" in str(raised.value)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("variable", "value", "asked"),
    [
        ("TEXTCNN_MIRROR", "HOST/mirror/", "/mirror/a/b"),
        ("TEXTCNN_MIRROR", "HOST/{url}", "/HOST/a/b"),
        ("http_proxy", "HOST", "HOST/a/b"),
    ],
)
def test_mirrors_and_proxies_are_honoured(host, monkeypatch, tmp_path, variable, value, asked):
    monkeypatch.setenv(variable, value.replace("HOST", host.url))
    assert download.download(f"{host.url}/a/b", HASH, tmp_path / "file").read_bytes() == CONTENT
    assert host.asked == [asked.replace("HOST", host.url)]


# Rows, the official test split's size, and one row's start and labels.
KNOWN = {
    "mr": (10662, None, "simplistic , silly", "negative"),
    "sst1": (11855, 2210, "a stirring , funny", "very positive"),
    "sst2": (9613, 1821, "a stirring , funny", "positive"),
    "subj": (10000, None, "smart and alert", "subjective"),
    "trec": (5952, 500, "How did serfdom", "description"),
    "cr": (3771, None, "weaknesses are minor", "negative"),
    "mpqa": (10603, None, "complaining", "negative"),
    "thucnews": (53590, 10000, "中华女子学院", "education"),
    "waimai": (11987, None, "很快，好吃", "positive"),
    "goemotions": (54263, 5427, "My favourite food", "neutral"),
}


@pytest.mark.parametrize("name", catalogue.CATALOGUE)
def test_each_public_set_loads_with_its_classes_and_splits(name, public_data):
    rows, tested, start, label = KNOWN[name]
    dataset = catalogue.load(name)
    assert (len(dataset), dataset.labels(0)) == (rows, [label])
    assert dataset.texts[0].startswith(start)
    assert dataset.class_counts().all() and len(dataset.class_counts()) == len(dataset.classes)
    assert np.bincount(dataset.split)[2] == (tested or pytest.approx(rows / 10, abs=2))


def test_sst_can_train_on_phrases_and_test_on_sentences(public_data):
    if not (public_data / catalogue.CATALOGUE["sst2"].phrases).exists():
        pytest.skip("the phrase files are fetched by hand")
    assert np.bincount(catalogue.load("sst2", phrases=True).split).tolist() == [76961, 872, 1821]


def test_any_copy_of_the_phrases_will_do_and_a_missing_one_has_its_address(
    public_data, tmp_path, monkeypatch
):
    shutil.copytree(
        public_data / "sst2", tmp_path / "sst2", ignore=shutil.ignore_patterns("*.train")
    )
    monkeypatch.setenv("TEXTCNN_DATA", str(tmp_path))
    with pytest.raises(UserError, match=r"sent-conv-torch/\w+/data/stsa\.binary\.phrases\.train"):
        catalogue.load("sst2", phrases=True)
    (tmp_path / "sst2").chmod(0o700)
    (tmp_path / "sst2" / "stsa.binary.phrases.train").write_text("0 so bad\n1 so good\n" * 3)
    assert np.bincount(catalogue.load("sst2", phrases=True).split).tolist() == [6, 872, 1821]


def test_a_downloaded_folder_opens_with_its_splits_and_class_names(public_data):
    assert (
        read_dataset(public_data / "goemotions").fingerprint
        == catalogue.load("goemotions").fingerprint
    )
