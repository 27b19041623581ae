"""What is in a data set: its classes, text lengths, split and first rows."""

from collections.abc import Sequence

import numpy as np

from textcnn.charts import theme, views
from textcnn.charts.markup import Html, join, plotly_text, shorten, tag
from textcnn.data.dataset import Dataset, Split
from textcnn.messages import N_, _

HEIGHT = 125
MOST_CLASSES = 60
MOST_TOKENS = 24
MOST_BINS = 40
SPLIT_NAMES = {
    Split.TRAIN: N_("Training set"),
    Split.DEV: N_("Dev set"),
    Split.TEST: N_("Test set"),
}


def class_balance(dataset: Dataset) -> Html:
    """A bar for each class: in their own order, or largest first when they need scrolling."""
    counts = dataset.class_counts()
    order = np.arange(len(counts)) if len(counts) <= 6 else np.argsort(-counts, kind="stable")
    cells = []
    for index in order[:MOST_CLASSES].tolist():
        name, count = dataset.classes[index], int(counts[index])
        width = 100 * count / max(counts.max(), 1)
        bar = tag(
            "i", style=f"width:{width:.1f}%;background:{theme.class_colour(index, dataset.classes)}"
        )
        cells += [tag("span", name), tag("span", bar), tag("span", f"{count:,}")]
    more = len(counts) - MOST_CLASSES
    note = views.note(_("and {count:,} smaller classes", count=more)) if more > 0 else ""
    return tag("div.lab-data-classes", tag("div", *cells), note, tabindex="0")


def text_lengths(lengths: np.ndarray) -> theme.Figure:
    """A histogram whose last bar gathers the longest hundredth, so that no outlier flattens it."""
    top = max(int(np.percentile(lengths, 99, method="higher")), 1)
    step = -(-top // MOST_BINS)
    counts = np.bincount(np.minimum(lengths, top) // step)
    starts = np.arange(len(counts)) * step
    spans = [f"{start}–{start + step - 1}" if step > 1 else str(start) for start in starts]
    if lengths.max() > top:
        spans[-1] = f"{starts[-1]}–{lengths.max()}"
    shares = counts / len(lengths)
    bars = {
        "type": "bar",
        "x": starts.tolist(),
        "y": shares.tolist(),
        "hovertext": [
            plotly_text(_("{span} tokens: {share} of texts", span=span, share=f"{share:.1%}"))
            for span, share in zip(spans, shares, strict=True)
        ],
        "hoverinfo": "text",
        "marker": {"color": theme.NEUTRAL},
    }
    return theme.figure(
        bars,
        height=HEIGHT,
        bargap=0.1,
        margin={"t": 4, "b": 4, "l": 4, "r": 4},
        xaxis={"fixedrange": True, "showgrid": False},
        yaxis={"fixedrange": True, "tickformat": ".0%", "nticks": 4},
    )


def split_sizes(dataset: Dataset) -> Html:
    sizes = np.bincount(dataset.split, minlength=len(Split)).tolist()
    colours = (theme.TRAIN, theme.DEV, theme.faded(theme.DEV, 0.4))
    bar = [
        tag("i", style=f"flex:{size};background:{colour}")
        for size, colour in zip(sizes, colours, strict=True)
    ]
    legend = [
        tag("span", tag("i", style=f"background:{colours[split]}"), f"{_(name)} {sizes[split]:,}")
        for split, name in SPLIT_NAMES.items()
    ]
    return tag("div.lab-data-split", tag("div", *bar), *legend)


def preview_rows(dataset: Dataset, count: int) -> list[int]:
    """The first rows of each class in turn, as a sorted file's first rows show only one."""
    classes = np.argsort(-dataset.class_counts(), kind="stable")[:count]
    targets = dataset.targets
    firsts = [
        np.flatnonzero(targets[:, each] if dataset.multi_label else targets == each)[
            :count
        ].tolist()
        for each in classes
    ]
    in_turn = (rows[turn] for turn in range(count) for rows in firsts if turn < len(rows))
    return list(dict.fromkeys(in_turn))[:count]


def preview(dataset: Dataset, rows: Sequence[int], tokens: Sequence[Sequence[str]]) -> Html:
    """Each row's labels, its text as typed, and the tokens that the model will read."""
    body = []
    for row, words in zip(rows, tokens, strict=True):
        chips = [
            views.class_chip(dataset.classes, dataset.classes.index(name))
            for name in dataset.labels(row)
        ]
        shown = [tag("span", shorten(word, 30)) for word in words[:MOST_TOKENS]]
        body.append(
            tag(
                "tr",
                tag("td", join(chips or [_("none")])),
                tag("td.lab-data-text", shorten(dataset.texts[row], 130)),
                tag("td.lab-data-tokens", *shown, "…" if len(words) > MOST_TOKENS else ""),
            )
        )
    head = tag("tr", *(tag("th", name) for name in (_("Label"), _("Text"), _("Tokens"))))
    return tag("table.lab-data-preview", tag("thead", head), tag("tbody", *body))
