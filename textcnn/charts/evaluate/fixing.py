"""Rows to correct, a retrained run against its parent, and the answers for a file."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from textcnn.analysis.corrections import Corrections, class_numbers
from textcnn.analysis.evaluation import Scored
from textcnn.charts import views
from textcnn.charts.evaluate.scores import MEASURES, SHOWN_CHARACTERS, chips, model_answer
from textcnn.charts.markup import Html, shorten, tag
from textcnn.data.dataset import Dataset, Split
from textcnn.messages import N_, _

if TYPE_CHECKING:
    from textcnn.workspace.corrections.fixing import BeforeAfter

SPLIT_NAMES = {Split.TRAIN: N_("Training texts"), Split.DEV: N_("Dev"), Split.TEST: N_("Test")}


def row_to_correct(
    dataset: Dataset, corrections: Corrections, row: int, checked: Scored | None, at: int
) -> Html:
    """`checked` has the row at position `at`. A click reports {action: row}."""
    names, original = corrections.class_names(dataset), class_numbers(dataset.targets[row])
    excluded, changed = row in corrections.excluded, corrections.labels.get(row)

    def button(action: str, label: str, style: str = "") -> Html:
        return tag(f"button.lab-chip{style}", label, click={action: row})

    facts: list[object] = [tag("span.key", _("Label"))]
    if excluded:
        facts += [tag("s", chips(names, original)), tag("b", _("Excluded"))]
    elif changed is not None:
        facts += [tag("s", chips(names, original)), "→", tag("b", chips(names, changed))]
    else:
        facts.append(chips(names, original))

    buttons = [button("change", _("Relabel…")), button("exclude", _("Exclude"))]
    if excluded or changed is not None:
        buttons = [button("undo", _("Undo"))]
    elif checked is not None and not checked.right[at]:
        answer = model_answer(names, checked.decisions[at], checked.probabilities[at])
        facts += [tag("span.key", _("Suggested")), answer]
        buttons.insert(0, button("accept", _("Accept"), ".selected"))
    file, line = dataset.origin(row)
    return tag(
        "li.excluded" if excluded else "li" if changed is None else "li.changed",
        tag(
            "p",
            shorten(dataset.texts[row], SHOWN_CHARACTERS),
            click={"explain": row},
            title=_("{file}, line {line}. Click to explain it.", file=file, line=line),
        ),
        tag("div.facts", facts, tag("span.actions", buttons)),
    )


def renamed_classes(dataset: Dataset, corrections: Corrections) -> Html:
    """A click reports the name to take back."""
    names = corrections.class_names(dataset)

    def line(name: str) -> Html:
        sources = " + ".join(
            old for old, new in zip(dataset.classes, names, strict=True) if new == name
        )
        undo = tag("button.lab-chip", _("Undo"), click=name)
        return tag("div.lab-renamed", tag("span", sources, " → ", tag("b", name)), undo)

    return tag("div", map(line, dict.fromkeys(corrections.names.values())))


def before_after_table(results: Sequence["BeforeAfter"], multi_label: bool) -> Html:
    def row(result: "BeforeAfter", measure: str) -> Html:
        before, after = getattr(result.before, measure), getattr(result.after, measure)
        return tag(
            "tr",
            tag("th", _(SPLIT_NAMES[result.split]), " · ", _(MEASURES[measure])),
            tag("td", f"{before:.1%}"),
            tag("td", tag("b", f"{after:.1%}")),
            tag("td.quiet", views.signed(100 * (after - before), 1)),
        )

    measures = ["micro_f1" if multi_label else "accuracy", "macro_f1"]
    head = tag("tr", (tag("th", title) for title in ("", _("Before"), _("After"), "±")))
    rows = (row(result, measure) for result in results for measure in measures)
    return tag("table.lab-table.before-after", tag("thead", head), tag("tbody", rows))


def label_counts(classes: Sequence[str], counts: Sequence[int], most: int = 6) -> Html:
    """The commonest answers first."""
    given = sorted((at for at, count in enumerate(counts) if count), key=lambda at: -counts[at])
    shown = (
        tag("span.lab-count", views.class_chip(classes, at), tag("b", f"{counts[at]:,}"))
        for at in given[:most]
    )
    more = _("and {count} more", count=len(given) - most) if len(given) > most else None
    return tag("div.lab-row", shown, more)


def answer_table(names: Sequence[str], rows: Sequence[Sequence[object]], added: int) -> Html:
    """The top of the sheet, its last `added` columns marked. A click reports the row."""

    def cells(name: str, values: Sequence[object]) -> list[Html]:
        texts = ["" if value is None else shorten(str(value), 200) for value in values]
        return [
            tag(
                f"{name}.added" if at >= len(names) - added else name, tag("span", text, title=text)
            )
            for at, text in enumerate(texts)
        ]

    head = tag("thead", tag("tr", cells("th", names)))
    body = tag("tbody", (tag("tr", cells("td", row), click=at) for at, row in enumerate(rows)))
    return tag("div.lab-scroll", tag("table.lab-table.answers", head, body))
