import gzip
import json
import zipfile

import pytest

from tests.data.files import (
    CHINESE,
    EXPECTED,
    INPUTS,
    RECORDS,
    ROWS,
    asked,
    lines,
    pairs,
    parquet,
    read,
    skipped,
    upload,
    workbook,
    zipped,
)
from textcnn.data import limits
from textcnn.data.dataset import Split
from textcnn.data.reading import (
    ReadOptions,
    read_dataset,
    read_labelled,
)
from textcnn.messages import UserError


@pytest.mark.parametrize("name", EXPECTED)
def test_each_sample_opens_with_no_options(name):
    dataset = read_dataset([INPUTS / name])
    expected = [(row["text"], *row["labels"]) for row in EXPECTED[name]["rows"]]
    assert sorted(pairs(dataset)) == sorted(expected)
    assert len(dataset.skipped) + len(dataset.unlabelled) == EXPECTED[name]["skipped"]


CSV = "text,label\n" + lines("{quoted},{label}")
FORMS = {
    "no-header.csv": lines("{quoted},{label}"),
    "label-first.csv": lines("{label},{quoted}"),
    "pipes.txt": lines("{label}|{text}"),
    "commas-typed-by-hand.csv": "text,label\n" + lines("{text},{label}"),
    "commas-typed-by-hand-no-header.csv": lines("{label},{text}"),
    "commas-in-the-middle.csv": "id,text,label\n" + lines("{n},{text},{label}"),
    "spaces.csv": "label, text\n" + lines("{label}, {quoted}"),
    "spaces-no-header.txt": lines("{label}, {text}"),
    "own-names.csv": "Bewertung;Urteil\n" + lines("{quoted};{label}"),
    "survey.csv": "What did you think of the film?,Verdict\n" + lines("{quoted},{label}"),
    "pandas-index.csv": ",text,label\n" + lines("{n},{quoted},{label}"),
    "pandas-unnamed.csv": "0,1\n" + lines("{quoted},{label}"),
    "excel-hint.csv": "sep=;\ntext;label\n" + lines("{quoted};{label}"),
    "details-above.csv": "Title,Film survey\nExported,2024-05-01\n\n" + CSV,
    "title-no-header.tsv": "Film survey\n\n" + lines("{label}\t{text}"),
    "trailing-separators.csv": "text,label,\n" + lines("{quoted},{label},") + ",,\n,,\n",
    "empty-rows.csv": CSV.replace("bad\n", "bad\n\n  \n"),
    "fenced.csv": f"```csv\n{CSV}```\n",
    "old-mac.csv": CSV.replace("\n", "\r"),
    "pasted-together.csv": CSV.replace("good\n", "good\n\ufefftext,label\n", 1),
    "other-columns.csv": "date,user,body,airline_sentiment\n"
    + lines("2024-01-0{n},ann,{quoted},{label}"),
    "label-space-text.txt": lines("{label} {text}"),
    "marks-last.txt": lines("{text} __label__{label}"),
    "utf-16.csv": CSV.encode("utf-16"),
    "packed.csv.gz": gzip.compress(CSV.encode()),
    "one-table.zip": zipped({"x/data.csv": CSV, "x/README.md": "About"}),
    "array.json": json.dumps(RECORDS, indent=2),
    "wrapped.json": json.dumps({"version": 1, "data": RECORDS}),
    "columns.json": json.dumps({key: [each[key] for each in RECORDS] for key in RECORDS[0]}),
    "pandas.json": json.dumps(
        {key: dict(enumerate(each[key] for each in RECORDS)) for key in RECORDS[0]}
    ),
    "split.json": json.dumps({"columns": ["text", "label"], "data": ROWS}),
    "pairs.json": json.dumps(ROWS),
    "nested.jsonl": "\n".join(json.dumps({"data": each}) for each in RECORDS),
    "indented.jsonl": "\n".join(json.dumps(each, indent=1) for each in RECORDS),
    "json-in-disguise.txt": "\n".join(map(json.dumps, RECORDS)),
    "table.parquet": parquet({key: [each[key] for each in RECORDS] for key in RECORDS[0]}),
    "notes-first.xlsx": workbook(
        {"Notes": [["Read me " * 99]], "Data": [("text", "label"), *ROWS]}
    ),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_rows(name):
    dataset = read(FORMS[name], name)
    assert (pairs(dataset), skipped(dataset)) == (ROWS, [])


@pytest.mark.parametrize(
    ("template", "encoding"),
    [("{label},{text}", "gbk"), ("{text}\t{label}", "utf-8-sig"), ("{label}，{text}", "utf-8")],
)
def test_chinese_without_a_header(template, encoding):
    assert pairs(read(lines(template, CHINESE).encode(encoding), "data.txt")) == CHINESE


def test_a_long_file_sorted_by_class_needs_no_header():
    rows = [(f"Film{n} was shown", "good" if n < 900 else "bad") for n in range(1200)]
    assert pairs(read(lines("{text}, {label}", rows), "data.txt")) == rows


def test_big5():
    rows = [("這家餐廳的服務很好，下次還會再來", "好評"), ("等了兩個小時，湯都灑了", "負評")] * 3
    assert pairs(read(("評論,標籤\n" + lines("{text},{label}", rows)).encode("big5"))) == rows


def test_only_a_line_feed_ends_a_line():
    rows = [(f"so\x85 it\u2028goes\x0c on {n}", "ab"[n % 2]) for n in range(6)]
    assert pairs(read(lines("{label}\t{text}", rows), "data.tsv")) == rows


@pytest.mark.parametrize("separator", ",\t")
def test_a_quoted_cell_may_span_lines_and_later_lines_keep_their_numbers(separator):
    content = 'label,text\ngood,"One\n\nand two"\nbad,\nbad,So dull\n'.replace(",", separator)
    dataset = read(content)
    assert pairs(dataset) == [("One\n\nand two", "good"), ("So dull", "bad")]
    assert dataset.origin(1) == ("data.csv", 6)
    assert skipped(dataset) == [(5, "It has no text.")]


def test_two_unpaired_quotes_in_a_tsv_do_not_pair_up():
    rows = [('"Opened here', "good"), *ROWS, ('a screen of 15"', "bad")]
    assert pairs(read(lines("{label}\t{text}", rows), "data.tsv")) == rows


def test_unusable_rows_are_listed_with_line_and_reason():
    dataset = read(CSV + "No label here\n,good\nFine,good,stray\n")
    assert (pairs(dataset), dataset.unlabelled.texts) == (ROWS, ["No label here"])
    assert skipped(dataset) == [
        (11, "It has no text."),
        (12, "It has 3 cells where the other rows have 2."),
    ]


def test_a_broken_json_line_is_skipped_alone():
    content = "\n".join([json.dumps(RECORDS[0]), '{"text": "cut', *map(json.dumps, RECORDS[1:])])
    dataset = read(content, "data.jsonl")
    assert (pairs(dataset), skipped(dataset)) == (ROWS, [(2, "It is not a valid JSON record.")])


def test_a_first_row_of_a_one_row_class_is_not_taken_for_a_header():
    rows = [("Neither here nor there, really", "mixed"), *ROWS]
    assert pairs(read(lines("{quoted},{label}", rows))) == rows


def test_a_class_named_like_a_column_is_not_taken_for_a_header():
    rows = [(text, {"good": "comment", "bad": "review"}[label]) for text, label in ROWS]
    assert pairs(read(lines("{label}\t{text}", rows), "data.tsv")) == rows


def test_the_header_can_be_overridden():
    assert len(read(CSV, header=False)) == len(ROWS) + 1
    assert pairs(read(lines("{quoted},{label}"), header=True)) == ROWS[1:]


def test_numbers_stay_as_typed_and_come_in_natural_order():
    content = "\n".join(f'{{"text": "a b", "label": {n}}}' for n in ["10", "2", "1.0", "1", "-1"])
    assert read(content, "data.jsonl").classes == ("-1", "1", "1.0", "2", "10")
    rows = [("text", "label"), *[(text, len(label)) for text, label in ROWS]]
    assert read(workbook({"A": rows}), "data.xlsx").classes == ("3", "4")


def test_a_tie_between_labels_is_a_question():
    content = "text,stars,topic\n" + "".join(f"a b {n},{n % 3},{'xz'[n % 2]}\n" for n in range(12))
    assert asked(upload("a.csv", content)) == ("label", [("stars",), ("topic",)])
    assert (
        read(content, label=("TOPIC",)).classes == read(content, label=("3",)).classes == ("x", "z")
    )


def test_a_class_number_beside_its_name_is_no_tie():
    rows = "".join(f"a b {n},{n % 2},{['sport', 'law'][n % 2]}\n" for n in range(12))
    assert read("text,topic_id,topic\n" + rows).classes == ("law", "sport")


def test_a_tie_between_texts_is_a_question_and_columns_can_be_joined():
    content = "pros,cons,label\n" + lines("so very light {n},far too loud {n},{label}")
    assert asked(upload("a.csv", content)) == ("text", [("pros",), ("cons",), ("pros", "cons")])
    assert read(content, text=("cons", "pros")).texts[0] == "far too loud 0 so very light 0"


def test_sheets_alike_are_a_question():
    book = workbook({"English": [("text", "label"), *ROWS], "中文": [("内容", "类别"), *CHINESE]})
    assert asked(upload("a.xlsx", book)) == ("sheet", ["English", "中文"])
    assert pairs(read(book, "data.xlsx", sheet="中文")) == CHINESE


def test_a_merged_label_counts_for_all_its_rows():
    rows = [("text", "label"), ("so good",), ("very good",), ("so bad", "bad"), ("too bad", "bad")]
    book = workbook({"A": rows}, lambda sheet: sheet.merge_range(1, 1, 2, 1, "good"))
    assert [label for _, label in pairs(read(book, "a.xlsx"))] == ["good", "good", "bad", "bad"]


def test_every_column_is_kept():
    dataset = read("id,text,label,note\n" + lines("{n},{quoted},{label},n{n}"))
    assert dataset.columns.slice(1, 1).to_pylist() == [
        {"id": "1", "text": ROWS[1][0], "label": "bad", "note": "n1"}
    ]
    assert (dataset.text_columns, dataset.label_columns) == (("text",), ("label",))


TAGS = [
    ("late and dear", "a", "b"),
    ("only late", "a"),
    ("only dear", "b"),
    ("dear, broken", "b", "c"),
]
TAGGED = {
    "comma.csv": "text,tags\n" + "".join(f'"{t}","{", ".join(rest)}"\n' for t, *rest in TAGS),
    "bar.tsv": "text\ttags\n" + "".join(f"{t}\t{'|'.join(rest)}\n" for t, *rest in TAGS),
    "python.csv": "text,tags\n" + "".join(f'"{t}","{rest}"\n' for t, *rest in TAGS),
    "lists.jsonl": "\n".join(json.dumps({"text": t, "labels": rest}) for t, *rest in TAGS),
    "lists.parquet": parquet({"text": [t[0] for t in TAGS], "labels": [t[1:] for t in TAGS]}),
    "flags-as-typed.csv": "text,a,b,c\nlate and dear,１,1.0,\nonly late,TRUE,0,no\n"
    "only dear,0,1E+00,0\n"
    '"dear, broken",０,yes,x\n',
    "marks.txt": "".join(f"__label__{' __label__'.join(rest)} {t}\n" for t, *rest in TAGS),
    "flags.tsv": "id\ttext\ta\tb\tc\n"
    + "".join(
        "\t".join([str(n), t, *(str(int(each in rest)) for each in "abc")]) + "\n"
        for n, (t, *rest) in enumerate(TAGS)
    ),
}


@pytest.mark.parametrize("name", TAGGED)
def test_several_labels_per_text(name):
    dataset = read(TAGGED[name], name)
    assert dataset.multi_label
    assert pairs(dataset) == TAGS


def test_an_empty_list_is_a_text_with_no_label():
    dataset = read(TAGGED["lists.jsonl"] + '\n{"text": "no complaint", "labels": []}', "a.jsonl")
    assert pairs(dataset)[-1] == ("no complaint",)


def test_a_flag_that_is_neither_yes_nor_no_skips_its_row():
    dataset = read(TAGGED["flags.tsv"] + "4\tunsure\t?\t0\t0\n", "a.tsv", label=("a", "b", "c"))
    assert skipped(dataset) == [(6, 'Its "a" is neither 0 nor 1.')]


def test_a_comma_within_a_class_name_separates_nothing():
    rows = [(text, {"good": "Food, Drink", "bad": "Sci/Tech"}[label]) for text, label in ROWS]
    content = lines("{text}\t{label}", rows)
    assert pairs(read(content, "a.tsv")) == rows
    assert read(content, "a.tsv", label_separator="/").classes == ("Food, Drink", "Sci", "Tech")
    assert not read(TAGGED["bar.tsv"], "a.tsv", label_separator="").multi_label


@pytest.mark.parametrize("suffix", [".txt", ".csv", ""])
def test_lines_of_one_file_per_class_are_whole_texts(suffix):
    good = ["Great, loved it", "Great, would go again", '"Wow" is the word, truly']
    bad = ["Dull, very dull", 'So-called "art", sadly', "No, no, no"]
    files = [upload(n + suffix, "\n\n".join(each)) for n, each in [("good", good), ("bad", bad)]]
    dataset = read_dataset(files)
    assert pairs(dataset) == [(t, "good") for t in good] + [(t, "bad") for t in bad]
    assert not dataset.skipped


def test_a_recurring_column_in_one_file_per_class_is_a_question():
    content = "text,shop\n" + lines("{quoted},{label}")
    files = [upload("spam.csv", content), upload("ham.csv", content)]
    assert asked(*files) == ("label", [("shop",), ("file name",)])
    assert read_dataset(files, options=ReadOptions(label=("file name",))).classes == ("ham", "spam")


def test_a_file_without_labels_beside_one_with_them_is_named():
    with pytest.raises(UserError, match=r"notes\.txt has texts but no labels"):
        read_dataset([upload("notes.txt", lines("{text}")), upload("b.csv", CSV)])


def test_a_folder_with_splits_and_a_folder_per_class(tmp_path):
    for number, (text, label) in enumerate(ROWS * 2):
        path = tmp_path / ("train" if number < 12 else "test") / label / f"{number}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{text}\n{number}", encoding="utf-8")
    dataset = read_dataset([tmp_path])
    assert dataset.classes == ("bad", "good")
    assert sorted(dataset.texts[row][-2:] for row in dataset.rows(Split.TEST)) == [
        "12",
        "13",
        "14",
        "15",
    ]


def test_a_zip_made_by_chinese_windows_has_its_class_names():
    names = {"好评": "AAAA", "差评": "BBBB"}
    content = zipped({f"{names[c]}/{n}.txt": text for n, (text, c) in enumerate(CHINESE)})
    for label, stand_in in names.items():
        content = content.replace(stand_in.encode(), label.encode("gbk"))
    assert sorted(pairs(read(content, "a.zip"))) == sorted(CHINESE)


@pytest.mark.parametrize(("given", "made"), [("test", Split.DEV), ("dev", Split.TEST)])
def test_the_split_that_is_not_given_is_a_tenth_of_the_training_file(given, made):
    train = upload("a.csv", "text,label\n" + "".join(f"a {n},{n % 2}\n" for n in range(100)))
    other = upload("b.tsv", "Label\tSentence\n1\tb 1\n1\tb 2\n")
    dataset = read_dataset([train], **{given: other})
    assert pairs(dataset.take(dataset.rows(Split[given.upper()]))) == [("b 1", "1"), ("b 2", "1")]
    assert (len(dataset.rows(made)), len(dataset.rows(Split.TRAIN))) == (10, 90)


@pytest.mark.parametrize("first", [0, 1])
def test_class_names_replace_numbers(first):
    content = "".join(f"{first + n % 2} text {n}\n" for n in range(8))
    dataset = read(content, "a.txt", class_names=upload("names.txt", "sport\r\nart\r\n"))
    assert (dataset.classes, dataset.labels(1)) == (("sport", "art"), ["art"])


@pytest.mark.parametrize(
    ("name", "content", "options", "words"),
    [
        ("a.csv", "", {}, "a.csv is empty"),
        ("a.csv", " \n\n", {}, "a.csv is empty"),
        ("a.csv", "text,label\n", {}, "a.csv is empty"),
        ("a.json", "[]", {}, "a.json is empty"),
        ("a.zip", zipped({}), {}, "a.zip is empty"),
        ("a.txt", lines("{text}"), {}, "one class only"),
        ("a.csv", "id,text\n" + lines("{n},{quoted}"), {}, "No column of a.csv looks like labels"),
        (
            "a.csv",
            "text,label\n" + lines("{quoted},"),
            {},
            'No row of a.csv has a label in "label"',
        ),
        ("a.csv", CSV, {"label": ("mood",)}, 'no column "mood". Its columns are: "text", "label"'),
        ("a.csv", CSV, {"text": ("text",), "label": ("text",)}, "both the text and the label"),
        ("a.csv", "text,label\n,a\n,b\n", {}, "no usable row. Line 2: It has no text"),
        ("a.csv", "a,b\n" + "1,0\n0,1\n" * 4, {}, "No column of a.csv looks like text"),
        ("a.csv", CSV, {"encoding": "klingon"}, 'no encoding "klingon"'),
        ("a.csv", CSV, {"class_names": ("x", "y")}, "do not cover these labels"),
        ("a.json", '[\n{"text": "a"},\n{"text" "b"}]', {}, "not valid JSON at line 3"),
        ("a.json", "[" * 100_000, {}, "nested too deeply"),
        ("a.png", b"\x89PNG\r\n\x1a\n" + bytes(range(256)), {}, "is not text"),
        ("a.xlsx", FORMS["notes-first.xlsx"][:900], {}, "damaged"),
        ("a.xlsx", FORMS["notes-first.xlsx"], {"sheet": "B"}, 'no sheet "B"'),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 9 else "",
)
def test_bad_input_names_its_cause(name, content, options, words):
    with pytest.raises(UserError) as raised:
        read(content, name, **options)
    assert words in str(raised.value)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(UserError, match=r"There is no file .*gone\.csv"):
        read_dataset([tmp_path / "gone.csv"])


def test_bombs_are_refused_before_they_are_unpacked(monkeypatch):
    monkeypatch.setattr(limits, "FREE_UNPACKED_BYTES", 100_000)
    content = "a" * 2_000_000
    bombs = [zipped({"a.txt": content}), zipped({"xl/workbook.xml": content})]
    monkeypatch.setattr(zipfile.ZipFile, "open", None)
    for bomb in [*bombs, gzip.compress(content.encode())]:
        with pytest.raises(UserError, match="unpacks to more than"):
            read(bomb, "bomb")


def test_a_sheet_with_one_far_off_cell_is_refused():
    book = workbook({"A": ROWS}, lambda sheet: sheet.write(1_048_575, 16_383, "x"))
    with pytest.raises(UserError, match="past the limit"):
        read(book, "a.xlsx")


@pytest.mark.parametrize(
    "name", ["no-header.csv", "array.json", "table.parquet", "notes-first.xlsx"]
)
@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_ROWS", "MAX_COLUMNS", "MAX_CLASSES"])
def test_input_past_a_limit_is_refused(monkeypatch, name, limit):
    monkeypatch.setattr(limits, limit, 1)
    with pytest.raises(UserError, match="limit"):
        read(FORMS[name], name)


def test_a_file_to_score_has_no_split_and_any_number_of_classes(monkeypatch):
    monkeypatch.setattr(limits, "MAX_CLASSES", 1)
    assert list(read_labelled([upload("a.csv", CSV)]).split) == [Split.TEST] * len(ROWS)
    assert read_labelled([upload("a.tsv", "good\tso good\ngood\tfine too\n")]).classes == ("good",)
