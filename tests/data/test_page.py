from pathlib import Path

from textcnn.data.dataset import Dataset

INPUTS = Path(__file__).parent / "inputs"


def upload(tab, **files):
    payloads = [
        {"name": name.replace("_", "."), "mimeType": "text/plain", "buffer": content.encode()}
        for name, content in files.items()
    ]
    tab.page.locator("input[type=file]").first.set_input_files(payloads)


def test_a_tie_is_asked_and_the_answer_lasts_through_a_reload_until_training(tab, workspace):
    page = tab.open("data")
    rows = "".join(
        f"ticket {n} isn't solved,{n % 3},{['**a**', '<b>z'][n % 2]}\n" for n in range(40)
    )
    upload(
        tab,
        tickets_csv=f"text,stars,topic\n{rows}no labels here,,\nticket 1 isn't solved,1,**a**\n",
    )
    tab.expect(page.get_by_text("Which column holds the label?")).to_be_visible()
    tab.reload()
    tab.press("stars")
    tab.expect(page.locator(".lab-data-head")).to_contain_text("41 rows · 3 classes")
    by_stars = tab.address["dataset"]

    tab.choose("Label", "topic")
    page.keyboard.press("Escape")
    tab.expect(page.locator(".lab-data-classes")).to_have_text("**a**21<b>z20")
    tab.reload()
    tab.expect(page.locator(".lab-data-head")).to_contain_text("41 rows · 2 classes")
    tab.expect(page.locator(".lab-data-tokens span").nth(2)).to_have_text("is")
    tab.expect(page.get_by_text("Texts that appear under different labels: 1.")).to_be_visible()
    page.get_by_text("Rows that were skipped: 1.").click()
    cells = page.get_by_test_id("stDataFrame").first.locator("td")
    tab.expect(cells).to_have_text(["42", "It has no label."])
    assert by_stars not in workspace.dataset_ids()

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
    page.get_by_role("tab", name="Stored").click()
    tab.expect(page.locator(".lab-data-entry").get_by_text("good + bad")).to_be_visible()


def test_a_chinese_workbook_and_a_sample_open_in_chinese(tab):
    page = tab.open("data", language="zh")
    page.locator("input[type=file]").first.set_input_files(INPUTS / "workbook.xlsx")
    tab.expect(page.locator(".lab-data-classes")).to_have_text("好评4差评4")
    tab.expect(page.locator(".lab-data-tokens").get_by_text("饭菜", exact=True)).to_be_visible()
    page.get_by_role("tab", name="示例").click()
    page.locator(".st-key-data-sample-headlines-zh button").first.click()
    tab.expect(page.locator(".lab-data-head")).to_contain_text("4 个类别")


def test_a_stored_data_set_opens_and_is_deleted(tab, workspace):
    dataset = Dataset.from_texts("$old$", [f"old {n}" for n in range(20)], "ab" * 10)
    dataset_id = workspace.add_dataset(dataset)
    page = tab.open("data")
    page.get_by_role("tab", name="Stored").click()
    page.locator(f".st-key-data-stored-{dataset_id} button").first.click()
    tab.expect(page.locator(".lab-data-head h2")).to_have_text("$old$")
    page.locator(f".st-key-data-ask-{dataset_id} button").first.click()
    tab.press("Delete $old$ from this app")
    tab.expect(page.get_by_text("Start with labelled texts")).to_be_visible()
    assert dataset_id not in workspace.dataset_ids()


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
