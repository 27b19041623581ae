import gzip
import pickle
import tracemalloc

import numpy as np
import pytest

from tests.data.files import INPUTS, zipped
from textcnn.config import configure
from textcnn.messages import UserError
from textcnn.text.corpus import Corpus
from textcnn.vectors import files, sources, uploads
from textcnn.vectors.sources import coverage

ROWS = {"the": [1, 2], "new york": [3, 4], "café": [-0.5, 2e-3], "7": [5, 6]}


def text(rows, end="\n", gap=" "):
    return "".join(gap.join([word, *map(str, row)]) + end for word, row in rows.items()).encode()


def binary(rows, end=b"\n"):
    body = [f"{word} ".encode() + np.float32(row).tobytes() + end for word, row in rows.items()]
    return f"{len(rows)} {len(next(iter(rows.values())))}\n".encode() + b"".join(body)


FORMS = {
    "word2vec text": b"4 2\n" + text(ROWS),
    "fastText": b"4 2\n" + text(ROWS, " \n"),
    "GloVe": text(ROWS),
    "from Notepad": b"\xef\xbb\xbf4 2\r\n" + text(ROWS, "\r\n") + b"\r\n",
    "GloVe with a BOM and tabs": b"\xef\xbb\xbf" + text(ROWS, gap="\t").rstrip(),
    "binary": binary({word.replace(" ", "_"): row for word, row in ROWS.items()}),
    "binary in one line": binary({word.replace(" ", "_"): row for word, row in ROWS.items()}, b""),
}


@pytest.fixture
def write(tmp_path):
    def writing(content):
        (tmp_path / "mine.vec").write_bytes(content)
        return tmp_path / "mine.vec"

    return writing


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_vectors(form, pack, load, write, monkeypatch):
    monkeypatch.setattr(files, "_BLOCK", 25)
    given = load(write(pack(FORMS[form])), ["café", "york", "the", "new"])
    assert given.vectors.tolist() == np.float32([[-0.5, 2e-3], [0, 0], [1, 2], [0, 0]]).tolist()
    assert given.found.tolist() == [True, False, True, False]
    assert (given.spare.words, given.spare.vectors.tolist()) == (["7"], [[5, 6]])
    assert (given.name, given.pretrained) == ("mine.vec", True)


@pytest.mark.parametrize("name", ["euclidean_vectors.bin", "lee_fasttext.vec", "test_glove.txt"])
def test_agrees_with_gensim_on_its_samples(name, load):
    from gensim.models import KeyedVectors
    from gensim.test.utils import datapath

    form = {"binary": name.endswith(".bin"), "no_header": "glove" in name}
    expected = KeyedVectors.load_word2vec_format(datapath(name), **form)
    words = [word for word in expected.index_to_key if word.isascii() and word.isalpha()]
    assert np.array_equal(load(datapath(name), words, lowercase=False).vectors, expected[words])


def test_the_exact_spelling_wins_and_another_case_stands_in(load, write):
    rows = {"Apple": [1], "apple": [2], "Paris": [3], "PARIS": [4], "Rome": [5], "ＯＫ": [6]}
    given = load(write(text(rows)), ["apple", "paris", "ok"])
    assert given.vectors.tolist() == [[2], [3], [6]]
    assert given.spare.lookup(["rome"])[0].tolist() == [[5]]
    assert load(write(text(rows)), ["Apple", "paris"], lowercase=False).found.tolist() == [1, 0]


def test_spare_rows_are_the_first_whole_words_and_all_han_characters(load, write, monkeypatch):
    monkeypatch.setattr(sources, "SPARE_WORDS", 2)
    names = ["</s>", "one", "a_b", "two", "three", "wanted", "好吃", "機", "手"]
    given = load(write(text({word: [row] for row, word in enumerate(names)})), ["wanted", "手机"])
    assert given.spare.words == ["one", "two", "机", "手"]
    assert given.spare.vectors.dtype == np.float16
    assert given.vectors[:, 0] == pytest.approx([5, (7 + 8) / 2**0.5])


def test_memory_does_not_grow_with_the_file(load, write, monkeypatch):
    monkeypatch.setattr(sources, "SPARE_WORDS", 10)
    path = write(binary({f"w{number}": np.ones(1000) for number in range(8000)}))
    tracemalloc.start()
    given = load(path, ["w7999"])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert given.found.all() and peak < path.stat().st_size / 5


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "cannot be read as word vectors"),
        (b"label,text\npos,the film\n", "cannot be read as word vectors"),
        (pickle.dumps(ROWS), "cannot be read as word vectors"),
        (b"the 1 2\nfilm 1\n", "cannot be read as word vectors"),
        (b"a 1 2\nthe 1 2 3\nfilm x y\n", "cannot be read as word vectors"),
        (FORMS["binary"][:-5], "ends before its last vector"),
        (b"5 2\n" + text(ROWS), "ends before its last vector"),
        (gzip.compress(FORMS["GloVe"], mtime=0)[:-12], "ends before its last vector"),
        (b"the 1 2\nfilm nan 2\n", 'the vector of "film" holds NaN'),
        (binary({"the": [1, np.inf]}), 'the vector of "the" holds NaN'),
        (b"the 1e99 2\n", 'the vector of "the" holds NaN or a huge number'),
        (b"le 1 2\n", "a vector for none of the words"),
    ],
)
def test_a_bad_file_is_refused_by_name_and_cause(content, cause, load, write):
    with pytest.raises(UserError, match=f"mine.vec.*{cause}"):
        load(write(content), ["the", "film"])


def test_coverage_counts_words_and_tokens(write):
    texts = Corpus.from_tokens([["the", "film", "the", "a", "film", "the", "7", "the"], ["dev"]])
    found = coverage(configure(vectors=str(write(text(ROWS)))), texts.take([0]))
    assert (found.dim, found.words, found.tokens) == (2, 2 / 4, 5 / 8)
    assert found.missing == [("film", 2), ("a", 1)]


def test_an_upload_is_named_by_its_content(load):
    setting = uploads.store("my vectors.txt", text(ROWS))
    assert setting != uploads.store("my vectors.txt", b"the 0 0")
    given = load(setting, ["the"])
    assert (given.name, given.vectors.tolist()) == ("my_vectors.txt", [[1, 2]])
    assert given.origin[:16] in setting


@pytest.mark.parametrize("name", ["vectors-glove.zip", "vectors.txt.bz2", "vectors-space-word.txt"])
def test_vectors_open_as_they_are_published(name):
    with files.open_vectors(INPUTS / "more" / name) as file:
        found = {word: file.parse(numbers).tolist() for word, numbers in file.records if word}
    assert len(found) == 6
    assert found[b"hot"] == pytest.approx([0.1, 0.4, -0.4, -0.1])


def test_a_zip_may_hold_notes_but_only_one_file_of_vectors(tmp_path):
    path = tmp_path / "vectors.zip"
    binary = b"1 2\nhot " + np.array([1, 2], "<f4").tobytes()
    path.write_bytes(zipped({"README": "About these vectors " * 9, "model.bin": binary}))
    with files.open_vectors(path) as file:
        assert [file.parse(numbers).tolist() for _, numbers in file.records] == [[1, 2]]
    path.write_bytes(zipped({"50d.txt": "a 1\n", "300d.txt": "a 1 2 3 4 5 6\n"}))
    with (
        pytest.raises(UserError, match=r'"50d\.txt", "300d\.txt". Unzip'),
        files.open_vectors(path),
    ):
        pass
