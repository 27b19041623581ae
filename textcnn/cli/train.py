"""`textcnn train`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from textcnn.cli import options as o
from textcnn.cli.output import note, print_json, print_table, printable
from textcnn.config import configure
from textcnn.data.options import ReadOptions


@o.reads_files
def train(
    files: o.Files,
    out: Annotated[Path, Option(metavar="DIR", help="A new folder for the run.")],
    preset: o.Preset = "default", mode: o.Mode = None, vectors: o.Vectors = None,
    widths: o.Widths = None, filters: o.Filters = None, epochs: o.Epochs = None,
    seed: o.Seed = None, device: o.Device = None, pairs: o.Set = None,
    dev: o.Dev = None, test: o.Test = None, as_json: o.Json = False, *, options: ReadOptions,
) -> None:  # fmt: skip
    """Train a model, keep its best epoch on the dev split, and score the test split once."""
    settings = o.settings_of(
        pairs, mode=mode, vectors=vectors, widths=widths, filters=filters, epochs=epochs,
        seed=seed, device=device,
    )  # fmt: skip
    config = configure(preset, **settings)
    dataset = o.open_training_data(files, dev, test, options)

    from textcnn.analysis import summary
    from textcnn.classifier import train_dataset
    from textcnn.notebook.progress import Lines

    progress = Lines(summary.advice(dataset, config, settings))
    try:
        run = train_dataset(dataset, out, preset, settings, progress.hear)
    except KeyboardInterrupt as interrupt:
        for line in getattr(interrupt, "__notes__", []):
            note(line)
        raise
    status, cautions = run.status, list(map(str, summary.cautions(run)))
    if as_json:
        progress.finish(run)
        reasons = {name: getattr(status, name) for name in ("device_reason", "path_reason")}
        said = {name: reason and str(reason) for name, reason in reasons.items()}
        more = {"mode": config.mode, "out": str(out), "warnings": cautions}
        print_json(status.to_json() | said | more)
        return
    print(*map(printable, [*summary.facts(run), f"The model is in {out}", ""]), sep="\n")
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
    for caution in cautions:
        print(f"\nWarning: {printable(caution)}")
