import re
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from textcnn import paths
from textcnn.charts.lessons.findings import hand_in, reading
from textcnn.charts.lessons.tables import answers
from textcnn.data.dataset import Split
from textcnn.messages import UserError
from textcnn.vectors import catalogue, encoder
from textcnn.workspace.lessons.data import DataRecipe, make_dataset
from textcnn.workspace.lessons.experiment import Experiment, Finding, Result
from textcnn.workspace.lessons.files import BUNDLED, Claim, lesson_paths, read_lesson
from textcnn.workspace.lessons.worksheet import Worksheet, load_worksheet, save_worksheet
from textcnn.workspace.workspace import Workspace

LESSONS = lesson_paths(BUNDLED)
PRETRAINED = ["5-vectors", "10-few-labels"]
# The manual's example, so that it stays true.
EXAMPLE = re.search(
    r"```toml\n(.*?)```", (paths.ROOT / "docs/lessons.md").read_text(encoding="utf-8"), re.S
)[1]


def finished(lesson, folder):
    study = Experiment(lesson).create(Workspace(folder, folder))
    study.train()
    return Result(lesson, study)


def written(folder, text, encoding="utf-8"):
    (folder / "lessons").mkdir(exist_ok=True)
    (folder / "lessons" / "8-mine.toml").write_text(text, encoding=encoding)
    return lesson_paths(folder)["8-mine"]


@pytest.mark.parametrize("name", LESSONS)
def test_every_text_of_a_bundled_lesson_is_in_both_languages(name):
    def texts(lesson):
        said = [text for claim in lesson.claims for text in (claim.says, claim.because) if text]
        labels = [link.label for link in lesson.links]
        return [lesson.title, lesson.question, lesson.data.about, *lesson.idea, *said, *labels]

    english, chinese = (texts(read_lesson(LESSONS[name], code)) for code in ("en", "zh"))
    for one, other in zip(english, chinese, strict=True):
        assert not re.search("[一-鿿]", one)
        assert re.search("[一-鿿]", other)


@pytest.mark.parametrize("name", LESSONS)
def test_about_half_of_a_lessons_claims_are_false(name):
    expected = [claim.expect for claim in read_lesson(LESSONS[name], "en").claims]
    assert abs(expected.count(True) - expected.count(False)) <= 1


# What needs a download is left to benchmarks/lessons.py, which checks all over five seeds.
@pytest.mark.parametrize(
    ("name", "language"),
    [(name, ("en", "zh")[at % 2]) for at, name in enumerate(LESSONS) if name not in PRETRAINED],
)
def test_each_claim_gets_the_verdict_that_its_lesson_explains(name, language, tmp_path):
    lesson = read_lesson(LESSONS[name], language)
    claims = [each for each in lesson.claims if "transformer" not in each.key]
    findings = finished(replace(lesson, seeds=1, claims=claims), tmp_path).findings
    assert [each.claim.says for each in findings if each.verdict != each.claim.expect] == []


def test_a_lesson_knows_what_it_must_download(monkeypatch):
    for module in (catalogue, encoder):
        monkeypatch.setattr(module, "is_present", lambda name: False)
    for name, language in product([*PRETRAINED, "9-rivals"], ("en", "zh")):
        experiment = Experiment(read_lesson(LESSONS[name], language))
        source = catalogue if name == "5-vectors" else encoder
        assert experiment.missing_downloads() == [(catalogue.recommended(language), source)]
    assert Experiment(read_lesson(LESSONS["1-words"], "en")).missing_downloads() == []


def test_lessons_are_in_the_order_of_their_numbers():
    assert [int(name.split("-")[0]) for name in LESSONS] == list(range(1, len(LESSONS) + 1))


def test_a_teacher_adds_a_lesson_and_a_student_hands_in_how_they_guessed(tmp_path):
    mistaken = '[[claims]]\nsays = "Less is <more>."\nbecause = "Canned."\n'
    mistaken += 'higher = "short.accuracy"\nlower = "tfidf.accuracy"\n'
    path = written(tmp_path, f'rivals = "tfidf"\n{EXAMPLE}{mistaken}', encoding="utf-8-sig")
    lesson = replace(read_lesson(path, "en"), seeds=2)
    result = finished(lesson, tmp_path)

    assert [each.verdict for each in result.findings] == [False, False]
    runs = [subject.run for subject in result.subjects["long"]]
    assert [(run.status.epochs, run.info.config.seed) for run in runs] == [(6, 0), (6, 1)]
    assert [run.info.name for run in runs] == ["Epochs · 6 epochs", "Epochs · 6 epochs · 2"]
    guesses = dict(zip((claim.key for claim in lesson.claims), (False, True), strict=True))
    sheet = Worksheet(guesses, notes="So <few>!")
    shown = reading(result, sheet)
    assert f"{np.mean([run.status.dev.accuracy for run in runs]):.1%}" in shown
    assert "Right guesses: 1 of 2." in shown and "Less is &lt;more&gt;." in shown
    assert lesson.claims[0].because in shown and "Canned" not in shown
    page = hand_in([(result, sheet)], "李雷")
    assert all(part in page for part in (shown, "李雷", "So &lt;few&gt;!", "TF-IDF"))
    again = Experiment(replace(read_lesson(path, "en"), seeds=2))
    assert again.find(Workspace(tmp_path, tmp_path)) == result.study


def test_committed_guesses_stay_and_guessing_again_is_counted(tmp_path):
    workspace = Workspace(tmp_path, tmp_path)
    sheet = replace(Worksheet(notes="mine").guessed("a", True), committed=True)
    save_worksheet(workspace, "1", sheet.guessed("a", False))
    assert load_worksheet(workspace, "1") == sheet
    assert sheet.afresh().afresh() == Worksheet(attempt=2, notes="mine")
    (tmp_path / "worksheets" / "1.json").write_text("{")
    with pytest.raises(UserError, match="damaged"):
        load_worksheet(workspace, "1")


def test_a_lesson_saved_as_gbk_reads_as_it_does_in_utf_8(tmp_path):
    text = LESSONS["6-widths"].read_text(encoding="utf-8")
    lesson = read_lesson(written(tmp_path, text, encoding="gbk"), "zh")
    assert lesson.claims == read_lesson(LESSONS["6-widths"], "zh").claims


def test_a_lesson_can_bring_its_own_file(tmp_path, reviews):
    path = written(tmp_path, re.sub(r"(?m)^(sample|train|dev) = .*\n", "", EXAMPLE))
    path.write_text(path.read_text("utf-8").replace("[data]", '[data]\nfile = "a.csv"'), "utf-8")
    rows = [f"{text},{reviews.labels(row)[0]}" for row, text in enumerate(reviews.texts)]
    path.with_name("a.csv").write_text("\n".join(["text,label", *rows]), encoding="utf-8")
    assert Experiment(read_lesson(path, "zh")).dataset.texts == reviews.texts


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("question", "qestion", "“qestion” is not one of"),
        ("epochs = 6", "epoks = 6", 'no setting "epoks"'),
        ("epochs = 6", "epochs = ", "not valid TOML.*line"),
        ("long.accuracy", "longer.accuracy", "“longer” is not one of: short, long"),
        ("short.accuracy", "short.speed", "“speed” is not one of"),
        ("dev = 400", 'patterns.yes = "so {good}"', "“patterns” must be a section in which"),
        ("[[claims]]", "[claims]", "with double brackets"),
        ("dev = 400", "wrong_labels = 20", "“wrong_labels” must be a share from 0 to 1"),
        ("dev = 400", "dev = -4", "“dev” must be a whole number"),
        ("short.accuracy", "short.trap", "“trap” needs “marker”"),
        ("idea =", 'measures = "groups"\nidea =', "“groups” needs “groups”"),
        ("idea =", 'exhibit = "shortcut"\nidea =', "“shortcut” needs “marker”"),
        ("[variants.short]", "[[variants.short]]", "“short” must be a section"),
        ("by = 0.05", 'by = "much"', "“by” must be a number"),
        ('higher = "long.accuracy"', "", "lacks “higher”"),
    ],
)
def test_a_mistake_names_the_file_and_the_cause(tmp_path, old, new, cause):
    with pytest.raises(UserError, match=f"8-mine.toml.*{cause}"):
        read_lesson(written(tmp_path, EXAMPLE.replace(old, new)), "en")


@pytest.mark.parametrize(
    ("gaps", "alike", "verdict"),
    [
        ([0.2, 0.1], False, True),
        ([0.5, -0.01], False, None),
        ([0.06, 0.01], False, None),
        ([0.02, -0.3], False, False),
        ([0.02, -0.03], True, True),
        ([0.02, -0.2], True, None),
        ([0.2, -0.2], True, False),
    ],
)
def test_a_verdict_needs_every_seed(gaps, alike, verdict):
    claim = Claim("", "a.accuracy", "b.accuracy", by=0.05, alike=alike)
    assert Finding(claim, np.array(gaps), np.zeros(2)).verdict is verdict


def test_wrong_labels_are_in_training_only_and_the_marker_in_one_class():
    recipe = DataRecipe(BUNDLED, sample="opinions-en", train=200, dev=100)
    clean = make_dataset(recipe, "")
    wrong = make_dataset(replace(recipe, wrong_labels=0.2), "").targets != clean.targets
    assert clean.split[wrong].tolist() == [Split.TRAIN] * 40
    marked = make_dataset(replace(recipe, marker="zz", marked=1.0), "")
    assert [text.endswith(" zz") for text in marked.texts] == (clean.targets == 1).tolist()
    with pytest.raises(UserError, match="its data has"):
        make_dataset(replace(recipe, train=10**6), "")


def test_a_text_is_said_twice_as_a_student_would_type_it(tmp_path):
    lesson = replace(read_lesson(LESSONS["3-pooling"], "en"), seeds=1)
    result = finished(replace(lesson, data=replace(lesson.data, train=200, dev=30)), tmp_path)
    own = result.subjects["model"][0].classifier
    texts = [own.dataset.texts[row] for row in own.dataset.rows(Split.DEV)]
    same = [np.isclose(own.trace(t).pooled, own.trace(f"{t} {t}").pooled, atol=1e-4) for t in texts]
    assert result.values("model", "same_twice") == pytest.approx([np.mean(same)])
    assert np.mean(same) < 1


def test_a_model_gives_no_answer_to_a_text_with_no_known_word(classifier):
    shown = answers({"model": [classifier.trace("zzqx vvkp !")]})
    assert "no known word" in shown and "%" not in shown
    assert "%" in answers({"model": [classifier.trace("zzqx really good")]})
