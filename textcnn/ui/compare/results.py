"""A comparison on the page: the verdict first, then one tab of detail at a time."""

from collections.abc import Callable, Sequence
from functools import lru_cache

import streamlit as st

from textcnn.analysis.baselines import Linear
from textcnn.analysis.comparison import Comparison, Contender, compare
from textcnn.charts import views
from textcnn.charts.compare import details as compare_details
from textcnn.charts.compare import verdict as charts
from textcnn.charts.markup import join
from textcnn.messages import _
from textcnn.runs.run import STATUS
from textcnn.ui.compare.baseline import await_baseline, baseline
from textcnn.ui.compare.tabs import show_tabs
from textcnn.ui.components import show_html
from textcnn.ui.errors import showing_errors
from textcnn.ui.language import current_language


def show_results(
    contenders: Sequence[Contender],
    title: str,
    *,
    key: str,
    facts: Sequence[object] = (),
    below: Callable[[], None] | None = None,
) -> None:
    """`key` tells one comparison's choices from another's; `facts` are a study's notes."""
    first_runs = [each.runs[0][0] for each in contenders]
    chosen = st.session_state.get(f"compare.reference.{key}")
    reference = first_runs.index(chosen) if chosen in first_runs else 0
    answer, options = st.container(gap="xsmall"), st.container(gap="xsmall")
    with options, st.container(horizontal=True, vertical_alignment="center", gap="small"):
        measure = _choose_measure(contenders[0].statuses[0].headline, key)
        # A new choice of runs is a new question, which the test texts should not help to settle.
        test = len(contenders[0].runs[0]) == 1 and st.toggle(
            _("Show final test scores"),
            key=f"compare.test.{key}.{hash(tuple(first_runs))}",
            help=_("Choose settings by the dev scores, and look at these once, at the end."),
        )

    # A run that is trained again keeps its id.
    stamp = tuple((run.folder / STATUS).stat().st_mtime_ns for run in first_runs)
    coming = baseline(contenders[reference].runs[0], stamp[reference])
    linear = coming.result() if coming.done() and not coming.exception() else ()
    comparison = _compared(tuple(contenders), stamp, test, measure, reference, linear)

    def choose_reference(at: int) -> None:
        st.session_state[f"compare.reference.{key}"] = first_runs[at]

    with answer:
        _show_answer(comparison, facts, choose_reference)
        if comparison.rows and not linear:
            with showing_errors():
                await_baseline(coming)
    with options:
        if table := compare_details.published_table(comparison):
            show_html(table)
        if below:
            below()
    show_tabs(comparison, title, facts, key)
    show_html(views.note(" ".join(charts.method(comparison))))


def _show_answer(
    comparison: Comparison, facts: Sequence[object], choose_reference: Callable[[int], None]
) -> None:
    several = comparison.rows is not None and len(comparison.contenders) > 1
    hint = _("Click a row to make it the reference.") if several else ""
    answer = join(
        charts.headline(comparison),
        charts.how_to_read(comparison, hint),
        charts.results_table(comparison, clickable=True),
        views.note(" ".join(map(str, facts))) if facts else None,
    )
    show_html(answer, key="compare-results", on_click=choose_reference)


def _choose_measure(headline: str, key: str) -> str:
    names = {measure: _(name) for measure, name in charts.MEASURE_NAMES.items()}
    chosen = st.segmented_control(
        _("Measure"),
        list(names),
        format_func=names.__getitem__,
        default=headline,
        required=True,
        key=f"compare.measure.{key}.{headline}.{current_language()}",
        label_visibility="collapsed",
    )
    return chosen or headline


@lru_cache(8)
def _compared(
    contenders: tuple[Contender, ...],
    stamp: tuple[int, ...],
    test: bool,
    measure: str,
    reference: int,
    linear: tuple[Linear, ...],
) -> Comparison:
    return compare(contenders, test=test, measure=measure, reference=reference, linear=linear)
