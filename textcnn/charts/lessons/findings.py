"""Each claim's verdict beside the student's guess: on the page, and in a file to hand in."""

from collections.abc import Sequence

import numpy as np

from textcnn.charts import views
from textcnn.charts.compare.printable import printable
from textcnn.charts.lessons import tables
from textcnn.charts.lessons.outline import value_text
from textcnn.charts.markup import Html, join, tag
from textcnn.messages import N_, _
from textcnn.workspace.lessons.experiment import Finding, Result
from textcnn.workspace.lessons.files import Lesson
from textcnn.workspace.lessons.measures import MEASURES
from textcnn.workspace.lessons.worksheet import Worksheet

VERDICTS = {True: N_("True"), False: N_("False"), None: N_("Unclear")}


def reading(result: Result, sheet: Worksheet) -> Html:
    findings = result.findings
    marks = [mark for mark in map(sheet.is_right, findings) if mark is not None]
    score = [_("Right guesses: {right} of {count}.", right=sum(marks), count=len(marks))]
    score += [_("This is attempt {number}.", number=sheet.attempt)] * (sheet.attempt > 1)
    return tag(
        "div.lab-findings",
        tag("p.score", " ".join(score)) if marks else None,
        (_finding(result.lesson, each, sheet) for each in findings),
    )


def hand_in(done: Sequence[tuple[Result, Worksheet]], author: str) -> str:
    """One page with the guesses, results and notes of all these lessons."""

    def section(result: Result, sheet: Worksheet) -> Html:
        lesson = result.lesson
        rows = (
            [title, *(value_text(result.values(key, m).mean(), m) for m in lesson.measures)]
            for key, title in lesson.titles.items()
        )
        notes = sheet.notes.strip()
        return tag(
            "section",
            tag("h2", lesson.title, " · ", lesson.question),
            reading(result, sheet),
            tables.table(["", *(_(MEASURES[each].label) for each in lesson.measures)], rows),
            views.note(lesson.data.about),
            [tag("h3", _("Notes")), tag("p.notes", notes)] if notes else None,
        )

    body = [section(*each) for each in done]
    return printable(_("My lessons"), author, body, "styles/lessons.css")


def _finding(lesson: Lesson, finding: Finding, sheet: Worksheet) -> Html:
    claim, verdict = finding.claim, finding.verdict
    if verdict is None:
        why = _("The seeds disagree, or the gap is too small to tell.")
    else:
        why = claim.because if verdict == claim.expect else ""
    guess = None
    if (guessed := sheet.guesses.get(claim.key)) is not None:
        style, mark = {True: (".right", "✓ "), False: (".wrong", "✕ "), None: ("", "")}[
            sheet.is_right(finding)
        ]
        guess = tag(f"span.guess{style}", mark, _("You said: {guess}", guess=_(VERDICTS[guessed])))
    return tag(
        f"div.finding.{VERDICTS[verdict].lower()}",
        tag("span.verdict", _(VERDICTS[verdict])),
        tag("h3", claim.says, " ", guess),
        _measured(lesson, finding),
        tag("p", why) if why else None,
    )


def _measured(lesson: Lesson, finding: Finding) -> Html:
    claim = finding.claim
    variants, measures = map(set, zip(*claim.measured, strict=True))

    def side(name: str | float, values: np.ndarray) -> Html:
        if not isinstance(name, str):
            return tag("b", value_text(name, claim.measured[0][1]))
        variant, measure = name.rsplit(".", 1)
        by_title = len(variants) > 1 or (len(measures) == 1 and len(lesson.titles) > 1)
        label = [lesson.titles[variant]] * by_title
        label += [_(MEASURES[measure].label)] * (len(measures) > 1 or not by_title)
        return join(tag("b", value_text(float(values.mean()), measure)), f" ({' · '.join(label)})")

    sides = side(claim.higher, finding.higher), _(" against "), side(claim.lower, finding.lower)
    count, seeds = len(finding.agreeing), None
    if finding.verdict is None:
        seeds = _("{agreeing} of {seeds} seeds", agreeing=finding.agreeing.sum(), seeds=count)
    elif count > 1:
        seeds = _("all {seeds} seeds", seeds=count)
    return tag("p.measured", sides, [" · ", tag("span.seeds", seeds)] if seeds else None)
