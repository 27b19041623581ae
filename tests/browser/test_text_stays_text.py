"""Markup in texts, labels and names is shown as typed: on every page, for a class's shared run."""

import random

import pytest

from tests.browser.fixtures import finished
from tests.homes import submit
from textcnn import paths
from textcnn.data.dataset import Dataset
from textcnn.workspace.classroom import sharing
from textcnn.workspace.workspace import Workspace

pytest.importorskip("streamlit")
from textcnn.ui.navigation import HOME, PAGES

LABELS = ["<u>ZQ</u>", "**ZQ** $x$", "<sup>ZQ</sup>%{x}", "=[ZQ](/ZQ)"]
NAME = "<u>ZQ</u> **ZQ** $x$ <sup>ZQ</sup>"
PIECES = [*LABELS, "![ZQ](/ZQ.png)", "<img src=/ZQ onerror=alert(1)>", "`ZQ`", "=1+1", "&", '"']
SWITCHES = (
    '[data-testid="stMain"] :is([role="tab"], [data-testid="stButtonGroup"] button, summary)'
    ":visible"
)

# Hovering makes Plotly draw its hover text too.
FIND_MARKUP = r"""() => {
  const found = [];
  const look = () => {
    const made = '.katex, img[src*="ZQ"], a[href*="ZQ"], [onerror]';
    for (const node of document.querySelectorAll(made)) found.push(node.outerHTML);
    const styled = 'u, sup, p > strong, p > code, tspan[style*="70%"], tspan[style*="underline"]';
    for (const node of document.querySelectorAll(styled)) {
      if (node.textContent === "ZQ") found.push(node.parentElement.outerHTML);
    }
    const shown = [...document.querySelectorAll("svg text")].map((node) => node.textContent);
    const escaped = /.{0,40}(&lt;|&amp;|&#3\d;|\\[*<$]).{0,40}/;
    const twice = [document.body.innerText, ...shown].join("\n").match(escaped);
    if (twice) found.push("escaped twice: " + twice[0]);
  };
  look();
  for (const chart of document.querySelectorAll(".js-plotly-plot")) {
    (chart._fullData ?? []).slice(0, 6).forEach((trace, curveNumber) => {
      if (trace.visible !== true || !trace.xaxis) return;
      const pointNumber = trace.type === "heatmap" ? [0, 0] : 0;
      window.Plotly.Fx.hover(chart, [{ curveNumber, pointNumber }], trace.xaxis + trace.yaxis);
      look();
    });
  }
  return found.map((html) => html.slice(0, 300));
}"""


@pytest.fixture(scope="module")
def shared_runs(school):
    chance, texts = random.Random(0), []
    labels = [LABELS[row % 4] for row in range(240)]
    for label in labels:
        # A label gives itself away, but not always, so that there are mistakes to show.
        telling = label if chance.random() < 0.8 else chance.choice(LABELS)
        texts.append(" ".join([telling, *chance.choices(PIECES[4:], k=3), f"w{len(texts)}"]))
    dataset = Dataset.from_texts(NAME, texts, labels)
    teacher = Workspace(school.home, school.home)
    runs = [submit(teacher, dataset, NAME, epochs=epochs) for epochs in (8, 1)]
    return [sharing.share_run(school.home, finished(teacher, run.id)) for run in runs]


def test_markup_stays_text_on_every_page_and_tab(school, watched_tab, shared_runs):
    run = shared_runs[0]
    address = {"run": run.id, "dataset": run.info.dataset, "sentence": " ".join(PIECES)}
    views = [("" if name == HOME else name, {}) for name in PAGES]
    views += [("filters", {"filter": 1}), ("words", {"word": NAME})]
    stored = {path: path.read_bytes() for path in run.folder.iterdir()}

    with watched_tab(school) as tab:
        for name, more in views:
            page = tab.follow(name, **address, **more) if tab.page else tab.open(name, **address)
            if name != "lessons":
                assert "<u>ZQ</u>" in page.evaluate(
                    "[document.body.innerText, ...[...document.querySelectorAll('input')]"
                    ".map((box) => box.value)].join()"
                ), name
            pressed, label = set(), ""
            while True:
                assert page.evaluate(FIND_MARKUP) == [], (name, label)
                alerts = page.get_by_test_id("stAlertContentError").all_inner_texts()
                assert alerts == [], (name, label)
                if not (label := press_next(page, pressed)):
                    break
                tab.idle()
    assert paths.is_read_only(run.folder)
    assert {path: path.read_bytes() for path in run.folder.iterdir()} == stored


def press_next(page, pressed):
    """The last switch not yet pressed, so that a view is explored before it is left."""
    switches = page.locator(SWITCHES)
    found = switches.evaluate_all(
        """nodes => nodes.map((node) => [
          node.innerText.replace(/keyboard_arrow_\\w+/, ""),
          node.matches('[aria-selected="true"], [aria-checked="true"], [open] > summary'),
        ])"""
    )
    pressed.update(label for label, is_on in found if is_on)
    for at, (label, _) in reversed(list(enumerate(found))):
        if label not in pressed:
            pressed.add(label)
            switches.nth(at).click()
            return label
    return None
