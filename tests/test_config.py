"""Any settings give a run or a clear message."""

import json
import math
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textcnn.classifier import Classifier, train_dataset
from textcnn.config import PRESETS, SETTINGS, RunConfig, config_from_json, configure
from textcnn.messages import UserError

ODD = ["", " ", "nan", "inf", "-0", "1e999", "1e3", "３", "1_0", "3,4", "3+4", "9" * 5000, 10**400]
ANYTHING = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.sampled_from(ODD),
    lambda inner: st.lists(inner, max_size=10) | st.dictionaries(st.text(), inner, max_size=2),
    max_leaves=10,
)
# Large enough to matter and small enough to be quick.
SIZES = {"filters": 5, "dim": 6, "epochs": 2}
NAMING_FILES_OR_DEVICES = {"mode", "vectors", "unlabelled", "teacher", "device"}


def allowed(name):
    setting, default = SETTINGS[name], getattr(RunConfig, name)
    if setting.choices:
        return st.sampled_from(setting.choices)
    if name == "widths":
        return st.lists(st.integers(1, 20), min_size=1, max_size=8)
    if name == "dictionary":
        return st.lists(st.text(max_size=4), max_size=3)
    if isinstance(default, bool):
        return st.booleans()
    low, high = setting.low, SIZES.get(name, setting.high)
    within = st.integers(low, high) if isinstance(default, int) else st.floats(low, high)
    return st.sampled_from([low, high]) | within


@given(st.dictionaries(st.sampled_from([*SETTINGS, "colour"]), ANYTHING, max_size=2))
@settings(max_examples=150)
def test_any_value_is_refused_or_kept_within_bounds_and_survives_json(values):
    try:
        config = configure(**values)
    except UserError as error:
        assert 0 < len(str(error)) < 1000
        return
    assert config_from_json(json.loads(json.dumps(config.to_json(), allow_nan=False))) == config
    for name, setting in SETTINGS.items():
        if type(value := getattr(config, name)) in (int, float):
            assert setting.low <= value <= setting.high


@given(
    preset=st.sampled_from(list(PRESETS)),
    values=st.fixed_dictionaries(
        {name: allowed(name) for name in SIZES},
        optional={
            name: allowed(name)
            for name in SETTINGS
            if name not in NAMING_FILES_OR_DEVICES and name not in SIZES
        },
    ),
)
@settings(max_examples=40)
def test_any_allowed_settings_train_or_say_why_not(reviews, tmp_path_factory, preset, values):
    try:
        folder = tmp_path_factory.mktemp("run")
        run = train_dataset(reviews, folder, preset, values | {"device": "cpu"})
    except UserError as error:
        assert "L2" in str(error) or "Lower the learning rate" in str(error)
        return
    [answer] = Classifier(run).predict("really good")
    assert math.isclose(sum(answer.probabilities.values()), 1, abs_tol=1e-4)


@pytest.mark.parametrize(
    "values",
    [
        {"filters": 10**9},
        {"epochs": "1e30"},
        {"widths": [3] * 10**5},
        {"dictionary": ["词"] * 10**5 + ["多"]},
        {"widths": [20] * 8, "filters": 2000, "dim": 2048},
    ],
)
def test_absurd_settings_are_refused_before_memory_is_taken(classifier, reviews, tmp_path, values):
    tracemalloc.start()
    try:
        with pytest.raises(UserError, match=r"number from|between|limit"):
            train_dataset(reviews, tmp_path, "default", values)
        assert tracemalloc.get_traced_memory()[1] < 30e6
    finally:
        tracemalloc.stop()
