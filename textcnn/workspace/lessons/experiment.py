"""A lesson's experiment is a study, so it trains in the queue and outlives the browser tab."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from textcnn.data.dataset import Dataset
from textcnn.training.job import new_info
from textcnn.vectors import catalogue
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
        sides = [side for claim in lesson.claims for side in (claim.higher, claim.lower)]
        used = [*lesson.measures, *(s.rpartition(".")[2] for s in sides if isinstance(s, str))]
        looks_inside = lesson.exhibit or lesson.links or any(MEASURES[m].needs_model for m in used)
        base = new_info(self.dataset, lesson.configs[0], "")
        base = replace(base, preset=lesson.preset, keep_weights=bool(looks_inside))
        variants = tuple(lesson.variants.values())
        plan = Plan(base, variants, 1, folds=0, ready="", vectors={}, notes=(), name=lesson.title)
        return plan.repeated(lesson.seeds)

    def missing_vectors(self) -> list[catalogue.Entry]:
        names = {config.vectors for config in self.lesson.configs} & catalogue.CATALOGUE.keys()
        return [catalogue.entry(name) for name in sorted(names) if not catalogue.is_present(name)]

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
    def shown(self) -> bool:
        """Every seed must agree, and on average the gap must be as wide as was claimed."""
        wide = self.claim.alike or (self.higher - self.lower).mean() >= self.claim.by
        return bool(wide and self.agreeing.all())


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
        """[seed]"""
        if (variant, measure) not in self._values:
            measured = list(map(MEASURES[measure].of, self.subjects[variant]))
            self._values[variant, measure] = np.array(measured)
        return self._values[variant, measure]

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
