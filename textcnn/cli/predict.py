"""`textcnn predict`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from textcnn.cli import options as o
from textcnn.cli.output import print_json, print_table
from textcnn.messages import UserError


def predict(
    folder: o.RunFolder,
    texts: Annotated[list[str] | None, Argument(metavar="[TEXT]...")] = None,
    file: Annotated[Path | None, Option(help="A table, or one text a line.")] = None,
    text: o.Text = None, encoding: o.Encoding = None, sheet: o.Sheet = None,
    header: o.Header = None, as_json: o.Json = False,
) -> None:  # fmt: skip
    """Label texts. Every input row gets an answer, in order; a blank one gets no label."""
    if bool(texts) == bool(file):
        raise UserError("Give either texts or --file.")
    if file:
        from textcnn.data.reading import read_texts

        texts = read_texts(
            file, o.read_options(text, None, None, encoding, sheet, None, header)
        ).texts

    from textcnn.classifier import load

    predictions = load(folder).predict(texts or [])
    if as_json:
        print_json([prediction._asdict() for prediction in predictions])
        return
    print_table(
        ["label", "probability", "text"],
        [
            (
                ", ".join(labels) or ("(none)" if chances else "(blank)"),
                ", ".join(f"{chances[label]:.1%}" for label in labels),
                typed,
            )
            for typed, labels, chances in predictions
        ],
    )
