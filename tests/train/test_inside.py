import pytest

from textcnn.charts.train.inside import phrase_text
from textcnn.runs.recording import load_recording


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
