"""How often seeds of one and the same setting are called different. It should be under 5%."""

import sys
import tempfile
from itertools import combinations
from pathlib import Path

from textcnn.analysis.comparison import Contender, compare
from textcnn.analysis.differences import Verdict
from textcnn.data import catalogue
from textcnn.workspace.studies import Study
from textcnn.workspace.studies_design import plan_study
from textcnn.workspace.workspace import Workspace

SEEDS = 12


def measure(name: str, workspace: Workspace) -> None:
    dataset = catalogue.load(name)
    workspace.add_dataset(dataset)
    study = Study.create(workspace, plan_study(dataset, seeds=SEEDS))
    study.train()
    runs = study.contenders()[0].runs
    for size in (1, 2, 3):
        groups = [Contender("", runs[at : at + size]) for at in range(0, SEEDS, size)]
        gaps = [compare(pair).results[1].difference for pair in combinations(groups, 2)]
        wrong = sum(gap.verdict is not Verdict.UNCLEAR for gap in gaps)
        half = 50 * sum(gap.high - gap.low for gap in gaps) / len(gaps)
        print(f"{name}, {size} seeds a side: {wrong} of {len(gaps)} pairs, ±{half:.1f} points")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[1:] or ["cr", "trec"]:
            measure(name, Workspace(Path(folder), Path(folder)))
