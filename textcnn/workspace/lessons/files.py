"""A lesson is a TOML file: its texts, data, settings to vary and claims to check.

Any value may be given per language, as `title.en` and `title.zh`. docs/lessons.md has the format.
"""

import tomllib
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from textcnn import paths
from textcnn.config import RunConfig, configure
from textcnn.messages import LANGUAGES, UserError
from textcnn.workspace.lessons.data import DataRecipe
from textcnn.workspace.lessons.measures import MEASURES
from textcnn.workspace.studies.plan import Variant

BUNDLED = paths.ASSETS / "lessons"
EXHIBITS = ("matrix", "convolution", "pooling", "overfitting", "sentences", "shortcut")
LINKS = ("playground", "anatomy", "filters", "words", "explain", "train")
_COMMON = "_settings.toml"
_LISTS = ("idea", "measures", "sentences")


@dataclass(frozen=True)
class Claim:
    """`higher` exceeds `lower` by `by`; each is "variant.measure", and `lower` may be a number."""

    says: str
    higher: str
    lower: str | float
    by: float = 0.02
    alike: bool = False  # instead, they differ by less than `by`
    because: str = ""


@dataclass(frozen=True)
class Link:
    page: str
    variant: str
    label: str
    word: str | None = None


@dataclass(frozen=True, eq=False)
class Lesson:
    id: str
    title: str
    question: str
    preset: str
    data: DataRecipe
    variants: dict[str, Variant]
    claims: list[Claim]
    idea: list[str] = field(default_factory=list)
    measures: list[str] = field(default_factory=lambda: ["accuracy"])
    seeds: int = 3
    exhibit: str = ""
    sentences: list[str] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)

    @property
    def configs(self) -> list[RunConfig]:
        return [variant.config for variant in self.variants.values()]


def lesson_paths(home: Path) -> dict[str, Path]:
    """By id: the bundled lessons and those in the home folder, in the order of their names."""
    found = [*BUNDLED.glob("[!_.]*.toml"), *(home / "lessons").glob("[!_.]*.toml")]
    return {path.stem: path for path in sorted(found, key=lambda path: path.stem)}


def read_lesson(path: Path, language: str) -> Lesson:
    try:
        return _lesson(path, _in_language(_read(path), language))
    except UserError as error:
        cause: object = error.message
    except KeyError as error:
        cause = UserError("It lacks “{key}”.", key=error.args[0]).message
    except (OSError, ValueError, TypeError, AttributeError) as error:
        cause = str(error)
    raise UserError(
        "The lesson {file} cannot be used. Compare it with the example in docs/lessons.md. {cause}",
        file=path.name,
        cause=cause,
    )


def _read(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text(encoding="utf-8-sig"))


def _in_language(value: Any, language: str) -> Any:
    if isinstance(value, list):
        return [_in_language(each, language) for each in value]
    if not isinstance(value, dict):
        return value
    if value and value.keys() <= LANGUAGES.keys():
        return _in_language(value.get(language, next(iter(value.values()))), language)
    return {key: _in_language(each, language) for key, each in value.items()}


def _lesson(path: Path, stored: dict[str, Any]) -> Lesson:
    common = _read(BUNDLED / _COMMON) | stored.pop("settings", {})
    preset, variants = common.pop("preset"), {}
    varied = [name for own in stored["variants"].values() for name in own if name != "title"]
    for key, own in stored["variants"].items():
        title = str(own.pop("title", key))
        config = configure(preset, **common | own)
        variants[key] = Variant(
            {name: getattr(config, name, None) for name in varied}, config, title
        )
    parsed = {
        "id": path.stem,
        "preset": preset,
        "data": _made(DataRecipe, stored["data"] | {"folder": path.parent}),
        "variants": variants,
        "claims": [_made(Claim, each) for each in stored["claims"]],
        "links": [_made(Link, each) for each in stored.get("links", ())],
    }
    # One paragraph or sentence needs no brackets.
    parsed |= {key: [stored[key]] for key in _LISTS if isinstance(stored.get(key), str)}
    lesson: Lesson = _made(Lesson, stored | parsed)
    _check(lesson)
    return lesson


def _made(kind: Any, values: dict[str, Any]) -> Any:
    """The dataclass, with a plain message for a misspelt, missing or quoted value."""
    fields = kind.__dataclass_fields__
    for key, value in values.items():
        _require_among(key, fields)
        wanted = {int: int, float: int | float, str: str, bool: bool}.get(fields[key].type, object)
        if not isinstance(value, wanted):
            raise UserError("“{key}” cannot be {value}.", key=key, value=repr(value))
    for key, each in fields.items():
        if key not in values and each.default is each.default_factory:  # both are missing
            raise KeyError(key)
    return kind(**values)


def _check(lesson: Lesson) -> None:
    for name in ("variants", "claims", "measures"):
        if not getattr(lesson, name):
            raise KeyError(name)
    if lesson.exhibit:
        _require_among(lesson.exhibit, EXHIBITS)
        if not lesson.sentences:
            raise KeyError("sentences")
    for lists in (lesson.data.patterns, lesson.data.words):
        for key, value in lists.items():
            if not (isinstance(value, list) and value and all(isinstance(v, str) for v in value)):
                raise UserError("“{key}” must be a list of texts in brackets.", key=key)
    for group in lesson.data.groups:
        _require_among(group, lesson.data.words)
    for measure in lesson.measures:
        _require_among(measure, MEASURES)
    for claim in lesson.claims:
        for side in (
            claim.higher,
            *([] if isinstance(claim.lower, int | float) else [claim.lower]),
        ):
            variant, _, measure = side.rpartition(".")
            _require_among(variant, lesson.variants)
            _require_among(measure, MEASURES)
    for link in lesson.links:
        _require_among(link.page, LINKS)
        _require_among(link.variant, lesson.variants)


def _require_among(name: str, names: Collection[str]) -> None:
    if name not in names:
        raise UserError("“{name}” is not one of: {names}.", name=name, names=", ".join(names))
