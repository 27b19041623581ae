"""What the reader decides is said, and what it cannot decide is asked."""

import gzip
import pickle

import pytest

from tests.data.files import CHINESE, ROWS, asked, lines, pairs, read, skipped, upload, zipped
from textcnn.cli.options import open_training_data
from textcnn.data import delimited, export, limits, records
from textcnn.data.reading import Question, ReadOptions, read_dataset, read_texts
from textcnn.data.report import report
from textcnn.messages import UserError

CSV = "text,label\n" + lines("{quoted},{label}")
CHINESE_CSV = "评论,类别\n" + lines("{text},{label}", CHINESE)


def test_the_report_has_each_decision_and_then_the_warnings():
    train = "Survey\n\nid;review;mood\n" + lines("{n};{quoted};{label}") + "8;Café shut;\n9;;bad\n"
    test = "id;review;mood\n" + lines("{n};{quoted};{label}", ROWS[:2])
    dataset = read_dataset(upload("a.csv", train.encode("cp1252")), test=upload("b.csv", test))
    said = list(map(str, report(dataset)))
    assert said[:8] == [
        'Read a.csv: ";" between columns; column names in line 3; Windows-1252.',
        'Read b.csv: ";" between columns; column names in line 1; UTF-8.',
        'Text: "review". Label: "mood". Passed over: "id".',
        "Unlabelled texts: from a.csv.",
        "Dev set: held out, a tenth of the training rows.",
        "Test set: b.csv.",
        'Classes: 2, one per text: "bad", "good".',
        "Rows: 7 training, 1 dev, 2 test, 1 unlabelled, 1 skipped.",
    ]
    assert any(line.startswith("Warning: Dev or test rows whose text") for line in said[8:])


def test_commands_that_train_print_the_report(tmp_path, capsys):
    (tmp_path / "a.csv").write_text(CSV, encoding="utf-8")
    open_training_data([tmp_path / "a.csv"], None, [tmp_path / "a.csv"], ReadOptions())
    printed = capsys.readouterr().err
    assert "Test set: a.csv." in printed
    assert "Warning: Dev or test rows whose text is also among the training rows: 7." in printed


def test_a_question_lists_its_answers_and_survives_another_process():
    with pytest.raises(Question) as raised:
        read("text,my stars,topic\n" + "".join(f"a b {n},{n % 2},\x1bz{n % 3}\n" for n in range(9)))
    assert str(pickle.loads(pickle.dumps(raised.value))).split("\n")[1:] == [
        "  --label 'my stars'  0 · 1",
        "  --label topic  \\x1bz0 · \\x1bz1 · \\x1bz2",
        "In Python, write label='my stars' or the like.",
    ]


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("posted,words,mood", '"Monday, 6 April 2009 at 10:0{n}:45 PM",ok{n},{label}'),
        ("posted,words,mood", "2024年5月1日 下午3:0{n},ok{n},{label}"),
        ("user name,words,mood", "Someone With A Long Name {n},ok{n},{label}"),
        ("review_id,user_review,mood", "r-0000-0000-0000-{n},ok{n},{label}"),
    ],
)
def test_dates_ids_and_user_names_are_never_the_text(header, row):
    assert read(f"{header}\n{lines(row)}", header=True).texts[1] == "ok1"


def test_a_longer_column_is_no_reason_to_take_it():
    row = "Where is my card number {n}," + "It is in the post {n} " * 9 + ",{label}"
    content = "ask,reply,intent\n" + lines(row)
    assert asked(upload("a.csv", content))[1] == [("ask",), ("reply",), ("ask", "reply")]


def test_a_half_empty_column_is_not_taken_for_its_name():
    notes = [f"We wrote {n} letters to them" * (n % 2) for n in range(12)]
    rows = "".join(f"Where is card {n} now,{note},{n % 2}\n" for n, note in enumerate(notes))
    assert asked(upload("a.csv", "Enquiry,Comments,Intent\n" + rows))[0] == "text"


@pytest.mark.parametrize("total", ["Total,8", "8,Grand total:", "合计：8条,", "Total (8),12.5"])
def test_a_total_is_no_class(total):
    dataset = read(f"{CSV}{total}\n")
    assert (pairs(dataset), skipped(dataset)) == (ROWS, [(10, "It is a total.")])


def test_a_text_that_only_begins_like_a_total_stays():
    assert read("text,label\nso good,1\nTotal waste of money,0\n").texts[1].startswith("Total w")


def test_numbers_with_one_comma_are_asked_about_unless_they_are_halves():
    def rated(*labels):
        return upload("a.tsv", "".join(f"some text {n}\t{x}\n" for n, x in enumerate(labels * 2)))

    assert asked(rated("1", "2", "1,2")) == ("label_separator", ["", ","])
    assert read_dataset(rated("1", "2", "3", "1,2", "1,2,3")).multi_label
    assert read_dataset(rated("4", "5", "4,5")).classes == ("4", "5", "4,5")
    assert read_dataset(rated("C", "C#", "F#")).classes == ("C", "C#", "F#")


@pytest.mark.parametrize("row", ["{label},{text}", "{text},{label}", "{n},{label},{text}"])
def test_two_stray_quotes_are_asked_about(row):
    rows = [(f"Plain text {'abcdefghij'[n]}", ("good", "bad")[n % 2]) for n in range(10)]
    rows[3], rows[6] = ('"Opened here', "bad"), ('A screen of 15"', "good")
    assert asked(upload("a.csv", lines(row, rows))) == ("multiline", [False, True])
    assert pairs(read(lines(row, rows), multiline=False)) == rows
    assert len(read(lines(row, rows), multiline=True)) == 7


@pytest.mark.parametrize("separator", ["_!_", "::", "@", " +++$+++ ", "、"])
def test_any_separator_can_be_named(separator):
    content = lines("{text}" + separator + "{label}")
    assert pairs(read(content, "a.txt", separator=separator)) == ROWS
    assert asked(upload("a.txt", content)) == ("separator", [separator.strip()])


def test_a_separator_that_the_file_lacks_is_refused():
    with pytest.raises(UserError, match='have no "::"'):
        read(CSV, separator="::")


@pytest.mark.parametrize("encoding", ["utf-8", "gb18030", "big5"])
@pytest.mark.parametrize("copies", [1, 60])
def test_one_damaged_character_costs_only_its_row(encoding, copies):
    rows = [("天天都很好吃", "好"), ("太慢了，不再要了", "差")] * 4 * copies
    sound = lines("{text},{label}\r", rows).encode(encoding)
    cut = b'text,label\r\n"a\r\nb",x\r\n' + "很好".encode(encoding)[:-1] + b",x\r\n" + sound
    assert asked(upload("a.csv", cut))[0] == "encoding"
    dataset = read(cut, encoding=encoding)
    assert pairs(dataset) == [("a\nb", "x"), *rows]
    assert [line for line, _ in skipped(dataset)] == [4]


def test_the_encoding_question_shows_a_line_as_each_reads_it():
    with pytest.raises(Question) as raised:
        read(CHINESE_CSV.encode("gbk") + b"50\x80,x\n")
    examples = {answer.value: answer.example for answer in raised.value.answers}
    assert (examples["gb18030"], examples["cp1252"]) == ("评论,类别", "ÆÀÂÛ,Àà±ð")


def test_a_wrong_encoding_is_asked_about_again():
    assert asked(upload("a.csv", CHINESE_CSV.encode("gbk")), encoding="utf-8")[1][0] == "gb18030"


def test_a_named_encoding_leaves_the_utf_8_files_beside_it_alone():
    files = [upload("train.csv", CHINESE_CSV.encode("gbk")), upload("test.csv", CHINESE_CSV)]
    assert pairs(read_dataset(files, options=ReadOptions(encoding="gbk"))) == CHINESE * 2


def test_short_documents_share_one_encoding():
    texts = {f"{label}/{n}.txt": text.encode("gbk") for n, (text, label) in enumerate(CHINESE)}
    dataset = read(
        zipped(texts | {"好评/a.txt": "很好", "好评/b.txt": "好".encode("gbk")}), "a.zip"
    )
    assert sorted(pairs(dataset)) == sorted([*CHINESE, ("很好", "好评"), ("好", "好评")])


def test_our_own_downloads_and_a_strangers_apostrophes_read_back_unchanged():
    texts = ["@user so good", "'@user so bad", "=1+1 is two", "'tis fine", "- a dash", "''+ both"]
    sheet = {"text": texts, "label": ["+", "@a"] * 3}
    download = export.to_csv(sheet)
    assert b"'@user so good" in download
    assert pairs(read(download)) == list(zip(*sheet.values(), strict=True))
    assert read_texts(upload("a.csv", export.to_csv({"text": texts}))).texts == texts
    for encoding, end in ("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-8-sig", "\n"):
        typed = "text,label\n" + lines("{text},{n}", zip(texts, texts, strict=True))
        assert read(typed.replace("\n", end).encode(encoding)).texts == texts


@pytest.mark.parametrize(
    "content", ['{"text": "a"}\n' * 11, "[" + ",".join(['{"text": "a"}'] * 11) + "]"]
)
def test_too_many_records_are_refused_unparsed(monkeypatch, content):
    monkeypatch.setattr(limits, "MAX_ROWS", 10)
    monkeypatch.setattr(records, "_DECODER", None)
    with pytest.raises(UserError, match="more than 10 rows"):
        read(gzip.compress(content.encode()), "a.json.gz")


def test_a_line_of_commas_is_never_split_to_its_end():
    content = b"," * 1_000_000 + b"\n"
    cells, _ = delimited.Dialect(",").record(delimited.Lines("a.csv", content), 0)
    assert len(cells) == limits.MAX_COLUMNS + 1
    with pytest.raises(UserError, match="past the limit of 2,000 columns"):
        read(content)
