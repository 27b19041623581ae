"""The notebook's widget, by itself and in a real JupyterLab."""

import json
import os
import secrets
import subprocess
import sys
from contextlib import contextmanager
from importlib.util import find_spec

from tests.anatomy.reading import Readable, about, lit_words, numbers, title
from tests.browser.driver import PATIENCE_SECONDS, wait_until
from tests.browser.fixtures import require
from textcnn import paths
from textcnn.charts.anatomy.picture import MOST_TOKENS
from textcnn.charts.anatomy.widget import SentenceWidget


def test_a_text_that_cannot_be_drawn_says_why_and_the_next_one_is_drawn(classifier):
    widget = SentenceWidget(classifier)
    assert ("Type a sentence" in widget._answer, widget._picture) == (True, None)
    widget.text = "good " * (MOST_TOKENS + 1)
    assert ("1001 tokens" in widget._answer, widget._picture) == (True, None)
    widget.text = "really good"
    assert widget._picture["words"] == ["really", "good"]


@contextmanager
def jupyterlab(folder, code):
    """The address of a notebook with one cell, on loopback and with no settings of the user's."""
    require(find_spec("jupyterlab"), "JupyterLab")
    import nbformat

    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    cells = [nbformat.v4.new_code_cell(code)]
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), folder / "lab.ipynb")
    token, own = secrets.token_hex(), str(folder / "jupyter")
    places = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"]
    environment = os.environ | dict.fromkeys(places, own) | {"PYTHONPATH": str(paths.ROOT)}
    command = [
        sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1",
        "--port=0", f"--IdentityProvider.token={token}", "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate", "--LabApp.news_url=",
    ]  # fmt: skip
    with subprocess.Popen(command, cwd=folder, env=environment) as process:
        try:
            # The page for opening a browser is written after the file that holds the address.
            wait_until(lambda: process.poll() or list(folder.glob("jupyter/jpserver-*.html")))
            [record] = folder.glob("jupyter/jpserver-*.json")
            yield f"{json.loads(record.read_bytes())['url']}lab/tree/lab.ipynb?token={token}"
        finally:
            process.terminate()


def test_typing_into_it_in_jupyterlab_redraws_the_answer_and_picture(browser, classifier, tmp_path):
    from playwright.sync_api import expect

    expect.set_options(timeout=PATIENCE_SECONDS * 1000)
    run = classifier.run
    code = f"import textcnn\ntextcnn.load({str(run.folder)!r}).widget('really good')"
    window = {"viewport": {"width": 1400, "height": 1300}}
    with jupyterlab(tmp_path, code) as address, browser.new_context(**window) as context:
        page, requests = context.new_page(), []
        page.set_default_timeout(2 * PATIENCE_SECONDS * 1000)
        page.on("request", lambda request: requests.append(request.url))
        page.goto(address)
        page.get_by_text("| Idle").wait_for()
        page.locator(".jp-Cell .cm-content").click()
        page.keyboard.press("Control+Enter")
        box = page.get_by_role("textbox", name="Sentence")
        box.wait_for()
        expect(page.locator(".lab-verdict")).to_have_text("positive")

        # "dd" and "a" are JupyterLab's keys for deleting and adding a cell.
        text = "wba quite bad <b>$dd$ a"
        box.clear()
        box.press_sequentially(text)
        expect(page.locator(".lab-words")).to_have_text(text)
        expect(box).to_have_value(text)
        expect(page.locator(".lab-verdict")).to_have_text("negative")
        assert numbers(page, "[data-logit]") == about(Readable(run, text).logits)
        assert page.locator(".jp-Cell").count() == 1

        page.locator(".lab-bar", has_text="positive").click()
        expect(page.get_by_label("Class to explain")).to_have_value("1")
        page.get_by_label("Filter, most influential first").select_option("23")
        expect(title(page)).to_contain_text("Filter 23 ·")
        page.keyboard.press("ArrowRight")
        assert lit_words(page) == ["padding", "padding", "wba"]

        page.locator(".jp-Cell .cm-content").click()
        page.keyboard.press("ArrowRight")
        assert lit_words(page) == ["padding", "padding", "wba"]
    origin = address.partition("/lab/")[0]
    assert all(url.startswith((origin, "blob:", "data:")) for url in requests)
