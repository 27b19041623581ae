"""Translation. A message keeps its template and values, and is translated where it is shown."""

from collections.abc import Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from textcnn import paths

LANGUAGES = {"en": "English", "zh": "简体中文"}

# Each browser session runs in a thread of its own, and so has its own language.
language: ContextVar[str] = ContextVar("language", default="en")


@cache
def translations(code: str) -> dict[str, str]:
    """English template -> translated template."""
    if code == "en":
        return {}
    from babel.messages.pofile import read_po

    found: dict[str, str] = {}
    for path in sorted((paths.ASSETS / "translations" / code).glob("*.po")):
        with path.open("rb") as file:
            found |= {str(entry.id): str(entry.string) for entry in read_po(file) if entry.id}
    return found


def _(template: str, /, **values: object) -> str:
    """The template in the current language, with `{name}` fields filled in."""
    translated = translations(language.get()).get(template) or template
    return translated.format(**values) if values else translated


def N_(template: str) -> str:  # noqa: N802
    """Mark a template for translation now, to be passed through `_` later."""
    return template


@dataclass(frozen=True, init=False)
class Message:
    """A sentence that can be stored as JSON; `str()` gives it in the current language."""

    template: str
    values: Mapping[str, Any] = field(hash=False)

    def __init__(self, template: str, /, **values: Any) -> None:
        object.__setattr__(self, "template", template)
        object.__setattr__(self, "values", values)

    def __str__(self) -> str:
        return _(self.template, **self.values)

    def to_json(self) -> dict[str, Any]:
        def stored(value: Any) -> Any:
            if isinstance(value, Message):
                return value.to_json()
            return value if isinstance(value, int | float) else str(value)

        values = {name: stored(value) for name, value in self.values.items()}
        return {"template": self.template, "values": values}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Message":
        values = {
            name: cls.from_json(value) if isinstance(value, dict) else value
            for name, value in stored["values"].items()
        }
        return cls(stored["template"], **values)


class UserError(Exception):
    """Bad input. The message names the place, the cause and the way out."""

    def __init__(self, template: str, /, **values: Any) -> None:
        super().__init__(template)
        self.message = Message(template, **values)

    def __str__(self) -> str:
        return str(self.message)
