import re

import pytest

from textcnn.analysis.attributions import METHODS
from textcnn.classifier import Classifier
from textcnn.data.dataset import Dataset

SENTENCE = "The food was wonderful but the service was slow"


def open_tab(tab, name):
    tab.page.get_by_role("tab", name=name).click()
    return tab.idle()


def shown_scores(tab, method):
    words = tab.page.locator(f'.lab-methods [data-method="{method}"] .lab-word')
    tab.expect(words.first).to_be_visible()
    scores = words.evaluate_all("words => words.map(word => word.dataset.score)")
    return [float(score.replace("−", "-").replace("?", "0")) for score in scores]


def test_the_methods_side_by_side_for_any_class_and_their_deletion_curves(tab, demo):
    classifier = Classifier(demo)
    first, second = classifier.classes
    page = tab.open("explain", run=demo.id, sentence=SENTENCE)
    for method in METHODS:
        expected = classifier.explain(SENTENCE, method=method).scores
        assert shown_scores(tab, method) == pytest.approx(expected, abs=0.006)
    tab.expect(page.get_by_text("not the effect of deleting a word")).to_be_visible()

    tab.choose("Explain", first)
    tab.choose("rather than", second)
    tab.expect(page.get_by_text(f"of “{first}” over “{second}”")).to_be_visible()
    shares = classifier.trace(SENTENCE).word_shares
    assert shown_scores(tab, "exact") == pytest.approx(shares[:, 0] - shares[:, 1], abs=0.006)

    open_tab(tab, "Deletion test")
    tab.expect(page.locator('.lab-trust [data-method="random"]')).to_be_visible()
    starts = tab.chart("deletion").evaluate("plot => plot.data.map(line => line.y[0])")
    chance = classifier.predict([SENTENCE])[0].probabilities[first]
    assert starts == pytest.approx([chance] * 7, abs=1e-4)
    page.get_by_text("A sample of the dev texts").click()
    tab.expect(page.locator('.lab-trust [data-method="random"]')).to_contain_text("±")


def test_back_and_a_reload_keep_the_class_the_tab_and_the_changed_sentence(tab, demo):
    page = tab.open("explain", run=demo.id, sentence="really great")
    tab.choose("Explain", "negative")
    open_tab(tab, "What if").get_by_label("to compare").fill("awful")
    page.locator(".lab-changes tbody tr").first.click()
    tab.expect(page.locator(".lab-title h1")).to_have_text("Filters")
    for again in (tab.back, tab.reload):
        again()
        changed = page.locator(".lab-pair .lab-panel").last
        tab.expect(changed.locator(".lab-word")).to_have_text(["awful"])
        tab.expect(changed).to_contain_text("Probability of “negative”")


def test_typing_overtakes_a_slow_method(tab, demo):
    page = tab.open("explain", run=demo.id, sentence=f"{SENTENCE}. " * 59)
    tab.expect(page.locator('[data-method="shapley-sampling"] progress')).to_be_visible()
    tab.type_sentence("really great")
    tab.expect(page.locator('[data-method="shapley-sampling"] .lab-word')).to_have_count(2)
    tab.type_sentence(" ")
    tab.expect(page.get_by_text("Type a sentence above")).to_be_visible()


def test_deleting_and_swapping_a_word_shows_the_filters_that_notice(tab, demo):
    tab.open("explain", run=demo.id, sentence=SENTENCE)
    page = open_tab(tab, "What if")
    changed, box = page.locator(".lab-pair .lab-panel").last, page.get_by_label("to compare")
    changed.get_by_text("slow", exact=True).click()
    tab.expect(page.locator(".lab-offers")).to_contain_text("“slow”")
    # Slowly enough for the second click to meet the button of the next word.
    page.get_by_role("button", name="Delete it").dblclick(delay=200)
    tab.idle()
    shorter = SENTENCE.removesuffix(" slow")
    tab.expect(box).to_have_value(shorter)
    chances = Classifier(demo).predict([SENTENCE, shorter])
    tab.expect(changed).to_contain_text(f"{chances[1].probabilities[chances[0].labels[0]]:.1%}")
    tab.expect(page.locator(".lab-changes tbody tr").first).to_contain_text("slow")

    swap = page.locator(".lab-offers button").nth(1)
    neighbour = swap.inner_text().split()[1]
    swap.click()
    tab.expect(changed).to_contain_text(neighbour)
    tab.press("Undo the changes")
    tab.expect(page.get_by_text("No filter differs yet")).to_be_visible()
    box.fill("awful")
    tab.expect(changed.locator(".lab-word")).to_have_text(["awful"])


def test_a_chinese_multichannel_multi_label_run_from_its_phrases_to_an_explanation(tab, trained):
    good, dear = "*好*", "<b>$贵$"
    texts = [f"这家店{('', '很好')[n % 2]}，{('', '太贵')[n // 2 % 2]} {n}" for n in range(120)]
    labels = [[good] * ("好" in text) + [dear] * ("贵" in text) for text in texts]
    settings = {"mode": "multichannel", "unit": "characters", "learning_rate": 0.05, "averaging": 0}
    run = trained(Dataset.from_texts("店", texts, labels), **settings)
    page = tab.open("explain", language="zh", theme="dark", run=run.id, sentence="太贵了")
    tab.expect(page.get_by_text("两个通道都计算在内")).to_contain_text(dear)
    assert len(shown_scores(tab, "shapley-sampling")) == 3

    open_tab(tab, "相似的训练文本")
    tab.expect(page.locator(".lab-similar tbody tr").first).to_contain_text("太贵")
    open_tab(tab, "最有力的短语")
    phrase = page.locator(".lab-panel", has_text=good).locator(".lab-ranked span").first
    tab.expect(phrase).to_contain_text(re.compile("[很好]"))  # the two always come together
    text = phrase.inner_text()
    phrase.click()
    tab.expect(page.locator('[data-method="exact"] .lab-words')).to_have_text(text)
    assert tab.address["sentence"] == text
