"""`textcnn predict`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from textcnn.cli import options as o
from textcnn.cli.opening import open_classifier
from textcnn.cli.output import note, print_json, print_table
from textcnn.data.options import ReadOptions
from textcnn.messages import UserError

Unsure = Annotated[
    float | None,
    Option(metavar="P", help="Note answers less likely than this; by default the run's threshold."),
]


@o.reads_texts
def predict(
    folder: o.RunFolder,
    texts: Annotated[list[str] | None, Argument(metavar="[TEXT]...")] = None,
    file: Annotated[Path | None, Option(help="A table, or one text a line.")] = None,
    unsure: Unsure = None,
    as_json: o.Json = False,
    *,
    options: ReadOptions,
) -> None:
    """Label texts. Every input row gets an answer, in order; a blank one gets no label."""
    if bool(texts) == bool(file):
        raise UserError("Give either texts or --file.")
    classifier = open_classifier(folder)
    if file:
        from textcnn.data.reading import read_texts

        found = read_texts(file, options, learnt=classifier.run.columns[0])
        for line in found.decisions:
            note(line)
        texts = found.texts
    predictions = classifier.predict(texts or [], unsure=unsure)
    if as_json:
        print_json([each._asdict() | {"note": each.note} for each in predictions])
        return
    print_table(
        ["label", "probability", "note", "text"],
        [
            (
                ", ".join(each.labels),
                ", ".join(f"{each.probabilities[label]:.1%}" for label in each.labels),
                each.note or "",
                each.text,
            )
            for each in predictions
        ],
    )
