"""Times a page in Chromium, from a keystroke or a click's message to the last change shown.

The server's processor time and memory are read from /proc, so this needs Linux.
"""

import os
import re
import statistics
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

SCRIPT = """
const send = WebSocket.prototype.send;
let watch = {};
const stir = (what) => { if (watch.sent) watch[what] = watch.stirred = performance.now(); };
const hear = () => stir("heard");
WebSocket.prototype.send = function (data) {
  watch.sent ??= performance.now();
  watch.heard = null;
  this.addEventListener("message", hear);
  send.call(this, data);
};
addEventListener("input", () => { watch.sent ??= performance.now(); }, true);
new MutationObserver((changes) => {
  const main = document.querySelector('[data-testid="stMain"]');
  if (changes.some(({ target }) => main?.contains(target))) stir("changed");
}).observe(document, { subtree: true, childList: true, characterData: true });

const busy = () =>
  !document.querySelector('[data-test-script-state="notRunning"]') ||
  document.querySelector('[data-testid="stSkeleton"]') ||
  (document.querySelector('script[src*="plotly"]') && !window.Plotly);
window.startWatch = () => { watch = {}; };
window.stopWatch = async (quiet) => {
  for (const end = performance.now() + 60000; performance.now() < end; ) {
    await new Promise((resolve) => setTimeout(resolve, 40));
    if (busy()) stir("busy");
    else if (watch.heard && watch.changed && performance.now() > watch.stirred + quiet)
      return watch.changed - watch.sent;
  }
  throw new Error("The page did not change.");
};"""
QUIET_MS = 100


class Cost(NamedTuple):
    """In milliseconds. Processor times change little when the machine is busy."""

    waited: float
    server: float
    browser: float


class Stopwatch:
    def __init__(self, browser, server) -> None:
        self.server = server
        self.page = browser.new_page(viewport={"width": 1280, "height": 720}, locale="en-US")
        self.page.set_default_timeout(120_000)
        self.page.add_init_script(SCRIPT)
        self._devtools = self.page.context.new_cdp_session(self.page)
        self._devtools.send("Performance.enable", {"timeDomain": "threadTicks"})

    def open(self, address: str = "") -> None:
        self.page.goto(f"{self.server.url}/{address}")
        self.page.evaluate("stopWatch(400)")

    def time(self, actions: Iterable[Callable[[], object]], quiet: int = QUIET_MS) -> Cost:
        """The median wait, and the mean processor times."""
        waits, server, browser = [], self._server_ms(), self._browser_ms()
        for act in actions:
            self.page.evaluate("startWatch()")
            act()
            waits.append(self.page.evaluate("quiet => stopWatch(quiet)", quiet))
        server, browser = self._server_ms() - server, self._browser_ms() - browser
        if self.page.get_by_test_id("stException").count():
            raise RuntimeError(self.server.log.read_text(encoding="utf-8"))
        return Cost(statistics.median(waits), server / len(waits), browser / len(waits))

    def click(self, selector: str) -> Callable[[], object]:
        """Without moving the mouse, which would open tooltips."""
        return lambda: self.page.locator(selector).first.dispatch_event("click")

    def typing(self, texts: Iterable[str]) -> Cost:
        box = self.page.get_by_role("textbox", name="Sentence").element_handle()
        return self.time((lambda text=text: box.fill(text) for text in texts), quiet=60)

    def peak_megabytes(self) -> float:
        return int(re.search(r"VmHWM:\s*(\d+)", self._read("status"))[1]) / 1024

    def _server_ms(self) -> float:
        user, system = self._read("stat").rpartition(")")[2].split()[11:13]
        return 1000 * (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")

    def _browser_ms(self) -> float:
        metrics = self._devtools.send("Performance.getMetrics")["metrics"]
        return 1000 * next(each["value"] for each in metrics if each["name"] == "TaskDuration")

    def _read(self, name: str) -> str:
        return Path(f"/proc/{self.server.process.pid}/{name}").read_text(encoding="utf-8")
