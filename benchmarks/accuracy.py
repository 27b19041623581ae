"""Test accuracy on the public sets: Kim's Table 2 by his protocol, and the default recipe.

    python -m benchmarks.accuracy kim --vectors FILE
    python -m benchmarks.accuracy default --vectors FILE --vectors all-MiniLM-L6-v2
    python -m benchmarks.accuracy linear

Each finished run is kept in --results, so the command resumes, and several can share the work.
"""

import argparse
import hashlib
import json
import statistics
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from benchmarks import harness
from textcnn import metrics, paths
from textcnn.analysis.rivals import BASELINE, train_rival
from textcnn.config import MODES, RunConfig, configure
from textcnn.data import catalogue
from textcnn.data.dataset import Dataset, Split
from textcnn.data.splits import fold
from textcnn.model.inference import Pooler
from textcnn.text.tokenizer import cut_dataset
from textcnn.training.devices import choose_device

KIMS_SETS = ("mr", "sst1", "sst2", "subj", "trec", "cr", "mpqa")
CROSS_VALIDATED = ("mr", "subj", "cr", "mpqa")
FOLDS = 10
LINEAR = "TF-IDF + linear SVM"


class Job(NamedTuple):
    row: str
    dataset: str
    number: int  # the fold, or where there is a test split, the seed
    config: RunConfig

    def path(self, results: Path) -> Path:
        recipe = self.config.to_json() | {"vectors": Path(self.config.vectors).name}
        key = hashlib.sha256(json.dumps(recipe).encode()).hexdigest()[:10]
        key = "linear" if self.row == LINEAR else key
        return results / f"{self.dataset}-{self.number}-{key}.json"


def jobs(table: str, sets: list[str], vectors: list[str], seeds: int) -> Iterator[Job]:
    for name in sets:
        for number in range(FOLDS if name in CROSS_VALIDATED else seeds):
            seed = 0 if name in CROSS_VALIDATED else number
            if table == "kim":
                kims = {"vectors": vectors[0], "lowercase": name != "trec", "seed": seed}
                for mode in MODES:
                    yield Job(mode, name, number, configure("kim2014", mode=mode, **kims))
            elif table == "linear":
                if seed == 0:
                    yield Job(LINEAR, name, number, configure())
            else:
                for source in ("", *vectors):
                    row = Path(source).name or "no vectors"
                    yield Job(row, name, number, configure(vectors=source, seed=seed))


@cache
def public(name: str) -> Dataset:
    return catalogue.load(name, phrases=name.startswith("sst"))


def run(job: Job, device: str) -> dict[str, object]:
    dataset = public(job.dataset)
    if job.dataset in CROSS_VALIDATED:
        # Kim's folds let copies of a text fall on both sides.
        dataset = fold(dataset, FOLDS, job.number, group_copies=False)
    if job.row == LINEAR:
        corpus = cut_dataset(dataset, job.config, None)
        said = train_rival(BASELINE, dataset, corpus, job.config).decisions["test"]
        targets = dataset.targets[dataset.rows(Split.TEST)]
        return vars(metrics.score(said, targets, len(dataset.classes)))
    splits = harness.cut(dataset, job.config)
    trainer = harness.trainer(splits, job.config, choose_device(device)[0])
    *_, last = trainer.run()
    model, test = trainer.best_model(), splits[Split.TEST]
    decisions = metrics.decide(Pooler(model).logits(test.corpus), model.thresholds)
    scores = metrics.score(decisions, test.targets, len(model.classes))
    return vars(scores) | {"device": device, "seconds": last.seconds, "best": trainer.best_epoch}


def print_table(all_jobs: list[Job], results: Path, sets: list[str], beside_kim: bool) -> None:
    titles = [f"{name} (macro-F1)" if name == "goemotions" else name for name in sets]
    print("| |", " | ".join(titles), "| mean |\n" + "|---" * (len(sets) + 2) + "|")
    for row in dict.fromkeys(job.row for job in all_jobs):
        means = {}
        for name in sets:
            files = [job.path(results) for job in all_jobs if (job.row, job.dataset) == (row, name)]
            if all(file.exists() for file in files):
                score = "macro_f1" if name == "goemotions" else "accuracy"
                means[name] = 100 * statistics.mean(
                    json.loads(f.read_bytes())[score] for f in files
                )
        cells = [f"{means[name]:.1f}" if name in means else "unfinished" for name in sets]
        if beside_kim:
            published = [catalogue.CATALOGUE[name].published[row] for name in sets]
            cells = [
                f"{c} ({100 * p.kim:.1f}, {100 * p.harvardnlp:.1f})"
                for c, p in zip(cells, published, strict=True)
            ]
        mean = f"{statistics.mean(means.values()):.1f}" if len(means) == len(sets) else ""
        print(f"| {row} |", " | ".join(cells), f"| {mean} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=["kim", "default", "linear"])
    parser.add_argument("--vectors", action="append", default=[])
    parser.add_argument("--sets", nargs="+", default=list(KIMS_SETS))
    parser.add_argument("--seeds", type=int, default=3, help="for sets with a test split")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--results", type=Path, default=paths.home() / "benchmarks")
    parser.add_argument("--show", action="store_true", help="print what is finished; run nothing")
    options = parser.parse_args()
    if options.table == "kim" and not options.vectors:
        parser.error("kim needs --vectors")
    all_jobs = list(jobs(options.table, options.sets, options.vectors, options.seeds))
    for job in [] if options.show else all_jobs:
        path = job.path(options.results)
        try:
            with FileLock(path.with_suffix(".lock"), timeout=0):
                if not path.exists():
                    with paths.replacing(path) as temporary:
                        temporary.write_text(json.dumps(run(job, options.device)), encoding="utf-8")
        except Timeout:
            continue  # another process has it
    print_table(all_jobs, options.results, options.sets, options.table == "kim")


if __name__ == "__main__":
    main()
