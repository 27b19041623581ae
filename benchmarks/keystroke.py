"""A keystroke in the Playground against one in a Streamlit app with a single widget.

Both are timed in Chromium, from the message that leaves the page to the answer in its DOM.
"""

import shutil
import statistics
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.browser.conftest import BROWSERS, finished
from tests.browser.driver import serving
from textcnn import paths
from textcnn.workspace.demos import DEMOS
from textcnn.workspace.workspace import Workspace

ONE_WIDGET = 'import streamlit as st\nst.text(st.text_input("Sentence", live="60ms"))\n'
SENTENCE = "The plot was slow at first, but the acting made it well worth watching"

STOPWATCH = """
const send = WebSocket.prototype.send;
WebSocket.prototype.send = function (data) {
  window.sent = performance.now();
  send.call(this, data);
};
window.expectText = (selector, text) => {
  window.answered = new Promise((resolve) => new MutationObserver((_, observer) => {
    if (document.querySelector(selector)?.textContent.trim() !== text) return;
    observer.disconnect();
    resolve(performance.now() - window.sent);
  }).observe(document, { subtree: true, childList: true, characterData: true }));
};"""


def milliseconds(browser, url: str, answer: str, start: str = "") -> float:
    page = browser.new_page()
    page.add_init_script(STOPWATCH)
    page.goto(url)
    box, times = page.get_by_role("textbox", name="Sentence"), []
    box.wait_for(timeout=120_000)
    for end in range(20, len(SENTENCE)):
        if not (text := start + SENTENCE[:end]).endswith(" "):
            page.evaluate("given => expectText(...given)", [answer, text])
            box.fill(text)
            times.append(page.evaluate("answered"))
            page.wait_for_timeout(50)
    page.close()
    return statistics.median(times)


def main() -> None:
    program = next(filter(None, map(shutil.which, BROWSERS)))
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name, sync_playwright() as tool:
        folder, browser = Path(name), tool.chromium.launch(executable_path=program)
        shutil.copytree(paths.ROOT / ".streamlit", folder / ".streamlit")
        (folder / "one_widget.py").write_text(ONE_WIDGET, encoding="utf-8")
        with serving(folder, script=folder / "one_widget.py") as server:
            floor = milliseconds(browser, server.url, '[data-testid="stText"]')
        print(f"one widget              {floor:5.1f} ms")
        with serving(folder) as server:
            workspace = Workspace(server.home, server.home)
            for run_id in DEMOS.values():
                finished(workspace, run_id)
            for label, start in ("one sentence", ""), ("300 words", f"{SENTENCE}. " * 21):
                taken = milliseconds(browser, server.url, ".lab-words", start)
                print(f"Playground, {label:<12}{taken:5.1f} ms  {taken / floor:.2f}x")


if __name__ == "__main__":
    main()
