"""A newcomer's whole way, from a first start to Captum's attributions on their own model."""

import json
import re

import numpy as np
import pytest

from tests.browser.driver import serving
from textcnn import paths
from textcnn.analysis.ngrams import top_ngrams
from textcnn.classifier import Classifier
from textcnn.data.dataset import Split
from textcnn.messages import translations
from textcnn.workspace.workspace import Workspace

WAYS = {
    "en": ("The coffee was really wonderful", "positive", "opinions-en", "utf-8", "multichannel"),
    "zh": ("这家店的菜真好吃", "好评", "headlines-zh", "gbk", "non-static"),
}
OWN_SENTENCES = {"en": "This phone is terrible and slow", "zh": "主队加时赛绝杀夺得冠军"}


def numbers(texts):
    return [float(text.replace("−", "-").replace("?", "0")) for text in texts]


@pytest.mark.parametrize("language", WAYS)
def test_type_upload_train_reload_and_look_inside(watched_tab, tmp_path, language):
    sentence, verdict, sample, encoding, mode = WAYS[language]
    rows = (paths.ASSETS / "samples" / f"{sample}.tsv").read_text(encoding="utf-8").split("\n")
    own_file = tmp_path / "mine.tsv"
    own_file.write_text("\n".join(rows[:801]), encoding=encoding)

    def said(english):
        return translations(language).get(english, english)

    with serving(tmp_path, TEXTCNN_DATA=str(tmp_path)) as server, watched_tab(server) as tab:
        page = tab.open(language=language)
        tab.expect(page.locator(".lab-verdict")).to_be_visible()
        tab.type_sentence(sentence)
        tab.expect(page.locator(".lab-verdict")).to_contain_text(verdict)

        tab.go_to(said("Data"))
        page.locator("input[type=file]").first.set_input_files(own_file)
        tab.expect(page.locator(".lab-data-head")).to_contain_text("800")
        tab.press(said("Train on this data"))
        tab.choose(said("Preset"), "kim2014")
        tab.choose(said("Embedding mode"), mode)
        for label, value in ("Filter widths", "2, 3"), ("Filters per width", "12"):
            page.get_by_label(said(label), exact=True).fill(value)
            page.keyboard.press("Enter")
            tab.idle()
        page.get_by_role("button", name=said("Start training")).click()
        page.wait_for_function(
            "!new URLSearchParams(location.search).get('run').startsWith('demo')"
        )

        page.reload()
        tab.expect(page.locator(".scores tbody td")).to_have_count(10)
        classifier = Classifier(Workspace(server.home, server.home).run(tab.address["run"]))
        config, (progress, epochs) = classifier.info.config, classifier.run.events()
        assert (config.mode, config.widths, config.filters) == (mode, (2, 3), 12)
        drawn = tab.chart("curves").evaluate("plot => plot.calcdata[0].map(point => point.y)")
        assert drawn == pytest.approx([point.loss for point in progress], abs=1e-5)
        assert epochs[0].train_loss > epochs[-1].train_loss

        tab.go_to(said("Playground"))
        tab.type_sentence(OWN_SENTENCES[language])
        trace = classifier.trace(OWN_SENTENCES[language])
        best = classifier.classes[trace.logits.argmax()]
        tab.expect(page.locator(".lab-verdict")).to_contain_text(best)

        tab.go_to(said("Anatomy"))
        shown = page.locator(".lab-anatomy [data-pooled] text:not(:empty)")
        tab.expect(shown.first).to_be_visible()
        for value in numbers(shown.all_text_contents()):
            assert np.abs(trace.pooled - value).min() < 0.051

        tab.go_to(said("Filters"))
        page.get_by_text(said("One by one"), exact=True).click()
        first = page.locator(".lab-filter-table tbody tr").first
        tab.expect(first).to_have_attribute("data-click", re.compile("filter"))
        training = classifier.corpus.take(classifier.dataset.rows(Split.TRAIN))
        number = json.loads(first.get_attribute("data-click"))["filter"]
        windows = top_ngrams(classifier.pooler, training, 300)[number]
        marks = ["".join(each.lower().split()) for each in first.locator("mark").all_inner_texts()]
        assert marks
        assert all(any(mark in "".join(each.words) for each in windows) for mark in marks)

        tab.go_to(said("Explain"))
        tab.reload()
        words = page.locator('[data-method="integrated-gradients"] .lab-word')
        tab.expect(words).to_have_count(len(trace.tokens))
        scores = numbers(words.evaluate_all("words => words.map(word => word.dataset.score)"))
        assert scores == pytest.approx(trace.word_shares[:, trace.logits.argmax()], abs=0.03)
