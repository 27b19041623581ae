import csv
import re
import shutil

from tests.browser.driver import wait_until
from tests.planted import SMALL, word_order
from textcnn.config import configure
from textcnn.runs.records import State
from textcnn.workspace.studies import find_study

DATASET = word_order()


def fill(tab, label, value):
    box = tab.page.get_by_label(label, exact=True)
    box.fill(value)
    box.blur()
    tab.idle()


def downloaded(tab, button):
    with tab.page.expect_download() as download:
        tab.page.get_by_role("button", name=button).click()
    return download.value.path().read_text(encoding="utf-8-sig")


def test_two_runs_are_judged_explained_and_handed_in(tab, trained):
    name = "**pairs** <b>$2$</b>"
    blind, seeing = trained(DATASET, "single", widths=1), trained(DATASET, name, widths=2)
    page = tab.open("compare", compared=f"{blind.id} {seeing.id}")
    conclusion, rows = page.locator(".cmp-conclusion"), page.locator(".cmp-results tbody tr")
    tab.expect(conclusion).to_contain_text(f"“{name}” is better than “single”")
    tab.expect(rows.nth(2)).to_contain_text("TF-IDF")
    tab.expect(rows.nth(1)).to_contain_text(f"{seeing.status.dev.accuracy:.1%}")
    assert tab.chart("compare-curves").evaluate("plot => plot.data.length") == 6

    rows.nth(1).click()
    tab.expect(rows.first.locator(".cmp-verdict")).to_have_text("worse")
    tab.idle().get_by_text("Show final test scores").click()
    tab.expect(conclusion).to_contain_text("Final test scores")
    tab.expect(rows.nth(1)).to_contain_text(f"{seeing.status.test.accuracy:.1%}")

    tab.idle().get_by_role("tab", name="Report").click()
    fill(tab, "Your name", "李雷")
    page.get_by_role("textbox", name="Notes").fill("Order <i>matters</i>.")  # and not yet sent
    report = downloaded(tab, "Download the report")
    assert "李雷" in report and "Order &lt;i&gt;matters" in report
    tab.idle()
    table = list(csv.DictReader(downloaded(tab, "Download CSV").splitlines()))
    assert (table[0]["verdict"], table[0]["scored_on"]) == ("worse", "test")

    tab.idle().get_by_text("简体中文").click()
    page.get_by_role("tab", name="报告").click()
    tab.expect(tab.idle().locator("textarea")).to_have_value("Order <i>matters</i>.")
    page.get_by_text("English", exact=True).click()
    tab.idle()

    page.get_by_role("tab", name="Disagreements").click()
    text = page.locator(".cmp-texts tbody td").first
    wanted = text.inner_text()
    text.click()
    tab.expect(page.locator(".st-key-lab-sentence input")).to_have_value(wanted)


def test_a_run_is_ranked_once_its_texts_arrive_and_a_rival_joins(tab, trained, workspace):
    dataset = word_order(400, "late")
    run = trained(dataset, "pairs", widths=2)
    shutil.rmtree(run.dataset_folder)
    page = tab.open("compare", compared=run.id)
    tab.expect(page.locator(".cmp-conclusion")).to_contain_text("are not here")
    workspace.add_dataset(dataset)
    tab.reload()
    tab.expect(page.locator(".cmp-results")).to_contain_text("TF-IDF")

    tab.press("Averaged word vectors")
    rival = page.locator(".cmp-results tbody tr", has_text="Averaged word vectors")
    tab.expect(rival.locator(".cmp-verdict")).to_have_text("worse")
    tab.idle().get_by_role("tab", name="Settings, time and size").click()
    speeds = page.locator(".cmp-costs tbody td:last-child")
    tab.expect(speeds).to_have_text([re.compile(r"^[\d,]+$")] * 3)


def test_runs_on_different_texts_are_not_ranked(tab, demo, chinese_demo):
    page = tab.open("compare", compared=f"{demo.id} {chinese_demo.id}", language="zh", theme="dark")
    tab.expect(page.locator(".cmp-conclusion")).to_contain_text("无法排名")
    tab.expect(page.locator(".cmp-results tbody tr")).to_have_count(2)
    tab.expect(page.locator(".cmp-verdict")).to_have_count(0)


def test_a_study_is_planned_stopped_resumed_after_a_reload_and_deleted(tab, workspace):
    dataset_id = workspace.add_dataset(DATASET)
    page = tab.open("compare", study="new", dataset=dataset_id)
    tab.choose("What to vary", "Settings of my choice")
    values = "Filters per width: values, with commas between"
    fill(tab, values, "4, many")
    tab.expect(page.get_by_role("alert")).to_contain_text('not "many"')
    fill(tab, values, "4, 8")
    fill(tab, "Seeds", "2")
    fill(tab, "Most epochs", "2")
    tab.expect(page.locator(".cmp-cost")).to_contain_text("4runs (settings 2 × seeds 2)")

    # A long run keeps the worker busy, so that the study is surely unfinished when it is stopped.
    endless = configure(**SMALL | {"epochs": 1000, "patience": 0, "batch_size": 1})
    busy = workspace.submit(dataset_id, endless)
    try:
        page.get_by_role("button", name="Start the study").click()
        tab.expect(page.get_by_text("0 of 4 runs have finished. About")).to_be_visible()
        page.get_by_role("button", name="Stop").click()
        tab.expect(page.get_by_role("button", name="Resume")).to_be_visible()
    finally:
        workspace.delete(busy)
    study = find_study(workspace, tab.address["study"])
    assert study.standing().state is State.STOPPED

    tab.reload().get_by_role("button", name="Resume").click()
    tab.expect(page.locator(".cmp-results").get_by_text("2 seeds")).to_have_count(2)
    tab.expect(page.get_by_role("button", name="Stop")).to_have_count(0)
    tab.idle()
    tab.press("Delete")
    tab.press("Delete this study")
    wait_until(lambda: find_study(workspace, study.id) is None)
    assert not [run for run in workspace.runs(of_studies=True) if study.id in run.id]
