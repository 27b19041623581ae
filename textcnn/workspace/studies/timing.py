"""How long a study will take, from the runs that were timed on its data set.

A formula says how the work of one run compares with another's. Alone, it only sizes a new study.
"""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from statistics import fmean, median

from textcnn.config import CORPUS_VECTORS, RunConfig
from textcnn.data.dataset import Dataset, Split
from textcnn.runs.records import State, fingerprint_of
from textcnn.runs.run import Run
from textcnn.text.characters import is_han
from textcnn.vectors.word2vec import passes
from textcnn.workspace.studies import Standing, Study
from textcnn.workspace.studies.plan import Plan
from textcnn.workspace.workspace import Workspace

BUDGET_SECONDS = 180
MOST_DEFAULT_REPEATS = 10
FEWEST_DEFAULT_EPOCHS = 2

# Work, in about the seconds that one core of a server takes.
_PER_RUN, _PER_VECTOR_FILE = 0.05, 0.7
_PER_TOKEN, _PER_TOKEN_AND_WEIGHT, _PER_WORD2VEC_NUMBER = 1e-6, 2e-11, 1.7e-8
_RUNS_CONSULTED = 12


@dataclass(frozen=True)
class Timing:
    """Made by `timing`, for one data set."""

    tokens: float  # in all its rows
    training_share: float
    correction: float = 1
    measured_runs: int = 0

    def of_run(self, config: RunConfig, folds: int = 0) -> float:
        tokens = self.tokens * (0.9 * (1 - 1 / folds) if folds else self.training_share)
        # Early stopping usually comes after about three times the patience.
        epochs = min(config.epochs, 3 * config.patience or config.epochs)
        weights = sum(config.widths) * config.filters * config.dim
        # The adversarial push takes each batch through the network a second time.
        seen = epochs * tokens * (2 if config.adversarial and config.mode != "static" else 1)
        seconds = _PER_RUN + seen * (_PER_TOKEN + weights * _PER_TOKEN_AND_WEIGHT)
        if config.vectors == CORPUS_VECTORS:
            seconds += passes(int(tokens) + 1) * tokens * config.dim * _PER_WORD2VEC_NUMBER
        elif config.vectors:
            seconds += _PER_VECTOR_FILE
        return seconds * self.correction

    def of_plan(self, plan: Plan) -> float:
        once = sum(self.of_run(variant.config, plan.folds) for variant in plan.variants)
        return once * plan.seeds * max(plan.folds, 1)

    def expected(self, plan: Plan, at_once: int) -> float | None:
        """The wait for a whole study; None until a run was timed."""
        return self.of_plan(plan) / min(at_once, plan.runs) if self.measured_runs else None

    def seeds_in_budget(self, plan: Plan) -> int:
        """As many as fit into about three minutes, and at least one."""
        fitting = round(BUDGET_SECONDS * plan.seeds / self.of_plan(plan))
        return max(min(fitting, MOST_DEFAULT_REPEATS // max(plan.folds, 1)), 1)

    def epochs_in_budget(self, plan: Plan) -> int | None:
        """A lower cap on the epochs if even one seed would take far too long, else None."""
        seconds = self.of_plan(plan) / plan.seeds
        config = plan.variants[0].config
        epochs = min(config.epochs, 3 * config.patience or config.epochs)
        fitting = max(round(epochs * BUDGET_SECONDS / seconds), FEWEST_DEFAULT_EPOCHS)
        return fitting if seconds > 1.5 * BUDGET_SECONDS and fitting < epochs else None


def timing(workspace: Workspace, dataset_id: str, *, corrected: bool = True) -> Timing:
    formula = _formula(workspace.dataset_folder(dataset_id))
    ratios = []
    for run in _latest_runs(workspace) if corrected else ():
        status = run.status
        if status.state is State.FINISHED and status.seconds:
            info = run.info
            if info.fingerprint == fingerprint_of(dataset_id) and not info.parent:
                folds = info.fold.folds if info.fold else 0
                ratios.append(status.seconds / formula.of_run(info.config, folds))
        if len(ratios) == _RUNS_CONSULTED:
            break
    return Timing(formula.tokens, formula.training_share, median(ratios or [1]), len(ratios))


def seconds_left(study: Study, standing: Standing, at_once: int) -> float | None:
    """Each setting takes as long as its finished runs did, or else in proportion to the others."""
    plan, finished = study.plan, set(standing.finished)
    if not finished:
        return timing(study.workspace, plan.base.dataset).expected(plan, at_once)
    formula = _formula(study.workspace.dataset_folder(plan.base.dataset))
    expected = [formula.of_run(variant.config, plan.folds) for variant in plan.variants]
    ratios: dict[int, list[float]] = {}
    for slot in finished:
        ratio = standing.statuses[slot].seconds / expected[slot.variant]
        ratios.setdefault(slot.variant, []).append(ratio)
    usual = [fmean(map(median, ratios.values()))]
    waiting = [slot.variant for slot in study.slots if slot not in finished]
    seconds = sum(expected[each] * median(ratios.get(each, usual)) for each in waiting)
    return seconds / min(at_once, len(waiting) or 1)


def _latest_runs(workspace: Workspace) -> list[Run]:
    folders = workspace.folder.glob("runs/[!.]*/decisions.safetensors")
    latest = sorted(folders, key=lambda path: -path.stat().st_mtime)[: 4 * _RUNS_CONSULTED]
    return [Run(path.parent) for path in latest]


@lru_cache(32)
def _formula(folder: Path) -> Timing:
    dataset = Dataset.load(folder)
    sample = [text[:5000] for text in dataset.texts[:: len(dataset) // 500 + 1]]
    # A Chinese word has about one and a half characters.
    tokens = fmean(len(text.split()) + sum(map(is_han, text)) / 1.5 for text in sample)
    return Timing(tokens * len(dataset), len(dataset.rows(Split.TRAIN)) / len(dataset))
