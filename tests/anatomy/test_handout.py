"""The handout, opened from disk."""

import re
from contextlib import contextmanager
from dataclasses import replace

import pytest

from tests.anatomy.reading import Readable, about, lit_words, numbers, terms, title
from tests.anatomy.traces import with_gelu
from textcnn.charts.anatomy.handout import MOST_SENTENCES, handout
from textcnn.classifier import Classifier
from textcnn.messages import UserError
from textcnn.workspace.diagram import ensure_diagram

HOSTILE = "good </script><script>alert(1)</script> <!-- \"'><img src=x onerror=alert(2)> &amp;"


@contextmanager
def opened(browser, path, **device):
    """Fails on an error, an alert, or a request for anything but the file."""
    with browser.new_context(offline=True, **device) as context:
        page, problems = context.new_page(), []
        page.on("pageerror", problems.append)
        page.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda said: said.type == "error" and problems.append(said.text))
        page.on("request", lambda request: problems.append(request.url))
        page.goto(path.as_uri())
        yield page
    assert [each for each in problems if not str(each).startswith("data:")] == [path.as_uri()]


def test_it_holds_no_word_of_the_training_texts_but_those_chosen(classifier):
    words = set(
        re.findall("[a-z]+", re.sub("[A-Za-z0-9+/]{40,}", "", handout(classifier, ["wba"])))
    )
    assert words & set(classifier.model.lexicon.words) - {"good", "bad"} == {"wba"}


@pytest.mark.parametrize(
    ("texts", "said"),
    [([], "not 0"), (["good"] * (MOST_SENTENCES + 1), "not 31"), (["good", " "], "no words")],
)
def test_sentences_that_make_no_handout_are_refused(classifier, texts, said):
    with pytest.raises(UserError, match=said):
        handout(classifier, texts)


def test_the_button_saves_a_file_that_steps_and_plays_offline(tab, browser, workspace, tmp_path):
    run, texts = ensure_diagram(workspace, "en"), ["The film is not very good", HOSTILE]
    tab.open("anatomy", run=run.id, sentence=texts[0])
    box = tab.press("Handout").get_by_label("Sentences, one a line")
    tab.expect(box).to_have_value(texts[0])
    box.fill("\n\n".join(texts))
    with tab.page.expect_download() as download:
        tab.page.get_by_role("button", name="Download the handout").click()
    download.value.save_as(path := tmp_path / "handout.html")

    truth = Readable(run, texts[0])
    with opened(browser, path) as page:
        tab.expect(page.get_by_text("Weights set, not learnt")).to_be_visible()
        tab.expect(page.locator(".lab-verdict")).to_have_text("negative")
        assert numbers(page, "[data-logit]") == about(truth.logits, 0)
        for window in range(4):
            page.keyboard.press("ArrowRight")
            assert lit_words(page) == texts[0].split()[window : window + 3]
            assert terms(page, "activation") == about(truth.maps[2][window], 0)
        page.locator("[data-map='0'] [data-window='4']").hover()
        assert lit_words(page) == ["very", "good"]
        page.locator("[data-map='0'] [data-window='4']").click()
        page.get_by_role("button", name="Play", exact=True).click()
        tab.expect(title(page)).to_have_text("Filter 0 · max-pool over 5 windows")

        page.locator("nav button").last.click()
        assert page.locator(".lab-words").text_content() == HOSTILE
        tab.expect(page.locator(".lab-verdict")).to_have_text("positive")
        assert page.locator("img, [data-click]").count() == 0


def test_on_a_phone_a_tap_points_and_a_students_activation_is_named(browser, classifier, tmp_path):
    edited = Classifier(classifier.run)
    edited.model = with_gelu(edited.model)
    edited.info = replace(edited.info, name=HOSTILE)
    path, text = tmp_path / "handout.html", "wba really good wce"
    path.write_text(handout(edited, [text, "quite bad"]), encoding="utf-8")
    trace = edited.trace(text)
    phone = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}

    with opened(browser, path, color_scheme="dark", **phone) as page:
        assert page.title() == HOSTILE
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        canvas = page.locator(".lab-anatomy-canvas svg")
        assert canvas.get_attribute("fill") == "rgb(232, 234, 242)"
        assert "→ GELU →" in canvas.text_content()
        cell = page.locator("[data-pooled]").last
        cell.tap()
        assert terms(page, "pooled") == about(trace.pooled[int(cell.get_attribute("data-pooled"))])
        page.emulate_media(color_scheme="light")
        page.wait_for_selector(".lab-anatomy-canvas svg[fill='rgb(27, 32, 48)']")

    with opened(browser, path, java_script_enabled=False, **phone) as page:
        assert page.locator(".lab-verdict").all_inner_texts() == ["positive", "negative"]
