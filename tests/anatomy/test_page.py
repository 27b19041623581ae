"""Every number that the picture shows is compared with the readable network's."""

import pytest
import torch
from PIL import Image

from textcnn.classifier import Classifier
from textcnn.data.dataset import Dataset
from textcnn.workspace.diagram import ensure_diagram

SENTENCE = "The film is not very good"
HOSTILE = "<img src=x onerror=alert(1)>"
LAST_DIGIT = 0.0051


class Readable:
    """The plain network's numbers for one text, with no Trace in between."""

    @torch.no_grad()
    def __init__(self, run, text):
        classifier = Classifier(run)
        self.model, layers = classifier.model, classifier.model.layers
        words = [token.word for token in classifier.tokenizer.tokens(text)]
        vectors = self.model.embed(self.model.lexicon.lookup(words))[None]
        lengths = torch.tensor([len(words)])
        self.vectors = vectors[0]
        network, self.bias = self.model.network, layers.bias.tolist()
        picture = vectors.sum(2).transpose(1, 2)
        picture = torch.nn.functional.pad(picture, (0, max(max(network.widths) - len(words), 0)))
        biased = [row for bank in network.convolutions for row in bank(picture)[0]]
        self.scores = [row - bias for row, bias in zip(biased, self.bias, strict=True)]
        self.maps = [row.relu() for row in biased]
        self.pooled = torch.stack([row.max() for row in self.maps])
        self.logits = self.model.forward(vectors, lengths)[0]
        self.shares = layers.output * self.pooled


def open_picture(tab, **address):
    page = tab.open("anatomy", **address)
    page.wait_for_selector(".lab-anatomy-canvas svg")
    return page


def numbers(page, selector):
    """None is an empty cell."""
    texts = page.locator(f".lab-anatomy {selector} text").all_text_contents()
    return [float(text.replace("−", "-")) if text else None for text in texts]


def terms(page, *names):
    return [numbers(page, f"[data-term={name}]")[0] for name in names]


def about(values, tolerance=LAST_DIGIT):
    return pytest.approx(torch.as_tensor(values).flatten().tolist(), abs=tolerance)


def title(page):
    return page.locator(".lab-anatomy [data-title]")


def lit_words(page):
    return page.locator("[data-stage=wordMatrix] [data-lit]").all_text_contents()


def point_at_feature(page, number):
    block = page.locator("[data-grid=vector]")
    columns, rows = (int(block.get_attribute(f"data-{name}")) for name in ("columns", "rows"))
    box, (row, column) = block.bounding_box(), divmod(number, columns)
    x = box["x"] + (column + 0.5) * box["width"] / columns
    page.mouse.move(x, box["y"] + (row + 0.5) * box["height"] / rows)


def test_one_click_loads_a_tiny_model_whose_every_number_is_on_screen(tab, demo, workspace):
    page = open_picture(tab, run=demo.id, sentence="words that it does not know")
    tab.press("Tiny English model")
    tab.expect(page.get_by_text("Weights set, not learnt")).to_be_visible()
    truth = Readable(workspace.run(tab.address["run"]), SENTENCE)

    assert numbers(page, "[data-grid=matrix]") == about(truth.vectors, 0)
    for at in range(6):
        weights = truth.model.layers.filters[truth.model.slots(at)].flatten().tolist()
        assert numbers(page, f"[data-filter='{at}'] g") == [*weights, truth.bias[at]]
        assert numbers(page, f"[data-map='{at}'] [data-window]") == about(truth.maps[at], 0)
    assert numbers(page, "[data-mean]") == about([row.mean() for row in truth.maps])
    assert numbers(page, "[data-max]") == numbers(page, "[data-grid=vector]") == about(truth.pooled)
    assert numbers(page, "[data-logit]") == about(truth.logits, 0)
    assert page.locator("[data-probability]").all_text_contents() == ["98.2%", "1.8%"]
    assert page.locator("[data-count='3']").text_content() == "6 − 3 + 1 = 4"
    tab.expect(page.locator(".lab-anatomy-canvas svg")).to_be_in_viewport(ratio=1)

    with page.expect_download() as download:
        page.locator(".lab-anatomy-bar").get_by_label("Download as a picture").click()
    with Image.open(download.value.path()) as saved:
        assert saved.width > 2000
        assert len(saved.getcolors(saved.width * saved.height)) > 100

    tab.type_sentence("not bad")
    tab.expect(title(page)).to_have_text("Filter 3 · window 1 of 1, the winner")
    assert lit_words(page) == ["not", "bad", "padding"]
    tab.type_sentence("")
    tab.expect(page.get_by_text("Type a sentence above")).to_be_visible()


def test_stepping_playing_and_pointing_never_ask_the_server(tab, workspace):
    run = ensure_diagram(workspace, "en")
    page, truth = open_picture(tab, run=run.id, presenter=1), Readable(run, SENTENCE)
    tab.expect(page.locator(".lab-anatomy-canvas svg")).to_be_in_viewport(ratio=1)
    page.evaluate("""() => {
      const send = WebSocket.prototype.send;
      window.sent = 0;
      WebSocket.prototype.send = function (message) { window.sent++; send.call(this, message); };
    }""")

    slots = truth.model.layers.filters[truth.model.slots(2)]
    for window in range(4):
        page.keyboard.press("ArrowRight")
        assert lit_words(page) == SENTENCE.split()[window : window + 3]
        products = truth.vectors[window : window + 3, 0] * slots
        assert numbers(page, "[data-grid=products]") == about(products, 0)
        assert numbers(page, "[data-grid=sums]") == about(products.sum(1), 0)
        worked = [truth.scores[2][window], truth.bias[2], truth.maps[2][window]]
        assert terms(page, "score", "bias", "activation") == about(worked, 0)
        filled = truth.maps[2][: window + 1].tolist() + [None] * (3 - window)
        assert numbers(page, "[data-map='2'] [data-window]") == filled
        assert numbers(page, "[data-max='2']") == [None]
    page.keyboard.press("PageDown")
    assert terms(page, "maximum", "mean") == [2, 0.5]
    page.keyboard.press("ArrowRight")
    assert title(page).text_content() == "Filter 3 · window 1 of 4"
    page.keyboard.press("ArrowLeft")
    assert title(page).text_content() == "Filter 2 · max-pool over 4 windows"

    page.locator("[data-map='0'] [data-window='3']").hover()
    assert lit_words(page) == ["not", "very"]
    assert terms(page, "score", "biased", "activation") == [-2, -3, 0]
    page.locator("[data-map='0'] [data-window='4']").click()
    page.locator("[data-grid=products] > g").nth(5).hover()
    assert page.locator("[data-note]").text_content() == "“good”, number 1: 2 × 1 = 2"

    page.get_by_role("button", name="Play", exact=True).click()
    page.get_by_role("button", name="Pause").click()
    tab.expect(page.get_by_role("button", name="Play", exact=True)).to_be_visible()
    page.locator("[data-map='0'] [data-window='0']").click()
    page.get_by_role("button", name="Playing speed").dblclick()
    page.get_by_role("button", name="Play", exact=True).click()
    tab.expect(title(page)).to_have_text("Filter 0 · max-pool over 5 windows")
    tab.idle()
    assert page.evaluate("window.sent") == 0

    page.locator("[data-logit='1']").click()
    page.wait_for_function("window.sent > 0")


def test_of_many_filters_the_most_influential_come_first_and_any_can_be_picked(tab, demo):
    text = "The room was tiny, but the staff were lovely"
    page, truth = open_picture(tab, run=demo.id, sentence=text), Readable(demo, text)
    target = int(truth.logits.argmax())
    logit = truth.logits[target].item()
    ranking = truth.shares[target].abs().argsort(descending=True).tolist()
    tab.expect(title(page)).to_contain_text(f"Filter {ranking[0]} ·")

    other = ranking[100]
    point_at_feature(page, other)
    assert terms(page, "pooled", "share") == about(
        [truth.pooled[other], truth.shares[target, other]], 6e-4
    )
    page.mouse.down()
    page.mouse.up()
    tab.expect(page.locator(f"[data-map='{other}']")).to_be_visible()
    tab.idle()
    assert numbers(page, f"[data-map='{other}'] [data-window]") == about(truth.maps[other])
    winner = page.locator(f"[data-map='{other}'] [data-winner]").get_attribute("data-winner")
    assert int(winner) == truth.maps[other].argmax()
    assert tab.address["filter"] == str(other)

    page.locator(f"[data-logit='{target}']").hover()
    assert sum(numbers(page, "[data-term=part]")) == pytest.approx(logit, abs=4e-3)

    chart = tab.chart("waterfall")
    *steps, total = chart.evaluate("chart => chart.data[0].x")
    assert [sum(steps), total] == about([logit, logit], 1e-5)
    [clicked] = chart.evaluate("chart => chart.data[0].customdata[2]")
    chart.locator(".bars .point path").nth(2).click(force=True)
    tab.expect(title(page)).to_contain_text(f"Filter {clicked} ·")

    tab.idle().get_by_role("tab", name="All feature maps").click()
    tab.chart("feature-maps")
    page.get_by_role("radio", name="Width 3").click()
    tab.expect(tab.chart("feature-maps")).to_contain_text("staff were lovely")
    shown = tab.chart("feature-maps").evaluate("c => c._fullData[0].z.map(row => [...row]).flat()")
    assert shown == about(torch.stack(truth.maps[200:300]).T, 1e-5)


def test_two_channels_padding_many_labels_and_a_long_text_in_chinese(tab, trained, reviews):
    labels = [[f"{HOSTILE}{row % 28}", f"{HOSTILE}{row % 5}"] for row in range(len(reviews))]
    dataset = Dataset.from_texts("many labels", reviews.texts, labels)
    run = trained(dataset, mode="multichannel", dim=3, widths=(2, 3), epochs=2)
    text = "really good " + "wba wce " * 148 + "quite bad"
    page = open_picture(tab, run=run.id, sentence=text, filter=9, language="zh", theme="dark")
    truth = Readable(run, text)
    assert page.locator("[data-count='3']").text_content() == "300 + 3 − 1 = 302"
    assert page.locator("[data-class]").count() == 3
    assert page.locator(".lab-anatomy img").count() == 0
    assert page.locator("option", has_text=HOSTILE).count() == 28

    page.keyboard.press("ArrowLeft")
    assert title(page).text_content() == "卷积核 9 · 窗口 302 / 302"
    assert lit_words(page) == ["bad", "填充", "填充"]
    for channel, name in enumerate(["trained", "frozen"]):
        window = torch.cat([truth.vectors[-1, channel], torch.zeros(6)])
        assert numbers(page, f"[data-grid={name}]") == about(window)
    worked = [truth.scores[9][301], truth.bias[9], truth.maps[9][301]]
    assert terms(page, "score", "bias", "activation") == about(worked, 6e-4)

    page.locator("[data-grid=matrix]").first.hover()
    page.mouse.wheel(0, -10_000)
    tab.expect(page.locator("[data-stage=wordMatrix]")).to_contain_text("really")
