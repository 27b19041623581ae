import csv
import io
import shutil
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest
from safetensors.numpy import save_file

from tests.planted import SMALL, word_order
from textcnn.analysis import comparison as analysis
from textcnn.analysis.comparison import Contender, compare
from textcnn.charts.compare import verdict as charts
from textcnn.charts.compare.details import published_table, settings_table
from textcnn.charts.compare.report import report, results_sheet
from textcnn.classifier import train_dataset
from textcnn.data.dataset import Split
from textcnn.data.export import to_csv
from textcnn.runs.run import DECISIONS, Run

HOSTILE = '=1+1<script>alert("x")</script><img src=x>'
DATASET = word_order(labels=("<b>one</b>", "two"))


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    def train(name, dataset=DATASET, **settings):
        run = train_dataset(dataset, tmp_path_factory.mktemp("run"), "default", SMALL | settings)
        run.write_info(replace(run.info, name=name))
        return Contender.of_run(run)

    return train


@pytest.fixture(scope="module")
def pair(trained):
    return [trained("blind", widths=1), trained(HOSTILE, widths=2)]


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(dict(attributes))

    def handle_data(self, data):
        self.text += data


def test_the_conclusion_is_the_same_from_either_side(pair):
    assert "is better than “blind”" in charts.conclusion(compare(pair))
    assert charts.conclusion(compare(pair, reference=1)) == charts.conclusion(compare(pair))
    assert charts.conclusion(compare([pair[0], pair[0]])).startswith("No clear difference")


def test_test_scores_appear_only_on_request_and_are_marked_final(pair):
    for split, comparison in (("dev", compare(pair)), ("test", compare(pair, test=True))):
        stored = [getattr(each.statuses[0], split).accuracy for each in pair]
        assert results_sheet(comparison)["accuracy"][:2] == pytest.approx(stored, abs=1e-5)
        assert ("Final test scores" in report(comparison, "")) is (split == "test")


def test_runs_are_ranked_exactly_when_they_were_scored_on_the_same_texts(pair, trained):
    kept = np.flatnonzero((DATASET.split != Split.TRAIN) | (np.arange(600) < 300))
    assert compare([pair[0], trained("less", DATASET.take(kept), epochs=1)]).rows is not None

    swapped = np.choose(DATASET.split, [Split.TRAIN, Split.TEST, Split.DEV]).astype(np.int8)
    refused = compare([pair[0], trained("other", replace(DATASET, split=swapped), epochs=1)])
    assert [each.difference for each in refused.results] == [None, None]
    assert "different texts, so they cannot be ranked" in report(refused, "")


def test_a_run_without_its_texts_is_shown_but_not_ranked(pair, tmp_path):
    bare = shutil.copytree(pair[0].runs[0][0].folder, tmp_path / "run", ignore=lambda *_: ["data"])
    comparison = compare([pair[0], Contender.of_run(Run(bare))])
    assert comparison.results[0].scores["accuracy"] == pytest.approx(
        comparison.results[1].scores["accuracy"]
    )
    assert "are not here" in report(comparison, "")


def test_the_disagreements_account_for_the_whole_difference(pair):
    comparison = compare(pair)
    found = analysis.disagreements(*comparison.results[:2], comparison.rows)
    gained = len(found.second_right) - len(found.first_right)
    assert gained == round(60 * comparison.results[1].difference.value) > 0


def test_only_settings_that_differ_are_listed(pair):
    text = Page(settings_table(pair)).text
    assert "Filter widths12" in text
    assert "Dropout" not in text


def test_published_figures_are_for_the_catalogues_set_alone(trained):
    def table(labels):
        return published_table(compare([trained("run", word_order(100, "mr", labels), epochs=1)]))

    assert "Kim 201476.1%81.0%81.5%81.1%" in Page(table(("negative", "positive"))).text
    assert table(("ham", "spam")) is None


def test_the_report_needs_nothing_else_and_keeps_text_as_text(pair):
    html = report(compare(pair), HOSTILE, author=f"李 {HOSTILE}", notes=f"first\n{HOSTILE}")
    page = Page(html)
    assert not page.tags & {"script", "img", "link", "iframe"}
    assert not page.attributes & {"src", "href"}
    assert "url(" not in html and "@import" not in html
    assert {"svg", "polyline"} <= page.tags
    assert all(text in page.text for text in (f"李 {HOSTILE}", f"first\n{HOSTILE}", "<b>one</b>"))


def test_the_csv_holds_no_formula(pair):
    rows = list(
        csv.DictReader(io.StringIO(to_csv(results_sheet(compare(pair))).decode("utf-8-sig")))
    )
    assert (rows[1]["name"], rows[1]["verdict"], rows[1]["widths"]) == (
        f"'{HOSTILE}",
        "better",
        "2",
    )


@pytest.mark.parametrize(("rare", "verdict"), [(4, "no clear difference"), (6, "better")])
def test_a_handful_of_texts_of_a_rare_class_cannot_decide_macro_f1(trained, rare, verdict):
    targets = np.zeros(600, int)
    targets[[*DATASET.rows(Split.TRAIN)[:50], *DATASET.rows(Split.DEV)[:rare]]] = 1
    dataset, truth = replace(DATASET, targets=targets), targets[DATASET.rows(Split.DEV)]
    sides = [trained(name, dataset, epochs=1) for name in ("misses all", "finds all")]
    for side, said in zip(sides, (0 * truth, truth), strict=True):
        save_file({"dev": said}, side.runs[0][0].folder / DECISIONS)
    assert compare(sides, measure="macro_f1").results[1].difference.verdict == verdict
