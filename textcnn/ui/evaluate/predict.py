"""The tab that answers every row of a file."""

from functools import partial
from pathlib import PurePath

import streamlit as st

from textcnn.analysis.answers import Answers, answer, answer_sheet
from textcnn.charts import views
from textcnn.charts.evaluate.fixing import answer_table, label_counts
from textcnn.classifier import Classifier
from textcnn.data.reading import Texts, read_texts
from textcnn.messages import _
from textcnn.ui.choices import Choice
from textcnn.ui.components import show_html
from textcnn.ui.evaluate.files import file_menu, held_file, read_held
from textcnn.ui.evaluate.probabilities import unsure_slider
from textcnn.ui.navigation import open_example
from textcnn.ui.sheet_downloads import sheet_downloads

PREVIEW_ROWS = 50
_PREVIEW_COLUMNS = 3
_EVERY = Choice("every", False)


def show_predict(classifier: Classifier) -> None:
    hint = _(
        "CSV, TSV, Excel, JSON, Parquet, or one text a line. Every row comes back in order, with "
        "all its columns, its label, its probability and the phrase that counted most."
    )
    held = held_file("file", _("A file of texts to label"), hint)
    if held is None:
        return
    learnt, _labels = classifier.run.columns
    file = read_held(held, learnt, partial(read_texts, learnt=learnt), labels=False)
    if file is None:
        return
    run, menu, waiting = classifier.run, st.container(horizontal=True), st.empty()
    with menu:
        file_menu(held, file.columns.column_names, {"text": file.text_columns})

    def work() -> Answers:
        def report(done: float) -> None:
            waiting.progress(done, _("Labelling {count} rows…", count=f"{len(file):,}"))

        report(0)
        return answer(classifier.pooler, classifier.tokenizer, file.texts, report)

    answers = held.cached("answers", (run.folder, run.model_version), work)
    waiting.empty()
    with menu:
        st.space("stretch")
        with st.popover(_("Options"), icon=":material/tune:"):
            threshold = unsure_slider(run) / 100
            every_class = st.toggle(_("Add the probability of every class"), **_EVERY.widget())
        sheet_downloads(
            f"{PurePath(file.name).stem}-labelled",
            lambda: answer_sheet(file.columns, answers, threshold, every_class),
            key="evaluate.answers",
            as_large_as=file.columns,
        )
    _preview(file, answers, threshold, every_class)


def _preview(file: Texts, answers: Answers, threshold: float, every_class: bool) -> None:
    # The answers must stay in view, however many columns the file has.
    names = file.columns.column_names
    kept = list(dict.fromkeys([*file.text_columns, *names]))[:_PREVIEW_COLUMNS]
    top = file.columns.slice(0, PREVIEW_ROWS).select([name for name in names if name in kept])
    sheet = answer_sheet(top, answers, threshold, every_class)
    rows = list(zip(*(column.to_pylist() for column in sheet.columns), strict=True))

    facts = list(map(str, file.decisions))
    if empty := int(answers.empty.sum()):
        facts.append(_("Empty texts, kept and marked: {count}.", count=f"{empty:,}"))
    if lost := int((answers.nothing_known & ~answers.empty).sum()):
        facts.append(_("Texts with no word that the model knows: {count}.", count=f"{lost:,}"))
    if threshold:
        count = f"{answers.unsure(threshold).sum():,}"
        facts.append(_("Unsure, below {level}: {count}.", level=f"{threshold:.0%}", count=count))
    if top.shape != file.columns.shape:
        facts.append(_("This is a preview; the download has every row and column."))
    facts.append(_("Click a row to see why."))
    panel = views.panel(
        _("Rows labelled: {count}", count=f"{len(file):,}"),
        views.note(" ".join(facts)),
        answer_table(sheet.column_names, rows, sheet.num_columns - top.num_columns),
        aside=label_counts(answers.classes, answers.counts().tolist()),
    )
    show_html(panel, key="answers", on_click=lambda row: open_example(file.texts[row], "explain"))
