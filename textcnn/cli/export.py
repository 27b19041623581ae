"""`textcnn export`"""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from textcnn import paths
from textcnn.cli import options as o
from textcnn.cli.opening import open_classifier
from textcnn.cli.output import print_json, printable
from textcnn.messages import UserError


class Form(StrEnum):
    PYTORCH = "pytorch"
    HTML = "html"


def export(
    run: o.RunFolder,
    to: Annotated[Form, Option(help="Plain PyTorch files, or a handout on some sentences.")],
    out: Annotated[Path, Option(metavar="DIR|FILE", help="A folder; for html, a file.")],
    text: Annotated[list[str] | None, Option(help="The handout's sentences.")] = None,
    more: Annotated[list[str] | None, Argument(metavar="[TEXT]...", help="As --text.")] = None,
    as_json: o.Json = False,
) -> None:
    """Write a model as files that work without TextCNN Lab. They hold no training text."""
    texts = [*(text or []), *(more or [])]
    if bool(texts) != (to is Form.HTML):
        raise UserError("Give --text with --to html, and only with that.")
    classifier = open_classifier(run)
    if to is Form.HTML:
        from textcnn.charts.anatomy.handout import handout

        folder, files = out.parent, {out.name: handout(classifier, texts).encode()}
        next_step = "Open it in any browser."
    else:
        from textcnn.export import pytorch_files

        folder, files = out, pytorch_files(classifier)
        next_step = 'In that folder, try: python predict.py "tokens , separated by spaces"'
    paths.write_claimed(folder, files)
    if as_json:
        print_json({"files": [str(folder / name) for name in files]})
    else:
        print(printable(f"Wrote {out}. {next_step}"))
