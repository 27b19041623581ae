import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.recipes import SMALL
from textcnn.classifier import train_dataset
from textcnn.config import RunConfig, config_from_json
from textcnn.data.dataset import Dataset
from textcnn.text.tokenizer import Tokenizer

NUMBERS = [
    "5551234", "555-123-4567", "(555) 123 4567", "(555)123-4567", "555.123.4567",
    "555 - 123 - 4567", "+86 138 0013 8000", "+1 (555) 123–4567", "（010）6552 9988",
    "＋８６　１３８－００１３－８０００",
    "06.12.10.20.19", "030/123456", "4111 1999 2020 1111", "(021) 2019-2020", "123-45-6789",
    "1,250,000", "555\u00a0123\u00ad4567", "٠٥٥١٢٣٤٥٦٧", "110105194912310021",
]  # fmt: skip
EMAILS = [
    "ann@example.com", "Ann.O'Lee+news@mail.example.co.uk", "13800138000@example.cn",
    "ａｎｎ＿ｌｅｅ＠ｅｘａｍｐｌｅ．ｃｏｍ", "zoë@café.example", "ann@例子.cn",
]  # fmt: skip


def words(text, **changes):
    return [token.word for token in Tokenizer(RunConfig(**changes)).tokens(text)]


@pytest.mark.parametrize("private", NUMBERS + EMAILS)
def test_it_is_one_token_that_covers_what_was_typed(private):
    mask = "<email>" if private in EMAILS else "<number>"
    assert words(f"Try {private}. Thanks") == ["try", mask, ".", "thanks"]
    assert words(f"请找{private}谢谢", unit="characters") == ["请", "找", mask, "谢", "谢"]
    tokenizer = Tokenizer(RunConfig())
    assert tokenizer.tokens(f"联系{private}吧")[1] == (mask, 2, 2 + len(private))
    assert tokenizer.corpus([f"联系{private}吧"]).words == ["联系", mask, "吧"]


@pytest.mark.parametrize(
    "text",
    [
        "2024-01-15", "15/01/2024", "01-15-2024", "15.1.2024", "2024/1/5 9:30", "12/25/23 5 stars",
        "2024-01-15T10:30:00.123456+08:00", "２０２４年１月１５日１０点", "２０２４－０１－１５",
        "2024.01.15-2024.01.20", "January 15, 2024 at 10:30", "2010-2011赛季", "123456 or 123,456",
        "in 1999. 3000 came", "100, 200, 300", "@ann said so@5.30", "me @ home", "回复@小明:好",
        "$5.00 - 10.00",
    ],
)  # fmt: skip
def test_dates_short_numbers_and_mentions_are_read_as_ever(text):
    assert words(text) == words(text, hide_private=False)


@pytest.mark.parametrize(
    ("changes", "text", "expected"),
    [
        ({}, "2024-01-15 555-123-4567", "2024 - 01 - 15 <number>"),
        ({}, "微信wx13800138000", "微信 wx <number>"),
        ({}, "(5551234567)", "( <number> )"),
        ({}, "邮箱：张三@example.cn", "邮箱 : <email>"),
        ({"strip_html": True}, "ann&#64;example.com <b>555</b>&nbsp;12&#45;34", "<email> <number>"),
        ({"mask_addresses": True}, "http://a.cn/12345678/b ann@a.cn", "<url> <email>"),
        ({"dictionary": ("5551234",)}, "5551234", "<number>"),
    ],
)
def test_beside_other_text_and_settings(changes, text, expected):
    assert words(text, **changes) == expected.split()


@given(st.text("0123456789１ -.,/():+a@好", max_size=30))
def test_no_token_keeps_seven_digits_in_a_row(text):
    assert not any(re.search(r"\d{7}", word) for word in words(text))


def test_a_stored_run_reads_text_as_before():
    before = Tokenizer(config_from_json({}))
    assert " ".join(before.corpus(["555-1234 a@b.cn"]).tokens(0)) == "555 - 1234 a @ b . cn"
    assert before.key != Tokenizer(RunConfig()).key


def test_nothing_private_reaches_a_model(tmp_path):
    texts = [
        f"{word} call (917) 4821 3396 or zelda.quux@hyrule.example" for word in ["good", "bad"] * 20
    ]
    texts = [f"{text} w{number}" for number, text in enumerate(texts)]
    dataset = Dataset.from_texts("mail", texts, [text.split()[0] for text in texts])
    (tmp_path / "more.txt").write_text("elsewhere 7788-5521 link@hyrule.example", encoding="utf-8")
    settings = {"vectors": "corpus", "unlabelled": str(tmp_path / "more.txt"), "epochs": 1}
    run = train_dataset(dataset, tmp_path / "run", "default", SMALL | settings)

    stored = (run.folder / "words.json").read_text() + (run.folder / "recording.json").read_text()
    assert "elsewhere" in stored and "<email>" in stored
    assert not re.search(r'zelda|quux|hyrule|link|[" ](917|4821|3396|7788|5521)[" ]', stored)
