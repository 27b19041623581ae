"""`textcnn explain` and `textcnn filters`"""

from dataclasses import asdict
from typing import Annotated

from typer import Argument, Option

from textcnn.cli import options as o
from textcnn.cli.opening import open_classifier
from textcnn.cli.output import note, print_json, print_table, printable

_METHODS = "exact, integrated-gradients, saliency, input-x-gradient, occlusion or shapley-sampling."


def explain(
    folder: o.RunFolder,
    text: Annotated[str, Argument(metavar="TEXT")],
    label: Annotated[str | None, Option(help="The class; by default the answer.")] = None,
    method: Annotated[str, Option(help=_METHODS)] = "exact",
    as_json: o.Json = False,
) -> None:
    """Show what each word adds to a class's logit."""
    found = open_classifier(folder).explain(text, label, method)
    if as_json:
        print_json(asdict(found) | {"note": found.note})
        return
    if found.note:
        note(f"Note: {found.note}")
    print(
        f"{printable(found.label)}: logit {found.logit:+.3f}, baseline {found.baseline_logit:+.3f}"
    )
    print_table(
        ["score", "token"], zip(map("{:+.3f}".format, found.scores), found.tokens, strict=True)
    )


def filters(
    folder: o.RunFolder,
    top: Annotated[int, Option(min=1, max=100, help="N-grams per filter.")] = 5,
    as_json: o.Json = False,
) -> None:
    """List each filter's class and the n-grams of the training texts that trigger it most."""
    from textcnn.analysis.ngrams import top_ngrams
    from textcnn.data.dataset import Split

    classifier = open_classifier(folder)
    model, training = classifier.model, classifier.corpus.take(classifier.dataset.rows(Split.TRAIN))
    labels = [model.classes[number] for number in model.filter_classes]
    ngrams = top_ngrams(classifier.pooler, training, top)
    rows = list(zip(range(len(labels)), model.filter_widths.tolist(), labels, ngrams, strict=True))
    if as_json:
        print_json(
            [
                {
                    "filter": number,
                    "width": width,
                    "label": label,
                    "ngrams": [{"tokens": n.words, "activation": n.activation} for n in found],
                }
                for number, width, label, found in rows
            ]
        )
        return
    print_table(
        ["filter", "width", "class", "n-grams"],
        [
            (*facts, " | ".join(" ".join(ngram.words) for ngram in found) or "(never fires)")
            for *facts, found in rows
        ],
    )
