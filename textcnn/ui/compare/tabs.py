"""The details of a comparison. Only the open tab is computed."""

import uuid
from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st

from textcnn.analysis.comparison import Comparison, disagreements, main_pair
from textcnn.charts import views
from textcnn.charts.compare import details
from textcnn.charts.compare.report import report, results_sheet
from textcnn.charts.markup import join
from textcnn.messages import _
from textcnn.ui import choices
from textcnn.ui.choices import Choice
from textcnn.ui.components import mount, show, show_html
from textcnn.ui.language import fragment
from textcnn.ui.navigation import HOME, open_page
from textcnn.ui.sheet_downloads import sheet_downloads

_TEXTS_PER_PAGE = 10
_TAB = Choice("tab", "curves")


@fragment
def show_tabs(comparison: Comparison, title: str, facts: Sequence[object], key: str) -> None:
    drawers: dict[str, tuple[str, Callable[[Comparison], None]]] = {
        "curves": (_("Curves"), _curves),
        "settings": (_("Settings, time and size"), _settings),
        "disagreements": (_("Disagreements"), _disagreements),
        "report": (_("Report"), partial(_report, title=title, facts=facts, key=key)),
    }
    opened, place = choices.tabs({name: each[0] for name, each in drawers.items()}, _TAB)
    with place, st.container(gap="xsmall"):
        drawers[opened][1](comparison)


def _curves(comparison: Comparison) -> None:
    view = f"{hash(tuple(each.runs[0][0] for each in comparison.contenders))} {comparison.measure}"
    alt = _("Loss and accuracy over the epochs")
    show(details.curves(comparison), key="compare-curves", view=view, alt=alt)
    show_html(details.about_curves(comparison))


def _settings(comparison: Comparison) -> None:
    show_html(join(details.costs_table(comparison), details.settings_table(comparison.contenders)))


def _disagreements(comparison: Comparison) -> None:
    if (rows := comparison.rows) is None:
        show_html(views.note(_("Only runs scored on the same texts can disagree on them.")))
        return
    names = [f"{at + 1}. {each.name}" for at, each in enumerate(comparison.results)]
    sides = zip(("first", "second"), (_("First"), _("Second")), main_pair(comparison), strict=True)
    pair, options = [], range(len(names))
    for column, (side, label, at) in zip(st.columns(2), sides, strict=True):
        tie = Choice(side, at).widget(options)
        pair.append(column.selectbox(label, options, format_func=names.__getitem__, **tie))
    first, second = (comparison.results[at] for at in pair)
    found = disagreements(first, second, rows)
    titles = _("Only the first is right"), _("Only the second is right"), _("Both are wrong")
    groups = {at: f"{titles[at]} · {len(each):,}" for at, each in enumerate(found[:3]) if len(each)}
    if not groups:
        show_html(views.note(_("These two give the same answer on every text.")))
        return
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        group = Choice("right", min(groups))
        st.pills(
            _("Disagreements"),
            list(groups),
            format_func=groups.__getitem__,
            required=True,
            label_visibility="collapsed",
            width="stretch",
            **group.widget(groups),
        )
        places = found[:3][group.get(groups)]
        pages = -(-len(places) // _TEXTS_PER_PAGE)
        key = f"compare.page.{pair}.{group.get(groups)}.{pages}"
        page = st.pagination(pages, max_visible_pages=5, key=key) if pages > 1 else 1

    runs = [side.contender.runs[0][0] for side in (first, second) if side.contender]
    usable = [] if comparison.folds else [run for run in runs if run.has_model]
    shown = places[(page - 1) * _TEXTS_PER_PAGE :][:_TEXTS_PER_PAGE]
    names = [str(first.name), str(second.name)]
    table = details.disagreement_table(found, shown, names, rows, clickable=bool(usable))

    def open_text(at: int) -> None:
        open_page(HOME, sentence=rows.texts[at], run=usable[0].id)

    show_html(table, key="compare-texts", on_click=open_text)
    hints = [_("Click a text to see it in the Playground.")] if usable else []
    if any(side.contender and len(side.contender.runs) > 1 for side in (first, second)):
        hints.append(_("Each answer is the one that most seeds gave."))
    show_html(views.note(" ".join(hints)))


def _report(comparison: Comparison, title: str, facts: Sequence[object], key: str) -> None:
    left, right = st.columns([1, 2])
    with left:
        author = author_box()
        show_html(views.note(_("The report is one file that opens anywhere, and prints.")))
    notes = right.text_area(
        _("Notes"),
        max_chars=20_000,
        placeholder=_("What did you expect, and what did you find?"),
        **Choice(f"notes.{key}", "").box(),
    )
    with st.container(horizontal=True, gap="xsmall"):
        # A download button would not wait for notes that were still being typed.
        wanted = st.button(_("Download the report"), type="primary", icon=":material/description:")
        sheet_downloads("results", partial(results_sheet, comparison), key="compare.sheet")
    if wanted:
        page = report(comparison, title, author=author, notes=notes or "", facts=facts)
        save_page("report.html", page)


def author_box() -> str:
    return st.text_input(_("Your name"), max_chars=200, **Choice("author", "").box()) or ""


def save_page(name: str, page: str) -> None:
    file = {"name": name, "type": "text/html", "text": page, "request": uuid.uuid4().hex}
    mount("save", file, key="save-page")
