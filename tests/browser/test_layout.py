"""No page has overlapping or clipped text, in a wide or a narrow window."""

import pytest

from tests.browser.layout import FIND_FAULTS, many_intents, unreadable

pytest.importorskip("streamlit")
from textcnn.ui.navigation import PAGES

LINE = "white-space:nowrap;overflow:hidden"
LONG = "card_payment_not_showing_up_in_the_balance"
SHORTENED = f'<p style="width:10em;{LINE};text-overflow:ellipsis">{LONG}%s</p>'
FAULTY = {
    "overlap": '<p>one line</p><p style="margin-top:-34px">another</p>',
    "cut off": f'<p style="width:2em;{LINE};text-overflow:ellipsis">better</p>',
    "cut to look alike": SHORTENED % "_yet" + SHORTENED % "_now",
    "squeezed": '<p style="width:1px;overflow-wrap:anywhere">word</p>',
    "run together": "<b>12</b><b>3</b>",
}
SOUND = SHORTENED % "" + f'<p style="width:3em;overflow:auto">{LONG}</p><b>12</b> <b>3</b>'


def test_the_check_finds_each_kind_of_fault_and_nothing_else(browser):
    with browser.new_page() as page:

        def kinds(html):
            page.set_content(f'<main data-testid="page" style="overflow:auto">{html}</main>')
            return [fault.split(":")[0] for fault in page.locator("main").evaluate(FIND_FAULTS)]

        assert [kinds(html) for html in FAULTY.values()] == [[kind] for kind in FAULTY]
        assert kinds('<p style="margin-left:99%">past the edge</p>')[0] == "cut off"
        assert kinds(SOUND) == []


@pytest.mark.parametrize("classes", [2, 77])
def test_every_text_on_every_page_can_be_read(tab, trained, reviews, classes):
    dataset = reviews if classes == 2 else many_intents()
    assert len(dataset.classes) == classes
    runs = [trained(dataset, f"{dataset.name}, seed {seed}", seed=seed) for seed in (21, 22)]
    compared = " ".join(run.id for run in runs)
    tab.open(run=runs[0].id, dataset=runs[0].dataset_id, compared=compared)

    faults = []
    for entry in PAGES.values():
        tabs = tab.go_to(entry.title).get_by_role("tab")
        faults += [f"{entry.title}, {fault}" for fault in unreadable(tab)]
        for each in tabs.all()[1:] if classes == 77 else ():  # the harder case
            each.click()
            faults += [f"{entry.title}, {each.inner_text()}, {fault}" for fault in unreadable(tab)]
    assert not faults, "\n".join(faults)
