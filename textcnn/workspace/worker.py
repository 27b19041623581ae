"""The process that trains queued runs, one at a time: `python -m textcnn.workspace.worker HOME`."""

import gc
import json
import logging
import sys
import time
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from textcnn.paths import replacing
from textcnn.runs.records import State
from textcnn.runs.run import QUEUED, Run
from textcnn.workspace import queue

_POLL_SECONDS = 0.03
_MOST_THREADS = 8  # a small batch gains nothing from more


def main(home: Path) -> None:
    # A run queued just as the lock is let go saw a living worker, so look once more afterwards.
    while queue.waiting(home) or queue.has_server(home):
        try:
            lock = FileLock(home / queue.WORKER_LOCK).acquire(timeout=0.5)
        except Timeout:
            return
        with lock:
            _serve(home)


def _serve(home: Path) -> None:
    import torch

    from textcnn.training.devices import choose_device

    device, reason = choose_device("auto")
    with suppress(OSError), replacing(home / queue.WORKER_DEVICE) as temporary:
        found = {"device": device.type, "reason": reason.to_json()}
        temporary.write_text(json.dumps(found), encoding="utf-8")
    cores = torch.get_num_threads()
    warm = False
    while (runs := queue.waiting(home)) or queue.has_server(home):
        # With more threads than free cores, torch runs many times slower: leave the server one.
        torch.set_num_threads(min(max(cores - queue.has_server(home), 1), _MOST_THREADS))
        if runs:
            _train(runs[0])
        elif not warm:
            _warm_up()
            warm = True
        else:
            time.sleep(_POLL_SECONDS)


def _train(run: Run) -> None:
    import torch

    from textcnn.training.job import train_run

    try:
        with run.lock():
            if run.status.state is State.QUEUED:
                train_run(run)
                queue.mark_served(run)
    except Exception:
        logging.exception("Run %s failed", run.id)
    with suppress(OSError):
        (run.folder / QUEUED).unlink(missing_ok=True)
    if torch.cuda.is_initialized():
        gc.collect()
        torch.cuda.empty_cache()


def _warm_up() -> None:
    """Load what training needs now, so that a click on Train shows its first point at once."""
    from textcnn.config import RunConfig
    from textcnn.data.dataset import Dataset, Split
    from textcnn.text.tokenizer import cut_dataset
    from textcnn.training.devices import choose_device
    from textcnn.training.job import split_examples
    from textcnn.training.start import untrained_model
    from textcnn.training.trainer import Trainer

    config = RunConfig(epochs=1, dim=8, filters=8)
    dataset = Dataset.from_texts("", [f"text {n}" for n in range(40)], ["a", "b"] * 20)
    examples = split_examples(dataset, cut_dataset(dataset, config, None))
    train, dev = examples[Split.TRAIN], examples[Split.DEV]
    model, _ = untrained_model(config, train.corpus, dataset.classes, multi_label=False)
    try:
        list(Trainer(model, config, train, dev, choose_device("auto")[0]).run())
    except Exception:
        logging.exception("Warming up failed")  # a real run will report the cause to its user


if __name__ == "__main__":
    main(Path(sys.argv[1]))
