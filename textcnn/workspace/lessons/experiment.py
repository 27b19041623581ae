"""A lesson's experiment is a study, so it trains in the queue and outlives the browser tab."""

from dataclasses import dataclass, replace
from functools import cached_property
from types import ModuleType
from typing import NamedTuple

import numpy as np

from textcnn import metrics
from textcnn.analysis.rivals import outcome_of
from textcnn.data.dataset import Dataset, Split
from textcnn.runs.run import Run
from textcnn.training.job import new_info
from textcnn.vectors import catalogue, encoder
from textcnn.workspace.lessons.data import make_dataset
from textcnn.workspace.lessons.files import Claim, Lesson
from textcnn.workspace.lessons.measures import MEASURES, Subject
from textcnn.workspace.studies import Slot, Study, find_planned
from textcnn.workspace.studies.plan import Plan
from textcnn.workspace.workspace import Workspace


@dataclass(frozen=True)
class Experiment:
    lesson: Lesson

    @cached_property
    def dataset(self) -> Dataset:
        return make_dataset(self.lesson.data, self.lesson.title)

    @cached_property
    def plan(self) -> Plan:
        lesson = self.lesson
        inside = (MEASURES[name].needs_model for name in lesson.used_measures)
        looks_inside = lesson.exhibit or lesson.links or any(inside)
        base = new_info(self.dataset, lesson.configs[0], "")
        base = replace(
            base, dataset=self.dataset.id, preset=lesson.preset, keep_weights=bool(looks_inside)
        )
        variants = tuple(lesson.variants.values())
        plan = Plan(base, variants, 1, folds=0, ready="", vectors={}, notes=(), name=lesson.title)
        return plan.repeated(lesson.seeds)

    def missing_downloads(self) -> list[tuple[catalogue.Entry, ModuleType]]:
        """What it needs of the catalogue and lacks, each with the module that obtains it."""
        encoders = {config.teacher for config in self.lesson.configs}
        if "transformer" in self.lesson.rivals:
            encoders.add(catalogue.recommended(self.plan.base.language).name)
        needed = {encoder: encoders, catalogue: {config.vectors for config in self.lesson.configs}}
        return [
            (catalogue.entry(name), source)
            for source, names in needed.items()
            for name in sorted(names & catalogue.CATALOGUE.keys())
            if not source.is_present(name)
        ]

    def find(self, workspace: Workspace) -> Study | None:
        return find_planned(workspace, self.plan)

    def create(self, workspace: Workspace) -> Study:
        workspace.add_dataset(self.dataset)
        return Study.create(workspace, self.plan)


class Finding(NamedTuple):
    """A claim, with both its sides as measured: [seed]."""

    claim: Claim
    higher: np.ndarray
    lower: np.ndarray

    @property
    def agreeing(self) -> np.ndarray:
        """bool [seed]"""
        gaps = self.higher - self.lower
        return np.abs(gaps) < self.claim.by if self.claim.alike else gaps > 0

    @property
    def verdict(self) -> bool | None:
        """True if every seed agrees, and on average the gap is as wide as was claimed.

        False if no seed shows what was claimed. Otherwise the question stays open.
        """
        gaps, by = self.higher - self.lower, self.claim.by
        if self.agreeing.all() and (self.claim.alike or gaps.mean() >= by):
            return True
        return None if (self.agreeing if self.claim.alike else gaps >= by).any() else False


class Result:
    """A lesson whose study has finished. Each number is measured when it is first asked for."""

    def __init__(self, lesson: Lesson, study: Study) -> None:
        self.lesson, self.study = lesson, study
        self.subjects = {
            key: [Subject(study.run(Slot(s, at, 0)), lesson.data) for s in range(lesson.seeds)]
            for at, key in enumerate(lesson.variants)
        }
        self._values: dict[tuple[str, str], np.ndarray] = {}

    def values(self, variant: str, measure: str) -> np.ndarray:
        """[seed]. A rival is trained once, so its value stands for every seed."""
        if (variant, measure) not in self._values:
            if variant in self.lesson.rivals:
                measured = [getattr(self._rival_scores(variant), measure)] * self.lesson.seeds
            else:
                measured = list(map(MEASURES[measure].of, self.subjects[variant]))
            self._values[variant, measure] = np.array(measured)
        return self._values[variant, measure]

    @property
    def rivalled(self) -> Run:
        """The run whose rows, tokens and vectors the rivals get."""
        return self.study.run(Slot(0, 0, 0))

    def _rival_scores(self, name: str) -> metrics.Scores:
        said, dataset = outcome_of(name, self.rivalled).decisions["dev"], self.rivalled.dataset()
        return metrics.score(said, dataset.targets[dataset.rows(Split.DEV)], len(dataset.classes))

    def curves(self, variant: str, field: str) -> np.ndarray:
        """[epoch]: a field of Epoch, averaged over the seeds for as long as all trained."""
        epochs = zip(*(subject.epochs for subject in self.subjects[variant]), strict=False)
        return np.array([np.mean([getattr(each, field) for each in seeds]) for seeds in epochs])

    @property
    def findings(self) -> list[Finding]:
        claims = self.lesson.claims
        return [Finding(each, self._side(each.higher), self._side(each.lower)) for each in claims]

    def _side(self, side: str | float) -> np.ndarray:
        if isinstance(side, str):
            return self.values(*side.rsplit(".", 1))
        return np.full(self.lesson.seeds, side)
