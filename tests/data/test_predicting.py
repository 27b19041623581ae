"""A file or a DataFrame to predict gives one text for each row, as it was typed."""

import numpy as np
import pandas as pd
import pytest

from tests.data.files import upload, workbook
from textcnn.data.reading import Question, ReadOptions, read_texts

FAQ = "question,answer,intent\nWhere is my card?,It is in the post and comes on Monday,card\n"
FAQ += "Can I pay less?,We have a cheaper plan for students like you,price\n"
QUESTIONS = ["Where is my card?", "Can I pay less?"]


@pytest.mark.parametrize(
    "lines",
    [
        ["5 stars", "1 star", "5 stars again", "1 star only"],
        ["great,really", "awful,really", "great,truly", "awful,truly"],
        ["Review, as promised", "Great, loved it", '"So" dull, sadly'],
        ["", "good", "", "bad"],
        ["很快，好吃", "很快，量大"],
        ["fine; good|ok", "poor; bad|no", "fine; good|no"],
    ],
)
def test_each_line_of_a_text_file_is_whole(lines):
    assert read_texts(upload("a.txt", "\n".join(lines) + "\n"), learnt=["text"]).texts == lines


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("a.csv", 'text\n"Good, very"\n""\nBad, sadly\n', ["Good, very", "", "Bad, sadly"]),
        ("a.csv", 'text\nso good\n""\n', ["so good", ""]),
        ("a.csv", "5 stars\n1 star\n5 stars\n", ["5 stars", "1 star", "5 stars"]),
        ("a.csv", "id,text\n1,so good\n2,\n3,NA\n", ["so good", "", "NA"]),
        ("a.csv", "text,label\nso good,a\n,\n\nso bad,b\n", ["so good", "", "", "so bad"]),
        ("a.txt", "text,label\nso good,a\nso bad,b\n", ["so good", "so bad"]),
        ("a.txt", "so good\t1\n\nso bad\t0\n", ["so good", "", "so bad"]),
        ("a.txt", "__label__a so good\n\n__label__b so bad\n", ["so good", "", "so bad"]),
        (
            "a.xlsx",
            workbook({"A": [("id", "text"), (1, "a b"), (), (3, "c d")]}),
            ["a b", "", "c d"],
        ),
        ("a.jsonl", '{"text": "so good"}\n{"text": null}\n', ["so good", ""]),
        ("a.json", '["review", "", "so bad"]', ["review", "", "so bad"]),
    ],
    ids=range(11),
)
def test_every_row_keeps_its_place(name, content, texts):
    found = read_texts(upload(name, content))
    assert found.texts == texts
    assert len(found.columns) == len(found.lines) == len(texts)


@pytest.mark.parametrize("name", ["a.csv", "a.txt"])
def test_the_columns_learnt_from_are_used(name):
    found = read_texts(upload(name, FAQ), learnt=["Question"])
    assert found.texts == QUESTIONS
    assert str(found.decisions[-1]) == 'Text: "question". Passed over: "answer", "intent".'
    joined = read_texts(upload(name, FAQ), learnt=["intent", "question"])
    assert joined.texts[0] == "card Where is my card?"
    chosen = read_texts(upload(name, FAQ), ReadOptions(text="intent"), learnt=["question"])
    assert chosen.texts == ["card", "price"]


def test_a_file_without_the_columns_learnt_from_says_so_or_asks():
    with pytest.raises(Question, match="could be the text"):
        read_texts(upload("a.csv", FAQ), learnt=["ticket"])
    found = read_texts(upload("a.csv", "id,body\n1,so good\n"), learnt=["ticket"])
    assert str(found.decisions[-1]) == 'It lacks what the model learnt from: "ticket".'


def test_a_made_up_column_name_does_not_pick_the_ids():
    content = "7,Where is my card?\n8,Can I pay less?\n"
    assert read_texts(upload("a.csv", content), learnt=["column 1"]).texts == QUESTIONS


@pytest.mark.parametrize("name", ["a.csv", "a.txt", "a.xlsx"])
def test_a_lone_header_that_was_learnt_from_is_not_a_text(name):
    cells = ["what they wrote", *QUESTIONS]
    content = workbook({"A": [[cell] for cell in cells]}) if "x" in name[-1] else "\n".join(cells)
    assert read_texts(upload(name, content), learnt=["What they wrote"]).texts == QUESTIONS


@pytest.mark.parametrize("first", ["Tickets", "Customer Voice", "customer feedback", "客户原话"])
def test_a_lone_first_row_that_looks_like_a_name_is_a_question(first):
    file = upload("a.csv", "\n".join([first, *QUESTIONS]))
    with pytest.raises(Question, match="--no-header"):
        read_texts(file)
    assert read_texts(file, ReadOptions(header=True)).texts == QUESTIONS
    assert read_texts(file, ReadOptions(header=False)).texts == [first, *QUESTIONS]


def test_labels_before_the_texts_are_taken_off_when_asked():
    file = upload("a.txt", "0 so bad\n\n1 so good\n")
    assert read_texts(file, ReadOptions(separator=" ")).texts == ["so bad", "", "so good"]


def test_a_data_frame_is_read_by_the_columns_learnt_from():
    asked = ["5 stars", None, np.nan, 7, "late, again"]
    frame = pd.DataFrame({"answer": "A long answer, the same for all", "question": asked})
    found = read_texts(frame.set_axis([9, 3, 3, 1, 0]), learnt=["question"])
    assert found.texts == ["5 stars", "", "", "7", "late, again"]
