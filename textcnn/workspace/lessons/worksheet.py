"""A student's guesses and notes on one lesson, kept in their workspace."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import msgspec

from textcnn.messages import UserError
from textcnn.paths import replacing
from textcnn.workspace.lessons.experiment import Finding
from textcnn.workspace.workspace import Workspace

FORMAT = 1
MOST_NOTE_CHARACTERS = 10_000


@dataclass(frozen=True)
class Worksheet:
    guesses: dict[str, bool] = field(default_factory=dict)  # by `Claim.key`
    committed: bool = False  # the guesses are fixed, and the result may be seen
    attempt: int = 1
    notes: str = ""
    format: int = FORMAT

    def guessed(self, key: str, guess: bool | None) -> "Worksheet":
        """Unchanged once it is committed, as it may have been in another tab."""
        guesses = {
            key: each for key, each in (self.guesses | {key: guess}).items() if each is not None
        }
        return self if self.committed else replace(self, guesses=guesses)

    def afresh(self) -> "Worksheet":
        """For guessing again. Whoever marks it should know that it is not the first try."""
        return Worksheet(attempt=self.attempt + bool(self.guesses), notes=self.notes)

    def is_right(self, finding: Finding) -> bool | None:
        """None where there was no guess, or no verdict."""
        guess = self.guesses.get(finding.claim.key)
        return None if guess is None or finding.verdict is None else guess == finding.verdict


def load_worksheet(workspace: Workspace, lesson_id: str) -> Worksheet | None:
    try:
        sheet = msgspec.json.decode(_path(workspace, lesson_id).read_bytes(), type=Worksheet)
    except FileNotFoundError:
        return None
    except msgspec.DecodeError:
        sheet = None
    if sheet is None or sheet.format > FORMAT:
        raise UserError(
            "The guesses and notes in {file} are damaged, or from a newer TextCNN Lab. Move that "
            "file away to begin this lesson again.",
            file=f"worksheets/{lesson_id}.json",
        )
    return sheet


def save_worksheet(workspace: Workspace, lesson_id: str, sheet: Worksheet) -> None:
    with replacing(_path(workspace, lesson_id)) as temporary:
        temporary.write_bytes(msgspec.json.encode(sheet))


def _path(workspace: Workspace, lesson_id: str) -> Path:
    return workspace.folder / "worksheets" / f"{lesson_id}.json"
