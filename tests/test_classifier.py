import pickle
import shutil

import numpy as np
import pandas as pd
import pytest

import textcnn
from textcnn.analysis.ngrams import top_ngrams
from textcnn.classifier import train_dataset
from textcnn.runs.run import OWN_DATA


def test_a_long_neighbour_does_not_change_a_prediction(classifier):
    [alone] = classifier.predict(["quite good"])
    together, _ = classifier.predict(["quite good", "really " * 3000])
    assert together.probabilities == pytest.approx(alone.probabilities, abs=1e-6)


def test_a_run_predicts_alone_wherever_it_is_moved(classifier, tmp_path):
    shutil.copytree(
        classifier.run.folder, tmp_path / "模型", ignore=shutil.ignore_patterns(OWN_DATA)
    )
    texts = ["really good", "quite bad", "unheard-of words"]
    assert textcnn.load(tmp_path / "模型").predict(texts) == classifier.predict(texts)


def test_a_blank_text_gets_no_label_and_no_texts_get_no_answers(classifier):
    assert classifier.predict([" "]) == [(" ", [], {})]
    assert classifier.predict([]) == []
    assert classifier.explain("").scores == []


def test_a_missing_value_keeps_its_place_and_what_is_no_text_is_refused(classifier):
    found = classifier.predict(["quite bad", None, np.nan, pd.NA, np.str_("really good"), 5])
    assert [each.labels for each in found[:5]] == [["negative"], [], [], [], ["positive"]]
    assert (found[1].note, found[5].text) == ("empty text", "5")
    for wrong in ({"text": ["really good"]}, [["really", "good"]], [b"really good"]):
        with pytest.raises(textcnn.UserError, match="is no text"):
            classifier.predict(wrong)


def test_a_note_is_not_one_of_the_three_values(classifier):
    [guess] = classifier.predict("zzqx vvkp")
    text, _labels, _probabilities = guess
    assert (text, guess.note) == ("zzqx vvkp", "no known word")
    assert pickle.loads(pickle.dumps(guess)).note == "no known word"


def test_an_unknown_class_and_a_folder_without_a_run_are_named(classifier, tmp_path):
    with pytest.raises(textcnn.UserError, match=r'no class "neutral".*negative, positive'):
        classifier.explain("fine", "neutral")
    with pytest.raises(textcnn.UserError, match="holds no run"):
        textcnn.load(tmp_path)


@pytest.mark.parametrize("mode", ["static", "non-static", "multichannel"])
def test_a_word_that_training_never_saw_has_its_spare_vector(reviews, tmp_path, mode):
    vectors = tmp_path / "vectors.txt"
    vectors.write_text("good 1 0.25\nbad -1 0.25\nsuperb 1 0.25\n", encoding="utf-8")
    settings = {"mode": mode, "vectors": vectors, "filters": 4, "epochs": 3}
    run = train_dataset(reviews, tmp_path / "run", "default", settings)
    vectors.unlink()
    trace = textcnn.load(run.folder).trace("good superb nonsense")
    good, superb, nonsense = trace.vectors
    assert trace.known.tolist() == [True, True, False]
    assert (superb == [1, 0.25]).all()
    assert not nonsense.any()
    assert (good == [1, 0.25]).all(1).tolist() == {
        "static": [True], "non-static": [False], "multichannel": [False, True],
    }[mode]  # fmt: skip


@pytest.mark.parametrize("rows", [40, 400])
def test_top_ngrams_are_the_strongest_distinct_winners(classifier, rows):
    found = top_ngrams(classifier.pooler, classifier.corpus.take(np.arange(rows)), 3)
    traces = [classifier.trace(text) for text in classifier.dataset.texts[:rows]]
    for feature, ngrams in enumerate(found):
        winners = {
            tuple(trace.tokens[at].word for at in trace.window(feature)): trace.pooled[feature]
            for trace in sorted(traces, key=lambda trace: trace.pooled[feature])
            if trace.pooled[feature] > 0
        }
        assert [n.words for n in ngrams] == sorted(winners, key=winners.get, reverse=True)[:3]
        for ngram in ngrams:
            assert ngram.activation == pytest.approx(winners[ngram.words], abs=1e-5)
            there = classifier.corpus.tokens(ngram.row)[ngram.start :]
            assert tuple(there[: len(ngram.words)]) == ngram.words
