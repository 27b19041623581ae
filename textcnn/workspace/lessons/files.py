"""A lesson is a TOML file: its texts, data, settings to vary and claims to check.

Any value may be given per language, as `title.en` and `title.zh`. docs/lessons.md has the format.
"""

import re
import tomllib
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from textcnn import paths
from textcnn.analysis.rivals import RIVALS
from textcnn.config import RunConfig, configure
from textcnn.data.dataset import natural_key
from textcnn.data.files import decode, gather
from textcnn.messages import LANGUAGES, N_, Message, UserError, _
from textcnn.workspace.lessons.data import Count, DataRecipe, Share
from textcnn.workspace.lessons.measures import MEASURES, RIVAL_MEASURES
from textcnn.workspace.studies.plan import Variant

BUNDLED = paths.ASSETS / "lessons"
# Each with the key of [data] that it needs, if any.
EXHIBITS = dict.fromkeys(("matrix", "convolution", "pooling", "overfitting", "sentences"), "") | {
    "shortcut": "marker"
}
LINKS = ("playground", "anatomy", "filters", "words", "explain", "train")
_COMMON = "_settings.toml"
_LISTS = ("idea", "measures", "sentences", "rivals")

_Section = dict[str, Any]
_KINDS: dict[Any, str] = {
    str: N_("a text in quotes"),
    str | None: N_("a text in quotes"),
    str | float: N_("a number, or a text in quotes"),
    float: N_("a number"),
    Count: N_("a whole number from 0"),
    Share: N_("a share from 0 to 1, such as 0.2"),
    bool: N_("true or false"),
    list[str]: N_("a list of texts in brackets"),
    dict[str, list[str]]: N_("a section in which each key has a list of texts in brackets"),
    _Section: N_("a section"),
    list[_Section]: N_("a section"),
}


@dataclass(frozen=True)
class Claim:
    """`higher` exceeds `lower` by `by`. Each is "variant.measure", or one of them is a number."""

    says: str
    higher: str | float
    lower: str | float
    by: float = 0.02
    alike: bool = False  # instead, they differ by less than `by`
    expect: bool = True  # the verdict that `because` explains
    because: str = ""

    @property
    def measured(self) -> list[tuple[str, str]]:
        """The variant and the measure of each side that is not a number."""
        sides = (
            side.rpartition(".") for side in (self.higher, self.lower) if isinstance(side, str)
        )
        return [(variant, measure) for variant, _dot, measure in sides]

    @property
    def key(self) -> str:
        """The same in each language."""
        return f"{self.higher} {'~' if self.alike else '>'} {self.lower} {self.by}"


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
    rivals: list[str] = field(default_factory=list)
    seeds: Count = 3
    exhibit: str = ""
    sentences: list[str] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)

    @property
    def configs(self) -> list[RunConfig]:
        return [variant.config for variant in self.variants.values()]

    @property
    def titles(self) -> dict[str, str]:
        """Of the variants, and then of the rivals."""
        own = {key: variant.title for key, variant in self.variants.items()}
        return own | {name: _(RIVALS[name].title) for name in self.rivals}

    @property
    def used_measures(self) -> set[str]:
        return {*self.measures, *(name for each in self.claims for _of, name in each.measured)}


def lesson_paths(home: Path) -> dict[str, Path]:
    """By id: the bundled lessons and those in the home folder, with 2 before 10."""
    found = [*BUNDLED.glob("[!_.]*.toml"), *(home / "lessons").glob("[!_.]*.toml")]
    return {path.stem: path for path in sorted(found, key=lambda path: natural_key(path.stem))}


def read_lesson(path: Path, language: str) -> Lesson:
    try:
        return _lesson(path, _in_language(_read(path), language))
    except UserError as error:
        cause: object = error.message
    except OSError as error:
        cause = str(error)
    raise UserError(
        "The lesson {file} cannot be used. Compare it with the example in docs/lessons.md. {cause}",
        file=path.name,
        cause=cause,
    )


def _read(path: Path) -> _Section:
    try:
        text = "".join(map(decode, gather(path)))
    except UserError as error:  # which would speak of data files and their options
        raise UserError("Save it as UTF-8 text.") from error
    if single := re.search(r"(?m)^\s*\[(claims|links)\]", text):
        raise UserError("Write [[{key}]], with double brackets, above each one.", key=single[1])
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise UserError("It is not valid TOML: {cause}.", cause=str(error)) from error


def _in_language(value: Any, language: str) -> Any:
    if isinstance(value, list):
        return [_in_language(each, language) for each in value]
    if not isinstance(value, dict):
        return value
    if value and value.keys() <= LANGUAGES.keys():
        return _in_language(value.get(language, next(iter(value.values()))), language)
    return {key: _in_language(each, language) for key, each in value.items()}


def _lesson(path: Path, stored: _Section) -> Lesson:
    def section(key: str, kind: Any = _Section, *, optional: bool = False) -> Any:
        if not (stored.get(key) or optional):
            raise _lacks(key)
        return _checked(key, stored.pop(key), kind) if key in stored else kind()

    sections = {key: _checked(key, own, _Section) for key, own in section("variants").items()}
    common = tomllib.loads((BUNDLED / _COMMON).read_text(encoding="utf-8"))
    common |= section("settings", optional=True)
    preset, variants = common.pop("preset"), {}
    varied = [name for own in sections.values() for name in own if name != "title"]
    for key, own in sections.items():
        title = str(own.pop("title", key))
        config = configure(str(preset), **common | own)
        variants[key] = Variant(
            {name: getattr(config, name, None) for name in varied}, config, title
        )
    data = _made(DataRecipe, section("data"), folder=path.parent)
    claims = [_made(Claim, each) for each in section("claims", list[_Section])]
    links = [_made(Link, each) for each in section("links", list[_Section], optional=True)]
    # One paragraph or sentence needs no brackets.
    stored |= {key: [stored[key]] for key in _LISTS if isinstance(stored.get(key), str)}
    lesson: Lesson = _made(
        Lesson, stored, id=path.stem, preset=preset, data=data, variants=variants, claims=claims,
        links=links,
    )  # fmt: skip
    _check(lesson)
    return lesson


def _made(kind: Any, values: _Section, **ready: Any) -> Any:
    """The dataclass, with a plain message for a misspelt, missing or quoted value."""
    fields = {key: each for key, each in kind.__dataclass_fields__.items() if key not in ready}
    for key in values:
        _require_among(key, fields)
    for key, each in fields.items():
        if key not in values and each.default is each.default_factory:  # both are missing
            raise _lacks(key)
    return kind(**{key: _checked(key, values[key], fields[key].type) for key in values}, **ready)


def _checked(key: str, value: Any, kind: Any) -> Any:
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        raise UserError("“{key}” must be {kind}.", key=key, kind=Message(_KINDS[kind])) from error


def _check(lesson: Lesson) -> None:
    if not lesson.measures:
        raise _lacks("measures")
    for name in lesson.rivals:
        _require_among(name, [each for each in RIVALS if each not in lesson.variants])
    for claim in lesson.claims:
        if not claim.measured:
            raise UserError(
                "“{claim}” compares two numbers, and measures nothing.", claim=claim.says
            )
    drawn = [(variant, measure) for variant in lesson.titles for measure in lesson.measures]
    for variant, measure in drawn + [side for each in lesson.claims for side in each.measured]:
        _require_among(variant, lesson.titles)
        _require_among(measure, RIVAL_MEASURES if variant in lesson.rivals else MEASURES)
        _require_data(lesson.data, MEASURES[measure].needs_data, measure)
    if lesson.exhibit:
        _require_among(lesson.exhibit, EXHIBITS)
        _require_data(lesson.data, EXHIBITS[lesson.exhibit], lesson.exhibit)
        if not lesson.sentences:
            raise _lacks("sentences")
    for label, patterns in lesson.data.patterns.items():
        if not patterns:
            raise _lacks(f"patterns.{label}")
    for group in lesson.data.groups:
        _require_among(group, lesson.data.words)
    for link in lesson.links:
        _require_among(link.page, LINKS)
        _require_among(link.variant, lesson.variants)


def _lacks(key: str) -> UserError:
    return UserError("It lacks “{key}”.", key=key)


def _require_data(data: DataRecipe, key: str, user: str) -> None:
    if key and not getattr(data, key):
        raise UserError("“{name}” needs “{key}” under [data].", name=user, key=key)


def _require_among(name: str, names: Collection[str]) -> None:
    if name not in names:
        raise UserError("“{name}” is not one of: {names}.", name=name, names=", ".join(names))
