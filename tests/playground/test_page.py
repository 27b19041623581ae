import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest

from tests.browser.driver import serving, wait_until
from textcnn.classifier import Classifier
from textcnn.data.catalogue import CATALOGUE
from textcnn.data.dataset import Dataset
from textcnn.workspace.workspace import Workspace


def shown_shares(page):
    scores = page.locator(".lab-word").evaluate_all("words => words.map(w => w.dataset.score)")
    return [None if score == "?" else float(score.replace("−", "-")) for score in scores]


def test_it_opens_explained_and_its_failure_is_a_real_one(tab, demo):
    page, classifier = tab.open(), Classifier(demo)
    box, verdict = page.get_by_role("textbox", name="Sentence"), page.locator(".lab-verdict")
    tab.expect(verdict).to_have_text(classifier.predict(box.input_value())[0].labels[0])
    tab.expect(page.get_by_text("A small demo")).to_be_visible()
    assert page.locator(".lab-chosen").last.bounding_box()["y"] < 660
    assert page.evaluate("typeof Plotly") == "undefined"

    tab.press("Fools it")
    [said] = classifier.predict(box.input_value())[0].labels
    [right] = set(classifier.classes) - {said}
    tab.expect(verdict).to_have_text(said)
    tab.expect(page.get_by_text(f"The right answer: {right}.")).to_be_visible()


def test_typing_shows_the_models_own_numbers_and_survives_a_reload(tab, trained, reviews):
    run, text = trained(reviews), "Wba  REALLY good <i>zzz"
    trace = Classifier(run).trace(text)
    page = tab.open(run=run.id, sentence="")
    tab.expect(page.get_by_text("Type a sentence above")).to_be_visible()
    entries = page.evaluate("history.length")
    page.get_by_role("textbox", name="Sentence").press_sequentially(text, delay=40)
    tab.expect(page.locator(".lab-words")).to_have_text(text)
    wait_until(lambda: tab.address["sentence"] == text)
    assert page.evaluate("history.length") == entries

    tab.reload()
    tab.expect(page.locator(".lab-verdict")).to_have_text("positive")
    tab.expect(page.get_by_text("Knows 3 of 5 words")).to_be_visible()
    assert shown_shares(page)[:3] == pytest.approx(trace.word_shares[:3, 1], abs=0.006)
    assert shown_shares(page)[-1] is None
    cards = page.locator(".lab-chosen .share").all_inner_texts()
    total = sum(float(share.replace("−", "-")) for share in cards)
    assert total == pytest.approx(trace.logits[1], abs=0.03)
    strongest = page.locator(".lab-chosen").first
    strongest.hover()
    lit = page.locator(".lab-word.lit").all_inner_texts()
    assert lit == strongest.locator("mark").inner_text().split()

    page.locator(".lab-bar", has_text="negative").click()
    tab.expect(page.get_by_text("for “negative”")).to_be_visible()
    assert shown_shares(page)[:3] == pytest.approx(trace.word_shares[:3, 0], abs=0.006)

    strongest.locator("summary").click()
    chip = strongest.get_by_role("button").first
    _, number, share = chip.inner_text().replace("−", "-").split()
    assert float(share) == pytest.approx(trace.filter_shares[int(number), 0], abs=6e-4)
    chip.click()
    tab.expect(page.locator(".lab-title h1")).to_have_text("Filters")
    assert tab.address["filter"] == number


def test_the_other_script_gives_no_evidence_and_offers_the_other_demo(tab, demo, chinese_demo):
    page = tab.open(run=demo.id, language="zh")
    tab.type_sentence("这家店的服务很好")
    tab.expect(page.get_by_text("没有依据")).to_be_visible()
    tab.press("改用中文演示模型")
    [said] = Classifier(chinese_demo).predict("这家店的服务很好")[0].labels
    tab.expect(page.locator(".lab-verdict")).to_have_text(said)
    assert tab.address["run"] == chinese_demo.id

    page.get_by_role("textbox").fill("很好" * 30_000)
    tab.expect(page.get_by_text("这段文本有 60000 个字符")).to_be_visible()
    tab.expect(tab.reload().locator(".lab-verdict")).to_be_visible()


def test_many_labels_with_markup_and_a_long_text_fit_the_screen(tab, trained):
    names = [f"<b>$topic_{number}$</b> with a long name" for number in range(77)]
    pairs = [(row % 77, (row * 5 + row // 77 + 1) % 77) for row in range(1540)]
    texts = [f"about t{first} and t{second}" for first, second in pairs]
    labels = [sorted({names[first], names[second]}) for first, second in pairs]
    run = trained(Dataset.from_texts("topics", texts, labels), filters=64, dropout=0)
    text = "about t3 and t9 " * 75
    page = tab.open(run=run.id, sentence=text)
    verdict = page.locator(".lab-verdict .lab-class")
    tab.expect(page.locator(".lab-word")).to_have_count(300)
    assert sorted(verdict.all_inner_texts()) == sorted(Classifier(run).predict(text)[0].labels)
    assert names[3] in verdict.all_inner_texts()
    assert page.locator(".lab-bar").count() == 77
    assert page.locator(".lab-chosen").first.bounding_box()["y"] < 660
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")

    last = page.locator(".lab-bar").last
    last.click()
    tab.expect(last).to_have_class("lab-bar selected")
    tab.expect(last).to_be_in_viewport()


def test_a_damaged_or_deleted_run_leads_somewhere(tab, trained, reviews, demo):
    run = trained(reviews, "Soon broken")
    (run.folder / "model.safetensors").write_bytes(b"cut off")
    page = tab.open(run=run.id)
    tab.expect(page.get_by_text("is damaged and cannot be read")).to_be_visible()
    tab.choose("Model", "English demo")
    tab.expect(page.locator(".lab-verdict")).to_be_visible()

    shutil.rmtree(run.folder)
    page = tab.open(run=run.id)
    tab.expect(page.get_by_text("That run is no longer here")).to_be_visible()
    assert tab.address["run"] == demo.id


@pytest.fixture
def mirror(public_data, tmp_path):
    """A folder, and the loopback address that serves it."""
    folder = tmp_path / "mirror"
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as host:
        threading.Thread(target=host.serve_forever, args=(0.01,)).start()
        yield folder, f"http://127.0.0.1:{host.server_port}"
        host.shutdown()


def test_the_stronger_model_is_downloaded_and_trained_with_a_click(mirror, watched_tab, tmp_path):
    folder, url = mirror
    settings = {"TEXTCNN_DATA": str(tmp_path / "data"), "TEXTCNN_MIRROR": url, "no_proxy": "*"}
    with serving(tmp_path, **settings) as server, watched_tab(server) as tab:
        page = tab.open(sentence="a dull , tedious mess")
        tab.press("Stronger model: Movie Reviews (1.2 MB download)")
        tab.expect(page.get_by_role("alert")).to_contain_text("the server answered 404")

        for file in CATALOGUE["mr"].files:
            served = folder / urlsplit(file.url).path.lstrip("/")
            served.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file.path, served)
        page.get_by_role("button", name="Stronger model").click()
        tab.expect(page.get_by_text("Training Movie Reviews")).to_be_visible()
        workspace = Workspace(server.home, server.home)
        run = workspace.run(tab.address["run"])
        wait_until(lambda: run.has_model)
        workspace.stop(run)
        tab.expect(page.get_by_text("Trained on 8,")).to_be_visible()
        tab.expect(page.locator(".lab-verdict")).to_have_text("negative")
