import numpy as np
import pytest

from tests.networks import corpus_of, readable_logits
from tests.paper import TEXTS, paper_model
from textcnn.analysis import switching
from textcnn.analysis.filters import switched_off
from textcnn.analysis.switching import Editor, logits_without, switch_off
from textcnn.config import configure
from textcnn.model.inference import Pooler
from textcnn.training.trainer import Examples

TARGETS = np.array([1, 1, 1, 1, 0, 0, 0, 0])


def test_a_filter_that_is_off_loses_exactly_its_share():
    model = paper_model()
    cab = np.array([4, 1, 8, 0], np.float32)
    assert logits_without(model, cab, []) == pytest.approx([-3.9, 4])
    assert logits_without(model, cab, [0, 2]) == pytest.approx([2.1, -2])
    edited = switch_off(model, [0, 2])
    assert readable_logits(edited, ["cab"])[0].tolist() == pytest.approx([2.1, -2])
    assert switched_off(edited).tolist() == [True, False, True, False]
    assert not switched_off(model).any()


@pytest.mark.parametrize(("off", "right"), [([], 8), ([3], 8), ([1], 7), ([0, 2], 4)])
@pytest.mark.parametrize("room", [8, 3])
def test_the_score_without_some_filters_counts_every_dev_text(monkeypatch, off, right, room):
    monkeypatch.setattr(switching, "_MOST_ACTIVATIONS", 4 * room)
    examples = Examples(corpus_of(TEXTS), TARGETS)
    editor = Editor(Pooler(paper_model()), configure(), examples, examples)
    assert editor.dev_scores(editor.without(off)).accuracy == right / 8


@pytest.mark.parametrize("activation", ["tanh", "identity"])
def test_where_zero_is_no_silence_a_filter_that_is_off_leaves_its_average(activation):
    # Filter 3 never fires, yet pushes every text far towards "yes"; the output bias undoes that.
    model = paper_model(activation=activation)
    model.layers.filters[:, 3] = 0
    model.layers.output_bias.sub_(model.layers.output[:, 3] * float(model.activate(-9.0)))
    said = readable_logits(model, TEXTS).argmax(1).numpy()
    examples = Examples(corpus_of(TEXTS), said)
    edited = Editor(Pooler(model), configure(), examples, examples).without([3])
    assert set(said) == {0, 1}
    assert readable_logits(edited, TEXTS).argmax(1).tolist() == said.tolist()


def test_a_refit_makes_up_for_the_missing_filter_and_leaves_it_off():
    # Without filter 0, its weak twin is outvoted on "cab" and "acab" until it gets a larger weight.
    texts, targets = ["cab", "acab", "ac", "cc", "ab", "dd"] * 5, np.array([1, 1, 0, 0, 1, 0] * 5)
    examples, pooler = Examples(corpus_of(texts), targets), Pooler(paper_model())
    kept, refitted = (
        Editor(pooler, configure(), examples, examples).without([0], refit=refit)
        for refit in (False, True)
    )
    assert readable_logits(kept, texts).argmax(1).tolist() == [0, 0, 0, 0, 1, 0] * 5
    assert readable_logits(refitted, texts).argmax(1).tolist() == targets.tolist()
    assert switched_off(refitted).tolist() == [True, False, False, True]
    assert refitted.layers.output.sum(0).tolist() == pytest.approx([0] * 4, abs=1e-6)
    assert readable_logits(pooler.model, TEXTS).argmax(1).tolist() == TARGETS.tolist()
