import re
from dataclasses import replace

import numpy as np
import pytest

from textcnn import paths
from textcnn.charts.lessons.outline import reading
from textcnn.charts.lessons.tables import answers
from textcnn.data.dataset import Split
from textcnn.messages import UserError
from textcnn.vectors import catalogue
from textcnn.workspace.lessons.data import DataRecipe, make_dataset
from textcnn.workspace.lessons.experiment import Experiment, Finding, Result
from textcnn.workspace.lessons.files import BUNDLED, Claim, lesson_paths, read_lesson
from textcnn.workspace.workspace import Workspace

LESSONS = lesson_paths(BUNDLED)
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


# Lesson 5 needs a download; benchmarks/lessons.py checks all of them over five seeds.
@pytest.mark.parametrize(
    ("name", "language"),
    [(name, ("en", "zh")[at % 2]) for at, name in enumerate(LESSONS) if name != "5-vectors"],
)
def test_a_lessons_effects_show(name, language, tmp_path):
    result = finished(replace(read_lesson(LESSONS[name], language), seeds=1), tmp_path)
    assert [each.claim.says for each in result.findings if not each.shown] == []


def test_a_lesson_knows_which_vectors_it_lacks(monkeypatch):
    monkeypatch.setattr(catalogue, "is_present", lambda name: False)
    for language in ("en", "zh"):
        experiment = Experiment(read_lesson(LESSONS["5-vectors"], language))
        assert experiment.missing_vectors() == [catalogue.recommended(language)]
    assert Experiment(read_lesson(LESSONS["1-words"], "en")).missing_vectors() == []


def test_a_teacher_adds_a_lesson_without_python_and_a_false_claim_is_called_false(tmp_path):
    false = '[[claims]]\nsays = "Less is <more>."\nbecause = "Canned."\n'
    false += 'higher = "short.accuracy"\nlower = "long.accuracy"\n'
    path = written(tmp_path, EXAMPLE + false, encoding="utf-8-sig")
    lesson = replace(read_lesson(path, "en"), seeds=2)
    result = finished(lesson, tmp_path)

    assert [each.shown for each in result.findings] == [True, False]
    runs = [subject.run for subject in result.subjects["long"]]
    assert [(run.status.epochs, run.info.config.seed) for run in runs] == [(6, 0), (6, 1)]
    shown = reading(result)
    assert f"{np.mean([run.status.dev.accuracy for run in runs]):.1%}" in shown
    assert "This did not show: “Less is &lt;more&gt;.”" in shown
    assert "Canned" not in shown
    again = Experiment(replace(read_lesson(path, "en"), seeds=2))
    assert again.find(Workspace(tmp_path, tmp_path)) == result.study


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
        ("epochs = 6", "epochs = ", "line"),
        ("long.accuracy", "longer.accuracy", "“longer” is not one of: short, long"),
        ("short.accuracy", "short.speed", "“speed” is not one of"),
        ("dev = 400", 'patterns.yes = "so {good}"', "“yes” must be a list"),
        ("by = 0.05", 'by = "much"', "“by” cannot be 'much'"),
        ('higher = "long.accuracy"', "", "lacks “higher”"),
    ],
)
def test_a_mistake_names_the_file_and_the_cause(tmp_path, old, new, cause):
    with pytest.raises(UserError, match=f"8-mine.toml.*{cause}"):
        read_lesson(written(tmp_path, EXAMPLE.replace(old, new)), "en")


@pytest.mark.parametrize(
    ("gaps", "alike", "shown"),
    [
        ([0.2, 0.1], False, True),
        ([0.5, -0.01], False, False),
        ([0.02, 0.03], False, False),
        ([0.02, -0.03], True, True),
        ([0.2, -0.2], True, False),
    ],
)
def test_a_claim_needs_every_seed_and_a_wide_enough_gap(gaps, alike, shown):
    claim = Claim("", "a.accuracy", "b.accuracy", by=0.05, alike=alike)
    assert Finding(claim, np.array(gaps), np.zeros(2)).shown is shown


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
