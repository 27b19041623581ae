import re
import shutil
from dataclasses import replace

import numpy as np
import pytest

from textcnn import metrics
from textcnn.analysis.filters import switched_off
from textcnn.classifier import Classifier
from textcnn.data.dataset import Dataset, Split
from textcnn.runs.run import Run
from textcnn.runs.weights import save_weights
from textcnn.workspace.editing import Switches, write_switches

DEAD = 5


@pytest.fixture(scope="module")
def model(trained, reviews):
    """Trained on texts typed in capitals, and given a dead filter."""
    run = trained(replace(reviews, texts=[text.upper() for text in reviews.texts]), widths="2,3")
    classifier = Classifier(run)
    classifier.model.layers.bias[DEAD] = -100
    save_weights(run, classifier.model)
    return Classifier(run)


@pytest.fixture(autouse=True)
def all_on(model, workspace):
    write_switches(workspace, model.run, Switches())


def traces(classifier, split):
    """The readable network's account of each text."""
    dataset = classifier.dataset
    return [classifier.trace(dataset.texts[row]) for row in dataset.rows(split)]


@pytest.fixture(scope="module")
def pooled(model):
    return np.array([trace.pooled for trace in traces(model, Split.TRAIN)])


def numbers(cells):
    return [float(text.replace("−", "-").strip("%→ \n<>")) for text in cells.all_inner_texts()]


def listed(page):
    return [
        int(number)
        for number in re.findall(
            r"Filter (\d+)", " ".join(page.locator(".lab-filters tbody th").all_inner_texts())
        )
    ]


def open_view(tab, name):
    tab.page.get_by_role("radio", name=name).click()
    tab.idle()


def test_a_family_opens_and_switches_off_as_one_and_the_place_is_kept(tab, model, demo):
    page = tab.open("filters", run=model.run.id)
    family, strip = page.locator("tr.family").first, page.locator(".lab-off-strip")
    tab.expect(family.locator("mark").first).to_contain_text(re.compile("GOOD|BAD|REALLY|QUITE"))
    family.locator("th").click()
    count, members = int(family.locator("th").inner_text().split()[0]), page.locator("tr.member")
    tab.expect(members).to_have_count(count)
    family.get_by_role("switch").click()
    tab.expect(page.locator("tr.member.off")).to_have_count(count)

    members.first.locator("th").click()
    tab.expect(page.get_by_text("Top n-grams")).to_be_visible()
    page.get_by_role("switch").click()
    tab.expect(strip).to_contain_text(f"Filters off: {count - 1}")
    tab.back()
    tab.expect(family).to_contain_text(f"{count - 1} off")
    tab.reload()
    tab.expect(page.locator("tr.member.off")).to_have_count(count - 1)
    tab.choose("Model", demo.info.name)
    tab.expect(strip).to_have_count(0)
    page.locator(".lab-filter-table .lab-switch").first.click()
    tab.expect(strip).to_be_visible()
    box = page.locator(".lab-filter-table").bounding_box()
    assert box["y"] + box["height"] <= strip.bounding_box()["y"]
    tab.press("All back on")
    tab.follow("filters", run=model.run.id, view="switches")
    picked = page.locator(".st-key-lab-off-picker")
    before = set(re.findall(r"Filter \d+", picked.text_content()))
    tab.press("Top tenth")
    assert len(before) == count - 1
    assert before < set(re.findall(r"Filter \d+", picked.text_content()))


def test_the_table_sorts_searches_and_marks(tab, model, pooled):
    page = tab.open("filters", run=model.run.id, view="table")
    rows = page.locator(".lab-filter-table tbody tr")
    tab.expect(rows).to_have_count(16)
    importance = pooled.std(0) * model.model.layers.output.abs().numpy().max(0)
    order = listed(page)
    assert order == np.argsort(-importance).tolist()
    assert numbers(rows.locator(".importance")) == pytest.approx(importance[order], abs=6e-4)
    assert numbers(rows.locator(".firing")) == pytest.approx(
        100 * (pooled > 0).mean(0)[order], abs=1
    )
    tab.expect(rows.last.locator(".lab-mark")).to_have_text("dead")
    twin = rows.filter(has=page.locator(".lab-mark.copy")).first
    original = int(twin.locator(".lab-mark").inner_text().split()[-1])
    assert (
        np.corrcoef(
            pooled[:, original], pooled[:, int(twin.locator("th").inner_text().split()[-1])]
        )[0, 1]
        > 0.9
    )

    page.locator("th.filter button").click()
    tab.expect(rows.locator("th")).to_have_text([f"Filter {number}" for number in range(16)])
    page.locator("th.filter button").click()
    tab.expect(rows.first.locator("th")).to_have_text("Filter 15")

    page.get_by_role("textbox", name="Which filters detect").fill("quite bad <b>")
    tab.expect(page.get_by_text("the model does not know: <, b, >")).to_be_visible()
    lifts = np.maximum(model.trace("quite bad <b>").pooled - pooled.mean(0), 0)
    matches, order = lifts * model.model.layers.output.numpy()[0], listed(page)
    assert order[0] == matches.argmax()
    assert numbers(rows.locator(".match")) == pytest.approx(matches[order], abs=0.006)
    trace = model.trace("quite bad <b>")
    window = trace.text[slice(*trace.span(trace.window(order[0])))]
    tab.expect(rows.first.locator(".window mark")).to_have_text(window)

    rows.first.click()
    tab.expect(page.get_by_text("Top n-grams")).to_be_visible()
    assert tab.address["filter"] == str(order[0])


def test_the_heatmap_holds_the_activations_and_opens_a_filter(tab, model):
    page = tab.open("filters", run=model.run.id)
    open_view(tab, "Heatmap")
    chart = tab.chart("activations")
    names, texts, first_row = chart.evaluate(
        "plot => { const { x, y, z } = plot._fullData[0]; return [x, y, [...z[0]]] }"
    )
    features = [int(name.split()[-1]) for name in names]
    assert model.model.filter_classes[features].tolist() == sorted(model.model.filter_classes)
    assert ["BAD" in text for text in texts] == [True] * 60 + [False] * 60
    expected = model.trace(texts[0].removeprefix("1. ")).pooled[features]
    assert first_row == pytest.approx(expected, abs=1e-4)

    area = chart.locator(".nsewdrag").bounding_box()
    page.mouse.click(area["x"] + area["width"] * 2.5 / 16, area["y"] + 50, delay=50)
    tab.expect(page.get_by_text("Top n-grams")).to_be_visible()
    assert tab.address["filter"] == str(features[2])


def test_one_filter_shows_the_readable_networks_numbers(tab, model, pooled):
    feature = int(pooled.std(0).argmax())
    page = tab.open("filters", run=model.run.id, filter=feature)
    best = page.locator(".st-key-filters-top tr").first
    trace = model.trace(best.get_attribute("title"))
    window = [trace.tokens[at].word.upper() for at in trace.window(feature)]
    assert best.locator(".slot b").all_inner_texts() == window
    assert numbers(best.locator(".activation")) == pytest.approx(
        [pooled[:, feature].max()], abs=0.006
    )
    assert sum(numbers(best.locator("small"))) == pytest.approx(trace.scores[feature], abs=0.02)

    counts = tab.chart("histogram").evaluate("plot => plot.data.flatMap(bars => bars.y)")
    assert sum(counts) == (pooled[:, feature] > 0).sum()
    page.get_by_role("button", name="Purity").click()
    page.get_by_role("slider").press("End")
    reading = page.locator(".lab-threshold")
    tab.expect(reading).to_contain_text(re.compile("calls (99|100)% of texts"))
    page.keyboard.press("Escape")
    threshold = tab.idle().evaluate("document.querySelector('.js-plotly-plot').layout.shapes[0].x0")
    tab.expect(reading).to_contain_text(
        f"{(pooled[:, feature] >= threshold - 1e-5).mean():.1%} of all"
    )
    for title in ("From strong to weak", "Negative n-grams", "Slot patterns", "Similar filters"):
        tab.expect(page.get_by_role("heading", name=title)).to_be_visible()

    phrase = "wba " * 150 + " ".join(window).title() + " zzz" * 150
    page.get_by_role("textbox", name="Try a phrase").fill(phrase)
    tab.expect(page.locator(".lab-trial b")).to_have_text([word.title() for word in window])
    tab.expect(page.locator(".lab-trial .activation")).to_have_text(
        f"{model.trace(phrase).pooled[feature]:.2f}"
    )
    tab.expect(page.get_by_text("deliberate")).to_be_visible()

    closest = page.locator(".lab-similar tr").first
    other = int(closest.locator("th").inner_text().split()[-1])
    correlation = np.corrcoef(pooled[:, feature], pooled[:, other])[0, 1]
    assert numbers(closest.locator(".alike")) == pytest.approx([correlation], abs=0.006)
    closest.click()
    tab.expect(page.get_by_role("combobox", name="Filter")).to_have_value(f"Filter {other}")
    tab.expect(page.get_by_text("Top n-grams")).to_be_in_viewport()

    tab.choose("Filter", f"Filter {DEAD}")
    tab.expect(page.get_by_text("This filter is dead")).to_be_visible()
    word = page.locator(".lab-slot-words [data-click] span").first
    chosen = word.inner_text()
    word.click()
    tab.expect(page.get_by_role("textbox", name="Word", exact=True)).to_have_value(chosen)


def test_switching_off_shows_its_effect_and_saves_a_run(tab, model, workspace):
    sentence, weights = "wba really good", model.model.layers.output.numpy()
    page = tab.open("filters", run=model.run.id, sentence=sentence, view="table")

    def without(trace, off):
        return trace.logits - trace.filter_shares[off].sum(0)

    dev, targets = traces(model, Split.DEV), model.dataset.targets[model.dataset.rows(Split.DEV)]

    def chance(off):
        scale = metrics.calibrating_scale(np.array([without(each, off) for each in dev]), targets)
        return metrics.probabilities(scale * without(model.trace(sentence), off), False)[1]

    off = [number for number in range(16) if weights[1, number] > 0]
    for count, number in enumerate(off, 1):
        page.get_by_role("switch", name=f"Filter {number}", exact=True).click()
        tab.expect(page.locator(".lab-off-strip")).to_contain_text(f"Filters off: {count}")
    accuracy = ([without(trace, off).argmax() for trace in dev] == targets).mean()
    assert accuracy < 0.9
    tab.expect(page.locator(".lab-off-strip .dev b")).to_have_text(f"{accuracy:.1%}")
    tab.expect(page.locator(".lab-off-strip .sentence b")).to_have_text(f"{chance(off):.1%}")

    tab.press("Details and saving")
    tab.expect(page.locator(".dev .score").first).to_have_text(f"{accuracy:.1%}")
    first = page.locator(".lab-switch-list tr.off").first
    off.remove(int(first.locator("th").inner_text().split()[-1]))
    first.get_by_role("switch").click()
    tab.expect(page.locator(".sentence .score").first).to_have_text(f"{chance(off):.1%}")

    page.get_by_text("Refit the output layer").click()
    previewed = tab.idle().locator(".sentence .score").first.inner_text()
    page.get_by_role("textbox", name="Name").fill("**Lean** $model$")
    page.get_by_role("button", name="Save as a new run").dblclick()
    tab.expect(page.get_by_text("“**Lean** $model$” is now the current model")).to_be_visible()
    tab.idle()
    [saved] = [run for run in workspace.runs() if run.has_model and run.info.parent == model.run.id]
    assert tab.address["run"] == saved.id
    assert previewed == f"{Classifier(saved).predict(sentence)[0].probabilities['positive']:.1%}"
    assert np.flatnonzero(switched_off(Classifier(saved).model)).tolist() == sorted({*off, DEAD})
    tab.expect(page.locator(".dev .score").first).to_have_text(f"{saved.status.dev.accuracy:.1%}")
    open_view(tab, "One by one")
    tab.expect(page.locator(".lab-mark", has_text="off")).to_have_count(len({*off} - {DEAD}))


def test_chinese_texts_with_many_labels_and_markup_fit_the_screen(tab, trained):
    names = [f"<b>$类别{number}$</b> with a long name" for number in range(28)]
    pairs = [(row % 28, (row * 5 + row // 28 + 1) % 28) for row in range(560)]
    texts = [f"<i>关于{chr(0x5B50 + first)}和{chr(0x5B50 + second)}的话" for first, second in pairs]
    labels = [sorted({names[first], names[second]}) for first, second in pairs]
    dataset = Dataset.from_texts("主题", texts, labels)
    run = trained(dataset, unit="characters", padding="valid", widths="2,9", filters=25)
    page = tab.open("filters", run=run.id, language="zh", view="table")
    rows = page.locator(".lab-filter-table tbody tr")
    tab.expect(rows).to_have_count(40)
    tab.press("显示更多")
    tab.expect(rows).to_have_count(50)
    assert set(rows.locator(".lab-class").all_inner_texts()) <= set(names)
    open_view(tab, "热力图")
    tab.expect(tab.chart("activations").locator(".ytick").first).to_contain_text("<b>$类别")
    open_view(tab, "逐个查看")
    rows.filter(has=page.locator("td.width", has_text="9")).first.click()
    tab.chart("histogram")
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")
    best = page.locator(".st-key-filters-top tr").first
    text = best.get_attribute("title")
    typed = best.locator(".before, .slot b, .after").all_text_contents()
    assert "".join(typed) == text
    best.click()
    tab.expect(page.locator(".lab-words")).to_have_text(text)


def test_a_run_without_its_texts_still_shows_what_it_can(tab, model, workspace):
    run = Run(shutil.copytree(model.run.folder, workspace.new_run_folder()))
    run.write_info(replace(run.info, dataset="gone", name="No texts"))
    page = tab.open("filters", run=run.id, filter=999, sentence="really good")
    tab.expect(page.get_by_text("This model has no filter 999.")).to_be_visible()
    tab.expect(page.get_by_text("are not here")).to_be_visible()
    tab.press("Look at one filter")
    tab.expect(page.locator(".lab-slot-words")).to_be_visible()
    expected = f"{model.trace('really good').pooled[0]:.2f}"
    tab.expect(page.locator(".lab-trial .activation")).to_have_text(expected)
    tab.press("All filters")
    open_view(tab, "Switch off")
    tab.type_sentence("")
    tab.expect(page.get_by_text("Type a sentence above")).to_be_visible()


def test_a_link_to_a_filter_of_the_demo_needs_no_run(tab, demo):
    page = tab.open("filters", filter=5)
    page.wait_for_function("location.search.includes('run=')")
    assert tab.address["filter"] == "5"
