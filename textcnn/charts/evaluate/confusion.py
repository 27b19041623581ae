"""The confusion matrix and the tables of classes. Styles are in assets/styles/evaluate.css.

What can be clicked reports a pick such as "cell-0-2", which names some texts.
"""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from textcnn.analysis.evaluation import Scored
from textcnn.charts import theme, views
from textcnn.charts.markup import Html, join, tag
from textcnn.messages import _

ROOMY_CLASSES = 5
MOST_CLASSES = 10
_LONGEST_TURNED = 16  # with a longer name, classes are numbered and columns show the numbers


def picking(selector: str, pick: str, *children: object, **attributes: object) -> Html:
    return tag(selector, *children, click=pick, data_pick=pick, **attributes)


def highlight(pick: str) -> Html:
    """Marks a pick from outside, so that a long table is not redrawn and keeps its scrolling."""
    return tag("style", f".lab [data-pick={pick}] {{ --picked: var(--lab-accent); }}")


def matrix(scored: Scored, shown: Sequence[int]) -> Html:
    """With only some classes `shown`, a last column holds the answers outside them."""
    names, counts = scored.classes, scored.confusion
    outside = np.setdiff1d(np.arange(len(names)), shown)
    roomy, totals = len(shown) <= ROOMY_CLASSES, np.maximum(counts.sum(1), 1)
    shares = counts / totals[:, None]
    # Mistakes have a scale of their own, or those of a good model would all be white.
    worst = max((shares - np.diag(shares.diagonal())).max(), 0.25)

    def cell(true: int, given: int) -> Html:
        count, share = int(counts[true, given]), shares[true, given]
        strength = share if true == given else -max(share / worst, 0.2)
        hint = f"{names[true]} → {names[given]}: {count:,} ({share:.0%})"
        return picking(
            "td",
            f"cell-{true}-{given}",
            f"{count:,}",
            tag("small", f"{share:.0%}") if roomy else None,
            style=f"background:{theme.score_colour(strength, 1)}",
            title=hint,
            aria_label=hint,
        )

    def cells(true: int) -> Iterator[Html]:
        # Empty cells are drawn as one, so that a thousand classes are no million elements.
        drawn = 0
        for place in [*np.flatnonzero(counts[true, shown]).tolist(), len(shown)]:
            if place > drawn:
                yield tag("td.none", colspan=place - drawn)
            if place < len(shown):
                yield cell(true, shown[place])
            drawn = place + 1
        if len(outside):
            count = counts[true, outside].sum()
            yield picking("td.rest", f"rest-{true}", count) if count else tag("td.none")

    longest = max(len(names[at]) for at in shown)
    numbered = longest > _LONGEST_TURNED and len(shown) > 2

    def heading(at: int, scope: str) -> Html:
        dot = tag("i.lab-dot", style=f"background:{theme.class_colour(at, names)}")
        number = tag("b", shown.index(at) + 1) if numbered else None
        if numbered and scope == "col":
            return tag("th", number, scope=scope, title=names[at])
        name = tag("span.lab-class", dot, tag("span", _breakable(names[at])), number)
        return tag("th", name, scope=scope, title=names[at])

    corner = tag("td.corner", tag("span", _("Model says →")), tag("span", _("True label ↓")))
    rest = tag("th", "…", title=_("other classes")) if len(outside) else None
    rows = (tag("tr", heading(at, "row"), cells(at)) for at in shown)
    size = "roomy" if roomy else "medium" if len(shown) <= MOST_CLASSES else "dense"
    upright = "" if roomy or numbered or longest <= 2 else ".turned"
    digits = len(f"{totals[shown].max():,}")
    widest = max(len(names[at]) + len(names[at].encode()) for at in shown) // 2
    table = tag(
        f"table.lab-matrix.{size}{upright}",
        tag("thead", tag("tr", corner, (heading(at, "col") for at in shown), rest)),
        tag("tbody", rows),
        # No column is ever narrower than its counts; the table scrolls instead.
        style=f"--columns:{len(shown) + bool(len(outside))};--digits:{digits};--name:{widest}",
    )
    return tag("div.lab-scroll", table)


def _breakable(name: str) -> Html:
    """A name such as card_not_working may wrap after each underscore."""
    return join([piece, tag("wbr")] for piece in re.split(r"(?<=[_/])", name))


def label_outcomes(scored: Scored) -> Html:
    """In place of the matrix, with several labels per text: each label is a yes-or-no question."""
    scores = scored.class_scores
    found = np.rint(scores.recall * scores.support).astype(int)
    kinds = {
        "found": (_("Found"), found, 1),
        "missed": (_("Missed"), scores.support - found, -1),
        "extra": (_("Wrongly given"), scores.predicted - found, -1),
    }
    involved = scores.support + scores.predicted - found

    def cell(kind: str, at: int) -> Html:
        _title, counts, sign = kinds[kind]
        if not counts[at]:
            return tag("td.none")
        colour = theme.score_colour(sign * counts[at], involved[at])
        return picking("td", f"{kind}-{at}", f"{counts[at]:,}", style=f"background:{colour}")

    head = tag("tr", tag("td.corner"), (tag("th", title) for title, *_rest in kinds.values()))
    rows = (
        tag(
            "tr",
            tag("th", views.class_chip(scored.classes, at)),
            [cell(kind, at) for kind in kinds],
        )
        for at in range(len(scored.classes))
    )
    table = tag("table.lab-matrix.outcomes", tag("thead", head), tag("tbody", rows))
    return tag("div.lab-scroll", table)


def weakest_first(scored: Scored) -> list[int]:
    """By F1. Classes that neither occur nor are predicted have none, and come last."""
    scores = scored.class_scores
    absent = scores.support + scores.predicted == 0
    return np.lexsort((-scores.support, scores.f1, absent)).tolist()


def class_table(scored: Scored) -> Html:
    scores = scored.class_scores

    def share(value: float, of: int) -> str:
        return f"{value:.1%}" if of else "–"

    def row(at: int) -> Html:
        fill = f"width:{scores.f1[at]:.1%};background:{theme.class_colour(at, scored.classes)}"
        return picking(
            "tr",
            f"class-{at}",
            tag("th", views.class_chip(scored.classes, at)),
            tag("td.quiet", f"{scores.support[at]:,}"),
            tag("td", share(scores.precision[at], scores.predicted[at])),
            tag("td", share(scores.recall[at], scores.support[at])),
            tag("td", tag("b", share(scores.f1[at], scores.support[at] + scores.predicted[at]))),
            tag("td.picture", tag("span.lab-range", tag("i", style=fill))),
        )

    titles = _("Class"), _("Texts"), _("Precision"), _("Recall"), "F1", ""
    head = tag("thead", tag("tr", (tag("th", title) for title in titles)))
    body = tag("tbody", map(row, weakest_first(scored)))
    return tag("div.lab-scroll", tag("table.lab-table.picks", head, body))
