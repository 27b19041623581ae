"""What the command line and Python say about a run's training."""

from collections.abc import Mapping
from typing import Any

from textcnn import metrics
from textcnn.analysis.reliability import run_warning
from textcnn.config import CORPUS_VECTORS, RunConfig
from textcnn.data.dataset import Dataset, Split
from textcnn.messages import Message
from textcnn.runs.records import Epoch, State
from textcnn.runs.run import Run
from textcnn.text.tokenizer import language_of
from textcnn.vectors import catalogue


def advice(dataset: Dataset, config: RunConfig, given: Mapping[str, Any]) -> list[Message]:
    """Before training: what the `given` settings came to, and what else the data set allows."""
    said = []
    if config.vectors == CORPUS_VECTORS and not given.get("vectors"):
        said.append(
            Message(
                "No vectors were given, so {mode} uses word2vec trained on the training rows.",
                mode=config.mode,
            )
        )
    if config.mode == "rand" and given.get("vectors"):
        said.append(Message("The mode rand starts from random vectors, not from those given."))
    if config.teacher:
        said.append(Message("The teacher first reads every text, which can take minutes on a CPU."))
    elif unlabelled := len(dataset.unlabelled.texts):
        said.append(
            Message(
                "{count:,} rows have no label. To learn from them too, download a sentence encoder "
                "with `textcnn fetch {name}`, and give that name as the settings teacher and "
                "vectors.",
                count=unlabelled,
                name=catalogue.recommended(language_of(dataset.texts)).name,
            )
        )
    return said


def epoch_line(epoch: Epoch) -> str:
    return (
        f"epoch {epoch.epoch:>3.0f}  train loss {epoch.train_loss:.3f}  "
        f"dev loss {epoch.dev_loss:.3f}  dev accuracy {epoch.dev_accuracy:.1%}  "
        f"{epoch.seconds:.1f} s{'  best' * epoch.best}"
    )


def facts(run: Run, *, with_filters_needed: bool = True) -> list[Message]:
    status = run.status
    trained = Message(
        "Trained on {rows} rows, on {device}; kept epoch {best} of {epochs}.",
        rows=f"{status.train_rows:,}",
        device=status.device,
        best=status.best_epoch,
        epochs=status.epochs,
    )
    said = [trained, status.device_reason, status.path_reason]
    if status.teacher:
        taught = Message(
            "The teacher {name} labelled {texts:,} more texts.",
            name=status.teacher["name"],
            texts=status.teacher["texts"],
        )
        said.append(taught)
    if with_filters_needed and status.filters_needed:
        needed = Message(
            "Filters needed: {count:g} carry 80% of a typical answer.", count=status.filters_needed
        )
        said.append(needed)
    return list(filter(None, said))


def cautions(run: Run) -> list[Message]:
    """Why its scores should not be taken as they stand."""
    return list(filter(None, [unfinished(run), run_warning(run), few_rows(run)]))


def few_rows(run: Run) -> Message | None:
    """If luck could have moved its test score by ten points."""
    status = run.status
    if status.test is None:
        return None
    by_f1, labels = status.headline == "macro_f1", run.decisions()["test"]
    if by_f1 and run.has_dataset:  # it hangs on the rarest classes
        dataset = run.dataset()
        labels = dataset.targets[dataset.rows(Split.TEST)]
    if not metrics.too_few_rows(labels, by_f1):
        return None
    if metrics.too_few_rows(labels, by_f1=False):
        low, high = metrics.accuracy_interval(status.test.accuracy, status.test.rows)
        return Message(
            "The test score rests on only {rows} rows, so the true accuracy may be anywhere from "
            "{low:.0%} to {high:.0%}. Label more texts, or cross-validate.",
            rows=status.test.rows,
            low=low,
            high=high,
        )
    return Message(
        "Some classes have too few test rows for macro-F1 to mean much. Label more of their texts, "
        "or cross-validate."
    )


def unfinished(run: Run) -> Message | None:
    if run.status.state is State.FINISHED:
        return None
    return Message(
        'The training of "{run}" has not run to its end, so this is only the best model so far.',
        run=run.info.name,
    )
