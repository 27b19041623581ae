"""What follows from corrections: merged classes, the corrected sheet, and a new run."""

import streamlit as st

from textcnn.analysis.corrections import Corrections
from textcnn.charts import views
from textcnn.charts.evaluate.fixing import before_after_table, renamed_classes
from textcnn.charts.evaluate.scores import few_rows
from textcnn.charts.markup import join, tag
from textcnn.classifier import Classifier
from textcnn.data.dataset import Dataset, Split
from textcnn.messages import _
from textcnn.runs.run import Run
from textcnn.ui import state
from textcnn.ui.cache import cached
from textcnn.ui.components import show_html
from textcnn.ui.errors import show_error, showing_errors
from textcnn.ui.evaluate.corrected_sheet import corrected_sheet
from textcnn.ui.home import current_workspace
from textcnn.ui.models import load_classifier
from textcnn.ui.progress import follow_run
from textcnn.workspace.corrections import fixing


def show_corrections(classifier: Classifier, corrections: Corrections) -> None:
    workspace, dataset = current_workspace(), classifier.dataset
    with st.container(border=True, gap="xsmall"):
        summary = corrections.summary() if corrections else _("Nothing is corrected yet.")
        show_html(join(tag("h2.lab-heading", _("Corrections")), views.note(summary)))
        if corrections.names:
            show_html(
                renamed_classes(dataset, corrections),
                key="renamed",
                on_click=lambda name: fixing.correct(
                    workspace, dataset, lambda now: now.restore_name(name)
                ),
            )
        with st.container(horizontal=True, gap="xsmall"):
            _rename(dataset, corrections)
            corrected_sheet(classifier, corrections)
        wanted = st.button(
            _("Retrain with the same settings"),
            type="primary",
            icon=":material/replay:",
            width="stretch",
            disabled=not corrections,
        )
        if wanted:
            with showing_errors():
                fixing.retrain(workspace, classifier.run, dataset)


def show_before_and_after(run: Run, corrections: Corrections) -> None:
    if (pair := fixing.retrained_pair(current_workspace(), run)) is None:
        return
    before, after = pair
    status = after.status
    with st.container(border=True, gap="xsmall"):
        title = tag("h2.lab-heading", _("Both runs against the corrected labels"))
        if status.state.active:
            show_html(tag("h2.lab-heading", _("Training {name}", name=after.info.name)))
            follow_run(after)
            return
        if not after.has_model:
            show_error(status.error or _("It was stopped before it learnt anything."))
            return
        with st.spinner(_("Scoring the texts…")):
            results = _scores(before, after, before.model_version, after.model_version)
        test = results[-1]
        verdict = _(
            "Of {rows} test texts, the new run gains {gained} and loses {lost}.",
            rows=f"{test.after.rows:,}",
            gained=test.gained,
            lost=test.lost,
        )
        clear, even = _("That is more than luck of the draw."), _("That could be chance.")
        caution = _("Trust test over dev, whose labels you may have changed.")
        notes = [views.note(f"{verdict} {clear if test.beyond_chance else even} {caution}")]
        dataset = load_classifier(after).dataset
        tested = dataset.targets[dataset.rows(Split.TEST)]
        notes += filter(None, [few_rows(tested, status.headline == "macro_f1")])
        if run == before and fixing.applied_corrections(after) != corrections:
            notes.append(views.note(_("The corrections have changed since."), warning=True))
        show_html(join(title, before_after_table(results, after.info.multi_label), notes))
        other, label = after, _("Go on with the new run")
        if run == after:
            other, label = before, _("Back to the run before")
        if st.button(label, width="stretch"):
            state.remember(run=other.id)
            st.rerun()


def _rename(dataset: Dataset, corrections: Corrections) -> None:
    # New names make a new popover, which is closed.
    names = corrections.class_names(dataset)
    key = f"evaluate.rename.{hash(tuple(names))}"
    with (
        st.popover(_("Classes…"), icon=":material/merge:", key=key, width="stretch"),
        st.form(f"{key}.form", border=False),
    ):
        old = st.multiselect(
            _("Rename one class, or merge several"),
            list(dict.fromkeys(names)),
            select_all=False,
            placeholder=_("Choose classes"),
        )
        new = st.text_input(_("New name"), max_chars=200)
        if st.form_submit_button(_("Save")):
            with showing_errors():
                fixing.correct(
                    current_workspace(), dataset, lambda now: now.rename(dataset, old, new)
                )
                st.rerun()


@cached(8)
def _scores(before: Run, after: Run, *versions: int) -> list[fixing.BeforeAfter]:
    return fixing.before_and_after(load_classifier(before), load_classifier(after))
