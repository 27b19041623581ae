"""Corrections on disk, the run that they lead to, and how it does against the run before."""

import json
from collections.abc import Callable
from dataclasses import replace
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
from textcnn.runs.run import UNSURE, Run
from textcnn.workspace.workspace import Workspace

if TYPE_CHECKING:
    from textcnn.classifier import Classifier

FORMAT = 2
APPLIED = "corrections.json"  # in a retrained run's folder: the corrections that led to it


class BeforeAfter(NamedTuple):
    """Two runs on the same texts, against the corrected labels."""

    split: Split
    before: metrics.Scores
    after: metrics.Scores
    gained: int  # texts that only the new run gets right
    lost: int

    @property
    def beyond_chance(self) -> bool:
        """McNemar's exact test at 5%: are gains and losses less even than tossed coins?"""
        from scipy.stats import binomtest

        changed = self.gained + self.lost
        return changed > 0 and bool(binomtest(self.gained, changed).pvalue < 0.05)


def stored_corrections(workspace: Workspace, dataset: Dataset) -> Corrections:
    """They belong to the labelled texts, so all runs on those share them, and outlast any one."""
    stored = _read(workspace.corrections_file(dataset.fingerprint))
    if not stored.added:
        return stored
    # Another data set may have the same labelled rows, and other unlabelled ones.
    here = stored.added.keys() & dataset.unlabelled.texts
    return replace(
        stored, added={text: each for text, each in stored.added.items() if text in here}
    )


def correct(
    workspace: Workspace, dataset: Dataset, change: Callable[[Corrections], Corrections]
) -> None:
    """Store one change at once, on top of whatever another browser tab has stored."""
    path = workspace.corrections_file(dataset.fingerprint)
    with FileLock(path.with_name("lock")), replacing(path) as temporary:
        stored = {"format": FORMAT} | change(_read(path)).to_json()
        temporary.write_text(json.dumps(stored, ensure_ascii=False), encoding="utf-8")


def retrain(workspace: Workspace, run: Run, dataset: Dataset) -> Run:
    """Queue the run's settings on the corrected copy of its data set."""
    info, corrections = run.info, stored_corrections(workspace, dataset)
    fixed = corrected(dataset, corrections)
    require_trainable(fixed)
    child = workspace.submit(
        workspace.add_derived(fixed, run),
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


def before_and_after(before: "Classifier", after: "Classifier") -> list[BeforeAfter]:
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
        results.append(BeforeAfter(split, next(scores), next(scores), gained, lost))
    return results


def unsure_percent(run: Run) -> int:
    """The confidence below which the run's answers are marked as unsure; 0 is off."""
    return round(100 * run.unsure)


def set_unsure_percent(run: Run, percent: int) -> None:
    run.write_json(UNSURE, percent)


def _read(path: Path) -> Corrections:
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] > FORMAT:
            raise UserError("{name} comes from a newer TextCNN Lab. Upgrade to open it.", name=path)
        return Corrections.from_json(stored)
    except FileNotFoundError:
        return Corrections()
    except (ValueError, LookupError, TypeError) as error:
        raise UserError(
            "The corrections in {path} cannot be read. Mend or delete that file.", path=str(path)
        ) from error
