"""All filters at once: by family, one by one, or by their match with a phrase.

A click reports `{kind: value}`.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from textcnn.analysis.filters import Survey, output_weights, switched_off
from textcnn.charts import views
from textcnn.charts.markup import Html, join, shorten, tag
from textcnn.messages import N_, _
from textcnn.text.tokenizer import Token

if TYPE_CHECKING:
    from textcnn.analysis.families import Family
    from textcnn.analysis.search import Matches
    from textcnn.charts.filters.source import Source
    from textcnn.model.model import Model

# A row of the surveyed corpus -> its text as typed, and its tokens.
Quote = Callable[[int], tuple[str, Sequence[Token]]]

# fmt: off
COLUMNS = {
    "filter": (N_("Filter"), N_("Its place in the feature vector.")),
    "width": (N_("Width"), N_("How many words it sees at once.")),
    "class": (N_("Class"), N_("The class to which it has the largest output weight.")),
    "importance": (N_("Importance"), N_(
        "How much its share of a class's score varies from text to text.")),
    "firing": (N_("Fires on"), N_(
        "The share of texts with a window whose score, with the bias, is above zero.")),
    "marks": (N_("Note"), N_("A dead filter never changes. A near-duplicate follows another.")),
    "match": (N_("Match"), N_(
        "How far your phrase lifts it above its usual activation, times its output weight.")),
    "phrases": (N_("Typical phrases"), N_(
        "The phrases of the training texts that stir it most, being strong and common.")),
    "window": (N_("Where it matches"), N_("Its strongest window in your phrase.")),
    "on": (N_("On"), N_("Switch it off to see what the model does without it.")),
}
# fmt: on
_SORTABLE = ("filter", "class", "width", "importance", "firing", "marks")
SORTINGS = {*_SORTABLE, *(f"-{column}" for column in _SORTABLE)}  # a minus reverses the order
_LARGEST_FIRST = {"importance", "firing", "marks"}
_USUAL = ("filter", "phrases", "class", "width", "importance", "firing", "marks", "on")
_SEARCHED = ("filter", "window", "match", "phrases", "class", "on")
_PHRASE_CHARACTERS = 40


def filter_class(model: "Model", feature: int) -> Html:
    """With no output weights, a filter speaks for no class."""
    weights = output_weights(model)[:, feature]
    if not weights.any():
        return tag("span.quiet", "–")
    return views.class_chip(model.classes, int(weights.argmax()))


def meter(share: float, text: str) -> Html:
    fill = tag("i", style=f"width:{min(max(share, 0), 1):.0%}")
    return tag("span.lab-meter", tag("span.value", text), tag("span.track", fill))


def switch(feature: int, *, on: bool, locked: bool = False) -> Html:
    return tag(
        "button.lab-switch",
        role="switch",
        aria_checked=str(on and not locked).lower(),
        aria_label=views.filter_name(feature),
        disabled="" if locked else None,
        click={"switch": feature},
    )


def marks(survey: Survey, feature: int, *, silent: bool) -> Html | None:
    if survey.dead[feature]:
        return tag(
            "span.lab-mark", _("dead"), title=_("It gives every training text the same activation.")
        )
    if silent:
        return tag("span.lab-mark", _("off"), title=_("Its output weights are all zero."))
    if (original := int(survey.duplicate_of[feature])) >= 0:
        hint = _("A near-duplicate: it rises and falls with filter {number}.", number=original)
        copy = _("like {number}", number=original)
        return tag("span.lab-mark.copy", copy, title=hint, click={"filter": original})
    return None


def percent(share: float) -> str:
    """Never rounded to none or to all."""
    return "<1%" if 0 < share < 0.01 else ">99%" if 0.99 < share < 1 else f"{share:.0%}"


def phrase(text: str, tokens: Sequence[Token], window: range, context: int = 24) -> Html:
    start, end = tokens[window[0]].start, tokens[window[-1]].end
    # A Chinese character is as wide as two letters, and says more.
    wide = text[start] >= "\u2e80"
    return views.phrase_in_context(text, start, end, context=context // 3 if wide else context)


def typical_phrases(source: "Source", features: tuple[int, ...]) -> Html:
    typed = (shorten(each, _PHRASE_CHARACTERS) for each in source.phrases(features))
    return tag("span.lab-phrase.lab-row", (tag("mark", each) for each in typed))


def families(source: "Source", most: int, off: Collection[int], opened: Collection[int]) -> Html:
    """A family is `opened` if its first member's number is there."""
    rows = _Rows(source, off, max((each.importance for each in source.families), default=0))

    def with_members(family: "Family") -> Html:
        first, *others = family.members
        if not others:
            return rows.of_filter(first)
        members = (rows.of_filter(each, ".member") for each in family.members)
        return join(rows.of_family(family, first in opened), members if first in opened else None)

    return _table(_USUAL, map(with_members, source.families[:most]), most, len(source.families))


def table(source: "Source", most: int, off: Collection[int], sorting: str = "importance") -> Html:
    """Ties go to the more important filter."""
    survey, column = source.survey, sorting.removeprefix("-")
    keys = {
        "filter": np.arange(len(survey.ranking)),
        "width": survey.model.filter_widths,
        "class": survey.model.filter_classes,
        "importance": survey.importance,
        "firing": survey.firing_rate,
        "marks": 2 * survey.dead + (survey.duplicate_of >= 0),
    }[column][survey.ranking]
    order = survey.ranking[np.argsort(-keys if _falls(sorting) else keys, kind="stable")].tolist()
    rows = _Rows(source, off, survey.importance.max())
    return _table(_USUAL, map(rows.of_filter, order[:most]), most, len(order), sorting)


def matches(source: "Source", most: int, off: Collection[int], found: "Matches") -> Html:
    searched, strengths = found.phrase, np.abs(found.shares)
    order = np.argsort(-strengths, kind="stable")[: np.count_nonzero(strengths)].tolist()
    if not order:
        return views.note(_("This phrase lifts no filter above its usual activation."))
    rows = _Rows(source, off, strengths.max())

    def row(feature: int) -> Html:
        window = phrase(searched.text, searched.tokens, found.windows[feature], 12)
        match = meter(strengths[feature] / rows.largest, views.signed(found.shares[feature]))
        return rows.of_filter(feature, columns=_SEARCHED, window=window, match=match)

    return _table(_SEARCHED, map(row, order[:most]), most, len(order))


class _Rows:
    def __init__(self, source: "Source", off: Collection[int], largest: float) -> None:
        self.source, self.off, self.largest = source, off, largest or 1
        self._silent = switched_off(source.survey.model)

    def of_filter(
        self, feature: int, kind: str = "", columns: Sequence[str] = _USUAL, **more: Html
    ) -> Html:
        survey, silent = self.source.survey, self._silent[feature]
        cells = self._shared((feature,), survey.importance[feature], survey.firing_rate[feature])
        cells |= {
            "filter": views.filter_name(feature),
            "marks": marks(survey, feature, silent=silent),
            "on": switch(feature, on=feature not in self.off, locked=silent),
        }
        kind += ".off" if feature in self.off or silent else ""
        return tag(f"tr{kind}", _cells(columns, cells | more), click={"filter": feature})

    def of_family(self, family: "Family", opened: bool) -> Html:
        members, off = family.members, sum(each in self.off for each in family.members)
        partly = 0 < off < len(members)
        cells = self._shared(*family) | {
            "filter": _("{count} filters", count=len(members)),
            "marks": tag("span.lab-mark", _("{count} off", count=off)) if partly else None,
            "on": tag(
                "button.lab-switch.partly" if partly else "button.lab-switch",
                role="switch",
                aria_checked=str(off < len(members)).lower(),
                aria_label=_("The family of filter {number}", number=members[0]),
                click={"switch_all": members},
            ),
        }
        return tag(
            "tr.family.off" if off == len(members) else "tr.family",
            _cells(_USUAL, cells),
            aria_expanded=str(opened).lower(),
            click={"family": members[0]},
        )

    def _shared(
        self, features: tuple[int, ...], importance: float, firing_rate: float
    ) -> dict[str, object]:
        model = self.source.survey.model
        widths = sorted(set(model.filter_widths[list(features)].tolist()))
        return {
            "phrases": typical_phrases(self.source, features),
            "class": filter_class(model, features[0]),
            "width": f"{widths[0]}–{widths[-1]}" if widths[1:] else widths[0],
            "importance": meter(importance / self.largest, f"{importance:.3f}"),
            "firing": percent(firing_rate),
        }


def _cells(columns: Sequence[str], cells: dict[str, object]) -> Html:
    return join(
        tag(f"{'th' if name == 'filter' else 'td'}.{name}", cells[name]) for name in columns
    )


def _table(
    columns: Sequence[str], rows: Iterable[Html], most: int, count: int, sorting: str = ""
) -> Html:
    def heading(column: str) -> Html:
        title, hint = map(_, COLUMNS[column])
        if not sorting or column not in _SORTABLE:
            return tag(f"th.{column}", title, title=hint)
        order = "descending" if _falls(sorting) else "ascending"
        button = tag("button", title, title=hint, click={"sort": column})
        return tag(
            f"th.{column}", button, aria_sort=order if column == sorting.lstrip("-") else None
        )

    more = None
    if count > most:
        label = _("Show more ({count} left)", count=count - most)
        more = tag("button.lab-chip", label, click={"more": most})
    head, body = tag("thead", tag("tr", map(heading, columns))), tag("tbody", rows)
    return tag("div.lab-filter-table", tag("table.lab-table.lab-filters", head, body), more)


def _falls(sorting: str) -> bool:
    return (sorting.removeprefix("-") in _LARGEST_FIRST) != sorting.startswith("-")


def family_summary(source: "Source") -> Html:
    counts = _(
        "{filters} working filters in {families} families.",
        filters=sum(len(each.members) for each in source.families),
        families=len(source.families),
    )
    advice = _("The filters of a family rise and fall together. Click a row to open it.")
    return _summary(source.survey, counts, advice)


def table_summary(survey: Survey) -> Html:
    counts = _(
        "{filters} filters: {dead} dead, {copies} near-duplicates.",
        filters=len(survey.dead),
        dead=survey.dead.sum(),
        copies=(survey.duplicate_of >= 0).sum(),
    )
    advice = _(
        "Each one looks for a kind of phrase. Click a row to look inside, a heading to sort."
    )
    return _summary(survey, counts, advice)


def match_summary(survey: Survey, found: "Matches") -> Html:
    count = _("{count} filters respond to this phrase.", count=np.count_nonzero(found.shares))
    return _summary(
        survey,
        count,
        _(
            "Match is what each adds to “{label}”, the class that the phrase raises most.",
            label=survey.model.classes[found.label],
        ),
    )


def _summary(survey: Survey, counts: str, advice: str) -> Html:
    notes = advice, pooling_note(survey.model), sample_note(survey)
    return views.note(join(tag("b", counts), " ", " ".join(filter(None, notes))))


def pooling_note(model: "Model") -> str:
    if model.pooling == "max":
        return ""
    if model.pooling == "mean":
        return _("Under mean pooling all windows count; the phrases here are the strongest ones.")
    return _("Under this pooling other windows count too; the phrases here are the strongest ones.")


def sample_note(survey: Survey) -> str:
    if len(survey.rows) == len(survey.corpus):
        return ""
    return _(
        "Statistics are from {some} of the {all} training texts, drawn at random.",
        some=f"{len(survey.rows):,}",
        all=f"{len(survey.corpus):,}",
    )
