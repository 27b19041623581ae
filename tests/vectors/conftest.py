import os
import select
import shutil
import socket
import socketserver
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from zlib import crc32

import numpy as np
import pytest
from safetensors.numpy import save_file

from textcnn.config import configure
from textcnn.text.corpus import Corpus
from textcnn.vectors.sources import load_vectors


@pytest.fixture(autouse=True)
def data(tmp_path, monkeypatch):
    """An empty folder of vectors and an empty hub cache."""
    monkeypatch.setenv("TEXTCNN_DATA", str(tmp_path / "data"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "cache"))
    (tmp_path / "data" / "vectors").mkdir(parents=True)
    return tmp_path / "data" / "vectors"


@pytest.fixture
def load():
    def loading(source, words, **settings):
        config = configure(vectors=str(source), **settings)
        return load_vectors(config, words, Corpus.from_tokens([words]))

    return loading


@pytest.fixture
def make_model():
    """Writes a hub-style folder, and returns each piece's embedding less the mean of all."""

    def making(folder, kind="wordpiece"):
        from tokenizers import Tokenizer, models, pre_tokenizers

        if kind == "wordpiece":
            pieces = ["[UNK]", "[CLS]", "good", "play", "##ing", "film", "好", "吃"]
            ids = {piece: id for id, piece in enumerate(pieces)}
            tokenizer = Tokenizer(models.WordPiece(ids, unk_token="[UNK]"))
            tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
        else:
            pieces = ["<unk>", "▁", "▁good", "▁play", "ing", "▁Film", "▁film", "好", "吃", "手机"]
            tokenizer = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], 0))
            tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
        tokenizer.enable_padding(length=8, pad_id=2)
        folder.mkdir(parents=True)
        tokenizer.save(str(folder / "tokenizer.json"))
        table = np.random.default_rng(0).normal(5, 1, (len(pieces), 4)).astype(np.float32)
        tensors = {"bert.embeddings.word_embeddings.weight": table, "pooler.weight": -table}
        save_file(tensors, folder / "model.safetensors")
        return dict(zip(pieces, table - table.mean(axis=0), strict=True))

    return making


class HubLike(SimpleHTTPRequestHandler):
    def send_response(self, code, message=None):
        super().send_response(code, message)
        self.server.requests.append(self.path)
        self.send_header("X-Repo-Commit", "c" * 40)
        self.send_header("ETag", f'"{crc32(self.path.encode()):x}"')
        for header in self.server.headers.items():
            self.send_header(*header)
        if code == 404:
            self.send_header("X-Error-Code", "EntryNotFound")

    def log_message(self, *_):
        pass


def publish(folder, model, make):
    published = folder / model / "resolve" / "main"
    make(published)
    shutil.copytree(published, published.with_name("c" * 40))
    return published


@pytest.fixture
def web(tmp_path, monkeypatch):
    """A local server of `web.folder`, standing for the hub and for gensim's downloads."""
    folder = tmp_path / "web"
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(HubLike, directory=folder)) as server:
        server.folder, server.requests, server.headers = folder, [], {}
        server.publish = partial(publish, folder)
        for name in ("HF_ENDPOINT", "TEXTCNN_MIRROR"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


class Socks5(socketserver.BaseRequestHandler):
    """Connects to the port that is asked for, and always on loopback."""

    def handle(self):
        client = self.request
        client.recv(300)
        client.sendall(b"\5\0")
        self.server.ports.append(port := int.from_bytes(client.recv(300)[-2:]))
        with socket.create_connection(("127.0.0.1", port)) as server:
            client.sendall(b"\5\0\0\1" + bytes(6))
            while data := (ready := select.select([client, server], [], [])[0][0]).recv(1 << 16):
                (server if ready is client else client).sendall(data)


@pytest.fixture
def socks(monkeypatch):
    """A local proxy, named in ALL_PROXY."""
    from huggingface_hub import close_session

    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Socks5) as server:
        server.ports, server.daemon_threads = [], True
        monkeypatch.setenv("ALL_PROXY", f"socks5://127.0.0.1:{server.server_address[1]}")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        close_session()  # the hub's client reads the variables once
        yield server
        close_session()
        server.shutdown()
