"""What a caller gives the readers, and the question that they may ask back."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from textcnn.messages import UserError


@dataclass(frozen=True)
class Upload:
    """A file held in memory."""

    name: str
    content: bytes = field(repr=False)


Source = str | Path | Upload


@dataclass(frozen=True)
class ReadOptions:
    """Overrides for what the readers work out by themselves."""

    text: tuple[str, ...] = ()  # names, or numbers from 1; several are joined
    label: tuple[str, ...] = ()  # one column, or several 0/1 columns
    label_separator: str | None = None  # "" keeps every label whole
    encoding: str | None = None
    sheet: str | None = None
    class_names: tuple[str, ...] | Source = ()  # for numbered labels: names, or a file of them
    header: bool | None = None

    def __post_init__(self) -> None:
        for name in ("text", "label"):
            given = getattr(self, name) or ()
            object.__setattr__(self, name, (given,) if isinstance(given, str) else tuple(given))


class TieError(UserError):
    """Several choices are equally likely; `option` names the ReadOptions field that settles it."""

    option: str
    choices: tuple[str, ...]

    def between(self, option: str, choices: Sequence[str]) -> Self:
        self.option, self.choices = option, tuple(choices)
        return self


def quoted(names: Sequence[str], most: int = 12) -> str:
    shown = ", ".join(f'"{name[:60]}"' for name in names[:most])
    return shown + ", …" if len(names) > most else shown
