import re

import numpy as np

from textcnn.classifier import Classifier
from textcnn.workspace.lessons.experiment import Experiment, Result
from textcnn.workspace.lessons.files import lesson_paths, read_lesson


def run_lesson(tab, workspace, name, language="en", guesses=()):
    page = tab.open("lessons", lesson=name, language=language)
    for at, guess in enumerate(guesses):
        page.locator(f'[class*="st-key-lesson-guess-{name}-{at}-"]').get_by_text(guess).click()
        tab.idle()
    page.locator(".st-key-lab-lesson-start button").click()
    tab.expect(page.locator(".lab-findings")).to_be_visible()
    tab.chart("lesson-picture")
    lesson = read_lesson(lesson_paths(workspace.home)[name], language)
    return tab.idle(), Result(lesson, Experiment(lesson).find(workspace))


def test_guesses_and_notes_outlast_a_reload_and_are_handed_in(tab, workspace):
    page, result = run_lesson(tab, workspace, "2-convolution", guesses=["True", "True", "False"])
    page.get_by_role("textbox", name="Notes").fill("Shared <b>weights</b>")  # and not yet sent
    with page.expect_download() as download:
        page.get_by_role("button", name="Download my lessons").click()
    handed_in = download.value.path().read_text(encoding="utf-8")
    assert "Right guesses: 2 of 3." in handed_in and "Shared &lt;b&gt;weights" in handed_in

    tab.reload()
    parted = result.values("model", "parted").mean()
    tab.expect(page.locator(".finding.true").last).to_contain_text(f"{parted:.1%} (pair pulled")
    tab.expect(page.locator(".finding.false").first).to_contain_text("✕ You said: True")
    tab.expect(page.get_by_role("textbox", name="Notes")).to_have_value("Shared <b>weights</b>")

    tab.expect(page.locator(".lab-calculator output")).to_have_text("6")
    for label, value, windows in (("P: padding", "1", "8"), ("S: stride", "3", "3")):
        page.get_by_label(label).fill(value)
        tab.expect(page.locator(".lab-calculator output")).to_have_text(windows)

    tab.press("Step a filter along")
    tab.expect(page.locator(".lab-title h1")).to_have_text("Anatomy")
    assert tab.address["run"] == result.subjects["model"][0].run.id


def test_only_winning_windows_show_a_gradient(tab, workspace):
    page, result = run_lesson(tab, workspace, "3-pooling", "zh")
    sentence = page.get_by_role("textbox", name="句子").input_value()
    trace = Classifier(result.subjects["model"][0].run).trace(sentence)
    rows = page.locator(".lab-maps tbody tr")
    tab.expect(rows).to_have_count(8)
    cells = rows.evaluate_all("rows => rows.map(r => [...r.cells].slice(1).map(c => c.innerText))")
    live = np.flatnonzero(trace.pooled).tolist()
    assert len(live) < 8  # the class is asked to find a filter that is shut
    assert np.argwhere(np.array(cells) != "0").tolist() == [[f, trace.winners[f]] for f in live]

    rows.nth(live[-1]).click()
    wanted = cells[live[-1]][trace.winners[live[-1]]]
    tab.expect(page.locator(".lab-path h3").nth(2)).to_have_text(f"卷积核 {live[-1]}")
    tab.expect(page.locator(".lab-path output").last).to_have_text(wanted)


def test_switching_the_cheats_off_changes_the_score_in_the_trap(tab, workspace):
    page, result = run_lesson(tab, workspace, "7-shortcut")
    before, after = (result.values("model", name)[0] for name in ("trap", "mended_trap"))
    trap = page.locator(".lesson-effects tbody tr").last.locator("td")
    tab.expect(trap).to_have_text([f"{before:.1%}"] * 2)
    page.locator(".lesson-suspects [data-click]").first.click()
    tab.expect(page.locator(".lesson-effects thead")).to_contain_text("1 off")
    tab.press("Show me")
    tab.expect(trap).to_have_text([f"{before:.1%}", f"{after:.1%}"])

    tab.reload()
    tab.expect(trap).to_have_text([f"{before:.1%}", f"{after:.1%}"])

    tab.press("Guess again")
    tab.expect(page.locator(".lab-findings")).to_have_count(0)
    tab.press("Show the result")
    tab.press("Forget the result")
    assert Experiment(result.lesson).find(workspace) == result.study
    tab.press("Delete them")
    tab.expect(page.get_by_role("button", name="Run the experiment")).to_be_visible()
    assert Experiment(result.lesson).find(workspace) is None


def test_a_broken_lesson_says_why_and_spares_the_others(tab, workspace):
    path = workspace.home / "lessons" / "9-broken.toml"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text('title = "Unfinished"', encoding="utf-8")
    page = tab.open("lessons", lesson="9-broken")
    tab.expect(page.get_by_role("alert")).to_contain_text(re.compile("9-broken.toml.*variants"))
    tab.press("Overfitting")
    tab.expect(page.locator(".lab-lesson h2")).to_contain_text("by heart")
    assert tab.address["lesson"] == "4-overfitting"
    tab.back()
    tab.expect(page.get_by_role("alert")).to_contain_text("9-broken.toml")
    path.unlink()
