import re

import pytest

from textcnn.charts.train.inside import phrase_text, phrases
from textcnn.runs.recording import Followed, Phrase, Recording, load_recording


def test_the_slider_and_the_layers_show_what_was_recorded(tab, demo):
    recording = load_recording(demo)
    page = tab.open("train", run=demo.id)
    page.get_by_text("Training, from inside").click()
    followed = recording.filters[1]
    page.get_by_role("button", name=f"Filter {followed.feature}", exact=True).click()
    then = page.locator(".lab-emerging .lab-panel").first.locator(".name")
    tab.expect(then).to_have_text([phrase_text(each.words) for each in followed.phrases[0]])
    tab.idle()
    page.locator(".st-key-lab-inside-slider").get_by_role("slider").press("ArrowRight")
    tab.expect(then).to_have_text([phrase_text(each.words) for each in followed.phrases[1]])

    page.get_by_text("Weights and gradients").click()
    tab.chart("inside-histograms")
    norms = tab.chart("inside-courses").evaluate("plot => [...plot._fullData.at(-2).y]")
    assert norms == pytest.approx([each.norm for each in recording.layers[1].weights])


@pytest.mark.parametrize(
    ("labels", "moment", "kept", "named"),
    [
        ([-1, 0, 1], 2, 1, [["good"], ["bad"]]),
        ([-1, 0, 1], 0, 7, [[], ["good"]]),  # the kept epoch was not recorded
        ([], 2, 1, [[], ["bad"]]),  # an older recording knows the kept model's class alone
        ([], 1, 7, [[], []]),
    ],
)
def test_phrases_stand_under_the_class_of_their_own_moment(labels, moment, kept, named):
    found = [[Phrase((word,), 1)] for word in ("noise", "awful", "lovely")]
    followed = Followed(3, 0, found, labels)
    recording = Recording([0, 1, 9], [], [followed], 10)
    panels = phrases(recording, followed, moment, kept, ["bad", "good"]).split("<section")[1:]
    assert [re.findall(r'title="(bad|good)"', panel) for panel in panels] == named
    assert ("awful" if kept == 1 else "lovely") in panels[1]
