"""A student edits network.py: everything follows the edit, or refuses and says why."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

import textcnn
from tests.recipes import SMALL
from textcnn import paths
from textcnn.classifier import train_dataset
from textcnn.messages import UserError
from textcnn.model import layers, network
from textcnn.model.fast import packed

SOURCE = Path(network.__file__).read_text(encoding="utf-8")
FIXTURES = Path(__file__).parents[1] / "fixtures"
QUICK = SMALL | {"epochs": 2, "adversarial": 0.1, "averaging": 0}
TEXTS = ["really good", "wba quite bad wca", "good", "wba " * 40 + "really good", "zzz"]
POOL, OUTPUT = "self.pool(maps, scores, real)", "self.output(self.dropout(pooled))"
LAST = "self.widths = widths"
# Each: the replacements, whether the fast path may train it, and whether one can look inside.
EDITS = {
    "tanh in the table": ({'"relu": nn.ReLU': '"relu": nn.Tanh'}, True, True),
    "gelu in the table": ({'"relu": nn.ReLU': '"relu": nn.GELU'}, True, True),
    "mean in the table": ({'"max": max_pooling': '"max": mean_pooling'}, True, True),
    "the weakest window": ({"-torch.inf).argmax": "torch.inf).argmin"}, False, True),
    "tanh in forward": ({"self.activation(scores)": "scores.tanh()"}, False, False),
    "a mean that counts padding": ({POOL: "maps.mean(dim=2)"}, False, False),
    "a scale on the logits": ({OUTPUT: f"{OUTPUT} * 2"}, False, False),
    "max and mean": (
        {
            POOL: f"torch.cat([{POOL}, mean_pooling(maps, scores, real)], 1)",
            "len(widths) * filters, classes": "2 * len(widths) * filters, classes",
        },
        False,
        False,
    ),
    "batch norm for the bias": (
        {
            "width, padding=": "width, bias=False, padding=",
            LAST: f"{LAST}; self.norm = nn.BatchNorm1d(len(widths) * filters)",
            OUTPUT: "self.output(self.norm(pooled))",
        },
        False,
        False,
    ),
}


def edited(replacements):
    source = SOURCE
    for old, new in replacements.items():
        assert source.count(old) == 1
        source = source.replace(old, new)
    return source


def use(monkeypatch, replacements):
    module = {}
    exec(edited(replacements), module)
    monkeypatch.setattr(layers, "TextCNN", module["TextCNN"])


def own_logits(classifier, text):
    words = [token.word for token in classifier.tokenizer.tokens(text)]
    ids = torch.from_numpy(classifier.model.lexicon.rows(words))
    return classifier.model.network(ids[None], torch.tensor([len(words)]))[0].numpy()


@pytest.mark.parametrize("name", EDITS)
def test_training_predicting_and_explaining_follow_an_edit_or_refuse(
    name, monkeypatch, reviews, classifier, tmp_path
):
    replacements, fast, open_to_view = EDITS[name]
    use(monkeypatch, replacements)
    status = train_dataset(reviews, tmp_path, "default", QUICK).status
    assert (status.path_reason is None) if fast else "was edited" in str(status.path_reason)

    own = textcnn.load(tmp_path)
    expected = np.array([own_logits(own, text) for text in TEXTS])
    assert np.ptp(expected[:, 0]) > 0.01
    alone = [own.logits([text])[0] for text in TEXTS]
    np.testing.assert_allclose(alone, expected, atol=1e-4)
    np.testing.assert_allclose(own.logits(TEXTS * 100)[: len(TEXTS)], expected, atol=1e-4)
    if open_to_view:
        found = own.explain(TEXTS[1], own.classes[0])
        assert found.logit == pytest.approx(expected[1, 0], abs=1e-4)
        assert found.baseline_logit + sum(found.scores) == pytest.approx(found.logit, abs=1e-4)
    else:
        with pytest.raises(UserError, match="make it a row of ACTIVATIONS"):
            own.explain(TEXTS[1])

    for stock in (classifier.run.folder, *FIXTURES.glob("format-*/english")):
        with pytest.raises(UserError, match=r"network\.py would answer differently"):
            textcnn.load(stock)
    monkeypatch.undo()
    with pytest.raises(UserError, match=r"network\.py would answer differently"):
        textcnn.load(tmp_path)


@pytest.mark.parametrize(
    "replacements",
    [
        {"self.embedding(ids)": "F.dropout(self.embedding(ids), 0.2, self.training)"},
        {"self.embedding(ids)": "self.embedding(ids).detach()"},
        {OUTPUT: "self.output(pooled)"},
    ],
)
def test_an_edit_to_training_alone_takes_the_plain_path_and_keeps_stored_runs(
    replacements, monkeypatch, reviews, classifier, tmp_path
):
    use(monkeypatch, replacements)
    status = train_dataset(reviews, tmp_path, "default", QUICK | {"adversarial": 0}).status
    assert "was edited" in str(status.path_reason)
    assert textcnn.load(classifier.run.folder).explain("good") == classifier.explain("good")


def test_the_plain_path_on_request_trains_the_model_that_the_fast_one_does(reviews, tmp_path):
    runs = [
        train_dataset(reviews, tmp_path / str(fast), "default", QUICK | {"fast": fast})
        for fast in (True, False)
    ]
    assert runs[0].status.path_reason is None
    assert "as was asked" in str(runs[1].status.path_reason)
    np.testing.assert_allclose(*(textcnn.load(run.folder).logits(TEXTS) for run in runs), atol=0.05)


def test_without_torchs_private_operator_the_plain_path_runs(monkeypatch, reviews, tmp_path):
    def gone(*_):
        raise AttributeError("no _linear_pointwise")

    monkeypatch.setattr(packed, "slot_scores", gone)
    status = train_dataset(reviews, tmp_path, "default", QUICK).status
    assert "no _linear_pointwise" in str(status.path_reason)
    own = textcnn.load(tmp_path)
    np.testing.assert_allclose(own.logits(TEXTS * 100)[1], own_logits(own, TEXTS[1]), atol=1e-4)


def test_one_row_in_a_copy_of_the_package_adds_gelu(tmp_path):
    for folder in ("textcnn", "assets"):
        shutil.copytree(paths.ROOT / folder, tmp_path / folder)
    row = {'"tanh": nn.Tanh,': '"tanh": nn.Tanh,\n    "gelu": nn.GELU,'}
    (tmp_path / "textcnn/model/network.py").write_text(edited(row), encoding="utf-8")
    script = """
import json, textcnn
sample = "assets/samples/opinions-en.tsv"
own = textcnn.train(sample, "run", activation="gelu", epochs=1, filters=8, device="cpu")
found = own.explain("not very good", own.classes[0])
[[predicted, _]] = own.logits(["not very good"])
logits = [found.logit, found.baseline_logit + sum(found.scores), predicted]
print(json.dumps([str(own.model.network.activation), list(map(float, logits))]))
"""
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, env=environment, capture_output=True
    )
    assert done.returncode == 0, done.stderr.decode()
    activation, logits = json.loads(done.stdout.splitlines()[-1])
    assert activation.startswith("GELU")
    assert logits == pytest.approx([logits[0]] * 3, abs=1e-4)
    with pytest.raises(UserError, match="gelu"):
        textcnn.load(tmp_path / "run")
