import re
import shutil

import pytest
from torch import nn

from benchmarks import behaviour
from textcnn import paths
from textcnn.analysis.anatomy import opening_filter
from textcnn.classifier import Classifier
from textcnn.data.samples import load_sample
from textcnn.model import network
from textcnn.runs.records import State
from textcnn.ui.examples import examples_for
from textcnn.workspace.demos import DEMOS, ensure_demos
from textcnn.workspace.workspace import Workspace

# What may fill a slot: up to three words, or four characters.
ANY_FILLING = {"en": r"\w+( \w+){0,2}", "zh": r"\w{1,4}"}


def bare(text, language):
    return {"en": " ", "zh": ""}[language].join(re.findall(r"[\w{}]+", text.lower()))


@pytest.mark.parametrize("language", ["en", "zh"])
def test_no_frame_of_the_behavioural_test_is_in_the_samples(language):
    frames = [
        bare(frame, language) for each in behaviour.FRAMES[language].values() for frame in each
    ]
    pattern = re.compile(
        "|".join(frames).format_map(dict.fromkeys(behaviour.WORDS[language], ANY_FILLING[language]))
    )
    assert all(pattern.fullmatch(bare(case.text, language)) for case in behaviour.cases(language))
    texts = load_sample(f"opinions-{language}").texts
    assert [text for text in texts if pattern.fullmatch(bare(text, language))] == []


@pytest.mark.parametrize(
    ("fixture", "language", "phrase"),
    [("demo", "en", "not very good"), ("chinese_demo", "zh", "不算")],
)
def test_a_demo_passes_its_behavioural_test_and_opens_on_a_real_phrase(
    workspace, request, fixture, language, phrase
):
    demo = Classifier(request.getfixturevalue(fixture))
    assert behaviour.passed(demo, language)["all"] >= 0.9
    trace = demo.trace(examples_for(demo)[0].text)
    first = opening_filter(trace, demo.model.answer(trace.logits))
    assert phrase in trace.text[slice(*trace.span(trace.window(first)))]


def test_an_older_demo_stays_until_an_edited_network_refuses_it(idle_home, monkeypatch):
    workspace = Workspace(idle_home, idle_home)
    shutil.copytree(
        paths.ROOT / "tests/fixtures/format-2/english", idle_home / "runs" / DEMOS["en"]
    )
    kept = ensure_demos(workspace, retry=True)["en"]
    assert kept.has_model
    assert kept.info.preset != "legible"

    monkeypatch.setitem(network.ACTIVATIONS, "relu", nn.GELU)
    again = ensure_demos(workspace, retry=True)["en"]
    assert (again.has_model, again.status.state) == (False, State.QUEUED)
