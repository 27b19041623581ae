"""A reload and Back keep the user's place, and the model and sentence stay the user's own."""

import re

import pytest

from tests.browser.driver import PATIENCE_SECONDS, wait_until

pytest.importorskip("streamlit")
from textcnn.ui.navigation import PAGES

SENTENCE = "the plot is dull but the acting is great"

# All that shows as chosen or typed.
CHOSEN = """main => [
  ...main.querySelectorAll(`input[type=text], input[type=search], input[role=combobox], .selected,
    [aria-selected=true], [aria-checked=true], [aria-pressed=true], [aria-current], :checked`),
].map((each) => each.ariaLabel + " " + (each.value || each.textContent))"""


def nth_tab(number):
    return lambda main: main.get_by_role("tab").nth(number).click()


def first_view_switch(number):
    return lambda main: (
        main.get_by_test_id("stButtonGroup").first.locator("button").nth(number).click()
    )


def pick(number, option):
    def choose(main):
        main.get_by_role("combobox").nth(number).click()
        main.page.get_by_role("option").nth(option).click()

    return choose


def fill(label, text):
    return lambda main: main.get_by_label(label, exact=True).fill(text)


def under_the_picture(main):
    """The picture has choices too, and its scripts may arrive after the page is idle."""
    main.locator("select").first.wait_for()
    nth_tab(2)(main)


CHOICES = {
    "playground": [lambda main: main.locator(".lab-bar:not(.selected)").first.click()],
    "data": [nth_tab(1)],
    "train": [pick(1, 2), fill("Filters per width", "7")],
    "compare": [nth_tab(1)],
    "anatomy": [under_the_picture],
    "filters": [first_view_switch(1)],
    "words": [first_view_switch(1)],
    "explain": [pick(1, 1), nth_tab(2)],
    "evaluate": [nth_tab(1)],
    "lessons": [lambda main: main.locator("[data-click]").nth(2).click()],
}


@pytest.mark.parametrize("name", PAGES)
def test_reload_and_back_keep_the_place(tab, demo, name):
    page = tab.open(name, run=demo.id, sentence=SENTENCE, compared=demo.id)
    main = page.get_by_test_id("stMain")
    for choose in CHOICES[name]:
        before = tab.address
        choose(main)
        wait_until(lambda before=before: tab.address != before, PATIENCE_SECONDS)
        tab.idle()
    chosen, address = main.evaluate(CHOSEN), tab.address
    assert chosen

    def is_kept():
        return main.evaluate(CHOSEN) == chosen and tab.address == address

    tab.reload()
    wait_until(is_kept, PATIENCE_SECONDS)
    tab.go_to("Lessons" if name == "data" else "Data")
    tab.back()
    wait_until(is_kept, PATIENCE_SECONDS)


def test_back_leads_from_a_filter_to_the_table_and_through_the_lessons(tab, demo):
    page = tab.open("lessons", run=demo.id)
    seen = [tab.address["lesson"]]
    for number in (1, 2):
        page.locator(".st-key-lesson-menu [data-click]").nth(number).click()
        wait_until(lambda: tab.address["lesson"] not in seen, PATIENCE_SECONDS)
        seen.append(tab.address["lesson"])
    tab.go_to("Filters").get_by_text("One by one", exact=True).click()
    table = tab.idle().locator(".lab-filter-table").first  # the families have such rows too
    table.locator("tr[data-click*='\"filter\"']").first.click()
    tab.expect(table).to_be_hidden()
    tab.expect(tab.back().locator(".lab-title h1")).to_have_text("Filters")
    tab.expect(table).to_be_visible()
    assert tab.address["view"] == "table"
    tab.back()
    for lesson in reversed(seen):
        tab.back()
        assert tab.address["lesson"] == lesson
        tab.expect(page.locator(".st-key-lesson-menu [aria-current], .selected")).to_have_count(1)


def test_a_presenter_gets_their_own_model_and_sentence_back(tab, demo):
    page = tab.open("anatomy", run=demo.id, presenter=1)
    box, model = (
        page.locator(".st-key-lab-sentence input"),
        page.get_by_role("combobox", name="Model"),
    )
    tab.type_sentence(SENTENCE)
    tab.press("Tiny English model")
    tab.expect(box).not_to_have_value(SENTENCE)
    tab.expect(model).to_have_value(re.compile("Tiny"))
    tab.expect(page.locator(".lab-recent")).to_contain_text(SENTENCE)

    tab.press(f"Back to {demo.info.name}")
    tab.expect(box).to_have_value(SENTENCE)
    tab.expect(model).to_have_value(demo.info.name)
    tab.press("Tiny English model")
    tab.press(SENTENCE)
    tab.expect(box).to_have_value(SENTENCE)
    tab.choose("Model", demo.info.name)
    assert (tab.address["run"], tab.address["sentence"]) == (demo.id, SENTENCE)


def test_the_demo_follows_the_language_until_the_user_types(tab, demo, chinese_demo):
    page = tab.open()
    page.get_by_text("简体中文").click()
    tab.expect(page.get_by_role("combobox", name="模型")).to_have_value(chinese_demo.info.name)
    tab.idle()
    tab.type_sentence("很好吃")
    page.get_by_text("English", exact=True).click()
    tab.expect(page.get_by_role("combobox", name="Model")).to_have_value(chinese_demo.info.name)
