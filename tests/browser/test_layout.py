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


@pytest.fixture(scope="module", params=[False, True], ids=["2 classes", "77 classes"])
def many(request):
    return request.param


@pytest.fixture(scope="module")
def address(many, trained, reviews):
    dataset = many_intents() if many else reviews
    assert len(dataset.classes) == (77 if many else 2)
    runs = [trained(dataset, f"{dataset.name}, seed {seed}", seed=seed) for seed in (21, 22)]
    compared = " ".join(run.id for run in runs)
    return {"run": runs[0].id, "dataset": runs[0].dataset_id, "compared": compared}


@pytest.mark.parametrize("name", PAGES)
def test_every_text_can_be_read(tab, address, many, name):
    """With many classes, the harder case, on each of the page's tabs too."""
    tabs = tab.open(name, **address).get_by_role("tab")
    faults = unreadable(tab)
    for each in tabs.all()[1:] if many else ():
        each.click()
        faults += [f"{each.inner_text()}, {fault}" for fault in unreadable(tab)]
    assert not faults, "\n".join(faults)
