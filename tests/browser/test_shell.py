"""The shared pieces, on the small pages in gallery/."""

import shutil
from pathlib import Path

import pytest

from tests.browser.driver import serving
from textcnn import paths

MARKUP = (
    "# **a** <b>b</b> $c$ ![d](/d.png) :red[e] :smile: :material/home: www.example.com "
    "https://example.com me@example.com -> -- <= `f` &amp; %{x} \\ ~~g~~ _h_"
)


@pytest.fixture(scope="module")
def gallery(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("gallery")
    shutil.copytree(paths.ROOT / ".streamlit", folder / ".streamlit")
    script = Path(__file__).parent / "gallery" / "gallery_app.py"
    with serving(folder, script=script, PYTHONPATH=str(paths.ROOT)) as server:
        yield server


@pytest.fixture
def tab(watched_tab, gallery):
    with watched_tab(gallery) as opened:
        yield opened


def test_text_stays_text_and_follows_the_user_between_pages(tab):
    page = tab.open(sentence=MARKUP, filter="not a number")
    shown = page.locator(".st-key-inert p").all_inner_texts()
    assert [text.replace("\u2060", "") for text in shown] == [MARKUP, MARKUP]
    assert page.locator(".st-key-inert p *").count() == 0
    assert page.evaluate("typeof Plotly") == "undefined"

    tab.press("Open filter 7")
    tab.expect(tab.chart("cells").locator(".gtitle")).to_have_text(MARKUP)
    tab.reload()
    tab.expect(page.get_by_text("filter 7, clicked")).to_be_visible()
    tab.go_to("Playground")
    assert tab.address == {"sentence": MARKUP, "filter": "7"}
    page.go_back()
    tab.expect(page.get_by_text("filter 7, clicked")).to_be_visible()


def test_fragments_callbacks_and_errors_speak_the_users_language(tab):
    page = tab.open(language="zh")
    tab.press("Count")
    tab.expect(page.get_by_text("fragment: 语言, callback: 语言")).to_be_visible()
    for place in "a fragment", "the page":
        tab.press(f"Refuse in {place}")
        tab.expect(page.get_by_role("alert")).to_contain_text("卷积核 *8*")
    tab.reload()
    page.get_by_role("button", name="Refuse in a callback").click()
    tab.expect(page.get_by_role("alert")).to_contain_text("卷积核 *8*")
    tab.expect(page.get_by_role("button", name="Count")).to_be_visible()  # the page is still there

    page.get_by_text("English").click()
    tab.expect(page.locator(".lab-title h1")).to_have_text("Playground")
    tab.expect(tab.reload().locator(".lab-title h1")).to_have_text("Playground")
    tab.expect(tab.follow().locator(".lab-title h1")).to_have_text("Playground")  # a new visit


def test_choices_outlast_a_reload_and_other_pages_and_back_undoes_only_steps(tab):
    page = tab.open(sentence="mine")
    tab.press("Open filter 7")
    page.get_by_role("tab", name="Second").click()
    tab.expect(page.get_by_text("two []")).to_be_visible()
    page.get_by_test_id("stButtonGroup").get_by_text("2", exact=True).click()
    tab.expect(page.get_by_text("two [2]")).to_be_visible()
    page.get_by_label("Note").fill("a & b")
    page.keyboard.press("Enter")
    tab.idle()

    tab.reload()
    tab.go_to("Playground")
    assert tab.address == {"sentence": "mine", "filter": "7"}
    tab.go_to("Filters")
    tab.expect(page.get_by_text("two [2]")).to_be_visible()
    tab.expect(page.get_by_label("Note")).to_have_value("a & b")

    for _ in range(2):
        tab.back()
    tab.expect(page.get_by_text("two [2]")).to_be_visible()
    tab.expect(tab.back().get_by_text("one []")).to_be_visible()
    tab.expect(page.get_by_label("Note")).to_have_value("")
    tab.expect(tab.back().locator(".lab-title h1")).to_have_text("Playground")
    assert tab.address == {"sentence": "mine"}

    tab.follow("filters", tab="third", picked='["x"]')
    tab.expect(page.get_by_text("one []")).to_be_visible()


def test_the_dark_theme_outlasts_a_reload_on_another_page(tab):
    page = tab.open()
    page.get_by_test_id("stMainMenu").click()
    page.get_by_role("menuitemradio", name="Dark").click()
    page.keyboard.press("Escape")
    tab.go_to("Filters")
    tab.expect(tab.reload().locator(".stApp")).to_have_css("background-color", "rgb(18, 21, 30)")


def test_presenter_mode_is_large_survives_a_reload_and_has_a_way_out(tab):
    page = tab.open()
    text, sidebar = page.locator(".st-key-inert p").first, page.get_by_test_id("stSidebar")
    usual = text.bounding_box()["height"]
    tab.press("Presenter mode")
    tab.reload()
    tab.expect(sidebar).to_be_hidden()
    assert text.bounding_box()["height"] > 1.25 * usual
    tab.press("Leave presenter mode")
    tab.expect(sidebar).to_be_visible()
    assert tab.address == {}


def test_a_chart_reports_clicks_keeps_its_zoom_follows_the_theme_and_downloads(tab):
    page = tab.open("filters", theme="dark")
    cells = tab.chart("cells").locator(".nsewdrag")
    box = cells.bounding_box()
    cells.click(position={"x": 0.85 * box["width"], "y": 0.25 * box["height"]}, force=True)
    tab.expect(page.get_by_text("clicked f")).to_be_visible()

    line = tab.chart("line")
    box = line.locator(".nsewdrag").bounding_box()
    page.mouse.move(box["x"] + 200, box["y"] + 20)
    page.mouse.down()
    page.mouse.move(box["x"] + 400, box["y"] + 100, steps=3)
    page.mouse.up()
    page.wait_for_function("plot => !plot.layout.xaxis.autorange", arg=line.element_handle())
    zoomed = line.evaluate("plot => plot.layout.xaxis.range")
    tab.press("Grow")
    page.wait_for_function("plot => plot.calcdata[0].length == 20", arg=line.element_handle())
    assert line.evaluate("plot => plot.layout.xaxis.range") == zoomed
    line.get_by_role("button", name="Reset the zoom").click()
    page.wait_for_function("plot => plot.layout.xaxis.range[1] >= 19", arg=line.element_handle())

    assert line.evaluate("plot => plot._fullLayout.paper_bgcolor") == "#12151E"
    with page.expect_download() as download:
        line.get_by_role("button", name="Download as a picture").click()
    assert download.value.path().read_bytes().startswith(b"\x89PNG")
