import zipfile

from textcnn.classifier import Classifier
from textcnn.data.dataset import Dataset


def download(tab, path, button="Download as a zip"):
    with tab.page.expect_download() as started:
        tab.press(button)
    started.value.save_as(path)
    with zipfile.ZipFile(path) as archive:
        return archive.namelist()


def test_a_run_is_downloaded_and_imported_without_its_texts(
    tab, trained, workspace, reviews, tmp_path
):
    labels = [reviews.labels(row)[0] for row in range(100)]
    run = trained(Dataset.from_texts("to take", reviews.texts[:100], labels), "To take")
    page = tab.open("train", run=run.id)
    page.get_by_text("Take it away").click()
    tab.expect(page.get_by_text("It does hold the vocabulary")).to_be_visible()
    tab.expect(page.get_by_text("textcnn train data --out")).to_be_visible()
    assert "data/rows.parquet" not in download(tab, tmp_path / "bare.zip")
    assert "predict.py" in download(tab, tmp_path / "plain.zip", "Export to PyTorch")
    page.get_by_text("Include the texts").click()
    tab.expect(page.get_by_text("every training, dev and test text")).to_be_visible()
    assert "data/rows.parquet" in download(tab, tmp_path / "whole.zip")

    (tmp_path / "broken.zip").write_bytes(b"no zip")
    tab.press("Import a run")
    page.locator('input[accept*="zip"]').set_input_files(tmp_path / "broken.zip")
    tab.expect(page.get_by_text("is not a zip")).to_be_visible()
    page.locator('input[accept*="zip"]').set_input_files(tmp_path / "bare.zip")
    tab.expect(page.locator(".lab-run-name")).to_have_text("To take (2)")
    tab.idle()
    brought = workspace.run(tab.address["run"])
    assert brought != run
    assert Classifier(brought).predict(["quite bad"]) == Classifier(run).predict(["quite bad"])

    workspace.dataset_folder(run.info.dataset).rename(tmp_path / "gone")
    tab.go_to("Explain")
    tab.type_sentence("quite bad")
    page.get_by_role("tab", name="Similar training texts").click()
    tab.expect(page.get_by_text("they are not here")).to_be_visible()

    tab.go_to("Train")
    tab.press("Import a run")
    page.locator('input[accept*="zip"]').set_input_files(tmp_path / "whole.zip")
    tab.expect(page.locator(".lab-run-name")).to_have_text("To take (3)")
    assert workspace.dataset(run.info.dataset).texts == reviews.texts[:100]
