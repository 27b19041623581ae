"""The pages, and the ways to get from one to another."""

from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from textcnn import paths
from textcnn.charts.markup import tag
from textcnn.messages import N_, _
from textcnn.ui import state
from textcnn.ui.components import show_html


@dataclass(frozen=True)
class Entry:
    group: str
    title: str
    icon: str
    question: str


HOME = "playground"
BUILD, INSIDE, JUDGE, LEARN = N_("Build"), N_("Look inside"), N_("Judge"), N_("Learn")

# fmt: off
PAGES = {
    "playground": Entry("", N_("Playground"), "edit_note", N_(
        "What does the model say about a sentence, and why?")),
    "data": Entry(BUILD, N_("Data"), "table", N_(
        "What is in my file, and was it read correctly?")),
    "train": Entry(BUILD, N_("Train"), "play_circle", N_(
        "Which settings, and how is the run going?")),
    "compare": Entry(BUILD, N_("Compare"), "compare_arrows", N_(
        "Which run is better, and is the difference real?")),
    "anatomy": Entry(INSIDE, N_("Anatomy"), "schema", N_(
        "What happens to this sentence, layer by layer?")),
    "filters": Entry(INSIDE, N_("Filters"), "filter_alt", N_(
        "What has each filter learnt to detect?")),
    "words": Entry(INSIDE, N_("Words"), "scatter_plot", N_(
        "What do the word vectors mean, and how did training move them?")),
    "explain": Entry(JUDGE, N_("Explain"), "ink_highlighter", N_(
        "Which words mattered, and can that explanation be trusted?")),
    "evaluate": Entry(JUDGE, N_("Evaluate"), "fact_check", N_(
        "Where is the model wrong, and what does it say about new files?")),
    "lessons": Entry(LEARN, N_("Lessons"), "school", N_(
        "Guided experiments for a class.")),
}
# fmt: on

# Beside the page's title, or beside the menu for a presenter.
corner: ContextVar[DeltaGenerator] = ContextVar("corner")


def script(name: str) -> Path:
    return paths.ROOT / "pages" / f"{name}.py"


def choose_page(*, on_top: bool) -> tuple[str, st.Page]:
    """Draw the menu; returns the chosen page with its name."""
    groups: dict[str, list[st.Page]] = {}
    for name, entry in PAGES.items():
        if script(name).exists():
            page = st.Page(
                script(name),
                title=_(entry.title),
                icon=f":material/{entry.icon}:",
                url_path=name,
                default=name == HOME,
            )
            groups.setdefault(entry.group and _(entry.group), []).append(page)
    page = st.navigation(groups, position="top" if on_top else "sidebar", expanded=True)
    return page.url_path or HOME, page


def open_page(name: str, **changes: Any) -> None:
    """Go to a page, with changes to the state. Works in a script and in a callback."""
    state.remember(**changes)
    st.switch_page(script(name), query_params=state.address())


def open_filter(number: int) -> None:
    open_page("filters", filter=int(number))


def open_word(word: str) -> None:
    open_page("words", word=word)


def open_example(text: str, page: str = HOME) -> None:
    open_page(page, sentence=text)


def open_run(run_id: str, page: str = "train") -> None:
    open_page(page, run=run_id)


def open_dataset(dataset_id: str, page: str = "data") -> None:
    open_page(page, dataset=dataset_id)


def page_button(name: str, label: str, *, primary: bool = False, **changes: Any) -> None:
    """A button that opens a page, with that page's icon."""
    kind: Any = "primary" if primary else "secondary"
    if st.button(label, icon=f":material/{PAGES[name].icon}:", type=kind):
        open_page(name, **changes)


def empty_state(title: str, text: str, page: str, label: str) -> NoReturn:
    """End a page that has nothing to show, with the button for what to do next."""
    show_html(tag("div.lab-empty", tag("h2", title), tag("p", text)))
    with st.container(horizontal_alignment="center"):
        page_button(page, label, primary=True)
    st.stop()
