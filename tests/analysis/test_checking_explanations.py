"""The deletion test, what-if edits, similar texts and class phrases."""

import numpy as np
import pytest

from tests.networks import WORDS, corpus_of, random_model, readable_logits
from tests.recipes import SMALL
from textcnn.analysis import evidence, faithfulness, what_if
from textcnn.analysis.attributions import METHODS, Target
from textcnn.classifier import Classifier, train_dataset
from textcnn.config import configure
from textcnn.data.dataset import Dataset, Split
from textcnn.model.inference import Pooler

pytest.importorskip("captum")
POSITIVE = Target(1)


def chance(classifier, text):
    return classifier.predict([text])[0].probabilities["positive"]


def words_of(corpus, phrase):
    return corpus.tokens(phrase.row)[phrase.tokens.start : phrase.tokens.stop]


def test_a_deletion_curve_is_the_probability_of_the_shortened_texts(classifier):
    trace = classifier.trace("wba really good wca")
    curve = faithfulness.deletion_curve(
        classifier.pooler, trace, POSITIVE, [np.array([2, 0, 1, 3])]
    )
    # 5 to 25% of four words is one, rounded up; 30 to 50% is two.
    texts = ["wba really good wca"] + ["wba really wca"] * 5 + ["really wca"] * 5
    assert curve == pytest.approx([chance(classifier, text) for text in texts], abs=1e-6)


def test_against_another_class_the_probability_is_between_those_two(classifier):
    logits = np.log(np.array([0.1, 0.3, 0.6]))
    assert Target(1, 0).probability(classifier.model, logits) == pytest.approx(0.75)


def test_distance_is_relative_and_ignores_the_units_of_unsigned_scores():
    exact = np.array([3.0, -1.0])
    assert faithfulness.distance(np.array([2.0, -1.0]), exact) == 0.25
    assert faithfulness.distance(np.array([30.0, 10.0]), exact, signed=False) == 0
    assert faithfulness.distance(exact, np.zeros(2)) is None


def test_on_dev_texts_the_signed_methods_beat_random_deletion(classifier, reviews):
    texts = faithfulness.dev_sample(classifier.dataset, classifier.corpus, 6)
    assert len(texts) == 6
    assert set(texts) <= {reviews.texts[row] for row in reviews.rows(Split.DEV)}
    checks = [faithfulness.check_answer(classifier.pooler, classifier.trace(t)) for t in texts]
    *methods, random = faithfulness.summarise(checks)
    assert [each.method for each in methods] == list(METHODS)
    for each in methods:
        assert each.deletion_score > random.deletion_score + 0.1 or each.method == "saliency"
    assert methods[0].deletion_score == pytest.approx(
        np.mean([text[0].curve[0] - text[0].curve[1:].mean() for text in checks])
    )


def test_a_method_that_refuses_a_long_text_does_not_stop_the_others(classifier):
    checks = faithfulness.check_answer(classifier.pooler, classifier.trace("good " * 3001))
    assert [check.method for check in checks if check.refusal] == ["occlusion", "shapley-sampling"]
    assert sum(check.curve is not None for check in checks) == 5


def test_every_method_finds_the_telling_word_of_a_chinese_multichannel_multi_label_run(tmp_path):
    parts = [("", "好")[n % 2] + "的了是在"[n % 3 :] + ("", "贵")[n // 2 % 2] for n in range(200)]
    texts = [f"{part} {n}" for n, part in enumerate(parts)]
    labels = [[name for name in "好贵" if name in text] for text in texts]
    settings = SMALL | {"mode": "multichannel", "unit": "characters", "dim": 8}
    settings |= {"filters": 16, "epochs": 30, "least_steps": 800}
    settings |= {"averaging": 0, "dropout": 0, "word_dropout": 0}
    dataset = Dataset.from_texts("菜", texts, labels)
    classifier = Classifier(train_dataset(dataset, tmp_path, "default", settings))
    for method in METHODS:
        found = classifier.explain("好的了是在贵", "贵", method)
        assert found.tokens[np.argmax(found.scores)] == "贵", method


@pytest.mark.parametrize(
    ("text", "position", "word", "expected"),
    [
        ("not very good", 1, "", "not good"),
        ("Not good", 0, "", "good"),
        ("so good!", 1, "", "so!"),
        ("good,bad", 1, "", "good bad"),
        ("good,bad", 1, "or", "good or bad"),
        ("A good  film.", 1, "fine", "A fine  film."),
        ("good", 0, "", ""),
        ("好,贵", 1, "", "好贵"),
        ("好,贵", 0, "差", "差,贵"),
        ("I can't go", 1, "", "I go"),
        ("I shouldn’t’ve gone", 1, "never", "I never gone"),
        ("it's 'good'", 2, "bad", "it's 'bad'"),
    ],
)
def test_an_edit_touches_one_word_only(classifier, text, position, word, expected):
    token = what_if.whole_words(classifier.trace(text), POSITIVE).tokens[position]
    assert what_if.replaced(text, token, word) == expected


def test_a_contraction_has_the_shares_of_both_its_tokens(classifier):
    trace = classifier.trace("really good's wba")
    really, good, ending, filler = trace.word_shares[:, 1]
    words = what_if.whole_words(trace, POSITIVE)
    assert words.shares == pytest.approx([really, good + ending, filler])
    assert [token.word for token in words.tokens] == ["really", "good", "wba"]
    assert what_if.whole_words(classifier.trace(""), POSITIVE).tokens == []


def test_a_word_is_swapped_for_its_neighbour_and_an_unknown_one_has_none(classifier):
    words, vectors = classifier.model.lexicon.words, classifier.model.vectors[1:].numpy()
    closeness = vectors @ vectors[words.index("good")] / np.linalg.norm(vectors, axis=1)
    assert what_if.swaps(classifier.model, "good", 1) == [words[closeness.argsort()[-2]]]
    assert what_if.swaps(classifier.model, "zzz", 3) == []


def test_the_filters_changes_add_up_to_the_change_of_the_score(classifier):
    first, second = classifier.trace("wba really good"), classifier.trace("wba quite bad")
    changes = [c.after - c.before for c in what_if.filter_changes(first, second, Target(1, 0))]
    lead = second.logits - first.logits
    assert sum(changes) == pytest.approx(lead[1] - lead[0], abs=1e-4)
    assert np.abs(changes).tolist() == sorted(np.abs(changes), reverse=True)
    assert not what_if.filter_changes(first, first, POSITIVE)


def test_the_nearest_texts_are_those_with_the_highest_cosine(classifier, reviews, monkeypatch):
    monkeypatch.setattr(evidence, "_TEXTS_PER_PART", 100)
    trace, rows = classifier.trace("wba really good"), reviews.rows(Split.TRAIN)
    pooled = np.array([classifier.trace(reviews.texts[row]).pooled for row in rows])
    cosines = pooled @ trace.pooled / np.linalg.norm(pooled, axis=1) / np.linalg.norm(trace.pooled)
    nearest = evidence.nearest_texts(classifier.pooler, classifier.corpus, rows, trace, 5)

    assert [near.similarity for near in nearest] == pytest.approx(
        np.sort(cosines)[:-6:-1], abs=1e-5
    )
    assert nearest[0].row == rows[cosines.argmax()]
    other = classifier.trace(reviews.texts[nearest[0].row])
    start, end = other.span(evidence.shared_window(trace, other))
    assert {"really", "good"} & set(other.text[start:end].split())


def test_a_classes_strongest_phrase_is_the_planted_one_and_its_gain_can_be_checked(classifier):
    found = evidence.class_phrases(classifier.pooler, classifier.corpus, 3)
    for label, planted, phrases in zip(
        classifier.classes, ["quite bad", "really good"], found, strict=True
    ):
        texts = [" ".join(words_of(classifier.corpus, phrase)) for phrase in phrases]
        text = texts[0]
        assert planted in text
        assert phrases[0].gain == pytest.approx(
            sum(classifier.explain(text, label).scores), abs=1e-4
        )
        assert sum(planted in text for text in texts) == 1


@pytest.mark.parametrize(
    "settings", [{}, {"padding": "valid"}, {"pooling": "mean", "activation": "tanh"}]
)
def test_the_strongest_phrases_are_those_of_a_brute_force_search(settings, monkeypatch):
    monkeypatch.setattr(evidence, "_MOST_STARTS_PER_PART", 64)
    model = random_model(configure(widths=(2, 4), filters=3, dim=4, **settings), classes=12)
    random = np.random.default_rng(0)
    texts = ["".join(random.choice(WORDS, size)) for size in random.integers(0, 9, 80)]
    every = sorted({t[at : at + n] for t in texts for at in range(len(t)) for n in (1, 2, 3, 4)})
    baseline, *logits = readable_logits(model, ["", *every]).detach().numpy()
    gains = dict(zip(every, logits - baseline, strict=True))

    corpus = corpus_of(texts)
    found = evidence.class_phrases(Pooler(model), corpus, 4)
    assert sum(map(len, found)) > 30
    for label, phrases in enumerate(found):
        gain = {phrase: each[label] for phrase, each in gains.items()}
        best = {}
        for phrase in sorted(every, key=gain.get, reverse=True):
            if gain[phrase] > 1e-4:
                best.setdefault(max(phrase, key=gain.get), phrase)
        expected = pytest.approx([gain[phrase] for phrase in best.values()][:4], abs=1e-4)
        assert [gain["".join(words_of(corpus, phrase))] for phrase in phrases] == expected
        assert [phrase.gain for phrase in phrases] == expected
