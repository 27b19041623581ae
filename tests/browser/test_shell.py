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
    page.get_by_role("button", name="Refuse in a callback").click()
    tab.expect(page.locator(".lab-title")).to_be_hidden()
    tab.expect(page.get_by_role("alert")).to_contain_text("卷积核 *8*")
    tab.press("返回页面")

    page.get_by_text("English").click()
    tab.expect(page.locator(".lab-title h1")).to_have_text("Playground")
    tab.expect(tab.reload().locator(".lab-title h1")).to_have_text("Playground")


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
