"""Every number that the picture shows is compared with the readable network's."""

import pytest
import torch
from PIL import Image

from tests.anatomy.reading import Readable, about, lit_words, numbers, terms, title
from textcnn.charts import theme
from textcnn.data.dataset import Dataset
from textcnn.workspace.diagram import ensure_diagram

SENTENCE = "The film is not very good"
HOSTILE = "<img src=x onerror=alert(1)>"


def open_picture(tab, **address):
    page = tab.open("anatomy", **address)
    page.wait_for_selector(".lab-anatomy-canvas svg")
    return page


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

    # The click left the focus on a button, which Space must not press again.
    page.get_by_role("button", name="Playing speed").click()
    page.keyboard.press("Space")
    tab.expect(title(page)).to_have_text("Filter 2 · max-pool over 4 windows")
    assert page.get_by_role("button", name="Playing speed").inner_text() == "3×"

    assert numbers(page, "[data-grid=matrix]") == about(truth.vectors, 0)
    for at in range(6):
        weights = truth.model.layers.filters[truth.model.slots(at)].flatten().tolist()
        assert numbers(page, f"[data-filter='{at}'] g") == [*weights, truth.bias[at]]
        assert numbers(page, f"[data-map='{at}'] [data-window]") == about(truth.maps[at], 0)
    assert numbers(page, "[data-compared]") == about([row.mean() for row in truth.maps])
    assert (
        numbers(page, "[data-pooled]") == numbers(page, "[data-grid=vector]") == about(truth.pooled)
    )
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
        assert numbers(page, "[data-pooled='2']") == [None]
    page.keyboard.press("PageDown")
    assert terms(page, "pooled", "compared") == [2, 0.5]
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


def test_of_many_filters_the_most_influential_come_first_and_any_can_be_picked(
    tab, trained, reviews
):
    text = "wba wce really good wda quite wde"
    run = trained(reviews, widths=(1, 2, 3, 4), filters=100, epochs=2)
    page, truth = open_picture(tab, run=run.id, sentence=text), Readable(run, text)
    target = int(truth.logits.argmax())
    logit = truth.logits[target].item()
    ranking = truth.shares[target].abs().argsort(descending=True).tolist()
    assert len(lit_words(page)) > 1
    assert "padding" not in lit_words(page)
    assert page.locator(f"[data-map='{ranking[0]}']").count() == 1

    drawn = page.locator("[data-map]").evaluate_all("maps => maps.map(map => +map.dataset.map)")
    other = next(number for number in ranking if number not in drawn)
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
    tab.expect(tab.chart("feature-maps")).to_contain_text("really good wda")
    shown = tab.chart("feature-maps").evaluate("c => c._fullData[0].z.map(row => [...row]).flat()")
    assert shown == about(torch.stack(truth.maps[200:300]).T, 1e-5)


def test_mean_pooling_and_negative_activations_are_drawn_as_they_are(tab, trained, reviews):
    run = trained(reviews, pooling="mean", activation="tanh", widths=(2, 3), filters=3, epochs=4)
    text = "wba really good wce"
    page, truth = open_picture(tab, run=run.id, sentence=text), Readable(run, text)
    assert numbers(page, "[data-pooled]") == about(truth.pooled)
    assert numbers(page, "[data-compared]") == about([row.max() for row in truth.maps])
    assert page.locator("[data-winner]").count() == 0
    for said in ("→ Tanh →", "Mean-pool", "all of them count"):
        tab.expect(page.locator(".lab-anatomy-canvas")).to_contain_text(said)

    lowest = int(truth.pooled.argmin())
    assert truth.pooled[lowest] < 0
    assert numbers(page, f"[data-map='{lowest}'] [data-window]") == about(truth.maps[lowest])
    cell = page.locator(f"[data-pooled='{lowest}']")
    assert cell.locator("rect").last.get_attribute("fill") == theme.AGAINST
    cell.hover()
    assert terms(page, "pooled") == about(truth.pooled[lowest], 6e-4)
    assert page.locator("[data-note]").text_content().startswith("All windows count")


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
