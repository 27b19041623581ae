import pytest
import torch
import torch.nn.functional as F

from textcnn.config import configure
from textcnn.text.tokenizer import Tokenizer
from textcnn.training.spelling import PIECES, spelt_vectors
from textcnn.training.start import untrained_model


def start(text, **settings):
    config = configure(dim=512, **settings)
    model, _ = untrained_model(config, Tokenizer(config).corpus([text]), ("a", "b"), False)
    return dict(zip(model.lexicon.words, model.vectors[1:], strict=True))


@pytest.mark.parametrize(
    ("word", "alike", "other"),
    [("disappointed", "disappointing", "marvellous"), ("足球队", "足球赛", "股票")],
)
def test_words_that_share_letters_start_alike_unless_it_is_off(word, alike, other):
    text, known = f"{word} {alike} {other}", {"dictionary": (word, alike)}
    on, off = start(text, **known), start(text, spelling_start=False, **known)
    assert F.cosine_similarity(on[word], on[alike], 0) > 0.4
    assert abs(F.cosine_similarity(on[word], on[other], 0)) < 0.2
    assert abs(F.cosine_similarity(off[word], off[alike], 0)) < 0.2


def test_a_word_is_its_own_vector_plus_one_for_each_run_of_its_letters():
    words = ["a", "cat", "好", "cats", "!"]
    own, pieces = torch.randn(len(words), 8), torch.randn(PIECES, 8)
    found = spelt_vectors(words, own, pieces)
    for word, total, vector in zip(words, own.clone(), found, strict=True):
        spelt = f"<{word}>".encode()
        for size in (3, 4, 5):
            for at in range(len(spelt) - size + 1):
                total += pieces[int.from_bytes(spelt[at : at + size], "little") % PIECES]
        assert F.cosine_similarity(vector, total, 0) == pytest.approx(1, abs=1e-5)


def test_the_commonest_word_starts_twice_as_long_and_the_six_thousandth_as_drawn():
    own = torch.randn(6001, 8)
    found = spelt_vectors([f"w{rank}" for rank in range(6001)], own, torch.randn(PIECES, 8))
    assert (found.norm(dim=1) / own.norm(dim=1))[[0, 6000]].tolist() == pytest.approx([2, 1], 1e-5)


def test_one_short_word_and_a_scale_of_nothing():
    assert start("a")["a"].norm() > 0
    assert not start("a cat", vector_scale=0)["cat"].any()


def test_given_vectors_and_the_words_that_they_lack_are_left_alone(tmp_path):
    path = tmp_path / "two.vec"
    path.write_text("2 3\ndog 1 0 0\nman 0 1 0\n", encoding="utf-8")
    on, off = (start("dog man dogs", vectors=path, spelling_start=each) for each in (True, False))
    assert on["dog"].tolist() == [1, 0, 0]
    assert torch.equal(on["dogs"], off["dogs"])
