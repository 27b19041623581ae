"""Arguments and options that several commands share."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from textcnn.cli.output import note
from textcnn.config import MODES, PRESETS, SETTINGS, parse_setting
from textcnn.data.options import OTHER_PARTS, ReadOptions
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
_READING = {
    "text": Annotated[
        list[str] | None, _reading(help="The text column; repeat it to join several.")
    ],
    "label": Annotated[list[str] | None, _reading(help="The label column; repeat it for several.")],
    "label_separator": Annotated[str | None, _reading(help="What stands between several labels.")],
    "separator": Annotated[str | None, _reading(help="What stands between columns, such as _!_.")],
    "encoding": Annotated[str | None, _reading(help="Such as utf-8 or gbk.")],
    "sheet": Annotated[str | None, _reading(help="The sheet of a workbook.")],
    "class_names": Annotated[
        Path | None, _reading(help="A file that names numbered classes, one a line.")
    ],
    "header": Annotated[
        bool | None, _reading("--header/--no-header", help="Whether row 1 names columns.")
    ],
    "multiline": Annotated[
        bool | None,
        _reading("--multiline/--no-multiline", help="Whether a quoted cell may span lines."),
    ],
    "other_parts": Annotated[
        str | None,
        _reading(help=f"Where parts that name no split go: {', '.join(OTHER_PARTS)}."),
    ],
}
_ABOUT_LABELS = ("label", "label_separator", "class_names", "other_parts")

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


def reads_files(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command the reading options, which it receives as one argument, `options`."""
    return _with_reading(command, list(_READING))


def reads_texts(command: Callable[..., None]) -> Callable[..., None]:
    return _with_reading(command, [name for name in _READING if name not in _ABOUT_LABELS])


def _with_reading(command: Callable[..., None], names: list[str]) -> Callable[..., None]:
    @functools.wraps(command)
    def wrapper(**arguments: Any) -> None:
        given = {name: value for name in names if (value := arguments.pop(name)) is not None}
        command(**arguments, options=ReadOptions(**given))

    own = [
        each for each in inspect.signature(command).parameters.values() if each.name != "options"
    ]
    kind = inspect.Parameter.KEYWORD_ONLY
    own += [inspect.Parameter(n, kind, default=None, annotation=_READING[n]) for n in names]
    wrapper.__signature__ = inspect.Signature(own)  # type: ignore[attr-defined]
    wrapper.__annotations__ = {each.name: each.annotation for each in own}
    return wrapper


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
    """As `open_dataset`, and prints what was decided and what is worth a warning."""
    from textcnn.data.report import report

    dataset = open_dataset(files, dev, test, options)
    for line in report(dataset):
        note(line)
    return dataset
