"""The Words page's three views."""

import streamlit as st

from textcnn.analysis.words import Move, Neighbour
from textcnn.charts import views
from textcnn.charts.markup import Html, join, shorten, tag
from textcnn.charts.words import vectors as words
from textcnn.messages import N_, _
from textcnn.ui import state
from textcnn.ui.cache import cached
from textcnn.ui.choices import Choice
from textcnn.ui.components import show, show_html
from textcnn.ui.words.lookup import MOST_CHARACTERS, find, show_words
from textcnn.ui.words.source import Source

NEIGHBOURS, MOVED, NEIGHBOURS_IN_BRIEF, NEIGHBOURS_ON_MAP = 10, 30, 3, 6
MOMENTS = {"before": N_("Before training"), "after": N_("After training")}
_METHODS = {"pca": "PCA", "t-sne": "t-SNE"}
_AMONG = Choice("among", 0, of_run=True)  # 0 is all of them
_OTHER, _MOMENT, _METHOD = Choice("other", ""), Choice("moment", "after"), Choice("method", "pca")


def neighbours(source: Source, word: str, origin: str | None) -> None:
    change = source.change
    limits = [0, *(count for count in (10_000, 2000, 500) if count < len(change.after.words))]
    among = _AMONG.get(limits) or None
    before, after = (
        each.neighbours(word, NEIGHBOURS, among) for each in (change.before, change.after)
    )
    old, new = ({each.word for each in found} for found in (before, after))
    leanings = source.leanings(sorted(old | new))
    lists = [words.neighbours(_("Before and after training"), after, leanings)]
    if change.moved:
        lists = [
            words.neighbours(_(MOMENTS["before"]), before, leanings, old - new),
            words.neighbours(_(MOMENTS["after"]), after, leanings, new - old),
        ]
    reading = _reading(source, word, len(new - old), len(new))
    show_html(join(_history(source, word), views.note(reading), origin and views.note(origin)))
    left, right = st.container(key="lab-words-columns").columns([2, 1], gap="small")
    with left:
        legend = words.dot_legend(source.classifier.classes)
        show_words(join(tag("div.lab-neighbour-lists", lists), legend), "neighbours")
    with right:
        _similarity(source, word)
        _among(limits, len(change.after.words))


def _reading(source: Source, word: str, new: int, count: int) -> str:
    shown = shorten(word, 30)
    reading = _("The words whose vectors point most nearly the same way as “{word}”.", word=shown)
    if source.change.moved:
        more = _("Training replaced {new} of the {count}; those are in bold.", new=new, count=count)
        return f"{reading} {more}"
    return reading


def _history(source: Source, word: str) -> Html:
    """Where the word's vector came from, and how far it went."""
    change, shown, lines = source.change, shorten(word, 30), []
    if word not in change.after.lexicon.ids:
        spare = _(
            "“{word}” has a pretrained vector only, which training never touched.", word=shown
        )
        return views.note(tag("b", spare))
    if source.lacked_vector(word):
        lacked = _("“{word}” had no pretrained vector, so it started at random.", word=shown)
        lines.append(views.note(lacked, warning=True))
    if change.moved:
        move = change.move(word)
        moved = _(
            "Training moved “{word}” by {distance} and turned it by {degrees}°: "
            "no. {place} of {count} words by distance.",
            word=shown,
            distance=f"{move.distance:.2f}",
            degrees=f"{words.degrees(move.similarity):.0f}",
            place=f"{change.place(word):,}",
            count=f"{len(change.after.words):,}",
        )
        lines.append(views.note(tag("b", moved)))
    return join(lines)


def _similarity(source: Source, word: str) -> None:
    def choose(click: dict[str, str]) -> None:
        _OTHER.set(click["word"])

    usual = next((each for each in source.suggestions if each != word), word)
    with st.container(border=True, gap="xsmall", key="lab-similarity"):
        show_html(tag("h2.lab-card-title", _("How similar is it to…")))
        typed = st.text_input(
            _("Second word"),
            placeholder=shorten(usual, MOST_CHARACTERS),
            live="200ms",
            autocomplete="off",
            label_visibility="collapsed",
            **_OTHER.box(),
        )
        other, shown = find(source, typed.strip() or usual)
        if other:
            spaces = {
                MOMENTS["before"]: source.change.before,
                MOMENTS["after"]: source.change.after,
            }
            if not source.change.moved:
                spaces = {N_("Before and after training"): source.change.after}
            cosines = {_(name): space.similarity(word, other) for name, space in spaces.items()}
            shown = words.dials(word, other, cosines)
        show_html(join(shown), key="words-similarity", on_click=choose)


def _among(limits: list[int], vocabulary: int) -> None:
    def name(count: int) -> str:
        if not count:
            return _("Among all {count} training words", count=f"{vocabulary:,}")
        return _("Among the {count} commonest", count=f"{count:,}")

    st.selectbox(
        _("Where to look for neighbours"),
        limits,
        format_func=name,
        label_visibility="collapsed",
        **_AMONG.widget(limits),
    )


def moved_most(source: Source) -> None:
    moved, nearest = _moves(source)
    if not moved:
        return
    reading = _("The words that training carried farthest from where they started. Click one.")
    table = words.moves(moved, nearest, source.leanings([move.word for move in moved]))
    show_words(join(views.note(reading), table), "moved", then="neighbours")


@cached(2)
def _moves(source: Source) -> tuple[list[Move], list[list[list[Neighbour]]]]:
    change = source.change
    moved, spaces = change.moved_most(MOVED), (change.before, change.after)
    near = [[each.neighbours(move.word, NEIGHBOURS_IN_BRIEF) for each in spaces] for move in moved]
    return moved, near


def map_controls(source: Source) -> tuple[str, str]:
    """The moment and the method."""
    moment = "after"
    if source.change.moved:
        moment = st.segmented_control(
            _("Moment"),
            list(MOMENTS),
            format_func=lambda name: _(MOMENTS[name]),
            required=True,
            label_visibility="collapsed",
            **_MOMENT.widget(MOMENTS),
        )
    method = st.segmented_control(
        _("Method"),
        list(_METHODS),
        format_func=_METHODS.__getitem__,
        required=True,
        label_visibility="collapsed",
        **_METHOD.widget(_METHODS),
    )
    return moment, method


def word_map(source: Source, word: str | None, moment: str, method: str) -> None:
    space = source.change.before if moment == "before" else source.change.after
    with st.spinner(_("Laying out the map…")):
        layout = source.map(space, method)
    chosen = (
        [word, *(each.word for each in space.neighbours(word, NEIGHBOURS_ON_MAP))] if word else []
    )
    shown = list(dict.fromkeys([*chosen, *source.strengths]))
    count = len(source.mapped)
    if layout.kept is None:
        reading = _(
            "The {count} commonest words. Near words are alike; long distances mean little.",
            count=count,
        )
    else:
        reading = _(
            "The {count} commonest words, flattened to two axes that keep {kept} of their spread.",
            count=count,
            kept=f"{layout.kept:.0%}",
        )
    lines = tag("span", _("Lines lead to its nearest words in the full space:"))
    near = tag("div.lab-note.lab-row", lines, words.word_chips(chosen[1:])) if chosen[1:] else None
    show_words(join(views.note(f"{reading} {_('Drag to zoom.')}"), near), "near")
    show(
        words.word_map(shown, layout.place(space, shown), source.leanings(shown), chosen),
        key="word-map",
        on_click=lambda clicked: state.remember(word=clicked),
        alt=reading,
        view=f"{source.classifier.run.id} {moment} {method}",
    )
