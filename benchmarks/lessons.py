"""Each claim's verdict over five seeds, and how long each lesson's button takes.

`python -m benchmarks.lessons [PART OF A LESSON'S NAME ...]`. Fails on an unexpected verdict.
"""

import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from benchmarks import harness
from textcnn.messages import LANGUAGES
from textcnn.workspace.lessons.experiment import Experiment, Result
from textcnn.workspace.lessons.files import Lesson, lesson_paths, read_lesson
from textcnn.workspace.workspace import Workspace

SEEDS = 5


def check(lesson: Lesson, language: str, home: Path) -> bool:
    experiment = Experiment(replace(lesson, seeds=SEEDS))
    if missing := experiment.missing_downloads():
        print(f"{lesson.id} {language}: first run `textcnn fetch {missing[0][0].name}`")
        return False
    started = time.perf_counter()
    study = experiment.create(Workspace(home, home))
    study.train()
    findings = Result(experiment.lesson, study).findings
    seconds = (time.perf_counter() - started) * lesson.seeds / SEEDS
    print(f"{lesson.id} {language}: {seconds:.1f} s for its {lesson.seeds} seeds")
    for finding in findings:
        claim, gaps = finding.claim, finding.higher - finding.lower
        print(
            f"  {finding.verdict!s:5}{'' if finding.verdict == claim.expect else ' UNEXPECTED'} "
            f"{claim.higher} "
            f"{finding.higher.mean():.3f} {'~' if claim.alike else '>'} {claim.lower} "
            f"{finding.lower.mean():.3f}; gaps {gaps.min():+.3f} to {gaps.max():+.3f}",
            flush=True,
        )
    return all(each.verdict == each.claim.expect for each in findings)


def main(parts: list[str]) -> None:
    print(harness.hardware())
    with tempfile.TemporaryDirectory() as folder:
        shown = [
            check(read_lesson(path, language), language, Path(folder))
            for name, path in lesson_paths(Path(folder)).items()
            if not parts or any(part in name for part in parts)
            for language in LANGUAGES
        ]
    sys.exit(not all(shown))


if __name__ == "__main__":
    main(sys.argv[1:])
