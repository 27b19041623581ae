import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textcnn import paths
from textcnn.config import RunConfig
from textcnn.messages import UserError
from textcnn.text import chunks, corpus, tokenizer
from textcnn.text.tokenizer import Tokenizer, cut_dataset, language_of


def words(text, **changes):
    return " ".join(token.word for token in Tokenizer(RunConfig(**changes)).tokens(text))


def typed(text, **changes):
    return [text[start:end] for _, start, end in Tokenizer(RunConfig(**changes)).tokens(text)]


@pytest.mark.parametrize(
    ("expected", "forms"),
    [
        ("ca n't", ["can't", "can’t", "ca n't", "can 't", "CAN'T", "can`t", "ｃａｎ＇ｔ"]),
        ("does n't", ["doesn't", "does n't", "does n 't", "doesn´t"]),
        ("it 's john 's", ["It's John's", "it 's john 's", "it’s john’s"]),
        ("should n't 've", ["shouldn't've", "should n't 've"]),
        ("café", ["café", "cafe\u0301", "CAFÉ", "\ufeffca\u00adfé"]),
        ("wifi 5 !", ["WiFi 5!", "ＷｉＦｉ\u3000５！", "wiﬁ\u00a05\t!\r\n", "wifi\u200b5 !"]),
        ('" fine "', ['"fine"', "“fine”", "`` fine ''", "「fine」"]),
        ("( so )", ["(so)", "-LRB- so -RRB-", "（so）"]),
        ("well - made . . .", ["well-made...", "well - made . . ."]),
        ("❤", ["❤", "❤\ufe0f"]),
        ("这个 手机 看着 不错", ["这个手机看着不错", "這個手機看著不錯"]),
        ("你 为什么 在 里面", ["你为什么在里面", "妳為什麼在裡面", "你爲什麽在裏面"]),
        ("效果显著", ["效果显著", "效果顯著"]),
    ],
)
def test_ways_of_typing_reach_the_same_tokens(expected, forms):
    assert [words(form) for form in forms] == [expected] * len(forms)


@pytest.mark.parametrize(
    "word",
    ["o'clock", "3.5", "1,000", "mp3", "2nd", "हिन्दी", "привет", "مرحبا", "👨‍👩‍👧", "👍🏽", "🇨🇳"],
)
def test_stays_one_token(word):
    assert words(f"{word}?") == f"{word} ?"


def test_mixed_text_loses_nothing():
    text = "WiFi又斷了😡😡 can't login"
    assert words(text) == "wifi 又 断 了 😡 😡 ca n't login"
    assert typed(text) == ["WiFi", "又", "斷", "了", "😡", "😡", "ca", "n't", "login"]


def test_spans_stay_on_the_typed_characters_when_a_word_changes_length():
    assert typed("İ ﬁne cafe\u0301 does n 't") == ["İ", "ﬁne", "cafe\u0301", "does", "n 't"]


def test_quotes_are_not_clitics():
    assert words("'so' the dogs' 'really'") == "' so ' the dogs ' ' really '"


@pytest.mark.parametrize(
    ("changes", "text", "expected"),
    [
        ({"unit": "characters"}, "手機good", "手 机 good"),
        ({"lowercase": False}, "Good ISN'T good", "Good IS N'T good"),
        ({"stop_words": True}, "The film is not good but", "film not good but"),
        ({"stop_words": True, "lowercase": False}, "The End", "End"),
        ({"stop_words": True}, "我的手機不好", "手机 不好"),
        ({"strip_html": True}, 'a<br />b <a href="x y">c</a><!-- d -->', "a b c"),
        ({"strip_html": True}, "don&#39;t &amp; caf&eacute;&nbsp;x", "do n't & café x"),
        ({"strip_html": True}, "1 < 2 > 0 <3 <a@b.cn>", "1 < 2 > 0 < 3 < <email> >"),
        ({"mask_numbers": True}, "3.5, １２元 mp3", "<number> , <number> 元 mp3"),
        ({"mask_addresses": True}, "(HTTPS://a.cn/B?c=1). www.a.cn见", "( <url> ) . <url> 见"),
        ({"mask_addresses": True}, "发给A.b@c.com。", "发给 <email> 。"),
        ({"dictionary": ("絕絕子",)}, "真的绝绝子啊", "真的 绝绝子 啊"),
        ({"dictionary": ("5G手机", "C++")}, "5g手機和c++", "5g手机 和 c++"),
        ({"dictionary": ("好吃", "好吃哭"), "unit": "characters"}, "真好吃哭了", "真 好吃哭 了"),
    ],
)
def test_settings(changes, text, expected):
    assert words(text, **changes) == expected
    assert Tokenizer(RunConfig(**changes)).key != Tokenizer(RunConfig(filters=7)).key


def test_a_dictionary_does_not_leak_into_another_tokenizer():
    assert words("手机很好", dictionary=("机很",)) == "手 机很 好"
    assert words("手机很好") == "手机 很 好"


FRAGMENTS = [
    *" \n\t'’.,<>&;@-+nNt15的機手著好\u0301\u200d\u00ad\u3000\ud800\x00😡🇨", " ", " 't", "n't",
    "the", "Good", "<br />", "&#39;", "www.a.cn", "a@b.cn", "-lrb-", "手机", "c++",
    "555 12", "2024-1-5", "Good)", "www.", "(", ":",
]  # fmt: skip
texts = st.one_of(st.text(), st.lists(st.sampled_from(FRAGMENTS), max_size=14).map("".join))
configs = st.builds(
    RunConfig,
    unit=st.sampled_from(["words", "characters"]),
    dictionary=st.sampled_from([(), ("手機好", "c++", "5的")]),
    **dict.fromkeys(
        ["lowercase", "stop_words", "strip_html", "mask_numbers", "mask_addresses", "hide_private"],
        st.booleans(),
    ),
)


@settings(max_examples=600, deadline=None)
@given(st.lists(texts, max_size=6), configs, st.booleans())
def test_bulk_gives_the_words_of_single_texts(texts, config, as_few):
    cutter = Tokenizer(config)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tokenizer, "_FEW_TEXTS", 6 if as_few else -1)
        patch.setattr(chunks, "_CHARACTERS_PER_SLAB", 20)
        patch.setattr(corpus, "_TOKENS_PER_SLAB", 3)
        bulk = cutter.corpus(texts)
    expected = [[token.word for token in cutter.tokens(text)] for text in texts]
    assert [bulk.tokens(row) for row in range(len(bulk))] == expected
    assert sorted(bulk.words) == sorted({word for text in expected for word in text})


@pytest.mark.parametrize(
    "text",
    [
        "call 555-123-4567",
        "1 2 3 4 5 6 7",
        "５５５１２３４５６７",
        "a@b.cn",
        "don 't",
        "a<br>b",
        "x&amp;y",
    ],
)
def test_what_reaches_across_chunks_is_settled_among_many_plain_texts_too(text):
    cutter = Tokenizer(RunConfig(strip_html=True))
    bulk = cutter.corpus([*["plain"] * 20, text, "12 34 56"])
    assert bulk.tokens(20) == [token.word for token in cutter.tokens(text)]
    assert bulk.tokens(21) == ["12", "34", "56"]


@settings(max_examples=200, deadline=None)
@given(texts)
def test_spans_are_in_order_and_cover_all_that_shows(text):
    covered, position = set(), 0
    for word, start, end in Tokenizer(RunConfig()).tokens(text):
        assert position <= start < end <= len(text) and word.split() == [word]
        covered.update(range(start, end))
        position = end
    shows = {at for at, each in enumerate(text) if each.isalnum() or "!" <= each <= "~"}
    assert shows <= covered


def test_a_long_text_is_kept_whole():
    bulk = Tokenizer(RunConfig()).corpus(["short", "so good " * 30_000, "鑫" * 2500])
    assert bulk.lengths[:2].tolist() == [1, 60_000]
    assert "".join(bulk.tokens(2)) == "鑫" * 2500


@pytest.mark.parametrize("text", ["a " * 101, "好" * 101, "!" * 101])
def test_a_text_past_the_limit_is_refused(text, monkeypatch):
    monkeypatch.setattr(tokenizer, "MAX_TOKENS", 100)
    cutter = Tokenizer(RunConfig())
    assert len(cutter.tokens("word " * 100)) == 100
    with pytest.raises(UserError, match=r"Text 2, .* more than 100 tokens"):
        cutter.corpus(["fine", text])
    with pytest.raises(UserError, match="more than 100 tokens"):
        cutter.tokens(text)


def test_threads_can_share_a_tokenizer():
    cutter = Tokenizer(RunConfig())
    sentences = ["".join(map(chr, range(first, first + 30))) for first in range(0x6000, 0x6400, 8)]
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(cutter.tokens, sentences))
    assert together == [cutter.tokens(sentence) for sentence in sentences]


def test_a_data_set_is_cut_once_for_each_setting(tmp_path):
    first = cut_dataset(SimpleNamespace(texts=["Good film", ""]), RunConfig(), tmp_path)
    again = cut_dataset(SimpleNamespace(), RunConfig(seed=1), tmp_path)
    cased = cut_dataset(SimpleNamespace(texts=["Good"]), RunConfig(lowercase=False), tmp_path)
    assert first.tokens(0) == again.tokens(0) == ["good", "film"]
    assert cased.tokens(0) == ["Good"]


def test_a_folder_that_cannot_be_written_only_loses_the_cache(tmp_path):
    (tmp_path / "file").touch()  # permissions would not stop root
    cut = cut_dataset(SimpleNamespace(texts=["手机很好"]), RunConfig(), tmp_path / "file" / "data")
    assert cut.tokens(0) == ["手机", "很", "好"]


def test_language():
    assert language_of(["iPhone的WiFi又断了"]) == "zh"
    assert language_of(["the 饺子 were very good"]) == language_of([]) == "en"


def test_english_needs_no_heavy_library():
    code = """
import sys
from textcnn.config import RunConfig
from textcnn.text.tokenizer import Tokenizer
import textcnn.vectors.table
Tokenizer(RunConfig(stop_words=True)).corpus(["café 😡 isn't bad"])
print(sorted({"jieba", "opencc", "pandas", "gensim", "torch"} & set(sys.modules)))
"""
    output = subprocess.check_output([sys.executable, "-c", code], cwd=paths.ROOT, text=True)
    assert output.strip() == "[]"
