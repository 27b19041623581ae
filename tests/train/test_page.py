from dataclasses import replace

from tests.browser.driver import wait_until
from textcnn.config import configure
from textcnn.runs.records import State


def fill(tab, label, value):
    box = tab.page.get_by_label(label, exact=True)
    box.fill(value)
    box.blur()
    tab.idle()


def test_a_run_starts_once_is_watched_through_a_reload_and_stops_with_a_model(
    tab, workspace, reviews, chinese_demo
):
    dataset_id, before = workspace.add_dataset(reviews), set(workspace.runs())
    page = tab.open("train", dataset=dataset_id)
    tab.choose("Preset", "kim2014")
    tab.expect(page.get_by_label("Filter widths", exact=True)).to_have_value("3, 4, 5")
    fill(tab, "Filter widths", "2, two")
    tab.expect(page.get_by_role("alert")).to_contain_text('not "two"')
    tab.expect(page.get_by_role("button", name="Start training")).to_be_disabled()
    fill(tab, "Filter widths", "2, 4")
    page.get_by_label("Filters per width", exact=True).fill("3000")  # and no Enter
    tab.expect(page.get_by_role("alert")).to_contain_text("Filters per width must be a number")
    tab.expect(page.get_by_role("button", name="Start training")).to_be_disabled()
    fill(tab, "Filters per width", "100")
    page.get_by_text("More settings").click()
    page.get_by_text("Run", exact=True).click()
    fill(tab, "Most epochs", "1000")
    tab.reload()
    page.get_by_role("button", name="Start training").dblclick(delay=60)

    tab.expect(page.get_by_text("of 1000 · about")).to_be_visible()
    [run] = set(workspace.runs()) - before
    assert run.info.config == configure("kim2014", widths=(2, 4), epochs=1000)
    waiting = workspace.submit(dataset_id, configure(seed=1), "Next in line")
    page.reload()
    curves = tab.chart("curves").element_handle()
    drawn = curves.evaluate("plot => plot.calcdata[0].length")
    page.wait_for_function(f"plot => plot.calcdata[0].length > {drawn}", arg=curves)

    page.locator(".lab-runs").get_by_text("Next in line").click()
    tab.expect(page.get_by_text("number 1 in the queue")).to_be_visible()
    page.get_by_role("button", name="Stop").click()
    tab.expect(page.get_by_role("button", name="Start again")).to_be_visible()
    assert not waiting.has_model

    page.locator(".lab-runs tbody tr").nth(1).click()
    tab.expect(page.get_by_text("of 1000 · about")).to_be_visible()
    page.get_by_role("button", name="Stop").click()
    scores = page.locator(".scores tbody td")
    tab.expect(scores).to_have_count(10)
    status = run.status
    assert status.state is State.STOPPED
    assert scores.all_inner_texts()[4:9] == [
        f"{status.filters_needed:g}",
        f"{status.test.accuracy:.1%}", "50.0%", f"{status.test.macro_f1:.1%}", "33.3%"
    ]  # fmt: skip
    tab.press("Try it")
    tab.expect(page.locator(".lab-verdict")).to_be_visible()
    assert tab.address["run"] == run.id


def test_an_interrupted_run_is_renamed_started_again_and_deleted(tab, workspace, trained, reviews):
    run, name = trained(reviews, seed=7), "**我的** <b>$1$</b>"
    run.write_status(replace(run.status, state=State.RUNNING))
    page = tab.open("train", run=run.id, language="zh", theme="dark")
    tab.expect(page.locator(".lab-runs .selected")).to_contain_text("已中断")

    tab.press("重命名")
    page.get_by_label("新名称").fill(name)
    tab.press("保存")
    tab.expect(page.locator(".lab-run-name")).to_have_text(name)

    tab.press("重新训练")
    tab.expect(page.locator(".lab-runs .selected")).to_contain_text(f"{name} (2)已完成")
    again = workspace.run(tab.address["run"])
    assert again.info.config == run.info.config

    tab.idle()
    tab.press("删除")
    tab.press("删除这条训练记录")
    wait_until(lambda: workspace.run(again.id) is None)
    tab.expect(page.locator(".lab-run-name")).to_have_text(name)


def test_an_edited_run_is_not_offered_to_start_again(tab, trained, reviews, demo):
    run = trained(reviews, seed=8)
    run.write_status(replace(run.status, state=State.STOPPED))
    run.write_info(replace(run.info, parent=demo.id))
    page = tab.open("train", run=run.id)
    tab.expect(page.get_by_role("button", name="Try it")).to_be_visible()
    tab.expect(page.get_by_role("button", name="Start again")).to_have_count(0)


def test_a_run_that_blows_up_says_why(tab, workspace, reviews):
    wild = configure("sgd", learning_rate=1000, l2=0, dim=16, filters=8)
    run = workspace.submit(workspace.add_dataset(reviews), wild)
    page = tab.open("train", run=run.id)
    tab.expect(page.get_by_role("alert")).to_contain_text("Lower the learning rate")


def test_the_form_steers_to_given_vectors_and_takes_a_dictionary(tab, workspace, reviews):
    page = tab.open("train", dataset=workspace.add_dataset(reviews))
    tab.press("Use pretrained vectors")
    tab.choose("Word vectors", "word2vec on these texts")
    page.get_by_text("More settings").click()
    fill(tab, "Name of the run", "With a dictionary")
    page.get_by_text("Text", exact=True).click()
    fill(tab, "User dictionary", "C++\n\n 云计算，深度学习 \n")
    page.get_by_text("Text", exact=True).click()  # a closed section keeps its values
    tab.expect(page.get_by_role("textbox", name="User dictionary")).to_have_count(0)
    tab.idle()
    page.get_by_role("button", name="Start training").click()
    tab.expect(page.locator(".lab-run-name")).to_have_text("With a dictionary")
    run = workspace.run(tab.address["run"])
    workspace.stop(run)
    assert run.info.config == configure(vectors="corpus", dictionary=("C++", "云计算", "深度学习"))
