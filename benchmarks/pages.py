"""How quickly the app answers in Chromium, against a Streamlit app with a single widget.

`python -m benchmarks.pages [typing] [clicks] [training] [launch]`; all four unless named.
"""

import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.stopwatch import Cost, Stopwatch
from tests.browser.driver import serving, wait_until
from tests.browser.fixtures import BROWSERS, finished
from textcnn import paths
from textcnn.config import configure
from textcnn.data import catalogue
from textcnn.runs.run import Run, is_held
from textcnn.workspace.demos import DEMOS
from textcnn.workspace.queue import WORKER_LOCK
from textcnn.workspace.workspace import Workspace, copy_stored

ONE_WIDGET = 'import streamlit as st\nst.text(st.text_input("Sentence", "A", live="40ms"))\n'
IMPORT_TORCH = "from time import perf_counter as now; t = now(); import torch; print(now() - t)"
SENTENCE = "The plot was slow at first, but the acting made it well worth watching"
KEYSTROKES = [SENTENCE[:end] for end in range(45, len(SENTENCE)) if SENTENCE[end - 1] != " "]
STORED_RUNS, CLICKS, REPEATS = 30, 12, 3

# Per page: what is clicked, and the two elements that take turns.
# fmt: off
CLICKED = {
    "playground": ("an example", "[data-click*=example] >> nth=1", "[data-click*=example]"),
    "data": ("a stored data set", ".st-key-data-stored-{other.info.dataset} button",
             ".st-key-data-stored-{run.info.dataset} button"),
    "train": ("a run", ".lab-runs [data-click*={other.id}]", ".lab-runs [data-click*='{run.id}']"),
    "compare": ("test scores", *["label:has-text('Show final test scores') input"] * 2),
    "anatomy": ("a class", "[data-logit='0']", "[data-logit='1']"),
    "filters": ("sorting", "th.filter button", "th.filter button"),
    "words": ("a word", ".lab-examples .lab-chip >> nth=1", ".lab-examples .lab-chip >> nth=2"),
    "explain": ("a tab", "role=tab[name='What if']", "role=tab[name='Methods side by side']"),
    "evaluate": ("a confusion cell", "[title^='positive → negative']",
                 "[title^='negative → positive']"),
    "lessons": ("a lesson", ".st-key-lesson-menu [data-click] >> nth=1",
                ".st-key-lesson-menu [data-click]"),
}
# fmt: on


def row(work: str, cost: Cost | float, against: float) -> None:
    waited, *processor = cost if isinstance(cost, Cost) else (cost,)
    times = [f"{each:.0f}" for each in processor] or ["", ""]
    cells = [work, f"{waited:.0f}", f"{waited / against:.1f}×", *times]
    print(f"| {' | '.join(cells)} |", flush=True)


def import_torch_ms() -> float:
    command = [sys.executable, "-c", IMPORT_TORCH]
    return statistics.median(1000 * float(subprocess.check_output(command)) for _ in range(REPEATS))


def time_typing(watch: Stopwatch, run: Run, name: str, floor: float) -> None:
    watch.open(f"?run={run.id}")
    row(f"Keystroke, {name}", watch.typing(KEYSTROKES), floor)
    long_texts = [f"{SENTENCE}. " * 21 + text for text in KEYSTROKES[:10]]
    row(f"Keystroke in 300 words, {name}", watch.typing(long_texts), floor)


def time_clicks(
    watch: Stopwatch, run: Run, other: Run, name: str, floor: float, *, first: bool
) -> None:
    watch.open(f"?run={run.id}&dataset={run.info.dataset}")
    for page, (clicked, *selectors) in CLICKED.items():
        if page != "playground":
            link = watch.click(f"[data-testid=stSidebarNavLink][href$='/{page}']")
            visit = watch.time([link], quiet=300)
            if first:
                row(f"{page.title()}: first visit, {name}", visit, floor)
        if page == "data":
            watch.page.get_by_role("tab", name="Stored").click()
            watch.page.wait_for_timeout(300)
        if page == "filters":
            watch.page.get_by_text("One by one", exact=True).click()
            watch.page.wait_for_timeout(1000)
        one, two = (watch.click(each.format(run=run, other=other)) for each in selectors)
        cost = watch.time([one, two] * (CLICKS // 2))
        row(f"{page.title()}: {clicked}, {name}", cost, floor)


def time_training(
    watch: Stopwatch, workspace: Workspace, run: Run, floor: float, torch_ms: float
) -> None:
    """From a run's own page, so the chart that counts is the one with the new run's view."""
    drawn = """shown => {
      const view = document.querySelector('[data-key=curves] > div')?.layout?.uirevision;
      return view && !view.includes(shown) && performance.now() - window.clicked;
    }"""
    waits = []
    for _ in range(REPEATS):
        watch.open(f"train?run={run.id}")
        watch.page.locator("[data-key=curves] .main-svg").first.wait_for()
        button = watch.page.get_by_role("button", name="Start training")
        button.evaluate("button => { window.clicked = performance.now(); button.click(); }")
        waits.append(watch.page.wait_for_function(drawn, arg=run.id, polling=20).json_value())
        workspace.delete(workspace.runs()[0])
    row(
        "Train to the first point, MR, against `import torch`",
        statistics.median(waits),
        torch_ms,
    )

    endless = workspace.submit(run.info.dataset, configure(epochs=1000, patience=0, device="cpu"))
    watch.open(f"?run={run.id}")
    wait_until(lambda: endless.events()[0])
    row("Keystroke while a run trains, MR", watch.typing(KEYSTROKES), floor)
    workspace.delete(endless)


def launch_ms(browser, folder: Path, shown: str, **options) -> float:
    wait_until(lambda: not is_held(folder / "home" / WORKER_LOCK))  # the last start's worker
    page = browser.new_page(locale="en-US")
    started = time.perf_counter()
    with serving(folder, **options) as server:
        page.goto(server.url)
        page.wait_for_function("s => document.querySelector(s)", arg=shown, polling=20)
        taken = time.perf_counter() - started
        page.close()
    return 1000 * taken


def time_launch(browser, folder: Path, torch_ms: float) -> None:
    plain, ours = [], []
    for _ in range(REPEATS):
        script = folder / "one_widget.py"
        plain.append(launch_ms(browser, folder, "[data-testid=stText]", script=script))
        ours.append(launch_ms(browser, folder, ".lab-verdict"))
    floor = statistics.median(plain) + torch_ms
    row("One widget: launch, plus `import torch`", floor, floor)
    row("Launch to the first prediction, against that", statistics.median(ours), floor)


def store_copies(workspace: Workspace, run: Run) -> None:
    for number in range(STORED_RUNS - len(workspace.runs())):
        with paths.replacing(workspace.new_run_folder()) as temporary:
            copy_stored(run.folder, temporary)
            Run(temporary).write_info(replace(run.info, name=f"Copy {number}"))


def measure(browser, folder: Path, jobs: list[str]) -> None:
    print("| Work | Wait, ms | Ratio | Server CPU, ms | Browser CPU, ms |")
    print("|---|--:|--:|--:|--:|")
    with serving(folder, script=folder / "one_widget.py") as server:
        watch = Stopwatch(browser, server)
        watch.open()
        rerun = watch.typing(2 * KEYSTROKES)
        watch.page.close()
    row("One widget: a rerun", rerun, floor := rerun.waited)
    torch_ms = import_torch_ms() if {"training", "launch"} & set(jobs) else 0

    with serving(folder) as server:
        workspace, watch = Workspace(server.home, server.home), Stopwatch(browser, server)
        demo, other = (finished(workspace, run_id) for run_id in DEMOS.values())
        reviews = workspace.add_dataset(catalogue.load("mr"))
        mr = finished(workspace, workspace.submit(reviews, configure(epochs=2, device="cpu")).id)
        for name, run in ("demo", demo), ("MR", mr):
            if "typing" in jobs:
                time_typing(watch, run, name, floor)
            if "clicks" in jobs:
                time_clicks(watch, run, other, name, floor, first=True)
        if "training" in jobs:
            time_training(watch, workspace, mr, floor, torch_ms)
        store_copies(workspace, demo)
        if "clicks" in jobs:
            time_clicks(watch, mr, other, f"MR among {STORED_RUNS} runs", floor, first=False)
        peak = watch.peak_megabytes()
        watch.page.close()
    if "launch" in jobs:
        time_launch(browser, folder, torch_ms)
    print(f"\nThe server's peak memory: {peak:.0f} MB. Chromium {browser.version}.")


def main() -> None:
    program = next(filter(None, map(shutil.which, BROWSERS)))
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name, sync_playwright() as tool:
        folder = Path(name)
        shutil.copytree(paths.ROOT / ".streamlit", folder / ".streamlit")
        (folder / "one_widget.py").write_text(ONE_WIDGET, encoding="utf-8")
        jobs = sys.argv[1:] or ["typing", "clicks", "training", "launch"]
        measure(tool.chromium.launch(executable_path=program), folder, jobs)


if __name__ == "__main__":
    main()
