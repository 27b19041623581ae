"""`textcnn train`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from textcnn.cli import options as o
from textcnn.cli.output import note, print_json, print_table
from textcnn.config import CORPUS_VECTORS, configure


def train(
    files: o.Files,
    out: Annotated[Path, Option(metavar="DIR", help="A new folder for the run.")],
    preset: o.Preset = "default", mode: o.Mode = None, vectors: o.Vectors = None,
    widths: o.Widths = None, filters: o.Filters = None, epochs: o.Epochs = None,
    seed: o.Seed = None, device: o.Device = None, pairs: o.Set = None,
    dev: o.Dev = None, test: o.Test = None, text: o.Text = None, label: o.Label = None,
    label_separator: o.LabelSeparator = None, encoding: o.Encoding = None, sheet: o.Sheet = None,
    class_names: o.ClassNames = None, header: o.Header = None, as_json: o.Json = False,
) -> None:  # fmt: skip
    """Train a model, keep its best epoch on the dev split, and score the test split once."""
    settings = o.settings_of(
        pairs, mode=mode, vectors=vectors, widths=widths, filters=filters, epochs=epochs,
        seed=seed, device=device,
    )  # fmt: skip
    config = configure(preset, **settings)
    if config.vectors == CORPUS_VECTORS and not settings.get("vectors"):
        note(f"No --vectors given: {config.mode} uses word2vec trained on the training rows.")
    if config.mode == "rand" and settings.get("vectors"):
        note("The mode rand starts from random vectors, so --vectors is not used.")
    options = o.read_options(text, label, label_separator, encoding, sheet, class_names, header)
    dataset = o.open_training_data(files, dev, test, options)

    from textcnn.classifier import train_dataset
    from textcnn.runs.records import Epoch, Progress

    def report(event: Progress | Epoch) -> None:
        if isinstance(event, Epoch):
            note(
                f"epoch {event.epoch:>3.0f}  train loss {event.train_loss:.3f}  "
                f"dev loss {event.dev_loss:.3f}  dev accuracy {event.dev_accuracy:.1%}  "
                f"{event.seconds:.1f} s{'  best' * event.best}"
            )

    try:
        status = train_dataset(dataset, out, preset, settings, report).status
    except KeyboardInterrupt as interrupt:
        for line in getattr(interrupt, "__notes__", []):
            note(line)
        raise
    if as_json:
        said = {"device_reason": str(status.device_reason), "mode": config.mode, "out": str(out)}
        print_json(status.to_json() | said)
        return
    print(f"Trained on {status.train_rows:,} rows, on {status.device}. {status.device_reason}")
    print(f"Kept epoch {status.best_epoch} of {status.epochs} in {out}\n")
    scored = [("dev", status.dev, status.dev_majority), ("test", status.test, status.test_majority)]
    print_table(
        ["", "rows", "accuracy", "macro-F1", "micro-F1", "majority class: accuracy, macro-F1"],
        [
            (name, s.rows, f"{s.accuracy:.1%}", f"{s.macro_f1:.3f}", f"{s.micro_f1:.3f}",
             f"{base.accuracy:.1%}, {base.macro_f1:.3f}")
            for name, s, base in scored
            if s and base
        ],
    )  # fmt: skip
