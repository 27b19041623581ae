import base64
import json

import numpy as np
import pytest

from tests.anatomy.traces import trace_of, traced, with_gelu
from tests.networks import PAIRS, readable_logits
from textcnn.analysis.anatomy import (
    Choices,
    by_influence,
    count_parameters,
    shown_filters,
)
from textcnn.charts.anatomy import picture as anatomy
from textcnn.charts.anatomy.maps import bank_heatmap, layer_table
from textcnn.charts.anatomy.waterfall import waterfall
from textcnn.config import MODES
from textcnn.messages import UserError


def picture_of(sentence, target=0):
    parameters = count_parameters(sentence.model, static=False)
    return anatomy.picture(sentence, Choices(target), parameters)


def unpacked(text):
    return np.frombuffer(base64.b64decode(text), "<f4")


@pytest.mark.parametrize("mode", MODES)
def test_parameter_counts_are_the_networks_without_the_padding_row(mode):
    model = traced("abc", mode=mode).model
    network = model.network
    padding = 4 * (2 if mode == "multichannel" else 1)
    counted = count_parameters(model, static=mode == "static")
    assert counted.total == sum(each.numel() for each in network.state_dict().values()) - padding
    assert counted.banks == [10 * (1 * 4 + 1), 10 * (3 * 4 + 1)]
    assert counted.frozen == (7 * 4 if mode in ("static", "multichannel") else 0)


def test_the_layer_table_counts_windows():
    sentence = traced("abcde", padding="valid")
    table = layer_table(sentence, count_parameters(sentence.model, static=False))
    assert "<td>3 × 10</td><td>10 × (3 × 4 + 1)</td><td>130</td>" in table


def test_each_bank_shows_its_most_influential_filters_until_others_are_picked():
    sentence = traced("abcdefg", widths=(1, 2, 3))
    sizes = np.abs(sentence.filter_shares[:, 1]).reshape(3, 10)
    best = (np.argsort(-sizes, kind="stable")[:, :2] + [[0], [10], [20]]).ravel().tolist()
    assert shown_filters(sentence, 1) == best

    weakest = [number for number in by_influence(sentence, 1) if number < 10][-3:]
    assert shown_filters(sentence, 1, weakest[:1]) == [best[0], weakest[0], *best[2:]]
    assert shown_filters(sentence, 1, weakest) == [*weakest[1:], *best[2:]]


def test_filters_that_all_fit_keep_their_order():
    assert shown_filters(traced("gfe", widths=(2, 3, 4), filters=2), 0, [3]) == [0, 1, 2, 3, 4, 5]


@pytest.mark.parametrize("most", [None, 4])
@pytest.mark.parametrize(
    "settings", [{}, {"padding": "valid"}, {"pooling": "mean", "activation": "identity"}]
)
def test_the_waterfall_runs_without_gaps_from_the_bias_to_the_logit(most, settings):
    sentence = traced("ab?cd", **settings)
    bars = waterfall(sentence, 2, most)["data"][0]
    *steps, total = bars["x"]
    assert steps[0] == sentence.model.layers.output_bias[2].item()
    assert bars["base"][1:-1] == pytest.approx(np.cumsum(steps)[:-1].tolist(), abs=1e-12)
    assert total == pytest.approx(sum(steps), abs=1e-12)
    assert total == pytest.approx(readable_logits(sentence.model, ["ab?cd"])[0, 2].item(), abs=1e-5)

    named = {each[0]: step for each, step in zip(bars["customdata"], steps, strict=False) if each}
    assert named == {at: sentence.filter_shares[at, 2] for at in by_influence(sentence, 2)[:most]}
    assert len(bars["customdata"]) == len(bars["x"])


def test_a_banks_heatmap_lines_up_with_the_words_and_marks_the_winners():
    sentence = traced("aa<", padding="full")
    figure = bank_heatmap(sentence, sentence.banks[1])
    maps, marks, pooled, means, written = figure["data"]
    phrases = ["∅ ∅ a", "∅ a a", "a a &lt;", "a &lt; ∅", "&lt; ∅ ∅"]
    assert figure["layout"]["yaxis"]["ticktext"] == phrases
    assert maps["z"].shape == (5, 10)
    assert pooled["y"] == pytest.approx(maps["z"].max(0))
    assert means["y"] == pytest.approx(maps["z"].mean(0))
    firing = np.flatnonzero(pooled["y"])
    assert marks["x"].round().tolist() == (10 + firing).tolist()
    assert marks["y"].tolist() == maps["z"].argmax(0)[firing].tolist()
    cells = maps["z"][written["y"], written["x"] - 10]
    assert list(map(float, written["text"])) == pytest.approx(cells, abs=0.0051)


@pytest.mark.parametrize(("pooling", "activation"), PAIRS)
def test_the_views_name_the_pooling_and_the_activation_and_clip_no_value(pooling, activation):
    sentence = traced("abcde", pooling=pooling, activation=activation)
    maps, _marks, pooled, compared, _written = bank_heatmap(sentence, sentence.banks[1])["data"]
    assert maps["zmin"] <= maps["z"].min() < maps["z"].max() <= maps["zmax"]
    assert (maps["z"].min() < 0) == (activation != "relu")
    values = {"maximum": maps["z"].max(0), "mean": maps["z"].mean(0)}
    assert pooled["name"].startswith(pooling)
    for each in (pooled, compared):
        assert each["y"] == pytest.approx(values.pop(each["name"]), abs=1e-6)

    table = layer_table(sentence, count_parameters(sentence.model, static=False)).lower()
    assert f"then {activation}<" in table
    assert f">{pooling}-pool<" in table
    names = waterfall(sentence, 0)["layout"]["yaxis"]["ticktext"][1:-1]
    phrases = np.count_nonzero(sentence.pooled) if pooling == "max" else 0
    assert sum("“" in name for name in names) == phrases


def test_the_picture_names_a_students_activation():
    assert picture_of(trace_of(with_gelu(traced("a").model), "abc"))["activation"] == "GELU"


def test_the_picture_opens_on_a_whole_phrase_and_draws_its_filter():
    sentence = traced("abc?de", widths=(1, 2, 3, 4), padding="full")

    def is_phrase(feature):
        window = sentence.window(feature)
        return len(window) == sentence.model.filter_widths[feature] > 1 and 3 not in window

    firsts = [by_influence(sentence, target)[0] for target in range(3)]
    assert not all(map(is_phrase, firsts))
    for target in range(3):
        data = picture_of(sentence, target)
        assert data["selected"] == next(filter(is_phrase, by_influence(sentence, target)))
        assert data["selected"] in [each["number"] for each in data["filters"]]


def test_with_several_labels_the_picture_explains_one_that_is_given():
    sentence = traced("abc", multi_label=True)
    lowest = int(sentence.logits.argmin())
    sentence.model.thresholds[:] = sentence.logits + 1
    sentence.model.thresholds[lowest] -= 2
    assert picture_of(sentence, None)["target"] == lowest


def test_the_picture_warns_when_it_knows_no_word():
    assert picture_of(traced("xyz"))["warning"].startswith("No evidence")
    assert picture_of(traced("axy"))["warning"] is None


def test_the_picture_sends_each_word_once_and_every_pooled_activation():
    sentence = traced("abab?a", mode="multichannel")
    data = json.loads(json.dumps(picture_of(sentence)))
    vectors = unpacked(data["vectors"]).reshape(3, 2, 4)
    assert np.array_equal(vectors[data["vectorRows"]], sentence.vectors)
    assert np.array_equal(unpacked(data["pooled"]), sentence.pooled)


def test_of_many_classes_the_picture_has_the_likeliest_and_the_chosen_one():
    sentence = traced("abc", classes=28)
    first, second, *_, last = np.argsort(-sentence.logits).tolist()
    shown = [each["index"] for each in picture_of(sentence, last)["classes"]]
    assert shown == [first, second, last]


def test_a_text_past_the_limit_is_refused():
    assert len(picture_of(traced("a" * anatomy.MOST_TOKENS))["words"]) == anatomy.MOST_TOKENS
    with pytest.raises(UserError, match="1001 tokens"):
        picture_of(traced("a" * (anatomy.MOST_TOKENS + 1)))
