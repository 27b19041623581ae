"""Label these next, from the keyboard."""

from tests.analysis.test_label_next import with_unlabelled
from textcnn.workspace.corrections import fixing

SPARE = ["a good but bad film", "the soup was so so", "quite a day", "really rather odd"]


def test_one_key_labels_skips_or_undoes_a_text(tab, workspace, trained, reviews):
    run = trained(with_unlabelled(reviews, SPARE))
    page = tab.open("evaluate", run=run.id)
    page.get_by_role("tab", name="Fix and retrain").click()
    current, count = page.locator("li.current .lab-words"), page.locator(".lab-pager")

    def press(key, labelled):
        text = current.inner_text()
        tab.idle().keyboard.press(key)
        tab.expect(current).not_to_have_text(text)
        tab.expect(count).to_have_text(f"{labelled} labelled, {len(SPARE) - labelled} to go")
        return text

    first, _skipped, second = press("2", 1), press("s", 1), press("1", 2)
    press("1", 3)
    press("u", 2)
    added = fixing.stored_corrections(workspace, run.dataset()).added
    assert {text: list(classes) for text, classes in added.items()} == {first: [1], second: [0]}
