"""A study is a stored Plan and one run for each of its settings, seeds and folds."""

import json
import re
import time
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from itertools import product
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from textcnn.analysis.comparison import Contender
from textcnn.data.dataset import Unlabelled
from textcnn.messages import Message, UserError
from textcnn.paths import replacing
from textcnn.runs.records import Fold, Info, State, Status
from textcnn.runs.run import QUEUED, Run
from textcnn.workspace import queue
from textcnn.workspace.classroom import limits
from textcnn.workspace.studies.plan import Plan
from textcnn.workspace.workspace import Workspace

FORMAT = 3
_ID = re.compile(r"[0-9a-f]{10}")


class Slot(NamedTuple):
    """Where a run belongs in its study."""

    seed: int  # counted from 0
    variant: int
    fold: int


@dataclass(frozen=True)
class Standing:
    """How far a study has come. A slot whose run was never made is left out."""

    statuses: dict[Slot, Status]
    total: int

    @property
    def finished(self) -> list[Slot]:
        return [slot for slot, each in self.statuses.items() if each.state is State.FINISHED]

    @property
    def active(self) -> bool:
        return any(each.state.active for each in self.statuses.values())

    @property
    def failures(self) -> dict[int, Message]:
        """Variant -> why a run of it failed."""
        ended = (State.FAILED, State.STOPPED)  # a run stopped by a time limit has an error too
        failed = [item for item in self.statuses.items() if item[1].state in ended]
        return {slot.variant: status.error for slot, status in failed if status.error}

    @property
    def state(self) -> State:
        if self.active:
            return State.RUNNING
        if len(self.finished) == self.total:
            return State.FINISHED
        return State.FAILED if self.failures else State.STOPPED


@dataclass(frozen=True)
class Study:
    workspace: Workspace
    id: str

    @classmethod
    def create(cls, workspace: Workspace, plan: Plan) -> "Study":
        """Store the plan, unless it is there already. Its data set must be in the workspace."""
        if plan.base.dataset not in workspace.dataset_ids():  # it is here without its extras
            plan = replace(plan, base=replace(plan.base, dataset=plan.base.fingerprint))
        workspace.adopt_dataset(plan.base.dataset)
        if (study := find_planned(workspace, plan)) is None:
            study = cls(workspace, plan.id)
            stored = {"format": FORMAT} | plan.to_json()
            with replacing(study._path) as temporary:
                temporary.write_text(json.dumps(stored, ensure_ascii=False), encoding="utf-8")
        return study

    @cached_property
    def plan(self) -> Plan:
        try:
            stored = json.loads(self._path.read_bytes())
            if stored.pop("format") > FORMAT:
                raise UserError("This study was made by a newer TextCNN Lab. Upgrade to open it.")
            return Plan.from_json(stored)
        except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
            raise UserError(
                "The study {study} is damaged and cannot be read. Delete it and start it again.",
                study=self.id,
            ) from error

    @property
    def slots(self) -> list[Slot]:
        """Seed by seed, so that a study which is stopped early still compares like with like."""
        counts = self.plan.seeds, len(self.plan.variants), max(self.plan.folds, 1)
        return [Slot(*numbers) for numbers in product(*map(range, counts))]

    def run(self, slot: Slot) -> Run:
        return Run(self.workspace.folder / "runs" / (self._prefix + "-".join(map(str, slot))))

    def standing(self) -> Standing:
        made = [slot for slot in self.slots if self.run(slot).folder.is_dir()]
        return Standing({slot: _status(self.run(slot)) for slot in made}, self.plan.runs)

    def contenders(self, standing: Standing | None = None) -> dict[int, Contender]:
        """By variant, for `compare`. A seed counts once all its folds have trained to the end."""
        finished, found = set((standing or self.standing()).finished), {}
        for number, variant in enumerate(self.plan.variants):
            seeds = [
                [Slot(seed, number, fold) for fold in range(max(self.plan.folds, 1))]
                for seed in range(self.plan.seeds)
            ]
            runs = tuple(tuple(map(self.run, each)) for each in seeds if finished.issuperset(each))
            if runs:
                found[number] = Contender(variant.name, runs)
        return found

    def start(self) -> "Study":
        """Queue every run that has not finished. This is also how a study is resumed."""
        home, folder = self.workspace.home, self.workspace.folder
        for variant in self.plan.variants:
            limits.require_own_inputs(home, folder, variant.config)
        with self._lock():
            missing = list(filter(self._is_missing, self.slots))
            queue.require_places(home, folder, len(missing))
            for slot in missing:
                queue.create(home, self.run(slot).folder, self._clear(slot))
        return self

    def train(
        self,
        report: Callable[[Slot, Status], None] = lambda slot, status: None,
        unlabelled: Unlabelled | None = None,
    ) -> None:
        """Train what is missing, here and on the other cores. A variant that fails is passed over.

        `unlabelled` is for a teacher, where the data set was stored without those texts.
        """
        from textcnn.workspace.studies.helpers import Helpers

        failed: set[int] = set()
        missing = [s for s in self.slots if _status(self.run(s)).state is not State.FINISHED]
        helpers = Helpers(
            partial(self._train_slot, unlabelled=unlabelled),
            (slot for slot in missing if slot.variant not in failed),
            self._sample_answers,
        )
        with closing(helpers.results(min(self.runs_at_once(), len(missing)) - 1)) as results:
            for slot, status in results:
                if status.state is State.FAILED:
                    failed.add(slot.variant)
                elif status.state is not State.FINISHED:
                    raise UserError("The study was stopped. Run the same command to resume it.")
                report(slot, status)

    def runs_at_once(self) -> int:
        """How many `train` takes at a time."""
        from textcnn.training import capacity
        from textcnn.training.devices import is_on_cpu

        on_cpu = all(is_on_cpu(variant.config.device) for variant in self.plan.variants)
        return capacity.runs_at_once() if on_cpu else 1

    def stop(self) -> None:
        # Last first: the worker would otherwise start each next run before it is withdrawn.
        with self._lock():
            for run in self._stored_runs()[::-1]:
                self.workspace.stop(run)

    def delete(self) -> None:
        """Works on a damaged study too."""
        self.stop()
        with self._lock():
            for run in self._stored_runs():
                self.workspace.delete(run)
            self._path.unlink(missing_ok=True)

    def _train_slot(self, slot: Slot, unlabelled: Unlabelled | None) -> Status:
        with self._lock():
            if self._is_missing(slot):
                Run.create(self.run(slot).folder, self._clear(slot))
        return _train(self.run(slot), unlabelled)

    def _sample_answers(self) -> list[object]:
        """Another process gives others if a notebook changed the network in memory."""
        import torch

        from textcnn.model.fast import checks
        from textcnn.model.layers import build_network
        from textcnn.training import capacity

        vectors = torch.zeros(1 + checks.WORDS, 4)
        networks = (build_network(each.config, vectors, 2) for each in self.plan.variants)
        with capacity.threads(1):
            return [checks.tiny_copy(each)(*checks.tiny_batch()).tolist() for each in networks]

    def _is_missing(self, slot: Slot) -> bool:
        """Whether its run was never made, or was cut short."""
        state = _status(run := self.run(slot)).state
        return run.stop_requested if state.active else state is not State.FINISHED

    def _clear(self, slot: Slot) -> Info:
        """Remove what is left of its run, and describe a fresh one."""
        run, plan = self.run(slot), self.plan
        self.workspace.adopt_dataset(plan.base.dataset)
        if run.folder.is_dir():
            self.workspace.delete(run)
        variant = plan.variants[slot.variant]
        config = replace(variant.config, seed=variant.config.seed + slot.seed)
        fold = Fold(plan.folds, slot.fold) if plan.folds else None
        name = plan.run_name(*slot)
        own = replace(plan.base, name=name, config=config, fold=fold, study=self.id)
        return replace(own, created=time.time())

    def _stored_runs(self) -> list[Run]:
        def slot(folder: Path) -> list[int]:
            return list(map(int, folder.name.removeprefix(self._prefix).split("-")))

        folders = (self.workspace.folder / "runs").glob(f"{self._prefix}*")
        return list(map(Run, sorted(folders, key=slot)))

    @property
    def _prefix(self) -> str:
        return f"{queue.STUDY_RUN}{self.id}-"

    @property
    def _path(self) -> Path:
        return self.workspace.folder / "studies" / f"{self.id}.json"

    def _lock(self) -> FileLock:
        return FileLock(self.workspace.folder / "studies.lock")


def studies(workspace: Workspace) -> list[Study]:
    """Newest first, damaged ones too: their `plan` raises a UserError."""
    paths = [path for path in workspace.folder.glob("studies/*.json") if _ID.fullmatch(path.stem)]
    paths.sort(key=lambda path: -path.stat().st_mtime_ns)
    return [Study(workspace, path.stem) for path in paths]


def find_study(workspace: Workspace, study_id: str) -> Study | None:
    study = Study(workspace, study_id)
    return study if _ID.fullmatch(study_id) and study._path.exists() else None


def find_planned(workspace: Workspace, plan: Plan) -> Study | None:
    """The study of this experiment. One stored before a setting was added has another id."""
    wanted = plan.id
    alike = (each for each in studies(workspace) if _id_today(each) == wanted)
    return find_study(workspace, wanted) or next(alike, None)


@lru_cache(1024)
def _id_today(study: Study) -> str | None:
    with suppress(UserError):
        return study.plan.id
    return None


def _status(run: Run) -> Status:
    """A run that waits outside the queue was left behind by a command that was killed."""
    in_queue = (run.folder / QUEUED).exists()
    status = run.status
    return Status(State.INTERRUPTED) if status.state is State.QUEUED and not in_queue else status


def _train(run: Run, unlabelled: Unlabelled | None) -> Status:
    """Or wait for whoever is training it already."""
    from textcnn.training.job import train_run

    while (status := run.status).state.active:
        with suppress(Timeout), run.lock():
            if run.status.state is State.QUEUED:
                whole = replace(run.dataset(), unlabelled=unlabelled) if unlabelled else None
                train_run(run, dataset=whole)
    return status
