"""The answer of a comparison: one sentence, and a table with each difference drawn to scale."""

from textcnn.analysis.comparison import Comparison, Result
from textcnn.analysis.differences import Estimate, Verdict
from textcnn.charts import theme, views
from textcnn.charts.markup import Html, join, shorten, tag
from textcnn.messages import N_, _

MEASURE_NAMES = {"accuracy": N_("Accuracy"), "macro_f1": N_("Macro-F1")}
VERDICT_NAMES = {
    Verdict.BETTER: N_("better"),
    Verdict.WORSE: N_("worse"),
    Verdict.UNCLEAR: N_("no clear difference"),
}
_FEW_CONTENDERS = 5


def colour(number: int) -> str:
    """Of the contender at this place. Counted so that the first are far apart."""
    return theme.class_colour((3, 1, 0, 2)[number] if number < 4 else number)


def swatch(number: int) -> Html:
    return tag("i.cmp-swatch", style=f"border-color:{colour(number)}")


def points(share: float) -> str:
    return views.signed(100 * share, 1)


def score_range(score: Estimate) -> str:
    return f"{100 * score.low:.1f}–{100 * score.high:.1f}"


def difference_range(gap: Estimate) -> str:
    return _("{low} to {high}", low=points(gap.low), high=points(gap.high))


def conclusion(comparison: Comparison) -> str:
    if comparison.rows is None:
        if any(result.decisions is None for result in comparison.results):
            return _("The texts of a run are not here, so these runs cannot be ranked.")
        return _("These runs were scored on different texts, so they cannot be ranked.")
    if len(comparison.contenders) > 1:
        best = max(comparison.results, key=lambda result: result.scores[comparison.measure].value)
        if best.rival and best.difference and best.difference.verdict is Verdict.BETTER:
            return f"{_ranking(comparison)} {_('“{name}” scores highest.', name=best.name)}"
    return _ranking(comparison)


def _ranking(comparison: Comparison) -> str:
    reference = shorten(str(comparison.results[comparison.reference].name), 60)
    gaps = [(each, each.difference) for each in comparison.results if each.difference]
    # A lone run is judged against its strongest rival.
    rivals = [pair for pair in gaps if pair[0].contender] or [max(gaps, key=lambda p: p[1].value)]
    best, gap = max(rivals, key=lambda pair: (pair[1].verdict is Verdict.BETTER, pair[1].value))
    facts = {"name": shorten(str(best.name), 60), "reference": reference}
    size = f"{100 * abs(gap.value):.1f}"
    worse = [each for each, own in rivals if own.verdict is Verdict.WORSE]
    if gap.verdict is Verdict.BETTER:
        return _("“{name}” is better than “{reference}”, by {size} points.", size=size, **facts)
    if len(rivals) == 1 and worse:
        facts = {"name": reference, "reference": facts["name"]}
        return _("“{name}” is better than “{reference}”, by {size} points.", size=size, **facts)
    if len(rivals) == 1:
        return _("No clear difference between “{name}” and “{reference}”.", **facts)
    if len(worse) == len(rivals):
        return _("“{reference}” is better than each of the others.", reference=reference)
    if worse:
        return _("None is clearly better than “{reference}”, and some are worse.", **facts)
    return _("No clear difference from “{reference}”.", reference=reference)


def headline(comparison: Comparison) -> Html:
    final = None
    if comparison.split == "test" and not comparison.folds:
        final = tag("span.cmp-final", _("Final test scores"))
    kind = "h2.cmp-conclusion" if comparison.rows else "h2.cmp-conclusion.refused"
    return tag(kind, conclusion(comparison), final)


def basis(comparison: Comparison) -> str:
    """Which texts the scores come from."""
    if comparison.rows is None:
        return _("Each score is on its run's own texts. Train on one data set to compare them.")
    texts = f"{len(comparison.rows.texts):,}"
    if comparison.folds:
        return _(
            "Scored on {folds} held-out folds, {texts} texts in all.",
            folds=comparison.folds,
            texts=texts,
        )
    if comparison.split == "test":
        return _(
            "Scored on the same {texts} test texts. Report these scores, and do not choose "
            "settings by them.",
            texts=texts,
        )
    return _("Scored on the same {texts} dev texts.", texts=texts)


def how_to_read(comparison: Comparison, hint: str = "") -> Html:
    reading = _("A bar that crosses the zero line could be luck.") if comparison.rows else ""
    return views.note(f"{basis(comparison)} {reading} {hint}")


def method(comparison: Comparison) -> list[str]:
    """The small print."""
    lines = [_("Ranges are 95% intervals.")]
    if comparison.rows:
        lines.append(
            _(
                "Differences are paired text by text, and allow for the luck of texts, seeds and "
                "folds. “No clear difference” does not mean “equal”: more texts or seeds may "
                "show one."
            )
        )
        if any(len(each.runs) == 1 for each in comparison.contenders):
            lines.append(_("With one seed, the spread between seeds is assumed, not measured."))
        if len(comparison.contenders) > _FEW_CONTENDERS:
            lines.append(_("Among this many rows, one narrow win may still be luck."))
    if comparison.split == "dev":
        lines.append(_("Dev scores are a little high, since the dev texts chose the best epoch."))
    if comparison.contenders[0].info.multi_label:
        lines.append(_("Accuracy counts a text only when all of its labels are right."))
    if comparison.rivals:
        lines.append(_("Each rival is trained once, and its constant or epoch is chosen on dev."))
    return lines


def results_table(comparison: Comparison, *, clickable: bool = False) -> Html:
    """A click on a run's row reports its place."""
    # The commonest class is so far behind that its bar would flatten the others.
    drawn = [each.difference for each in comparison.results[:-1] if each.difference]
    low = min([-0.005, *(gap.low for gap in drawn)])
    high = max([0.005, *(gap.high for gap in drawn)])
    scale = low - 0.08 * (high - low), high + 0.08 * (high - low)

    def row(at: int, result: Result) -> Html:
        score = result.scores[comparison.measure]
        cells = [
            tag("th", result_name(at, result), title=result.name),
            tag("td", tag("b", f"{score.value:.1%}"), tag("small", score_range(score))),
        ]
        if comparison.rows is None:
            assert result.contender
            source = f"{shorten(result.contender.info.dataset_name, 40)} ({result.texts:,})"
            return tag("tr", cells, tag("td.quiet", source))
        cells += _difference_cells(result.difference, scale)
        if result.contender is None:
            return tag("tr.baseline", cells)
        return tag("tr", cells, click=at if clickable and result.difference else None)

    titles = [tag("td"), tag("th", _(MEASURE_NAMES[comparison.measure]))]
    if comparison.rows is None:
        titles.append(tag("th", _("Scored on")))
    else:
        titles += [
            tag("th.cmp-axis", _("Difference from the reference")),
            tag("th", _("Points")),
            tag("th", _("Verdict")),
        ]
    body = tag("tbody", (row(*each) for each in enumerate(comparison.results)))
    table = tag("table.lab-table.cmp-results", tag("thead", tag("tr", titles)), body)
    return tag("div.cmp-scroll", table)


def result_name(at: int, result: Result) -> Html:
    if (contender := result.contender) is None:
        return join(tag("i.cmp-swatch"), result.name)
    remark = None
    if contender.cut_short:
        remark = tag("small", _("stopped early"))
    elif len(contender.runs) > 1:
        remark = tag("small", _("{count} seeds", count=len(contender.runs)))
    return join(swatch(at), shorten(str(result.name), 90), remark)


def _difference_cells(gap: Estimate | None, scale: tuple[float, float]) -> list[Html]:
    def place(value: float) -> float:
        return 100 * min(max((value - scale[0]) / (scale[1] - scale[0]), 0), 1)

    zero = tag("i.zero", style=f"left:{place(0):.1f}%")
    if gap is None:
        dot = tag("i.dot", style=f"left:{place(0):.1f}%")
        return [tag("td.cmp-gap.reference", zero, dot), tag("td"), tag("td.quiet", _("reference"))]
    kind = gap.verdict.name.lower()
    marks = [tag("i.bar", style=f"left:{place(gap.low):.1f}%;right:{100 - place(gap.high):.1f}%")]
    inside = scale[0] < gap.value < scale[1]
    point = "i.dot" if inside else "i.beyond.low" if gap.value < 0 else "i.beyond.high"
    marks.append(tag(point, style=f"left:{place(gap.value):.1f}%"))
    return [
        tag(f"td.cmp-gap.{kind}", zero, marks),
        tag("td", tag("b", points(gap.value)), tag("small", difference_range(gap))),
        tag("td", tag(f"span.cmp-verdict.{kind}", _(VERDICT_NAMES[gap.verdict]))),
    ]
