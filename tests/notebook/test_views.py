import base64
import io
import json
from dataclasses import asdict
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from tests.recipes import SMALL
from textcnn.analysis.attributions import METHODS
from textcnn.charts import theme
from textcnn.charts.anatomy.maps import bank_heatmap
from textcnn.charts.still import still
from textcnn.classifier import Classifier, train_dataset
from textcnn.data.dataset import Dataset

MARKUP = "<img/src=x/onerror=alert(1)>"


def results(classifier, text):
    predictions, filters = classifier.predict([text] * 50), classifier.filters()
    return [
        classifier, predictions, predictions[0], classifier.trace(text), filters,
        filters[filters.ranking[0]], filters[filters.ranking[-1]], classifier.explain(text),
    ]  # fmt: skip


@pytest.mark.parametrize("text", ["", "zzqx", "wba really good " * 200])
def test_every_result_has_a_short_repr_and_a_view_without_scripts(classifier, text):
    for result in results(classifier, text):
        assert len(repr(result)) < 1500
        assert "lab-result" in result._repr_html_()
        assert "<script" not in result._repr_html_()


@pytest.mark.parametrize("several", [False, True])
def test_users_text_stays_text(reviews, several):
    labels = [f"{MARKUP}{target}" for target in reviews.targets]
    texts = [f"{MARKUP} {text}" for text in reviews.texts]
    dataset = Dataset.from_texts(MARKUP, texts, [[each] for each in labels] if several else labels)
    settings = SMALL | {"epochs": 2, "strip_html": False}
    for result in results(Classifier(train_dataset(dataset, None, "default", settings)), texts[0]):
        assert "&lt;img" in result._repr_html_()
        assert "<img" not in result._repr_html_()


@pytest.mark.parametrize("method", ["exact", "saliency"])
def test_an_explanation_shows_its_own_scores_and_stays_plain_data(classifier, method):
    found = classifier.explain("Really good", method=method)
    assert METHODS[method].title in found._repr_html_()
    assert all(f'data-score="{score:+.2f}"' in found._repr_html_() for score in found.scores)
    assert json.loads(json.dumps(asdict(found)))["tokens"] == ["Really", "good"]


def test_the_filters_table_agrees_with_each_filter(classifier):
    filters = classifier.filters()
    table = filters.to_frame()
    assert table.importance.idxmax() == filters.ranking[0]
    assert ("positive", "really good") in {(f.label, *f.ngrams[:1]) for f in filters}
    assert table.width.tolist() == [1] * 8 + [2] * 8 + [3] * 8
    assert [each.number for each in filters[-2:]] == [22, 23]


def test_a_still_curve_passes_its_values_on_its_axes():
    line = {"x": [0, 2], "y": [1, 0.2], "line": {"color": theme.DEV}}
    picture = ElementTree.fromstring(still(theme.figure(line), ""))
    across = {each.text: each.get("x") for each in picture.iter("text") if not each.get("class")}
    up = {each.text: each.get("y") for each in picture.iter("text") if each.get("class")}
    points = picture.find(".//polyline").get("points")
    assert points == f"{across['0']},{up['1']} {across['2']},{up['0.2']}"
    assert float(up["1"]) < float(up["0.2"])


@pytest.mark.parametrize("activation", ["relu", "tanh"])
def test_a_still_feature_map_has_a_pixel_for_each_cell(reviews, activation):
    run = train_dataset(reviews, None, "default", SMALL | {"epochs": 1, "activation": activation})
    trace = Classifier(run).trace("wba really good wce")
    bank = trace.banks[1]
    picture = ElementTree.fromstring(still(bank_heatmap(trace, bank), ""))
    png = base64.b64decode(picture.find(".//image").get("href").partition(",")[2])
    pixels = np.asarray(Image.open(io.BytesIO(png)), float)
    is_violet = (pixels[..., :3] == list(bytes.fromhex(theme.ACTIVATION[1:]))).all(-1)
    shown = np.where(is_violet, 1, -1) * pixels[..., 3]
    assert np.corrcoef(shown.ravel(), bank.maps.T.ravel())[0, 1] > 0.999
    assert "really good" in {each.text for each in picture.iter("text")}
