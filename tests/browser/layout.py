"""Finds text that cannot be read, in windows from a projector's to a phone's."""

import random
from itertools import product
from pathlib import Path

from textcnn.data.dataset import Dataset

WIDTHS = (1280, 820, 390)
FIND_FAULTS = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
_SHOWN = 6  # of the faults at one width


def unreadable(tab, widths=WIDTHS):
    """What is wrong with the open page at each width. The window is left as it was."""
    page, faults = tab.page, []
    before = page.viewport_size
    for width in widths:
        page.set_viewport_size(before | {"width": width})
        # Charts and the sidebar take a moment to fit, so a fault must show on a last look too.
        for pause in (0, 300, 1000):
            page.wait_for_timeout(pause)
            if not (found := tab.idle().get_by_test_id("stMain").evaluate(FIND_FAULTS)):
                break
        faults += [f"{width} px, {fault}" for fault in found[:_SHOWN]]
    page.set_viewport_size(before)
    tab.idle()
    return faults


def many_intents():
    """77 classes with long names, many of which begin alike, as a bank's help desk has."""
    things = [
        "card_payment",
        "cash_withdrawal",
        "transfer",
        "top_up",
        "direct_debit",
        "refund",
        "exchange",
    ]
    troubles = [
        "not_recognised",
        "not_showing_up_in_balance",
        "fee_charged",
        "wrong_exchange_rate",
        "pending",
        "declined",
        "reverted",
        "charged_twice",
        "limit_reached",
        "failed",
        "cancelled",
    ]
    chance, texts, labels = random.Random(0), [], []
    for (thing, trouble), _copy in product(product(things, troubles), range(14)):
        opening = chance.choice(["why is my", "please help, my", "I see that the", "hello, a"])
        # Some texts leave out what tells their class, so that there are mistakes to list.
        told = f"{thing} {trouble}" if chance.random() < 0.8 else thing
        texts.append(f"{opening} {told.replace('_', ' ')} since day {len(texts)}")
        labels.append(f"{thing}_{trouble}")
    return Dataset.from_texts("help desk", texts, labels)
