import numpy as np
import pytest

from textcnn.classifier import Classifier
from textcnn.config import configure
from textcnn.messages import UserError
from textcnn.runs.run import INFO
from textcnn.ui.examples import examples_for
from textcnn.workspace.diagram import DIAGRAMS, ensure_diagram, word_groups
from textcnn.workspace.workspace import Workspace


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    home = tmp_path_factory.mktemp("diagram")
    return {code: Classifier(ensure_diagram(Workspace(home, home), code)) for code in DIAGRAMS}


@pytest.mark.parametrize(
    ("language", "text", "label"),
    [
        ("en", "good", "positive"),
        ("en", "Great food", "positive"),
        ("en", "The plot is boring", "negative"),
        ("en", "not good", "negative"),
        ("en", "It isn't great", "negative"),
        ("en", "not a good film", "negative"),
        ("en", "Not bad at all", "positive"),
        ("en", "good but slow", "negative"),
        ("en", "slow but good", "positive"),
        ("en", "slow but not good", "negative"),
        ("zh", "味道很好", "好评"),
        ("zh", "服务很差！", "差评"),
        ("zh", "不好吃", "差评"),
        ("zh", "我不喜欢。", "差评"),
        ("zh", "这部电影不是很好看", "差评"),
        ("zh", "没有失望", "好评"),
        ("zh", "有点贵但是非常好吃", "好评"),
    ],
)
def test_it_reads_sentiment_negation_and_contrast(tiny, language, text, label):
    [prediction] = tiny[language].predict([text])
    assert prediction.probabilities[label] > 0.85


def test_its_first_sentence_can_be_worked_out_on_paper(tiny):
    trace = tiny["en"].trace(examples_for(tiny["en"])[0].text)
    assert trace.text == "The film is not very good"
    # "very good" is 1 + 2 − 1 for praise, and "not very good" is 6 + 2 − 6 for the negation.
    assert trace.pooled.tolist() == [2, 0, 2, 0, 0, 0]
    assert trace.logits.tolist() == [2, -2]


@pytest.mark.parametrize("language", DIAGRAMS)
def test_it_has_the_diagram_shape_whole_weights_and_no_word_twice(tiny, language):
    assert tiny[language].info.config == configure("diagram")
    for values in tiny[language].model.network.state_dict().values():
        assert np.isin(values.numpy(), range(-9, 10)).all()
    words = [word for _, group in word_groups(language) for word in group]
    assert len(words) == len(set(words))


def test_it_says_that_it_has_no_training_texts(tiny):
    run = tiny["en"].run
    assert not run.has_dataset
    assert "set, not learnt" in str(run.info.edit)
    with pytest.raises(UserError, match="are not here"):
        run.dataset()


def test_it_is_stored_once_and_again_when_damaged(tmp_path):
    workspace = Workspace(tmp_path, tmp_path)
    run = ensure_diagram(workspace, "en")
    workspace.rename(run, "Mine")
    assert ensure_diagram(workspace, "en").info.name == "Mine"
    (run.folder / INFO).write_bytes(b"{")
    assert Classifier(ensure_diagram(workspace, "en")).predict(["good"])[0].labels == ["positive"]
    assert workspace.runs() == [run]
