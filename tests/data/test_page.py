import re
from collections import Counter

from tests.data.files import EXPECTED, INPUTS, MORE
from textcnn.data.dataset import Dataset


def table(word, header="text,label"):
    return header + "\n" + "".join(f"{word} number {n},{'ab'[n % 2]}\n" for n in range(20))


def upload(tab, box=0, **files):
    payloads = [
        {"name": name.replace("_", "."), "mimeType": "text/plain", "buffer": content.encode()}
        for name, content in files.items()
    ]
    tab.page.locator("input[type=file]").nth(box).set_input_files(payloads)


def test_a_tie_is_asked_and_the_answer_lasts_through_a_reload_until_training(tab, workspace):
    page = tab.open("data")
    rows = "".join(
        f"ticket {n} isn't solved,{n % 3},{['**a**', '<b>z'][n % 2]}\n" for n in range(40)
    )
    upload(
        tab,
        tickets_csv=f"text,stars,topic\n{rows}no labels here,,\nticket 1 isn't solved,1,**a**\n",
    )
    tab.expect(page.locator(".lab-data-question")).to_contain_text("could be the label")
    stored = workspace.dataset_ids()
    tab.reload()
    tab.press("stars")
    tab.expect(page.locator(".lab-data-head")).to_contain_text("41 rows · 3 classes")

    tab.choose("Label", "topic")
    page.keyboard.press("Escape")
    tab.expect(page.locator(".lab-data-classes")).to_have_text("**a**21<b>z20")
    tab.reload()
    tab.expect(page.locator(".lab-data-head")).to_contain_text("41 rows · 2 classes")
    tab.expect(page.locator(".lab-data-tokens span").nth(2)).to_have_text("is")
    tab.expect(page.get_by_text("Texts that appear under different labels: 1.")).to_be_visible()
    page.get_by_text("Texts without a label, kept apart: 1.").click()
    cells = page.get_by_test_id("stDataFrame").first.locator("td")
    tab.expect(cells).to_have_text(["42", "no labels here"])
    assert workspace.dataset_ids() == stored

    tab.press("Train on this data")
    tab.expect(page.locator(".lab-title h1")).to_have_text("Train")
    assert workspace.dataset(tab.address["dataset"]).classes == ("**a**", "<b>z")


def test_one_class_is_refused_until_a_second_file_brings_another(tab):
    page = tab.open("data")
    upload(tab, good_txt="".join(f"Film{n} is fine, really\n" for n in range(10)))
    tab.expect(page.get_by_role("alert")).to_contain_text("one class only")
    upload(tab, bad_txt="".join(f"Film{n} is poor, really\n" for n in range(10)))
    tab.expect(page.locator(".lab-data-classes")).to_have_text("bad10good10")
    tab.expect(page.locator(".lab-data-split")).to_have_text("Training set 16Dev set 2Test set 2")
    tab.press("Keep")
    page.get_by_role("tab", name="Stored").click()
    tab.expect(page.locator(".lab-data-entry").get_by_text("good + bad")).to_be_visible()


def test_an_upload_deletes_no_stored_data_set_and_joins_no_stranger(tab, workspace):
    page = tab.open("data")
    upload(tab, data_csv=table("first"))
    tab.press("Keep")
    kept = tab.address["dataset"]
    tab.go_to("Compare")
    tab.go_to("Data")
    upload(tab, data_csv=table("second"))
    tab.expect(page.locator(".lab-data-text").first).to_have_text("second number 0")
    upload(tab, other_csv=table("third", "review,mood"))
    tab.expect(page.locator(".lab-data-question")).to_contain_text("share no column")
    tab.press("Yes, join them")
    tab.expect(page.locator(".lab-data-head")).to_contain_text("40 rows · 2 classes · not kept")
    assert workspace.dataset(kept).texts[0] == "first number 0"


def test_two_tabs_have_an_upload_each_even_from_one_address(tab):
    first = tab.open("data")
    upload(tab, mine_csv=table("mine"))
    tab.expect(first.locator(".lab-data-head h2")).to_have_text("mine")
    tab.page = first.context.new_page()
    tab.page.goto(first.url)
    upload(tab, yours_csv=table("yours"))
    tab.expect(tab.page.locator(".lab-data-head h2")).to_have_text("yours")
    tab.page = first
    tab.reload()
    tab.expect(first.locator(".lab-data-head h2")).to_have_text("mine")


def test_a_test_file_is_removed_after_a_reload_and_back_finds_the_upload(tab):
    page = tab.open("data")
    upload(tab, a_csv=table("old"))
    page.get_by_text("Dev, test and class name files").click()
    upload(tab, box=2, b_csv=table("new"))
    decisions = page.locator(".lab-data-decisions")
    tab.expect(decisions).to_contain_text("Test set: b.csv.")
    tab.reload()
    page.locator(".st-key-data-remove-test-0 button").first.click()
    tab.expect(decisions).to_contain_text("each a tenth of the rows")

    page.get_by_role("tab", name="Samples").click()
    page.locator(".st-key-data-sample-opinions-en button").first.click()
    tab.expect(page.locator(".lab-data-head h2")).to_have_text("opinions-en")
    tab.reload()
    tab.expect(page.get_by_role("tab", name="Samples")).to_have_attribute("aria-selected", "true")
    tab.back()
    tab.expect(page.locator(".lab-data-head h2")).to_have_text("a")


def test_every_sample_file_opens_in_one_tab(tab):
    """A question is answered with its first button, or as the file's options say."""
    counts = {
        name: Counter(label for row in each["rows"] for label in row["labels"])
        for name, each in EXPECTED.items()
    }
    page = tab.open("data")
    view = page.locator(".st-key-data-view")
    for name, expected in ({n: {"labels": each} for n, each in counts.items()} | MORE).items():
        page.locator("input[type=file]").first.set_input_files(next(INPUTS.rglob(name)))
        tab.expect(page.locator(".lab-data-question, .lab-data-decisions")).to_be_visible()
        if page.locator(".lab-data-question").count():
            assert {"or_asks", "options"} & expected.keys(), name
            assert "--" not in view.inner_text()
            answers = view.locator("[class*=st-key-answer] button:visible")
            (answers.last if "--label" in expected.get("options", ()) else answers.first).click()
        tab.expect(page.locator(".lab-data-head h2")).to_have_text(name.split(".")[0])
        cells = page.locator(".lab-data-classes span").all_text_contents()
        found = dict(zip(cells[::3], map(int, cells[2::3]), strict=True))
        assert found == expected.get("labels", found), name
        assert sorted(found) == sorted(expected.get("classes", found)), name
        rows = expected.get("splits", {"train": r"\d+"})["train"], expected.get("unlabelled", r"\d")
        said = re.compile("Rows: {} training.* {} unlabelled".format(*rows))
        tab.expect(page.locator(".lab-data-decisions")).to_contain_text(said)
        page.get_by_role("button", name=f"Remove {name}").click()
        tab.expect(page.get_by_text("Start with labelled texts")).to_be_visible()


def test_a_chinese_workbook_and_a_sample_open_in_chinese(tab):
    page = tab.open("data", language="zh")
    page.locator("input[type=file]").first.set_input_files(INPUTS / "workbook.xlsx")
    tab.expect(page.locator(".lab-data-classes")).to_have_text("好评4差评4")
    tab.expect(page.locator(".lab-data-tokens").get_by_text("饭菜", exact=True)).to_be_visible()
    page.get_by_role("tab", name="示例").click()
    page.locator(".st-key-data-sample-headlines-zh button").first.click()
    tab.expect(page.locator(".lab-data-head")).to_contain_text("4 个类别")


def test_a_stored_data_set_opens_and_is_renamed_and_deleted(tab, workspace):
    dataset = Dataset.from_texts("$old$", [f"old {n}" for n in range(20)], "ab" * 10)
    dataset_id = workspace.add_dataset(dataset)
    page = tab.open("data")
    page.get_by_role("tab", name="Stored").click()
    page.locator(f".st-key-data-stored-{dataset_id} button").first.click()
    tab.expect(page.locator(".lab-data-head h2")).to_have_text("$old$")
    page.locator(f".st-key-data-ask-{dataset_id} button").first.click()
    entry = page.locator(".lab-data-entry").filter(has_text="$old$")
    tab.expect(entry).to_contain_text(re.compile(r"20 rows · \d{4}-\d\d-\d\d"))
    page.get_by_role("textbox", name="Name").fill("$new$")
    tab.press("Rename")
    tab.expect(page.locator(".lab-data-head h2")).to_have_text("$new$")
    tab.press("Delete $new$ from this app")
    tab.expect(page.get_by_text("Start with labelled texts")).to_be_visible()
    assert dataset_id not in workspace.dataset_ids()


def test_a_data_set_in_use_is_not_deleted_and_the_page_stays(tab, trained):
    dataset = Dataset.from_texts("in use", [f"used {n}" for n in range(20)], "ab" * 10)
    dataset_id = trained(dataset).dataset_id
    page = tab.open("data", dataset=dataset_id, tab="stored")
    page.locator(f".st-key-data-ask-{dataset_id} button").first.click()
    tab.press("Delete in use from this app")
    tab.expect(page.get_by_role("alert")).to_contain_text("Delete its runs first")
    tab.expect(page.locator(".lab-data-head h2")).to_have_text("in use")


def test_the_uploader_speaks_the_users_language(tab):
    page = tab.open("data", language="zh")
    zone = page.get_by_test_id("stFileUploaderDropzone").first
    tab.expect(zone.get_by_role("button", name="上传", exact=True)).to_be_visible()
    tab.expect(zone.get_by_text("per file")).to_be_hidden()
    limit = zone.get_by_test_id("stFileUploaderDropzoneInstructions")
    shown = limit.evaluate("box => getComputedStyle(box, '::after').content")
    assert shown == '"每个文件最大 1,000 MB"'

    page.get_by_text("English", exact=True).click()
    tab.expect(zone.get_by_role("button", name="Upload", exact=True)).to_be_visible()
    tab.expect(zone.get_by_text("1GB per file")).to_be_visible()
