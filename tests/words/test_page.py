import numpy as np
import pytest

from tests.filters.test_page import numbers, open_view
from textcnn.classifier import Classifier
from textcnn.data.dataset import Dataset
from textcnn.runs.weights import load_start_vectors


def cosines(table, row):
    units = table[1:] / np.linalg.norm(table[1:], axis=1, keepdims=True)
    return units @ units[row]


def test_neighbours_similarity_movement_and_the_map(tab, trained, reviews):
    run = trained(reviews)
    model = Classifier(run).model
    words, tables = model.lexicon.words, [load_start_vectors(run), model.vectors.numpy()]
    page = tab.open("words", run=run.id, word="GOOD")
    box, lists = (
        page.get_by_role("textbox", name="Word", exact=True),
        page.locator(".lab-neighbours"),
    )
    tab.expect(lists).to_have_count(2)
    alike = [cosines(table, words.index("good")) for table in tables]
    for shown, expected in zip(lists.all(), alike, strict=True):
        closest = np.argsort(-expected)[1:11]
        assert shown.locator("th").all_inner_texts() == [words[at] for at in closest]
        assert numbers(shown.locator(".value")) == pytest.approx(expected[closest], abs=0.006)

    distances = np.linalg.norm(tables[1] - tables[0], axis=1)[1:]
    own = distances[words.index("good")]
    moved = page.get_by_text(f"Training moved “good” by {own:.2f}")
    tab.expect(moved).to_contain_text(f"no. {(distances >= own).sum()} of {len(words)} words")

    page.get_by_role("textbox", name="Second word").fill("Really")
    tab.expect(page.get_by_text("“good” and “really”")).to_be_visible()
    expected = [each[words.index("really")] for each in alike]
    assert numbers(page.locator(".lab-angle b")) == pytest.approx(expected, abs=0.006)

    box.fill("goood")
    tab.expect(page.get_by_text("does not know “goood”")).to_be_visible()
    page.locator(".warning .lab-chip").first.click()
    tab.expect(box).to_have_value("good")
    box.fill("quite <b>bad")
    tab.expect(page.locator(".warning .lab-chip")).to_have_text(["quite", "bad"])

    open_view(tab, "Moved most")
    farthest = words[distances.argmax()]
    tab.expect(page.locator(".lab-moves tbody th").first).to_have_text(farthest)
    assert numbers(page.locator(".lab-moves .value")) == pytest.approx(
        np.sort(distances)[::-1][:30], abs=0.006
    )
    page.locator(".lab-moves tbody tr").first.click()
    tab.expect(lists).to_have_count(2)
    tab.expect(box).to_have_value(farthest)

    open_view(tab, "Map")
    chart = tab.chart("word-map")
    assert sorted(
        chart.evaluate("plot => plot.data.flatMap(dots => dots.customdata ?? [])")
    ) == sorted(words)
    box.fill("wba")
    tab.expect(chart.locator(".textpoint tspan", has_text="wba")).to_have_count(1)
    point = tab.idle().locator(".scatterlayer .trace").nth(-2).locator(".point").last.bounding_box()
    clicked = chart.evaluate("plot => plot.data.at(-2).customdata.at(-1)")
    page.mouse.click(point["x"] + point["width"] / 2, point["y"] + point["height"] / 2, delay=50)
    tab.expect(box).to_have_value(clicked)
    open_view(tab, "Before training")
    open_view(tab, "t-SNE")
    tab.expect(page.get_by_text("long distances mean little")).to_be_visible()
    tab.idle()
    labels = chart.evaluate("plot => plot.data.at(-1).text.length")
    tab.expect(chart.locator(".textpoint text")).to_have_count(labels)


def test_a_static_run_says_that_nothing_moved(tab, trained, reviews, tmp_path):
    vectors = tmp_path / "vectors.txt"
    vectors.write_text(
        "4 2\ngood 3.1 4.1\nbad 4.1 3.1\nquite -1 0\nsuperb 3.1 4.2\n", encoding="utf-8"
    )
    run = trained(reviews, mode="static", vectors=str(vectors), epochs=1)
    page = tab.open("words", run=run.id, word="superb", language="zh")
    tab.expect(page.get_by_text("词向量被冻结，没有移动")).to_be_visible()
    tab.expect(page.locator(".lab-neighbours")).to_have_count(1)
    tab.expect(page.locator(".lab-neighbours")).to_contain_text("good")
    tab.expect(page.locator(".lab-angle b")).to_have_text("1.00")
    lacked = page.get_by_text("没有预训练词向量")
    tab.expect(lacked).to_have_count(0)
    tab.follow("words", run=run.id, word="really", language="zh")
    tab.expect(lacked).to_contain_text("really")
    open_view(tab, "移动最多")
    tab.reload()
    tab.expect(page.get_by_text("词向量被冻结，没有移动")).to_be_visible()
    tab.expect(page.locator(".lab-moves")).to_have_count(0)


def test_a_stray_english_word_does_not_open_the_page_of_a_chinese_model(tab, trained):
    rare = [
        "".join(map(chr, range(0x5000 + 30 * row, 0x5000 + 30 * row + 30))) for row in range(20)
    ]
    texts = [f"{'好差'[row % 2]} {rare[row % 20]} {row}" for row in range(200)]
    texts[:3] = [f"{text} good" for text in texts[:3]]
    labels = ["好评", "差评"] * 100
    run = trained(Dataset.from_texts("strays", texts, labels), unit="characters", epochs=1)
    assert "good" in Classifier(run).model.lexicon.ids
    page = tab.open("words", run=run.id)
    tab.expect(page.get_by_role("textbox", name="Word", exact=True)).to_have_value("好")
