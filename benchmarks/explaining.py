"""On Movie Reviews: the methods' deletion scores, and the exact explanation's speed."""

import argparse
import statistics
import tempfile
from functools import partial
from pathlib import Path

import torch

from benchmarks.harness import hardware, median_seconds
from textcnn.analysis import faithfulness
from textcnn.analysis.attributions import METHODS, STEPS
from textcnn.classifier import Classifier, train_dataset
from textcnn.data import catalogue

TIMED_TEXTS = 50


def deletion_scores(classifier: Classifier, size: int) -> None:
    texts = faithfulness.dev_sample(classifier.dataset, classifier.corpus, size)
    checks = [faithfulness.check_answer(classifier.pooler, classifier.trace(t)) for t in texts]
    print(f"{len(texts)} dev texts; dev accuracy {classifier.run.status.dev.accuracy:.1%}\n")
    print("| Method | Deletion score | Convergence error | Distance from exact |")
    print("|---|---|---|---|")
    for row in faithfulness.summarise(checks):
        title = METHODS[row.method].title if row.method in METHODS else "Random deletion"
        score = f"{100 * row.deletion_score:.1f} ± {100 * row.margin:.1f}"
        error = "–" if row.convergence_error is None else f"{row.convergence_error:.4f}"
        distance = "–" if row.distance is None else f"{row.distance:.1%}"
        print(f"| {title} | {score} | {error} | {distance} |")


def speed(classifier: Classifier) -> None:
    """Text in and scores out, for both; the median text of the sample, each timed in turn."""
    times = {"exact": [], "integrated-gradients": []}
    for text in faithfulness.dev_sample(classifier.dataset, classifier.corpus, TIMED_TEXTS):
        for method, seconds in times.items():
            seconds.append(median_seconds(partial(classifier.explain, text, method=method)))
    exact, captum = (1000 * statistics.median(seconds) for seconds in times.values())
    print(
        f"{classifier.info.preset}: exact {exact:.3f} ms, Integrated Gradients at {STEPS} steps "
        f"{captum:.2f} ms, {captum / exact:.0f} times as long"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--texts", type=int, default=500, help="dev texts for the deletion test")
    size = parser.parse_args().texts
    dataset = catalogue.load("mr")
    with tempfile.TemporaryDirectory() as folder:
        default, kim = (
            Classifier(train_dataset(dataset, Path(folder, preset), preset, settings))
            # How long a model has trained does not change how long it takes to explain.
            for preset, settings in [
                ("default", {"device": "cpu"}),
                ("kim2014", {"device": "cpu", "epochs": 1}),
            ]
        )
        deletion_scores(default, size)
        torch.set_num_threads(1)  # as in the app's server
        print(f"\n{hardware()}")
        speed(default)
        speed(kim)


if __name__ == "__main__":
    main()
