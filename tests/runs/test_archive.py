import io
import json
import struct
import zipfile
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from safetensors.numpy import load, save

import textcnn
from textcnn.classifier import Classifier, train_dataset
from textcnn.data.dataset import Dataset
from textcnn.messages import UserError
from textcnn.runs.archive import export_run, import_run
from textcnn.runs.recipe import recipe
from textcnn.runs.records import State
from textcnn.vectors import uploads
from textcnn.vectors.sources import load_vectors, unlabelled_texts
from textcnn.workspace.corrections.fixing import set_unsure_percent, unsure_percent

TEXTS = ["really good wba", "quite bad", "新词 unheard of", ""]


def files_of(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(files, compression=zipfile.ZIP_STORED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", compression) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def with_json(files, name, /, **changes):
    return files | {name: json.dumps(json.loads(files[name]) | changes).encode()}


@pytest.fixture(scope="module")
def files(classifier):
    return files_of(export_run(classifier.run, with_texts=True))


@pytest.fixture(scope="module")
def bring(tmp_path_factory):
    """Imports into a new home, and sees that a refusal leaves nothing there."""

    def bring(given):
        runs = tmp_path_factory.mktemp("elsewhere") / "runs"
        try:
            return import_run(
                "x.zip", zipped(given) if isinstance(given, dict) else given, runs / "a"
            )
        except UserError:
            assert not list(runs.iterdir())
            raise

    return bring


def test_an_imported_run_predicts_identically_and_has_no_texts_unless_asked(classifier, bring):
    content = export_run(classifier.run)
    assert not any(name.startswith("data/") for name in files_of(content))
    run = bring(content)
    assert Classifier(run).predict(TEXTS) == classifier.predict(TEXTS)
    assert (run.status, run.events()) == (classifier.run.status, classifier.run.events())
    assert not run.has_dataset
    with pytest.raises(UserError, match="are not here"):
        export_run(run, with_texts=True)


def test_texts_come_along_when_asked(files, reviews, bring):
    assert bring(files).dataset().fingerprint == reviews.fingerprint


def test_the_unzipped_folder_loads(classifier, files, tmp_path):
    zipfile.ZipFile(io.BytesIO(zipped(files))).extractall(tmp_path)
    assert textcnn.load(tmp_path).predict(TEXTS) == classifier.predict(TEXTS)


def test_a_chinese_multichannel_multi_label_run_travels_without_its_vectors_path(tmp_path, bring):
    vectors = tmp_path / "my-folder" / "向量.txt"
    vectors.parent.mkdir()
    vectors.write_text("3 2\n好 1 0\n贵 0 1\n新 1 1\n", encoding="utf-8")
    texts = [f"{'好贵'[n % 2]}菜{n}" for n in range(40)]
    dataset = Dataset.from_texts("菜", texts, [["菜", text[0]] for text in texts])
    chosen = {"mode": "multichannel", "vectors": str(vectors), "unit": "characters", "epochs": 1}
    run = train_dataset(dataset, tmp_path / "run", "default", chosen | {"device": "cpu"})
    set_unsure_percent(run, 70)

    content = export_run(run, with_texts=True)
    assert b"my-folder" not in b"".join(files_of(content).values())
    brought = bring(content)
    assert Classifier(brought).predict(TEXTS) == Classifier(run).predict(TEXTS)
    assert unsure_percent(brought) == 70
    assert "--vectors '向量.txt'" in recipe(brought).command


def test_a_folder_zipped_again_is_read_and_other_members_are_never_written(files, bring):
    extras = ["../../outside", "/outside", "my run/../outside", "my run/queued", "__MACOSX/._x"]
    again = {f"my run/{name}": content for name, content in files.items()}
    run = bring(again | dict.fromkeys(extras, b"x"))
    written = {path for path in run.folder.parents[1].rglob("*") if path.is_file()}
    assert written == {run.folder / name for name in files}


def test_no_setting_makes_the_app_open_a_file(classifier, files, bring, tmp_path):
    secret = tmp_path / "secret.txt"
    secret.write_text("1 2\ngood 1 2\n", encoding="utf-8")
    config = replace(classifier.info.config, mode="static", vectors=str(secret))
    assert load_vectors(config, ["good"], classifier.corpus).found.all()

    sent = replace(config, unlabelled=str(secret), teacher="someone/model").to_json()
    brought = bring(with_json(files, "run.json", config=sent, parent="../x", study="s")).info
    assert (brought.parent, brought.study) == ("", "")
    assert brought.config.teacher == uploads.absent("someone/model")
    with pytest.raises(UserError):
        load_vectors(brought.config, ["good"], classifier.corpus)
    with pytest.raises(UserError):
        unlabelled_texts(brought.config)


@pytest.mark.parametrize("template", ["{x.__class__}", "{x:>999999999}", "{x:{x}}", "{y}", "{}"])
def test_a_stored_message_is_not_obeyed_as_a_format_string(files, bring, template):
    edit = {"template": template, "values": {"x": 5}}
    assert bring(with_json(files, "run.json", edit=edit)).info.edit is None
    edit["template"] = "{x} filters are off."
    assert str(bring(with_json(files, "run.json", edit=edit)).info.edit) == "5 filters are off."


def test_an_imported_run_never_waits_for_a_worker(files, bring):
    assert bring(with_json(files, "status.json", state="queued")).status.state is State.STOPPED


@pytest.mark.parametrize(
    ("name", "changes", "cause"),
    [
        ("run.json", {"dataset": "../../etc"}, "run.json is damaged"),
        ("run.json", {"format": 99}, "newer TextCNN Lab"),
        ("run.json", {"classes": ["a", "a"]}, "run.json is damaged"),
        ("run.json", {"classes": ["a", "b", "c"]}, "safetensors is damaged"),
        ("run.json", {"classes": ["a", "b"]}, "data/ is damaged"),
        ("status.json", {"epochs": "<b>"}, "status.json is damaged"),
        ("words.json", {"words": ["too", "few"]}, "safetensors is damaged"),
        ("data/dataset.json", {"files": []}, "data/ is damaged"),
    ],
)
def test_facts_that_do_not_fit_are_refused(files, bring, name, changes, cause):
    with pytest.raises(UserError, match=cause):
        bring(with_json(files, name, **changes))


@pytest.mark.parametrize(
    ("name", "array", "change"),
    [
        ("model", "bias", lambda values: values * np.nan),
        ("model", "output", lambda values: values * 1e30),
        ("model", "filters", lambda values: values[1:]),
        ("model", "vectors", lambda values: values + 1),
        ("start", "vectors", lambda values: values[1:]),
        ("decisions", "dev", lambda values: values + 2),
    ],
)
def test_weights_of_a_wrong_shape_or_value_are_refused(files, bring, name, array, change):
    arrays = load(files[f"{name}.safetensors"])
    arrays[array] = change(arrays[array])
    with pytest.raises(UserError, match="safetensors is damaged"):
        bring(files | {f"{name}.safetensors": save(arrays)})


def test_what_is_no_run_is_refused_with_the_cause(files, bring):
    without_model = {name: files[name] for name in files if name != "model.safetensors"}
    for given_zip, cause in [
        (b"text,label", "not a zip"),
        ({"reviews.csv": b"text,label"}, "does not hold exactly one run"),
        (without_model, "lacks model.safetensors"),
        (zipped(files, zipfile.ZIP_BZIP2), "not a zip"),
    ]:
        with pytest.raises(UserError, match=cause):
            bring(given_zip)


def test_a_member_is_refused_whether_it_states_or_hides_its_great_size(files, bring):
    bomb = bytearray(zipped(files | {"spare.safetensors": bytes(51 * 10**6)}, zipfile.ZIP_DEFLATED))
    with pytest.raises(UserError, match="unpacks to 51,000,000 bytes"):
        bring(bytes(bomb))
    struct.pack_into("<I", bomb, bomb.rindex(b"PK\x01\x02") + 24, 1000)
    with pytest.raises(UserError, match="damaged"):
        bring(bytes(bomb))


def test_one_long_text_that_stands_in_every_row_is_refused_unread(files, bring, monkeypatch):
    rows, stored = pq.read_table(io.BytesIO(files["data/rows.parquet"])), io.BytesIO()
    repeated = pa.DictionaryArray.from_arrays([0] * len(rows), ["a" * 500_000])
    pq.write_table(rows.set_column(0, "text", repeated), stored, store_schema=False)
    opened = []
    monkeypatch.setattr(Dataset, "load", opened.append)
    with pytest.raises(UserError, match="data/ is damaged"):
        bring(files | {"data/rows.parquet": stored.getvalue()})
    assert not opened


def works_or_is_refused(bring, given):
    try:
        run = bring(given)
    except UserError as error:
        assert "x.zip" in str(error)
        return
    status, classifier = run.status, Classifier(run)
    assert not status.state.active
    assert status.state is not State.DAMAGED
    assert np.isfinite(classifier.logits(TEXTS)).all()
    json.dumps([str(status.error), str(run.info.edit), run.events()], allow_nan=False)
    assert recipe(run).command.startswith("textcnn train")


ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=4),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=2)
    ),
    max_leaves=4,
)


@settings(max_examples=120)
@given(data=st.data(), value=ANY_JSON)
def test_any_value_in_any_field_works_or_is_refused(files, bring, data, value):
    name = data.draw(st.sampled_from([name for name in files if name.endswith(".json")]))
    stored = place = json.loads(files[name])
    key = data.draw(st.sampled_from(list(place)))
    if isinstance(place[key], dict) and place[key] and data.draw(st.booleans()):
        place, key = place[key], data.draw(st.sampled_from(list(place[key])))
    place[key] = value
    works_or_is_refused(bring, files | {name: json.dumps(stored).encode()})


@settings(max_examples=120)
@given(data=st.data(), noise=st.binary(max_size=4))
def test_any_damage_to_the_zip_or_a_member_works_or_is_refused(files, bring, data, noise):
    name = data.draw(st.sampled_from([None, None, None, *files]))
    content = files[name] if name else zipped(files, zipfile.ZIP_DEFLATED)
    # Headers and directories are near the ends.
    at = data.draw(st.integers(-1000, 1000)) % len(content)
    damaged = content[:at] + noise + content[at + data.draw(st.sampled_from([len(noise), 1])) :]
    works_or_is_refused(bring, files | {name: damaged} if name else damaged)
