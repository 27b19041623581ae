"""Files in the shapes in which data sets are published and tools export them."""

import bz2
import csv
import gzip
import io
import json
import lzma
import tarfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from typer.testing import CliRunner

from tests.data.files import EXPECTED, INPUTS, MORE, asked, read, skipped, upload, workbook, zipped
from textcnn.cli import commands
from textcnn.data.dataset import Split
from textcnn.data.reading import ReadOptions, read_dataset, read_labelled
from textcnn.messages import UserError

TRAIN, DEV, TEST = (
    [(f"A {name} text, number {'abcdefghijkl'[n]}", ("bad", "good")[n % 2]) for n in range(size)]
    for name, size in (("first", 12), ("second", 4), ("third", 6))
)
SPLITS = {"train": TRAIN, "val": DEV, "test": TEST}


def table(rows, header=("text", "label"), **dialect):
    buffer = io.StringIO()
    csv.writer(buffer, **dialect).writerows([header, *rows] if header else rows)
    return buffer.getvalue()


def records(rows):
    return [{"text": text, "label": label} for text, label in rows]


def column(rows, at):
    return "".join(f"{row[at]}\n" for row in rows)


def numbered(rows):
    return [(text, int(label == "good")) for text, label in rows]


def documents(folder, rows):
    return {f"{folder}{label}/{n}_7.txt": text for n, (text, label) in enumerate(rows)}


def hub(rows, names=("bad", "good"), kind=None):
    kind = kind or {"names": names, "_type": "ClassLabel"}
    about = json.dumps({"info": {"features": {"text": {"dtype": "string"}, "label": kind}}})
    buffer = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(records(rows), metadata={"huggingface": about}), buffer)
    return buffer.getvalue()


def tarred(members):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, content in members.items():
            info = tarfile.TarInfo(name)
            info.size = len(content.encode())
            archive.addfile(info, io.BytesIO(content.encode()))
    return buffer.getvalue()


def rows_of(dataset, *splits):
    rows = [row for split in splits or Split for row in dataset.rows(split)]
    return sorted((dataset.texts[row], *dataset.labels(row)) for row in rows)


def said(dataset):
    return " ".join(map(str, dataset.decisions))


def data_command(*arguments):
    result = CliRunner().invoke(commands, ["data", *map(str, arguments), "--json"])
    return result.exception or json.loads(result.stdout)


@pytest.mark.parametrize("name", MORE)
def test_each_published_form_reads_right_on_the_command_line(name):
    expected = MORE[name]
    found = data_command(INPUTS / "more" / name, *expected.get("options", ()))
    if isinstance(found, UserError):
        assert expected["or_asks"] in str(found)
        first = str(found).split("\n")[1].split("  ")[1].replace("''", "").split(" ")
        assert expected.get("answer", first) == first
        found = data_command(INPUTS / "more" / name, *first)
    found |= {"classes": sorted(found["labels"]), "text": found["head"][0]["text"]}
    assert found["unlabelled"] == expected.get("unlabelled", 0)
    for key in found.keys() & expected.keys():
        assert found[key] == (sorted(expected[key]) if key == "classes" else expected[key])


@pytest.mark.parametrize("name", EXPECTED)
def test_each_saved_form_reads_right_on_the_command_line(name):
    head = data_command(INPUTS / name)["head"]
    assert sorted(head, key=str) == sorted(EXPECTED[name]["rows"], key=str)


def by_split(content_of):
    return {name: content_of(rows) for name, rows in SPLITS.items()}


def files(pattern, content_of):
    return {pattern.format(name): content_of(rows) for name, rows in SPLITS.items()}


THREE_SPLITS = {
    "clinc.json": json.dumps(
        {"oos_val": DEV[:1], "val": DEV[1:], "train": TRAIN[2:], "oos_test": TEST[:2]}
        | {"test": TEST[2:], "oos_train": TRAIN[:2]}
    ),
    "records-by-split.json": json.dumps({"version": "1", "data": by_split(records)}, indent=1),
    "columns-by-split.json": json.dumps(
        by_split(lambda rows: {"text": [r[0] for r in rows], "label": [r[1] for r in rows]})
    ),
    "tweet_eval.zip": zipped(
        files("emotion/{}_text.txt", lambda rows: column(rows, 0))
        | files("emotion/{}_labels.txt", lambda rows: column(numbered(rows), 1))
        | {"emotion/mapping.txt": "0\tbad\n1\tgood"}
    ),
    "x-and-y.zip": zipped(
        files("x_{}.txt", lambda rows: column(rows, 0))
        | files("y_{}.txt", lambda rows: column(rows, 1))
    ),
    "labels-by-id.zip": zipped(
        files("{}.csv", lambda rows: table(enumerate(r[0] for r in rows), ("id", "text")))
        | files(
            "{}_labels.csv",
            lambda rows: table([*enumerate(r[1] for r in rows)][::-1], ("id", "mood")),
        )
    ),
    "hub.zip": zipped(
        {
            "README.md": "A card for the data set",
            "dataset_infos.json": '{"default": {"size": 3}}',
            "data/train-00000-of-00002.parquet": hub(numbered(TRAIN[:6])),
            "data/train-00001-of-00002.parquet": hub(numbered(TRAIN[6:])),
            "data/validation-00000-of-00001.parquet": hub(numbered(DEV)),
            "data/test-00000-of-00001.parquet": hub(numbered(TEST)),
        }
    ),
    "numbered.zip": zipped(
        {"train1.csv": table(TRAIN[:6]), "train2.csv": table(TRAIN[6:])}
        | {"devset.csv": table(DEV), "TestData.csv": table(TEST)}
    ),
    "chinese-names.zip": zipped(
        {
            "新闻训练集.csv": table(TRAIN),
            "新闻验证集.csv": table(DEV),
            "新闻测试集.csv": table(TEST),
        }
    ),
    "newsgroups.tar.gz": gzip.compress(
        tarred(
            {
                f"news-bydate-{name}/{label}/{n}": text
                for name, rows in SPLITS.items()
                for n, (text, label) in enumerate(rows)
            }
        )
    ),
    "class-then-split.tar.xz": lzma.compress(
        tarred(
            {
                f"{label}/{name}/{n}.txt": text
                for name, rows in SPLITS.items()
                for n, (text, label) in enumerate(rows)
            }
        )
    ),
    "file-per-class-and-split.tar.bz2": bz2.compress(
        tarred(
            files("{}_good.txt", lambda rows: column(rows[1::2], 0))
            | files("{}_bad.txt", lambda rows: column(rows[::2], 0))
        )
    ),
    "zips-in-a-zip.zip": zipped(
        files("{}.csv.zip", lambda rows: zipped({"rows.csv": table(rows)}))
    ),
    "sheets.xlsx": workbook(
        by_split(lambda rows: [("text", "label"), *rows]) | {"Sizes": [("train", 12), ("val", 4)]}
    ),
    "column.csv": table(
        [(name.title(), *row) for name, rows in SPLITS.items() for row in rows],
        ("type", "review", "mood"),
    ),
}


@pytest.mark.parametrize("name", THREE_SPLITS)
def test_stated_splits_are_kept(name):
    dataset = read(THREE_SPLITS[name], name)
    assert [rows_of(dataset, split) for split in Split] == [TRAIN, DEV, TEST]
    assert not dataset.skipped
    assert "tenth" not in said(dataset)


def test_a_word_in_all_the_names_is_no_split():
    both = (
        upload("dev_tickets_train.csv", table(TRAIN)),
        upload("dev_tickets_test.csv", table(TEST)),
    )
    assert rows_of(read_dataset(both), Split.TEST) == TEST


def test_a_split_of_one_class_keeps_its_folder():
    train, test = zipped(documents("", TRAIN)), zipped(documents("x/", TEST[::2]))
    dataset = read_dataset(upload("a.zip", train), test=upload("b.zip", test))
    assert rows_of(dataset, Split.TEST) == TEST[::2]


EXTRA = {
    "a.zip": zipped({"train.csv": table(TRAIN), "test.csv": table(TEST), "more.csv": table(DEV)}),
    "a.json": json.dumps({"train": TRAIN, "test": TEST, "more": DEV}),
    "a.csv": table(
        [(*row, name.replace("val", "more")) for name, rows in SPLITS.items() for row in rows],
        ("text", "label", "split"),
    ),
}


@pytest.mark.parametrize("name", EXTRA)
def test_a_part_that_names_no_split_is_asked_about(name):
    assert asked(upload(name, EXTRA[name]))[0] == "other_parts"
    assert rows_of(read(EXTRA[name], name, other_parts="dev"), Split.DEV) == DEV
    assert rows_of(read(EXTRA[name], name, other_parts="skip")) == TRAIN + TEST
    spare = read(EXTRA[name], name, other_parts="unlabelled").unlabelled
    assert spare.texts == [text for text, _ in DEV]
    assert "tenth of the rows" in said(read(EXTRA[name], name, other_parts="no-splits"))


def test_a_class_called_like_a_split_is_asked_about():
    rows = [(text, {"bad": "train", "good": "bus"}[label]) for text, label in TRAIN]
    content = zipped(documents("", rows))
    assert asked(upload("a.zip", content))[0] == "other_parts"
    assert rows_of(read(content, "a.zip", other_parts="no-splits")) == rows


def test_dev_and_test_alone_can_be_scored_but_are_not_pooled_to_train():
    both = upload("dev.csv", table(DEV)), upload("test.csv", table(TEST))
    assert asked(*both) == ("other_parts", ["no-splits"])
    assert rows_of(read_labelled(both)) == DEV + TEST


def test_files_that_share_no_column_are_joined_only_when_asked():
    both = upload("a.csv", table(TRAIN)), upload("b.csv", table(TEST, ("review", "mood")))
    assert asked(*both) == ("other_parts", ["train", "skip"])
    assert rows_of(read_dataset(both, options=ReadOptions(other_parts="train"))) == TRAIN + TEST
    alone = read_dataset(both, options=ReadOptions(other_parts="skip"))
    assert (rows_of(alone), alone.name) == (TRAIN, "a")
    assert "Left out: b.csv." in said(alone)


def test_two_data_sets_in_one_archive_are_refused():
    tasks = {"a/mapping.txt": "0\tbad\n1\tgood", "b/mapping.txt": "0\tcalm\n1\tangry"}
    with pytest.raises(UserError, match="different data sets"):
        read(zipped(tasks | {"a/train.csv": table(TRAIN), "b/train.csv": table(DEV)}), "a.zip")


def test_parallel_files_must_have_as_many_lines():
    pair = {"texts.txt": column(TRAIN, 0), "labels.txt": column(TRAIN[1:], 1)}
    with pytest.raises(UserError, match=r"12 texts, but a\.zip/labels\.txt has 11 labels"):
        read(zipped(pair), "a.zip")


@pytest.mark.parametrize(
    "members",
    [
        {"labels.txt": table(TRAIN, None, delimiter="\t"), "README": "About"},
        {"labels.json": json.dumps(records(TRAIN[:6])), "b.json": json.dumps(records(TRAIN[6:]))},
        {f"{label}/label_{n}.txt": text for n, (text, label) in enumerate(TRAIN)},
    ],
)
def test_a_file_that_is_only_called_labels_is_data(members):
    assert rows_of(read(zipped(members), "a.zip")) == TRAIN


SPARE = [text for text, _ in DEV]
WITH_UNLABELLED = {
    "aclImdb.tar": tarred(
        documents("aclImdb/train/", TRAIN)
        | documents("aclImdb/train/", [(text, "unsup") for text in SPARE])
        | {"aclImdb/README": "About this data set", "aclImdb/imdb.vocab": "the\nand\na\n"}
        | {"aclImdb/imdbEr.txt": "0.04\n0.2\n", "aclImdb/train/labeledBow.feat": "9 0:9 1:1\n"}
    ),
    "kaggle.zip": zipped(
        {
            "train.csv": table(
                [(n, "ab"[n // 6], *row) for n, row in enumerate(TRAIN)],
                ("id", "keyword", "text", "target"),
            ),
            "test.csv": table([(0, "a", text) for text in SPARE], ("id", "keyword", "text")),
            "sample_submission.csv": table([(0, "bad")] * 4, ("id", "target")),
        }
    ),
    "popcorn.zip": zipped(
        {
            "labeledTrainData.tsv": table(TRAIN, ("review", "sentiment"), delimiter="\t"),
            "testData.tsv": table(enumerate(SPARE[:2]), ("id", "review"), delimiter="\t"),
            "unlabeledTrainData.tsv": table(enumerate(SPARE[2:]), ("id", "review"), delimiter="\t"),
        }
    ),
    "hub-unsupervised.zip": zipped(
        {
            "train-00000-of-00001.parquet": hub(numbered(TRAIN)),
            "unsupervised-00000-of-00001.parquet": hub([(text, -1) for text in SPARE]),
        }
    ),
    "hub-some-hidden.parquet": hub(numbered(TRAIN) + [(text, -1) for text in SPARE]),
    "hidden-test.zip": zipped(
        {"train.csv": table(TRAIN), "test.csv": table([(text, -1) for text in SPARE])}
    ),
    "plain-test.zip": zipped({"train.csv": table(TRAIN), "test.txt": "\n".join(SPARE)}),
    "test-folder.zip": zipped(
        documents("train/", TRAIN) | {f"test/{n}.txt": text for n, text in enumerate(SPARE)}
    ),
    "half-done.csv": table(TRAIN + [(text, " ") for text in SPARE]),
    "doccano-1.0.jsonl": "\n".join(
        json.dumps({"id": 1, "text": text, "annotations": [{"label": x, "user": 1} for x in label]})
        for text, *label in TRAIN + [(text,) for text in SPARE]
    ),
}


@pytest.mark.parametrize("name", WITH_UNLABELLED)
def test_rows_without_a_label_are_kept_apart(name):
    dataset = read(WITH_UNLABELLED[name], name)
    assert (rows_of(dataset), dataset.unlabelled.texts) == (TRAIN, SPARE)
    assert not dataset.skipped
    assert all(len(dataset.rows(split)) for split in Split)
    assert not set(dataset.ids) & set(dataset.unlabelled.ids)


def test_a_test_file_may_lack_the_label_column_that_was_chosen():
    dataset = read(WITH_UNLABELLED["kaggle.zip"], "a.zip", label="target")
    assert dataset.unlabelled.texts == SPARE


def test_minus_one_beside_plus_one_is_a_class():
    signed = [(text, {"bad": "-1", "good": "+1"}[label]) for text, label in TRAIN]
    dataset = read_dataset(upload("a.csv", table(signed)), test=upload("b.csv", table(signed[::2])))
    assert (dataset.classes, len(dataset.rows(Split.TEST))) == (("-1", "+1"), 6)


def test_the_hubs_names_hold_for_lists_and_for_names_that_are_numbers():
    kind = {"feature": {"names": ["joy", "fear", "anger"]}, "_type": "Sequence"}
    dataset = read(hub([(text, [0, 2]) for text, _ in TRAIN], kind=kind), "a.parquet")
    assert dataset.labels(0) == ["joy", "anger"]
    stars = hub([(text, 1 + n % 2) for n, (text, _) in enumerate(TRAIN)], ["1", "2", "3"])
    assert read(stars, "a.parquet").classes == ("2", "3")


def annotation(*choices, **more):
    result = [{"from_name": "topic", "type": "choices", "value": {"choices": list(choices)}}]
    return {"result": result, "was_cancelled": False, "lead_time": 4.2} | more


def test_label_studio_gives_what_the_annotators_settled_on():
    verdicts = [
        [annotation("a", "b"), annotation("b", "a")],
        [annotation("a"), annotation("b", was_cancelled=True)],
        [annotation("a"), annotation("b", ground_truth=True)],
        [annotation("a"), annotation("b")],
        [],
    ]
    tasks = [
        {"id": n, "annotations": each, "predictions": [annotation("c")], "data": {"text": text}}
        for n, (each, (text, _)) in enumerate(zip(verdicts, TRAIN, strict=False))
    ]
    dataset = read(json.dumps(tasks), "a.json")
    assert [dataset.labels(row) for row in range(len(dataset))] == [["a", "b"], ["a"], ["b"]]
    assert (skipped(dataset), len(dataset.unlabelled)) == ([(4, "Its annotators disagree.")], 1)


LABELS = [["a"], ["b"], ["a", "b"]] * 4
STUDIO = [
    {"text": text, "id": n, "topic": each[0] if len(each) == 1 else {"choices": each}}
    | {"annotator": 1 + n % 2, "created_at": "2024-05-01T10:00:00.5Z", "lead_time": n / 7}
    for n, ((text, _), each) in enumerate(zip(TRAIN, LABELS, strict=True))
]
EXPORTS = {
    "studio-min.json": json.dumps(STUDIO),
    "studio.csv": table(
        [[json.dumps(x) if isinstance(x, dict) else x for x in row.values()] for row in STUDIO],
        list(STUDIO[0]),
    ),
    "doccano.csv": table(
        [(n, TRAIN[n][0], "", "#".join(each)) for n, each in enumerate(LABELS)],
        ("id", "text", "Comments", "label"),
    ),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_several_labels_as_the_tools_write_them(name):
    dataset = read(EXPORTS[name], name)
    assert [dataset.labels(row) for row in range(len(dataset))] == LABELS
