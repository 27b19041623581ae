import random

import pytest

from tests.analysis.test_filters import traced
from tests.paper import paper_model, paper_survey
from textcnn.analysis.families import find_families, typical_phrases
from textcnn.analysis.search import search
from textcnn.analysis.switching import switch_off
from textcnn.charts.filters import overview
from textcnn.charts.filters.source import Source
from textcnn.classifier import Classifier, train_dataset
from textcnn.data.dataset import Dataset


def spelt(phrases):
    return ["".join(phrase.words) for phrase in phrases]


def test_twins_are_one_family_and_dead_or_off_filters_are_in_none():
    survey = paper_survey()
    twins, single = find_families(survey)
    assert (twins.members, single.members) == ((0, 2), (1,))
    assert twins.importance == pytest.approx(survey.importance[0] + survey.importance[2])
    assert twins.firing_rate == 5 / 8
    edited = paper_survey(model=switch_off(paper_model(), [0]))
    assert [family.members for family in find_families(edited)] == [(1,), (2,)]


def test_twins_that_speak_for_different_classes_stay_apart():
    model = paper_model()
    model.layers.output[:, 2] *= -1
    assert len(find_families(paper_survey(model=model))) == 3


def test_typical_phrases_are_strong_and_common_and_lose_idle_words():
    # Filter 0 gives "ab" 4, "ad" 2, and "cb" and "db" 2, all of it from the b.
    assert spelt(typical_phrases(paper_survey(["ab", "ad", "cc"]), [0])) == ["ab", "ad"]
    assert spelt(typical_phrases(paper_survey(["ab", "cc"] + ["ad"] * 3), [0])) == ["ad", "ab"]
    [alone] = typical_phrases(paper_survey(["cc", "ccb"]), [0])
    assert alone == (("b",), 1, 2)


def test_a_phrase_that_only_extends_another_is_left_out():
    assert spelt(typical_phrases(paper_survey(["cc", "ab"] + ["cb"] * 3), [0])) == ["b"]


def test_of_filters_at_their_best_the_one_that_adds_most_matches_best():
    survey = paper_survey()
    found = search(survey, traced(survey.model, "dabd"))
    assert found.shares == pytest.approx([4 - 17 / 8, 0, (8 - 17 / 4) / 4, 0])
    assert found.windows[0] == range(1, 3)


def test_a_short_phrase_can_fill_the_last_slot_even_without_padding():
    survey = paper_survey(["ad", "cc"])
    found = search(survey, traced(survey.model, "b"))
    assert (found.shares[0], found.windows[0]) == (1, range(1))


@pytest.mark.parametrize("classes", [2, 77])
def test_the_detector_of_a_planted_phrase_comes_first_and_shows_it(tmp_path, classes):
    chance = random.Random(0)
    filler = [f"w{letter}{vowel}" for letter in "bcdfghjk" for vowel in "aeiou"]
    phrases = ["purple elephant", *(f"topic{number}" for number in range(1, classes))]
    labels = [number % classes for number in range(max(20 * classes, 400))]
    texts = [
        " ".join([*chance.choices(filler, k=3), phrases[label], *chance.choices(filler, k=2)])
        for label in labels
    ]
    dataset = Dataset.from_texts("planted", texts, [f"class {label:02}" for label in labels])
    small = {"dim": 32, "filters": 24, "epochs": 6, "learning_rate": 0.01, "device": "cpu"}
    classifier = Classifier(train_dataset(dataset, tmp_path, "default", small))
    source = Source(classifier)
    found = search(source.survey, classifier.trace("the purple elephant"))

    # The detector is the filter that adds most to the class when the phrase is put into a text.
    shares = [classifier.trace(f"wba {each} wce").filter_shares[:, 0] for each in phrases]
    detector = shares[0] - sum(shares[1:]) / (classes - 1)
    first = int(abs(found.shares).argmax())
    assert first == detector.argmax()
    first_row = overview.matches(source, 1, (), found).split("<tbody>")[1]
    assert f"Filter {first}<" in first_row
    window = first_row.split('class="window"')[1].split("</td>")[0]
    assert "<mark>" in window
    assert {"purple", "elephant"} & set(window.split("<mark>")[1].split("<")[0].split())
