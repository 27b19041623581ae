"""What a caller gives the readers, and the question that they may ask back."""

import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from textcnn.messages import Message, UserError, _

OTHER_PARTS = ("train", "dev", "test", "unlabelled", "skip", "no-splits")
_SHAPE_THE_COLUMNS = ("sheet", "header", "encoding", "separator")


@dataclass(frozen=True)
class Upload:
    """A file held in memory."""

    name: str
    content: bytes = field(repr=False)


Source = str | Path | Upload


@dataclass(frozen=True)
class ReadOptions:
    """Overrides for what the readers work out by themselves, and answers to their questions."""

    text: tuple[str, ...] = ()  # names, or numbers from 1; several are joined
    label: tuple[str, ...] = ()  # one column, or several
    label_separator: str | None = None  # "" keeps every label whole
    encoding: str | None = None
    sheet: str | None = None
    class_names: tuple[str, ...] | Source = ()  # for numbered labels: names, or a file of them
    header: bool | None = None
    separator: str | None = None  # between columns; "" keeps every line whole
    multiline: bool | None = None  # whether a quoted cell may span lines
    other_parts: str | None = None  # where files, keys or rows go that name no split

    def __post_init__(self) -> None:
        for name in ("text", "label"):
            given = getattr(self, name)
            names = [given] if isinstance(given, str | int) and given != "" else given or ()
            object.__setattr__(self, name, tuple(map(str, names)))
        if not isinstance(self.class_names, Source):
            object.__setattr__(self, "class_names", tuple(self.class_names or ()))
        for name in ("separator", "label_separator"):
            typed = getattr(self, name)
            object.__setattr__(self, name, {"\\t": "\t", "\\n": "\n"}.get(typed, typed))
        if self.other_parts not in (None, *OTHER_PARTS):
            raise UserError(
                'Other parts cannot go to "{given}". Choose one of {choices}.',
                given=self.other_parts,
                choices=quoted(OTHER_PARTS),
            )

    def answered(self, option: str, value: Any) -> "ReadOptions":
        """With that option set, and without the choices of columns that it makes void."""
        changes: dict[str, Any] = {}
        if option in _SHAPE_THE_COLUMNS:
            changes = {"text": (), "label": ()}
        elif option in ("text", "label"):
            other = "label" if option == "text" else "text"
            changes[other] = tuple(name for name in getattr(self, other) if name not in value)
        return replace(self, **changes | {option: value})


class Answer(NamedTuple):
    title: Message | str
    value: Any
    example: str = ""  # of what the user would get


class Question(UserError):  # noqa: N818
    """The files can be read in several ways; `option` is the field of ReadOptions that settles it.

    `message` names no option, since a page offers the answers as buttons. `str()` lists them.
    """

    def __init__(self, asked: Message, option: str, answers: Iterable[Answer]) -> None:
        super().__init__(asked.template, **asked.values)
        self.option = option
        self.answers = [each._replace(example=excerpt(each.example)) for each in answers]
        self.args = asked, option, self.answers  # so that it can be pickled

    def __str__(self) -> str:
        lines = [_("{question} Answer with one of:", question=self.message)]
        for title, value, example in self.answers:
            hints = [str(title) if isinstance(title, Message) else "", example]
            lines.append("  ".join(["", self._typed(value), *filter(None, hints)]))
        first = self.answers[0].value
        first = first[0] if isinstance(first, tuple) and len(first) == 1 else first
        return "\n".join(
            [
                *lines,
                _("In Python, write {keyword} or the like.", keyword=f"{self.option}={first!r}"),
            ]
        )

    def _typed(self, value: Any) -> str:
        name = self.option.replace("_", "-")
        if isinstance(value, bool):
            return f"--{name}" if value else f"--no-{name}"
        values = value if isinstance(value, tuple) else [value]
        return " ".join(f"--{name} {shlex.quote(_visible(each))}" for each in values)


def quoted(names: Sequence[str], most: int = 12) -> str:
    shown = ", ".join(f'"{_visible(name[:60])}"' for name in names[:most])
    return f"{shown} (+{len(names) - most:,})" if len(names) > most else shown


def excerpt(text: str, most: int = 70) -> str:
    line = _visible(" ".join(text[: 10 * most].split()))
    return line if len(line) <= most else line[:most] + "…"


def _visible(text: str) -> str:
    return "".join(
        repr(each)[1:-1] if each < " " or "\x7f" <= each < "\xa0" else each for each in text
    )
