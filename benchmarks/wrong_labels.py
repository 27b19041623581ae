"""How many planted wrong labels the out-of-fold check puts at the top of its list."""

import argparse
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from textcnn.config import configure
from textcnn.data import catalogue
from textcnn.workspace import queue
from textcnn.workspace.corrections import label_check
from textcnn.workspace.workspace import Workspace

PLANTED_SHARE = 0.05


def measure(name: str, workspace: Workspace) -> str:
    clean, random = catalogue.load(name), np.random.default_rng(0)
    rows, classes = label_check.checked_rows(clean), len(clean.classes)
    planted = random.choice(rows, round(PLANTED_SHARE * len(rows)), replace=False)
    targets = clean.targets.copy()
    targets[planted] = (targets[planted] + random.integers(1, classes, len(planted))) % classes
    dataset = replace(clean, targets=targets)

    run = workspace.submit(workspace.add_dataset(dataset), configure(device="cpu"))
    workspace.stop(run)  # only its settings are needed
    label_check.start(workspace, run, dataset)
    while not label_check.is_checked(run):
        if failure := label_check.failure(label_check.fold_runs(workspace, run)):
            raise SystemExit(str(failure))
        queue.ensure_worker(workspace.home)
        time.sleep(0.5)
        label_check.collect(workspace)

    found = label_check.answers(run, dataset)
    hits = np.isin(rows[found.ranked(~found.right)], planted)
    return (
        f"| {name} | {len(rows):,} | {len(planted)} | {hits[:50].sum()} | {len(hits):,} "
        f"| {hits.sum() / len(planted):.0%} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=["trec", "mr", "waimai"])
    names = parser.parse_args().names
    print("| Data set | Rows | Planted | Planted among the first 50 | Listed | Planted listed |")
    print("|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        for name in names:
            print(measure(name, Workspace(Path(folder), Path(folder))), flush=True)


if __name__ == "__main__":
    main()
