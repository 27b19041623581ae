"""A real server, and a browser tab that records what must never happen in it."""

import os
import re
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import parse_qsl, urlencode, urlsplit

from textcnn import paths

PATIENCE_SECONDS = 45
LOCALES = {"en": "en-US", "zh": "zh-CN"}

# Quiet for several frames in a row, since a click takes a moment to reach the server.
IDLE = """() => {
  const busy = !document.querySelector('[data-test-script-state="notRunning"] .lab-title')
    || document.querySelector('[data-testid="stSkeleton"], [data-stale="true"]');
  if (busy || !window.quietSince) window.quietSince = performance.now();
  return performance.now() - window.quietSince > 200;
}"""

# An exception that the next rerun clears away must still fail the test.
REPORT_EXCEPTIONS = """new MutationObserver(() => {
  for (const box of document.querySelectorAll('[data-testid="stException"]:not([data-seen])')) {
    box.dataset.seen = "";
    console.error("Streamlit exception: " + box.textContent);
  }
}).observe(document, { childList: true, subtree: true })"""


class Server:
    def __init__(self, port, home, log):
        self.port, self.home, self.log = port, home, log
        self.url = f"http://127.0.0.1:{port}"
        self.process = None

    @property
    def join_code(self):
        printed = self.log.read_text(encoding="utf-8", errors="replace")
        return re.search(r"Join code: (\S+)", printed)[1]

    def status(self, path="/", **headers):
        connection = HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_SECONDS)
        try:
            connection.request("GET", path, headers=headers)
            return connection.getresponse().status
        finally:
            connection.close()


@contextmanager
def serving(folder: Path, *options, script=paths.ROOT / "app.py", classroom=False, **environment):
    """The app on a free loopback port, started from `folder`, with its home inside it."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    server = Server(port, folder / "home", folder / "server.log")
    command = [sys.executable, "-m", "streamlit", "run", str(script), f"--server.port={port}"]
    if classroom:
        command[2:5] = ["textcnn", "app", "--classroom", "--server.address=127.0.0.1"]
        environment["PYTHONPATH"] = str(paths.ROOT)
    command += ["--server.headless=true", *options]
    environment = os.environ | {"TEXTCNN_HOME": str(server.home), **environment}
    with server.log.open("wb") as log:
        process = subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)
    server.process = process
    try:
        wait_until(lambda: process.poll() is not None or _answers(server))
        assert process.poll() is None, server.log.read_text(encoding="utf-8")
        yield server
    finally:
        process.terminate()
        try:
            process.wait(10)
        except subprocess.TimeoutExpired:
            process.kill()


def _answers(server):
    try:
        return server.status("/_stcore/health") in (200, 404)  # 404 under a base path
    except OSError:
        return False


def wait_until(condition, seconds=2 * PATIENCE_SECONDS):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return result


class Tab:
    """`tab.page` is Playwright's page, and `tab.expect` its assertions."""

    def __init__(self, browser, server):
        from playwright.sync_api import expect

        self.browser, self.server, self.expect = browser, server, expect
        self.page = None
        self.problems = []
        expect.set_options(timeout=PATIENCE_SECONDS * 1000)

    def open(self, name="", *, language="en", theme="light", **address):
        """A fresh browser at a page. Keywords go in the address: `run=...`, `sentence=...`."""
        self.close()
        context = self.browser.new_context(
            ignore_https_errors=True,
            locale=LOCALES[language],
            color_scheme=theme,
            viewport={"width": 1280, "height": 720},
        )
        context.set_default_timeout(PATIENCE_SECONDS * 1000)
        context.add_init_script(REPORT_EXCEPTIONS)
        self.page = context.new_page()
        self.page.on("console", self._check_message)
        self.page.on("pageerror", lambda error: self.problems.append(f"script error: {error}"))
        self.page.on("request", self._check_request)
        return self.follow(name, **address)

    def follow(self, name="", **address):
        """Another address in the same browser."""
        name = "" if name == "playground" else name  # which is the home page
        self.page.goto(f"{self.server.url}/{name}?{urlencode(address)}")
        if self.page.locator("#code").count():  # a class's server
            self.page.fill("#code", self.server.join_code.lower())
            with self.page.expect_navigation():
                self.page.keyboard.press("Enter")
        return self.idle()

    def idle(self):
        self.page.evaluate("window.quietSince = 0")
        self.page.wait_for_function(IDLE)
        return self.page

    def reload(self):
        self.page.reload()
        return self.idle()

    def back(self):
        self.page.go_back()
        return self.idle()

    def go_to(self, title):
        """Choose a page from the menu."""
        self.page.get_by_test_id("stSidebarNav").get_by_role("link", name=title).click()
        self.expect(self.page.locator(".lab-title h1")).to_have_text(title)
        return self.idle()

    def press(self, label):
        self.page.get_by_role("button", name=label).first.click()
        return self.idle()

    def choose(self, label, option):
        """Pick an option of a select box."""
        self.page.get_by_role("combobox", name=label).click()
        self.page.get_by_role("option", name=option).first.click()
        return self.idle()

    def type_sentence(self, text):
        self.page.locator(".st-key-lab-sentence input").fill(text)
        self.page.wait_for_function(
            "text => new URLSearchParams(location.search).get('sentence') === text", arg=text
        )
        return self.idle()

    def chart(self, key):
        """The Plotly element of `show(..., key=key)`; its `data` and `layout` can be evaluated."""
        chart = self.page.locator(f'.lab-plot[data-key="{key}"] .js-plotly-plot')
        self.expect(chart.locator(".main-svg").first).to_be_visible()
        return chart

    @property
    def address(self):
        query = urlsplit(self.page.evaluate("location.href")).query
        return dict(parse_qsl(query, keep_blank_values=True))

    def close(self):
        if self.page:
            self.page.context.close()
        self.page = None

    def _check_message(self, message):
        # On a link to /train, Streamlit first asks whether the app is mounted at /train.
        probing = "/_stcore/" in message.location["url"] and "404" in message.text
        if message.type == "error" and not probing:
            self.problems.append(f"console: {message.text} ({message.location['url']})")

    def _check_request(self, request):
        if not request.url.startswith((f"{self.server.url}/", "blob:", "data:")):
            self.problems.append(f"request to another origin: {request.url}")
