from xml.etree import ElementTree

import numpy as np

from textcnn.analysis.evaluation import Scored
from textcnn.charts.evaluate import confusion
from textcnn.charts.evaluate.scores import text_list


def scored(classes, targets, decisions):
    chances = np.full((len(targets), len(classes)), 1 / len(classes))
    texts = ["<img src=x> **b**"] * len(targets)
    return Scored(texts, classes, np.array(targets), np.array(decisions), chances)


def grid(html):
    """The counts as a reader sees them."""
    return [
        [int(cell.text or 0) for cell in row.iter("td") for _ in range(int(cell.get("colspan", 1)))]
        for row in ElementTree.fromstring(html).find(".//tbody")
    ]


def test_each_count_stands_under_its_class():
    found = scored(("1", "2", "10", "<b>"), [0, 0, 1, 2, 2, 2], [0, 2, 1, 3, 3, 0])
    whole = confusion.matrix(found, range(4))
    assert grid(whole) == [[1, 0, 1, 0], [0, 1, 0, 0], [1, 0, 0, 2], [0, 0, 0, 0]]
    assert grid(confusion.matrix(found, [2, 0])) == [[0, 1, 2], [1, 1, 0]]
    headings = ElementTree.fromstring(whole).findall(".//thead//th")
    assert ["".join(each.itertext()) for each in headings] == ["1", "2", "10", "<b>"]
    assert "<img" not in text_list(found, [0])


def test_several_labels_are_found_missed_or_wrongly_given():
    targets, decisions = np.array([[[1, 0], [1, 0], [1, 1]], [[1, 1], [0, 1], [1, 0]]], bool)
    assert grid(confusion.label_outcomes(scored(("a", "b"), targets, decisions))) == [
        [2, 1, 0],
        [0, 1, 2],
    ]


def test_a_thousand_classes_make_no_million_cells():
    found = scored(tuple(map(str, range(1000))), range(1000), range(1000))
    assert confusion.matrix(found, range(1000)).count("<td") < 3001


def test_long_names_are_never_cut_and_their_columns_are_numbered():
    names = tuple(f"card_payment_{middle}_exchange_rate" for middle in ("wrong", "right", "no"))
    table = ElementTree.fromstring(confusion.matrix(scored(names, [0, 1], [2, 1]), [2, 0, 1]))
    columns, rows = (["".join(each.itertext()) for each in part.iter("th")] for part in table[0])
    assert (columns, rows) == (["1", "2", "3"], [f"{names[2]}1", f"{names[0]}2", f"{names[1]}3"])
