"""Prediction and top n-grams over MR against their peers: `python -m benchmarks.predicting`.

The comparison with fastText runs if a package that provides `fasttext` is installed.
"""

import statistics
import tempfile
from importlib.util import find_spec
from pathlib import Path

from benchmarks import harness, stock
from textcnn.analysis.ngrams import top_ngrams
from textcnn.classifier import Classifier, train_dataset
from textcnn.data import catalogue
from textcnn.data.dataset import Dataset
from textcnn.model.inference import Pooler


def from_ids(classifier: Classifier) -> None:
    corpus, model = classifier.corpus, classifier.model
    files = [file.path for file in catalogue.CATALOGUE["mr"].train]
    classifier.pooler.logits(corpus)
    rounds = [
        (
            len(corpus) / stock.inference_rate(files),
            harness.median_seconds(lambda: classifier.pooler.logits(corpus)),
            harness.median_seconds(lambda: Pooler(model).logits(corpus), 1),
            harness.median_seconds(lambda: top_ngrams(Pooler(model), corpus), 1),
        )
        for _ in range(5)
    ]
    tuned, warm, cold, ngrams = map(statistics.median, zip(*rounds, strict=True))
    print(f"infer_tuned: {len(corpus) / tuned:,.0f} texts a second")
    print(f"From ids, table warm: {len(corpus) / warm:,.0f} a second, {tuned / warm:.1f} times")
    print(f"From ids, first pass: {len(corpus) / cold:,.0f} a second, {tuned / cold:.1f} times")
    print(f"Top n-grams, table cold: {ngrams:.3f} s, {ngrams / tuned:.2f} of an infer_tuned pass")


def from_text(classifiers: dict[str, Classifier], dataset: Dataset, folder: Path) -> None:
    peer = None
    if find_spec("fasttext"):
        import fasttext

        lines = [f"__label__{c} {t}" for c, t in zip(dataset.targets, dataset.texts, strict=True)]
        (folder / "lines.txt").write_text("\n".join(lines), encoding="utf-8")
        peer = fasttext.train_supervised(str(folder / "lines.txt"), wordNgrams=2, verbose=0)
    unseen = catalogue.load("subj").texts
    for title, texts in (("one text", unseen[:1]), ("10,000", unseen), ("100,000", unseen * 10)):
        works = {name: classifier.predict for name, classifier in classifiers.items()}
        if peer:
            works["fastText, with bigrams"] = lambda texts: peer.predict(texts, k=2)
        for name, predict in works.items():
            predict(texts)
            seconds = harness.median_seconds(lambda: predict(texts))  # noqa: B023
            print(f"Raw text, {title}, {name}: {len(texts) / seconds:,.0f} texts a second")


def main() -> None:
    print(harness.hardware())
    dataset = catalogue.load("mr")
    with tempfile.TemporaryDirectory() as name:
        folder, settings = Path(name), {"epochs": 3, "device": "cpu"}
        classifiers = {
            preset: Classifier(train_dataset(dataset, folder / preset, preset, settings))
            for preset in ("kim2014", "default")
        }
        from_ids(classifiers["kim2014"])
        from_text(classifiers, dataset, folder)


if __name__ == "__main__":
    main()
