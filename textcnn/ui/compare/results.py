"""A comparison on the page: the verdict first, then one tab of detail at a time."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from zlib import crc32

import streamlit as st

from textcnn.analysis.comparison import Comparison, Contender, compare
from textcnn.analysis.rivals import BASELINE, RIVALS, Outcome
from textcnn.charts import views
from textcnn.charts.compare import details as compare_details
from textcnn.charts.compare import verdict as charts
from textcnn.charts.markup import join
from textcnn.messages import _
from textcnn.runs.run import STATUS
from textcnn.ui.cache import cached
from textcnn.ui.choices import Choice
from textcnn.ui.compare.rivals import await_rival, offer_rivals, trained_rivals
from textcnn.ui.compare.tabs import show_tabs
from textcnn.ui.components import show_html

_REFERENCE = Choice("reference", "")  # a run's id


def show_results(
    contenders: Sequence[Contender],
    title: str,
    *,
    key: str,
    facts: Sequence[object] = (),
    below: Callable[[], None] | None = None,
) -> None:
    """`key` tells one comparison's notes from another's; `facts` are a study's notes."""
    ids = [each.runs[0][0].id for each in contenders]
    reference = ids.index(_REFERENCE.get(ids) or ids[0])
    answer, options = st.container(gap="xsmall"), st.container(gap="xsmall")
    with options, st.container(horizontal=True, vertical_alignment="center", gap="small"):
        measure = _choose_measure(contenders[0].statuses[0].headline)
        test = len(contenders[0].runs[0]) == 1 and _ask_final(ids)

    rivalled = contenders[reference].runs[0]
    rivals = trained_rivals(rivalled)
    comparison = _compared(tuple(contenders), rivals, test, measure, reference)

    with answer:
        _show_answer(comparison, facts, lambda at: _REFERENCE.set(ids[at]))
        if comparison.rows and BASELINE not in rivals:
            await_rival(BASELINE, rivalled)
    with options:
        if comparison.rows:
            offer_rivals([name for name in RIVALS if name not in (BASELINE, *rivals)], rivalled)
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


def _choose_measure(headline: str) -> str:
    names = {measure: _(name) for measure, name in charts.MEASURE_NAMES.items()}
    measure = Choice("measure", headline)
    st.segmented_control(
        _("Measure"),
        list(names),
        format_func=names.__getitem__,
        required=True,
        label_visibility="collapsed",
        **measure.widget(names),
    )
    return measure.get(names)


def _ask_final(ids: Sequence[str]) -> bool:
    """A new choice of runs is a new question, which the test texts should not help to settle."""
    final = Choice(f"final.{crc32(' '.join(ids).encode()):x}", False)
    about = _("Choose settings by the dev scores, and look at these once, at the end.")
    return st.toggle(_("Show final test scores"), help=about, **final.widget())


def _identity(contenders: Sequence[Contender], rivals: Iterable[str], *choices: object) -> Hashable:
    """A run keeps its id when it is trained again, and when its texts are imported."""
    runs = [each.runs[0][0] for each in contenders]
    stamps = (((run.folder / STATUS).stat().st_mtime_ns, run.has_dataset) for run in runs)
    return contenders, *stamps, *rivals, *choices


@cached(8, key=_identity)
def _compared(
    contenders: tuple[Contender, ...],
    rivals: dict[str, list[Outcome]],
    test: bool,
    measure: str,
    reference: int,
) -> Comparison:
    return compare(contenders, test=test, measure=measure, reference=reference, rivals=rivals)
