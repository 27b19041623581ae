"""What a student hands in: one HTML page that has no script, fetches nothing, and prints."""

import datetime

from textcnn import paths
from textcnn.charts import theme
from textcnn.charts.markup import Html, tag
from textcnn.messages import language


def printable(title: str, author: str, body: object, sheet: str) -> str:
    """`sheet` is the path in assets/ of the body's own styles."""
    sheets = "styles/views.css", sheet, "report/report.css"
    styles = "".join((paths.ASSETS / name).read_text(encoding="utf-8") for name in sheets)
    head = tag(
        "head",
        Html('<meta charset="utf-8"><meta name="viewport" content="width=device-width">'),
        tag("title", title),
        tag("style", Html(theme.css_variables() + styles)),
    )
    byline = " · ".join(filter(None, [author.strip(), str(datetime.date.today()), "TextCNN Lab"]))
    header = tag("header", tag("h1", title), tag("p.byline", byline))
    return "<!doctype html>" + tag("html", head, tag("body.lab", header, body), lang=language.get())
