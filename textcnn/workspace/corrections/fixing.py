"""Corrections on disk, the run that they lead to, and how it does against the run before."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from filelock import FileLock

from textcnn import metrics
from textcnn.analysis.corrections import Corrections, corrected, regroup
from textcnn.data.dataset import Dataset, Split
from textcnn.data.splits import require_trainable
from textcnn.messages import UserError
from textcnn.paths import replacing
from textcnn.runs.records import State
from textcnn.runs.run import Run
from textcnn.workspace.workspace import Workspace

if TYPE_CHECKING:
    from textcnn.classifier import Classifier

FORMAT = 1
# In a run's folder. Only a retrained run has the first: the corrections that led to it.
APPLIED, UNSURE = "corrections.json", "unsure.json"


class Rematch(NamedTuple):
    """Two runs on the same texts, against the corrected labels."""

    split: Split
    before: metrics.Scores
    after: metrics.Scores
    gained: int  # texts that only the new run gets right
    lost: int

    @property
    def beyond_chance(self) -> bool:
        """McNemar's test at 5%: are gains and losses less even than tossed coins would be?"""
        changed = self.gained + self.lost
        low, high = metrics.accuracy_interval(self.gained / max(changed, 1), changed)
        return not low <= 0.5 <= high


def stored_corrections(workspace: Workspace, dataset: Dataset) -> Corrections:
    """They belong to the data set, so all its runs share them, and they outlast any one."""
    path = _corrections_file(workspace, dataset)
    try:
        return Corrections.from_json(json.loads(path.read_bytes()))
    except FileNotFoundError:
        return Corrections()
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise UserError(
            "The corrections in {path} cannot be read. Mend or delete that file.", path=str(path)
        ) from error


def correct(
    workspace: Workspace, dataset: Dataset, change: Callable[[Corrections], Corrections]
) -> None:
    """Store one change at once, on top of whatever another browser tab has stored."""
    path = _corrections_file(workspace, dataset)
    with FileLock(path.with_name("lock")), replacing(path) as temporary:
        stored = {"format": FORMAT} | change(stored_corrections(workspace, dataset)).to_json()
        temporary.write_text(json.dumps(stored, ensure_ascii=False), encoding="utf-8")


def retrain(workspace: Workspace, run: Run, dataset: Dataset) -> Run:
    """Queue the run's settings on the corrected copy of its data set."""
    info, corrections = run.info, stored_corrections(workspace, dataset)
    fixed = corrected(dataset, corrections)
    require_trainable(fixed)
    child = workspace.submit(
        workspace.add_dataset(fixed),
        info.config,
        f"{info.name.partition(' ✎')[0]} ✎",
        preset=info.preset,
        parent=run.id,
        edit=corrections.summary(),
    )
    child.write_json(APPLIED, corrections.to_json())
    return child


def applied_corrections(retrained: Run) -> Corrections:
    with retrained.reading():
        return Corrections.from_json(json.loads((retrained.folder / APPLIED).read_bytes()))


def retrained_pair(workspace: Workspace, run: Run) -> tuple[Run, Run] | None:
    """(before, after): the run and its newest retraining, or else its parent and the run."""
    retrained = [
        each
        for each in workspace.runs()
        if (each.folder / APPLIED).is_file() and each.status.state is not State.DAMAGED
    ]
    if child := next((each for each in retrained if each.info.parent == run.id), None):
        return run, child
    parent = workspace.run(run.info.parent) if run in retrained else None
    return (parent, run) if parent and parent.has_model else None


def rematch(before: "Classifier", after: "Classifier") -> list[Rematch]:
    """The old answers count under the new names, so a merge alone earns the new run nothing."""
    dataset, classes = after.dataset, after.classes
    renamed = applied_corrections(after.run).names
    names = [renamed.get(at, name) for at, name in enumerate(before.classes)]
    results = []
    for split in (Split.DEV, Split.TEST):
        rows = dataset.rows(split)
        corpus, targets = after.corpus.take(rows), dataset.targets[rows]  # both cut text alike
        old, new = (
            metrics.decide(each.pooler.logits(corpus), each.model.thresholds)
            for each in (before, after)
        )
        old = regroup(old, names, classes)
        was, now = metrics.correct(old, targets), metrics.correct(new, targets)
        scores = (metrics.score(each, targets, len(classes)) for each in (old, new))
        gained, lost = int(np.sum(now & ~was)), int(np.sum(was & ~now))
        results.append(Rematch(split, next(scores), next(scores), gained, lost))
    return results


def unsure_percent(run: Run) -> int:
    """The confidence below which the run's answers are marked as unsure; 0 is off."""
    path = run.folder / UNSURE
    with run.reading():
        return min(max(int(json.loads(path.read_bytes())), 0), 99) if path.exists() else 0


def set_unsure_percent(run: Run, percent: int) -> None:
    run.write_json(UNSURE, percent)


def _corrections_file(workspace: Workspace, dataset: Dataset) -> Path:
    return workspace.folder / "corrections" / f"{dataset.fingerprint}.json"
