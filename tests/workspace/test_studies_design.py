import json
from itertools import product

import pytest

from tests.planted import word_order
from textcnn.config import MODES, PRESETS
from textcnn.data.samples import load_sample
from textcnn.messages import UserError
from textcnn.workspace.studies.plan import READY, Plan
from textcnn.workspace.studies_design import plan_study

DATASET = word_order(200)


def configs(plan):
    return [variant.config for variant in plan.variants]


def notes(plan):
    return " ".join(map(str, plan.notes))


@pytest.fixture
def vectors(tmp_path):
    path = tmp_path / "tiny.vec"
    path.write_text("2 3\ndog 1 0 0\nman 0 1 0\n", encoding="utf-8")
    return path


def test_the_modes_name_their_vectors_and_give_rand_the_same_size(vectors):
    plan = plan_study(DATASET, ready="modes", settings={"vectors": str(vectors)})
    assert [(each.mode, each.dim) for each in configs(plan)] == [(mode, 3) for mode in MODES]
    assert configs(plan)[0].vectors == ""
    assert "Pretrained vectors: tiny.vec, 3 numbers" in notes(plan)


def test_other_vectors_under_the_same_name_make_another_study(vectors):
    before = plan_study(DATASET, settings={"vectors": str(vectors)}).id
    vectors.write_text("2 3\ndog 1 0 0\nman 0 0 1.5\n", encoding="utf-8")
    assert plan_study(DATASET, settings={"vectors": str(vectors)}).id != before


def test_word2vec_from_the_corpus_is_not_called_pretrained():
    plan = plan_study(DATASET, {"mode": "rand,static"})
    assert [each.vectors for each in configs(plan)] == ["", "corpus"]
    assert "word2vec" in notes(plan)
    assert "pretrained" not in notes(plan).lower()


@pytest.mark.parametrize("preset", PRESETS)
def test_each_ready_made_switch_is_connected_and_changes_one_thing(preset):
    def switches(config):
        return [config.vectors == "corpus", config.l2 > 0, config.dropout > 0, config.decay < 1]

    off, *each_on = configs(plan_study(DATASET, ready="switches", preset=preset))
    assert switches(off) == [False] * 4
    assert list(map(switches, each_on)) == [[a == b for a in range(4)] for b in range(4)]
    assert each_on[3].decay_steps * off.batch_for(200) < 200 + off.batch_for(200)  # one epoch


@pytest.mark.parametrize(
    ("vary", "reason"),
    [
        ({"decay": "1, 0.5"}, "no run reaches a stair"),
        ({"l2_covers": "output,layers"}, "penalty is 0"),
    ],
)
def test_a_switch_that_is_not_connected_is_pointed_out(vary, reason):
    idle = {"l2": 0, "decay_steps": 1000}
    assert reason in notes(plan_study(DATASET, vary, settings=idle))
    assert notes(plan_study(DATASET, vary, settings={"l2": 0.01, "decay_steps": 2})) == ""


def test_each_optimizer_gets_its_own_rate_unless_one_is_fixed():
    vary = {"optimizer": "adam,adadelta,sgd"}
    plan = plan_study(DATASET, vary, preset="kim2014")
    assert [each.learning_rate for each in configs(plan)] == [0.001, 1, 0.5]
    plan = plan_study(DATASET, vary, settings={"learning_rate": 0.01})
    assert {each.learning_rate for each in configs(plan)} == {0.01}
    assert "can suit only some" in notes(plan)


def test_values_are_crossed_as_people_type_them():
    plan = plan_study(DATASET, {"widths": "3，3+4 5, 3,", "lowercase": "on, off"}, seeds=2, folds=3)
    assert plan.runs == 2 * 2 * 2 * 3
    assert plan.variants[-1].name == "Filter widths 3+4+5, Ignore case off"


@pytest.mark.parametrize("ready", READY)
def test_a_plan_survives_json(ready):
    plan = plan_study(DATASET, ready=ready)
    assert Plan.from_json(json.loads(json.dumps(plan.to_json()))) == plan


@pytest.mark.parametrize(
    ("request_", "cause"),
    [
        ({"vary": {"drop": "0"}}, 'no setting "drop"'),
        ({"vary": {"dropout": "0,2"}}, "from 0 to 0.95"),
        ({"vary": {"dropout": " , "}}, "Give the values of dropout"),
        ({"vary": {"filters": range(1, 26)}}, "25 combinations"),
        ({"vary": {"optimizer": "sgd,adam"}, "preset": "sgd"}, "needs sgd"),
        ({"vary": {"vectors": "none,missing.vec"}}, "missing.vec"),
        ({"ready": "all"}, "Choose from: modes"),
        ({"seeds": 0}, "at least one seed"),
        ({"seeds": 10**9}, "limit is 1,000"),
        ({"folds": 1}, "between 2 and"),
        ({"folds": 5000}, "between 2 and"),
    ],
)
def test_a_bad_request_is_refused_before_anything_trains(request_, cause):
    with pytest.raises(UserError, match=cause):
        plan_study(DATASET, **request_)


@pytest.mark.parametrize(
    ("setting", "mode", "idle"),
    [
        ("fine_tuning", "rand", True),
        ("fine_tuning", "non-static", False),
        ("adversarial", "static", True),
        ("vector_rate", "rand", False),
        ("spelling_start", "static", True),
        ("spelling_start", "rand", False),
    ],
)
def test_a_setting_of_the_vectors_is_called_idle_in_a_mode_that_ignores_it(setting, mode, idle):
    values = "on, off" if setting == "spelling_start" else "0.1, 0.2"
    plan = plan_study(DATASET, {setting: values}, settings={"mode": mode})
    assert any("little or nothing" in str(note) for note in plan.notes) == idle


def test_chinese_runs_that_would_choose_different_tokens_all_get_words():
    dataset = load_sample("headlines-zh")
    taught = configs(plan_study(dataset, {"teacher": "none, some-encoder"}))
    assert [(each.teacher, each.unit) for each in taught] == [
        ("", "words"),
        ("some-encoder", "words"),
    ]
    assert {each.unit for each in configs(plan_study(dataset, ready="dropout"))} == {"auto"}


def test_the_study_of_pooling_crosses_it_with_the_activation():
    pairs = [
        (each.pooling, each.activation) for each in configs(plan_study(DATASET, ready="pooling"))
    ]
    assert pairs == list(product(["max", "mean"], ["relu", "tanh", "identity"]))
