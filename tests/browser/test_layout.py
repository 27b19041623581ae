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


@pytest.fixture(scope="module", params=[2, 77])
def address(request, trained, reviews):
    dataset = reviews if request.param == 2 else many_intents()
    assert len(dataset.classes) == request.param
    runs = [trained(dataset, f"{dataset.name}, seed {seed}", seed=seed) for seed in (21, 22)]
    compared = " ".join(run.id for run in runs)
    return {"run": runs[0].id, "dataset": runs[0].dataset_id, "compared": compared}


@pytest.mark.parametrize("name", PAGES)
def test_every_text_can_be_read(tab, address, name):
    tab.open(name, **address)
    assert not (faults := unreadable(tab)), "\n".join(faults)
