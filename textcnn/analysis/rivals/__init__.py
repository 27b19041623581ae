"""Other kinds of model, trained on a run's rows to be judged beside it.

Each is one file here, with a `fit(task)` that returns its decisions, and one row of RIVALS.
"""

import hashlib
import json
import time
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from timeit import Timer
from typing import NamedTuple

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file

from textcnn.analysis.rivals.task import Task
from textcnn.config import RunConfig
from textcnn.data.dataset import Dataset, Split
from textcnn.messages import N_, UserError
from textcnn.paths import replacing
from textcnn.runs.run import Run
from textcnn.text.corpus import Corpus
from textcnn.text.tokenizer import Tokenizer
from textcnn.vectors import catalogue
from textcnn.vectors.encoder import Encoder

BASELINE = "tfidf"  # stands beside every comparison; the others train on request
TEXTS_TIMED = 256
# Raise this when a rival would decide differently, so that stored outcomes are not used.
_VERSION = 2


class Rival(NamedTuple):
    title: str
    most_tokens: int  # beyond these, it learns from a random sample of the training texts
    neural: bool = False  # it starts from the run's word vectors, and a seed would change it


RIVALS = {
    BASELINE: Rival(N_("TF-IDF + linear SVM"), 2_000_000),
    "averaged": Rival(N_("Averaged word vectors"), 10_000_000, neural=True),
    "bilstm": Rival(N_("BiLSTM"), 2_000_000, neural=True),
    "transformer": Rival(N_("Frozen Transformer"), 500_000),
}


class Cost(NamedTuple):
    train_rows: float
    seconds: float  # to train
    texts_a_second: float  # on one core; 0 if it was not measured
    size: float  # bytes of weights


@dataclass(frozen=True, eq=False)
class Outcome:
    decisions: dict[str, np.ndarray]  # as `Run.decisions`: "dev" and "test"
    cost: Cost


def require_rival(name: str, language: str) -> None:
    """Raises unless it can be trained here, on texts in this language."""
    if name not in RIVALS:
        raise UserError(
            'There is no rival "{name}". Choose from: {names}.', name=name, names=", ".join(RIVALS)
        )
    if name == "transformer":
        Encoder(catalogue.recommended(language).name)


def train_rival(
    name: str,
    dataset: Dataset,
    corpus: Corpus,
    config: RunConfig,
    progress: Callable[[float], object] = lambda done: None,
) -> Outcome:
    """`corpus` is every row, cut as `config` cuts text."""
    rows = np.random.RandomState(0).permutation(dataset.rows(Split.TRAIN))
    rows = np.sort(rows[corpus.lengths[rows].cumsum() <= RIVALS[name].most_tokens])
    fit = import_module(f"{__name__}.{name}").fit

    started = time.perf_counter()
    decide, size = fit(Task(dataset, corpus, config, rows, progress))
    seconds = time.perf_counter() - started

    dev, test = dataset.rows(Split.DEV), dataset.rows(Split.TEST)
    speed = texts_a_second(lambda: len(decide(dev[:TEXTS_TIMED])))
    return Outcome(
        {"dev": decide(dev), "test": decide(test)}, Cost(len(rows), seconds, speed, size)
    )


def texts_a_second(classify: Callable[[], int]) -> float:
    """`classify` returns its number of texts. By this thread's clock, which ignores other work."""
    texts = classify()  # the first call may have to load something
    repeats, seconds = Timer(classify, timer=time.thread_time).autorange()
    return texts * repeats / seconds


def stored_outcome(name: str, run: Run) -> Outcome | None:
    """What `outcome_of` has made before, for this run or for any with the same rows and words."""
    try:
        stored = load_file(outcome_path(name, run))
    except (OSError, SafetensorError):
        return None
    cost = Cost(*stored.pop("cost").tolist())
    return Outcome(stored, cost)


def outcome_of(
    name: str, run: Run, progress: Callable[[float], object] = lambda done: None
) -> Outcome:
    """Made once, and kept in the data set's folder."""
    if (outcome := stored_outcome(name, run)) is None:
        path, dataset = outcome_path(name, run), run.dataset()
        outcome = train_rival(name, dataset, run.corpus(dataset), run.info.config, progress)
        if path.parent.parent.is_dir():  # writing would bring back a data set deleted meanwhile
            with replacing(path) as temporary:
                save_file(outcome.decisions | {"cost": np.array(outcome.cost)}, temporary)
    return outcome


def outcome_path(name: str, run: Run) -> Path:
    config = run.info.config
    inputs = [_VERSION, Tokenizer(config).key, run.info.fold]
    if RIVALS[name].neural:
        inputs += [run.status.vectors.get("origin"), config.dim, config.vocabulary]
    key = hashlib.sha256(json.dumps(inputs).encode()).hexdigest()[:12]
    # In a folder of its own, since a shared data set's is read-only.
    return run.dataset_folder / "baselines" / f"{name}-{key}.safetensors"
