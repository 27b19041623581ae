"""What a study will train: its stored record."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from textcnn.config import (
    SETTINGS,
    RunConfig,
    config_from_json,
    parse_setting,
)
from textcnn.messages import N_, Message, UserError, _
from textcnn.runs.records import Info

MOST_RUNS = 1000
NO_VECTORS = "none"
READY = {
    "modes": N_("The four embedding modes"),
    "pooling": N_("Pooling and activation"),
    "switches": N_("word2vec, L2, dropout and rate decay"),
    "word2vec": N_("word2vec, off and on"),
    "l2": N_("L2, off and on"),
    "dropout": N_("Dropout, off and on"),
    "decay": N_("Rate decay, off and on"),
}

Settings = dict[str, Any]


class Variant(NamedTuple):
    settings: Settings  # what sets it apart from the others
    config: RunConfig  # with the first seed
    title: str = ""  # untranslated

    @property
    def name(self) -> str:
        def words(name: str, value: Any) -> str:
            text = value_name(value) or NO_VECTORS
            return text if name in ("mode", "optimizer") else f"{_(SETTINGS[name].label)} {text}"

        if self.title:
            return _(self.title)
        return ", ".join(words(*each) for each in self.settings.items()) or value_name(
            self.config.mode
        )


@dataclass(frozen=True)
class Plan:
    base: Info  # what all its runs have in common
    variants: tuple[Variant, ...]
    seeds: int
    folds: int  # 0 for the data set's own split
    ready: str
    vectors: dict[str, str]  # name -> origin, of the pretrained ones and of a teacher's texts
    notes: tuple[Message, ...]
    name: str = ""  # in place of a title made from the settings

    @property
    def runs(self) -> int:
        return len(self.variants) * self.seeds * max(self.folds, 1)

    @property
    def title(self) -> str:
        varied = ", ".join(_(SETTINGS[name].label) for name in self.variants[0].settings)
        subject = _(READY[self.ready]) if self.ready else varied or self.base.preset
        return self.name or f"{subject} · {self.base.dataset_name}"

    def run_name(self, seed: int, variant: int, fold: int) -> str:
        """Without what all runs share, and with no number on the first seed's."""
        own = [self.variants[variant].name] if len(self.variants) > 1 else []
        number = [f"{seed + 1}.{fold + 1}"] if self.folds else [str(seed + 1)] if seed else []
        return " · ".join([self.title, *own, *number])

    @property
    def id(self) -> str:
        """The same for the same experiment, so that asking again resumes it."""
        configs = [variant.config.to_json() for variant in self.variants]
        shape = [self.seeds, self.folds, self.ready, self.vectors, self.base.keep_weights]
        content = json.dumps([self.base.fingerprint, configs, shape])
        return hashlib.sha256(content.encode()).hexdigest()[:10]

    def repeated(self, seeds: int) -> "Plan":
        plan = replace(self, seeds=seeds)
        if seeds < 1:
            raise UserError("A study needs at least one seed.")
        if plan.runs > MOST_RUNS:
            raise UserError(
                "This study would have {runs:,} runs, and the limit is {most:,}. Choose fewer "
                "values, seeds or folds.",
                runs=plan.runs,
                most=MOST_RUNS,
            )
        parse_setting("seed", max(variant.config.seed for variant in self.variants) + seeds - 1)
        return plan

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {
            "base": self.base.to_json(),
            "variants": [[own, config.to_json(), title] for own, config, title in self.variants],
            "notes": [note.to_json() for note in self.notes],
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Plan":
        parsed: dict[str, Any] = {
            "base": Info.from_json(stored["base"]),
            "variants": tuple(
                Variant(parsed_settings(settings), config_from_json(config), title)
                for settings, config, title in stored["variants"]
            ),
            "notes": tuple(map(Message.from_json, stored["notes"])),
        }
        return cls(**stored | parsed)


def value_text(value: object) -> str:
    """A setting's value as it is typed among others, where a comma would end it."""
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, tuple):
        return "+".join(map(str, value))
    return f"{value:g}" if isinstance(value, float) else str(value)


def value_name(value: object) -> str:
    """The same in the user's language. The mark sets "words" as a value apart from "words"."""
    return _(f"value|{value_text(value)}").removeprefix("value|")


def parsed_settings(settings: Mapping[str, Any]) -> Settings:
    return {name: parse_setting(name, value) for name, value in settings.items()}
