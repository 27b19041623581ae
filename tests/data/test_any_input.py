"""Whatever the bytes, a reader gives rows or a UserError."""

import contextlib
import csv
import io
import json
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from textcnn.data.checks import check
from textcnn.data.reading import ReadOptions, Upload, read_dataset, read_texts
from textcnn.messages import UserError

quick = settings(max_examples=120)
SAMPLES = [
    Upload(path.name, path.read_bytes())
    for path in sorted((Path(__file__).parent / "inputs").rglob("*.*"))
    if path.name not in ("README.md", "expected.json")
]
PIECES = [*',;\t|"\n\n\n\r []{}:01，\x1f\ufeff', "text", "label", "a b", "好", "__label__", "sep="]
texts = st.lists(st.sampled_from(PIECES), max_size=40).map("".join)
names = st.sampled_from(["a.csv", "b.tsv", "c.txt", "d.json", "train", "test.txt", "labels.txt"])
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.sampled_from(["", "a b", "x", "\ud83d"]),
    lambda inner: (
        st.lists(inner, max_size=4)
        | st.dictionaries(st.sampled_from(["text", "label", "data", "columns", ""]), inner)
    ),
    max_leaves=12,
)


def read_both_ways(files, options=ReadOptions()):  # noqa: B008
    with contextlib.suppress(UserError):
        dataset = read_dataset(files, options=options)
        assert all(dataset.texts) and all(dataset.classes)
        assert len(dataset.targets) == len(dataset.columns) == len(dataset.lines) == len(dataset)
        assert dataset.fingerprint
        check(dataset)
    with contextlib.suppress(UserError):
        found = read_texts(files[0], options)
        assert len(found.columns) == len(found.lines) == len(found)


@quick
@given(st.lists(st.tuples(names, texts), min_size=1, max_size=2), st.none() | st.booleans())
def test_any_text(files, header):
    read_both_ways(
        [Upload(name, text.encode()) for name, text in files], ReadOptions(header=header)
    )


@quick
@given(st.lists(values, max_size=3))
def test_any_json(records):
    read_both_ways([Upload("a.json", "\n".join(map(json.dumps, records)).encode())])


@quick
@given(st.sampled_from(SAMPLES), st.floats(0, 1), st.integers(0, 40), st.binary(max_size=4))
def test_any_damage_to_a_sample(sample, where, lost, inserted):
    at = int(where * len(sample.content))
    content = sample.content[:at] + inserted + sample.content[at + lost :]
    read_both_ways([Upload(sample.name, content)])


@quick
@given(
    st.lists(st.text(' ,;|"\nab好', max_size=12).map("a {} z".format), min_size=2, max_size=9),
    st.sampled_from(",;\t|"),
)
def test_what_the_csv_module_writes_is_read_back(written, separator):
    buffer = io.StringIO()
    rows = [(text, "xy"[number % 2]) for number, text in enumerate(written)]
    csv.writer(buffer, delimiter=separator).writerows([("text", "label"), *rows])
    file = Upload("a.csv", buffer.getvalue().encode())
    assert read_dataset([file], options=ReadOptions(encoding="utf-8")).texts == written
