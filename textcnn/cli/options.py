"""Arguments and options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from textcnn.cli.output import note
from textcnn.config import MODES, PRESETS, SETTINGS, parse_setting
from textcnn.data.options import ReadOptions
from textcnn.messages import UserError

if TYPE_CHECKING:
    from textcnn.data.dataset import Dataset

Json = Annotated[bool, Option("--json", help="Print one JSON value.")]
RunFolder = Annotated[Path, Argument(metavar="DIR", help="A trained run's folder.")]
Files = Annotated[
    list[Path],
    Argument(metavar="FILE...", help="Labelled files or folders, or a catalogue or sample name."),
]


def _reading(*names: str, help: str) -> Any:
    return Option(*names, help=help, rich_help_panel="Reading files")


Dev = Annotated[list[Path] | None, _reading(help="Chooses the best epoch; else a held-out tenth.")]
Test = Annotated[list[Path] | None, _reading(help="Scored once at the end; else a held-out tenth.")]
Text = Annotated[list[str] | None, _reading(help="The text column; repeat it to join several.")]
Label = Annotated[list[str] | None, _reading(help="The label column; repeat it for 0/1 columns.")]
LabelSeparator = Annotated[str | None, _reading(help="What stands between several labels.")]
Encoding = Annotated[str | None, _reading(help="Such as utf-8 or gbk.")]
Sheet = Annotated[str | None, _reading(help="The sheet of a workbook.")]
ClassNames = Annotated[
    Path | None, _reading(help="A file that names numbered classes, one a line.")
]
Header = Annotated[
    bool | None, _reading("--header/--no-header", help="Whether row 1 names columns.")
]

Preset = Annotated[str, Option(help=f"One of {', '.join(PRESETS)}.")]
Mode = Annotated[str | None, Option(help=f"One of {', '.join(MODES)}.")]
Vectors = Annotated[str | None, Option(help=SETTINGS["vectors"].help)]
Widths = Annotated[str | None, Option(help="Filter widths, such as 3,4,5.")]
Filters = Annotated[int | None, Option(help="Filters per width.")]
Epochs = Annotated[int | None, Option(help=SETTINGS["epochs"].help)]
Seed = Annotated[int | None, Option(help=SETTINGS["seed"].help)]
Device = Annotated[str | None, Option(help=SETTINGS["device"].help)]
Set = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help=f"Any setting, repeatable: {', '.join(SETTINGS)}."),
]


def key_and_value(pair: str) -> tuple[str, str]:
    key, equals, value = pair.partition("=")
    if not equals:
        raise UserError('Write a setting as KEY=VALUE, not "{pair}".', pair=pair)
    return key.strip().replace("-", "_"), value


def settings_of(pairs: list[str] | None, **named: Any) -> dict[str, Any]:
    """What --set and the named options ask for, checked."""
    given = dict(map(key_and_value, pairs or []))
    given |= {name: value for name, value in named.items() if value is not None}
    return {name: parse_setting(name, value) for name, value in given.items()}


def read_options(
    text: list[str] | None,
    label: list[str] | None,
    label_separator: str | None,
    encoding: str | None,
    sheet: str | None,
    class_names: Path | None,
    header: bool | None,
) -> ReadOptions:
    return ReadOptions(
        tuple(text or ()),
        tuple(label or ()),
        label_separator,
        encoding,
        sheet,
        class_names or (),
        header,
    )


def open_dataset(
    files: list[Path], dev: list[Path] | None, test: list[Path] | None, options: ReadOptions
) -> "Dataset":
    from textcnn.data import catalogue, samples
    from textcnn.data.reading import read_dataset

    name = str(files[0])
    if len(files) == 1 and not (files[0].exists() or dev or test) and options == ReadOptions():
        if name in catalogue.CATALOGUE:
            return catalogue.load(name)
        if name in samples.SAMPLES:
            return samples.load_sample(name)
    return read_dataset(files, dev=dev, test=test, options=options)


def open_training_data(
    files: list[Path], dev: list[Path] | None, test: list[Path] | None, options: ReadOptions
) -> "Dataset":
    """As `open_dataset`, and says if rows were left out."""
    dataset = open_dataset(files, dev, test, options)
    if dataset.skipped:
        note(f"{len(dataset.skipped):,} rows skipped; `textcnn data` lists them.")
    return dataset
