"""The bundled demos on their behavioural test and on real people's reviews.

`python -m benchmarks.demos`. The public sets are for scoring, never for choosing.
"""

import tempfile
import time
from pathlib import Path

from benchmarks import behaviour
from textcnn import metrics
from textcnn.classifier import Classifier
from textcnn.data import catalogue
from textcnn.workspace.demos import ensure_demos
from textcnn.workspace.workspace import Workspace

# The public set, and the demo's names for its classes 0 and 1.
PUBLIC = {"en": ("cr", ["negative", "positive"]), "zh": ("waimai", ["差评", "好评"])}


def main() -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        for language, run in ensure_demos(Workspace(Path(home), Path(home))).items():
            while run.status.state.active:
                time.sleep(0.1)
            demo, (name, classes) = Classifier(run), PUBLIC[language]
            dataset = catalogue.load(name)
            logits = demo.logits(dataset.texts)[:, list(map(demo.class_number, classes))]
            scores = metrics.score(logits.argmax(1), dataset.targets, 2)
            print(
                f"{language}: {run.status.test.accuracy:.1%} on its own test split; on all "
                f"{len(dataset):,} texts of {name} {scores.accuracy:.1%}, macro-F1 "
                f"{scores.macro_f1:.3f}, majority {dataset.class_counts().max() / len(dataset):.1%}"
            )
            passed = behaviour.passed(demo, language)
            shares = ", ".join(f"{group} {passed[group]:.1%}" for group in sorted(passed))
            print(f"    behavioural test: {shares}; {run.status.filters_needed:g} filters needed")


if __name__ == "__main__":
    main()
