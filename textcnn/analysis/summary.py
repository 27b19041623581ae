"""What the command line and Python say about a run's training."""

from collections.abc import Mapping
from typing import Any

from textcnn.analysis.reliability import run_warning
from textcnn.config import CORPUS_VECTORS, RunConfig
from textcnn.data.dataset import Dataset
from textcnn.messages import Message
from textcnn.runs.records import Epoch, State
from textcnn.runs.run import Run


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
    return said


def epoch_line(epoch: Epoch) -> str:
    return (
        f"epoch {epoch.epoch:>3.0f}  train loss {epoch.train_loss:.3f}  "
        f"dev loss {epoch.dev_loss:.3f}  dev accuracy {epoch.dev_accuracy:.1%}  "
        f"{epoch.seconds:.1f} s{'  best' * epoch.best}"
    )


def facts(run: Run) -> list[Message]:
    status = run.status
    trained = Message(
        "Trained on {rows} rows, on {device}; kept epoch {best} of {epochs}.",
        rows=f"{status.train_rows:,}",
        device=status.device,
        best=status.best_epoch,
        epochs=status.epochs,
    )
    return list(filter(None, [trained, status.device_reason, status.path_reason]))


def cautions(run: Run) -> list[Message]:
    """Why its scores should not be taken as they stand."""
    return list(filter(None, [unfinished(run), run_warning(run)]))


def unfinished(run: Run) -> Message | None:
    if run.status.state is State.FINISHED:
        return None
    return Message(
        'The training of "{run}" has not run to its end, so this is only the best model so far.',
        run=run.info.name,
    )
