import csv
import io
from dataclasses import replace

import numpy as np
from python_calamine import CalamineWorkbook

from textcnn.classifier import Classifier
from textcnn.data.dataset import Split
from textcnn.data.options import Upload
from textcnn.data.reading import read_dataset
from textcnn.workspace.corrections import label_check


def upload(tab, name, content):
    file = {"name": name, "mimeType": "text/csv", "buffer": content}
    tab.page.locator("input[type=file]").set_input_files(file)


def download(tab, label):
    with tab.page.expect_download() as started:
        tab.page.get_by_role("button", name=label).click()
    return started.value.suggested_filename, started.value.path().read_bytes()


def csv_rows(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def test_a_confusion_cell_leads_to_its_texts_and_their_explanation(tab, demo):
    dataset = demo.dataset()
    rows = dataset.rows(Split.DEV)
    mistaken = rows[(dataset.targets[rows] == 1) & (demo.decisions()["dev"] == 0)]
    texts = [dataset.texts[row] for row in mistaken]
    surest = max(Classifier(demo).predict(texts), key=lambda p: p.probabilities["negative"]).text

    page = tab.open("evaluate", run=demo.id)
    tab.expect(page.locator(".lab-score b").first).to_have_text(f"{demo.status.dev.accuracy:.1%}")
    page.get_by_title(f"positive → negative: {len(texts)} (").click()
    tab.expect(page.get_by_text("“positive” taken for “negative”")).to_be_visible()
    page.locator(".lab-texts li").first.click()
    tab.expect(page.locator(".lab-title h1")).to_have_text("Explain")
    tab.expect(page.locator(".st-key-lab-sentence input")).to_have_value(surest)

    tab.go_to("Evaluate")
    tab.expect(page.get_by_text("“positive” taken for “negative”")).to_be_visible()
    tab.reload()
    tab.expect(page.get_by_text("“positive” taken for “negative”")).to_be_visible()
    page.get_by_role("tab", name="Slices").click()
    tab.idle()
    tab.back()
    tab.expect(page.get_by_text("“positive” taken for “negative”")).to_be_visible()
    page.get_by_role("tab", name="Slices").click()
    page.get_by_role("textbox", name="Search the texts").fill("not")
    count = sum("not" in dataset.texts[row].lower() for row in rows)
    tab.expect(page.locator("[data-pick=search-0] td").first).to_have_text(str(count))
    page.get_by_role("tab", name="Probabilities").click()
    tab.expect(page.get_by_text("calibrated on these dev texts")).to_be_visible()
    page.get_by_text("Test", exact=True).click()
    tab.expect(page.locator(".lab-score b").first).to_have_text(f"{demo.status.test.accuracy:.1%}")


def test_a_wrong_label_is_found_corrected_and_retrained(tab, workspace, trained, reviews):
    wrong, targets = int(reviews.rows(Split.TRAIN)[5]), reviews.targets.copy()
    targets[wrong] ^= 1
    run = trained(replace(reviews, targets=targets))
    page = tab.open("evaluate", run=run.id, tab="fix")
    page.get_by_role("button", name="Find likely wrong labels").click()
    tab.expect(page.locator(".to-fix li p").first).to_have_text(reviews.texts[wrong])
    tab.press("Accept")
    tab.expect(page.locator(".to-fix li.changed")).to_have_count(1)

    tab.reload()
    tab.expect(page.locator(".to-fix li.changed")).to_have_count(1)
    tab.press("Corrected sheet")
    _, content = download(tab, "Download CSV")
    assert csv_rows(content)[1:] == [[reviews.texts[n], *reviews.labels(n)] for n in range(400)]
    page.keyboard.press("Escape")

    tab.press("Retrain with the same settings")
    tab.expect(page.locator(".before-after tbody tr")).to_have_count(4)
    tab.press("Go on with the new run")
    tab.expect(page.get_by_role("button", name="Back to the run before")).to_be_visible()
    child = workspace.run(tab.address["run"])
    assert (child.info.parent, child.info.config) == (run.id, run.info.config)
    assert child.dataset().fingerprint == reviews.fingerprint
    np.testing.assert_array_equal(run.dataset().targets, targets)
    assert label_check.fold_runs(workspace, run) == []


def test_rows_are_labelled_by_key_and_come_back_in_the_users_own_file(tab, trained, reviews):
    rows = [[str(n), reviews.texts[n], *(reviews.labels(n) if n < 60 else [""])] for n in range(90)]
    content = "\n".join(map(",".join, [["id", "text", "label"], *rows])).encode()
    run = trained(read_dataset(Upload("mine.csv", content)))
    page = tab.open("evaluate", run=run.id, tab="fix")

    def press(key):
        text = (current := page.locator(".current .lab-words")).inner_text()
        page.keyboard.press(key)
        tab.expect(current).not_to_have_text(text)
        return text

    first, skipped, undone = press("1"), press("s"), press("1")
    press("u")
    assert press("2") == undone
    tab.reload()
    tab.expect(page.get_by_text("2 labelled, 28 to go")).to_be_visible()
    assert page.locator(".current .lab-words").inner_text() != skipped
    tab.press("Corrected sheet")
    tab.expect(page.get_by_text("test rows were not checked")).to_be_visible()
    given = {first: "negative", undone: "positive"}
    wanted = [[number, text, given.get(text, label)] for number, text, label in rows]
    assert csv_rows(download(tab, "Download CSV")[1])[1:] == wanted
    page.keyboard.press("Escape")

    tab.press("Retrain with the same settings")
    tab.press("Go on with the new run")
    tab.expect(page.get_by_text("0 labelled, 28 to go")).to_be_visible()


def test_several_labels_are_corrected_by_hand(tab, trained, reviews):
    marks = np.c_[np.eye(2, dtype=bool)[reviews.targets], ["wba" in t for t in reviews.texts]]
    dataset = replace(reviews, classes=("**bad**", "<i>good</i>", "$x$"), targets=marks)
    run = trained(dataset, mode="multichannel")
    page = tab.open("evaluate", run=run.id)
    tab.expect(page.locator(".lab-matrix tbody th")).to_have_text(list(dataset.classes))

    page.get_by_role("tab", name="Fix and retrain").click()
    page.get_by_text("All rows").click()
    tab.press("Relabel…")
    page.get_by_role("dialog").get_by_role("button", name="Clear all").click()
    tab.idle()
    page.get_by_role("dialog").get_by_role("button", name="Save").click()
    tab.expect(page.locator(".to-fix li.changed")).to_contain_text("no label")
    tab.press("Exclude")
    tab.expect(page.locator(".to-fix li.excluded")).to_have_count(1)
    tab.press("Classes…")
    tab.choose("Rename one class", "$x$")
    page.get_by_label("New name").fill("其他")
    page.get_by_label("New name").press("Enter")
    tab.expect(page.locator(".lab-renamed")).to_contain_text("$x$ → 其他")


def test_a_chinese_file_comes_back_labelled(tab, chinese_demo):
    given = [["编号", "评论", "=余额"], ["007", "很好吃，下次还来", "-5"], ["8", "", "=1+1"]]
    given += [["9", "太难吃了，再也不来", "3"]]
    labels = [p.labels for p in Classifier(chinese_demo).predict(row[1] for row in given[1:])]
    page = tab.open("evaluate", language="zh", run=chinese_demo.id, tab="predict")
    upload(tab, "新评论.csv", "\r\n".join(map(",".join, given)).encode("gbk"))
    tab.expect(page.locator(".answers tbody tr")).to_have_count(3)

    name, content = download(tab, "下载 CSV")
    header, *rows = csv_rows(content)
    assert name == "新评论-labelled.csv"
    assert header == ["编号", "评论", "'=余额", "预测标签", "概率", "关键短语", "备注"]
    assert [row[:3] for row in rows] == [given[1], ["8", "", "'=1+1"], given[3]]
    assert [row[3] for row in rows] == ["".join(each) for each in labels]
    assert rows[0][5] and rows[0][5] in given[1][1]
    assert rows[1][6] == "空文本"
    book = CalamineWorkbook.from_filelike(io.BytesIO(download(tab, "XLSX")[1]))
    cells = book.get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert [row[2] for row in cells] == ["=余额", -5, "=1+1", 3]


def test_the_text_columns_are_those_that_were_learnt_from_or_else_asked_for(tab, trained, reviews):
    run = trained(replace(reviews.take(range(300)), text_columns=("one", "two")))
    rows = "".join(f"it was really good {n},but then quite bad {n}\n" for n in range(20))
    page = tab.open("evaluate", run=run.id, tab="predict")
    upload(tab, "same.csv", f"one,two\n{rows}".encode())
    tab.expect(page.get_by_text('Text: "one", "two".')).to_be_visible()
    tab.reload()
    tab.expect(page.locator(".answers tbody tr")).to_have_count(20)
    tab.press("Another file")
    upload(tab, "other.csv", f"left,right\n{rows}".encode())
    tab.press("right")
    tab.expect(page.get_by_text('Text: "right".')).to_be_visible()


def test_a_labelled_file_with_other_names_is_scored(tab, trained, reviews):
    run = trained(reviews)
    page = tab.open("evaluate", run=run.id)
    page.get_by_role("radio", name="New file").click()
    upload(tab, "new.csv", b"text,label\nreally good,Positive\nwba really good,1\nwca,spam\n,1\n")
    tab.expect(page.locator(".lab-score b").first).to_have_text("33.3%")
    tab.expect(page.get_by_text("Only 3 texts: too few")).to_be_visible()
    tab.expect(page.locator(".lab-note.warning").first).to_contain_text('mistakes: "1", "spam"')
    tab.press("Match labels")
    tab.choose("“1” in the file", "positive")
    tab.expect(page.locator(".lab-score b").first).to_have_text("66.7%")


def test_a_model_that_learnt_nothing_is_warned_of_here_and_on_train(tab, trained, reviews):
    run = trained(reviews, filter_scale=0, epochs=1, learning_rate=1e-8)
    page = tab.open("evaluate", run=run.id)
    tab.expect(page.get_by_text("calls every dev text")).to_be_visible()
    tab.go_to("Train")
    tab.expect(page.get_by_text("calls every dev text")).to_be_visible()
