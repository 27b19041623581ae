"""A process that trains queued runs, one at a time: `python -m textcnn.workspace.worker HOME N`.

Worker 0 takes any run. While runs wait for it, it starts further workers, which take a core each.
"""

import gc
import logging
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from filelock import FileLock, Timeout

from textcnn import paths
from textcnn.messages import Message, UserError
from textcnn.runs.records import State, Status
from textcnn.runs.run import LOCK, NO_ROOM, QUEUED, Run, is_held
from textcnn.runs.storage import storage_advice
from textcnn.workspace import queue
from textcnn.workspace.classroom.limits import Limits, limits_of, require_own_inputs

_POLL_SECONDS = 0.03
_SEARCH_SECONDS = 0.5
_IDLE_SECONDS = 120  # for which a further worker stays ready, while a server runs
_MOST_THREADS = 8  # a small batch gains nothing from more
_NICENESS = 5
_OVERTIME = 1.5  # a run that has not stopped by this multiple of its time limit is ended


def main(home: Path, number: int) -> None:
    # A run queued just as the lock is let go saw a living worker, so look once more afterwards.
    tried: set[Run] = set()
    while _untried(home, tried) or queue.has_server(home):
        try:
            lock = FileLock(path := queue.worker_lock(home, number)).acquire(timeout=0.5)
        except Timeout:
            return
        # Without its lock, the home folder was deleted: the process ends, even during a run.
        with lock, _meanwhile(lambda: path.exists() or os._exit(0)):
            if number:
                _help(home)
                return
            _serve(home, tried)


def _untried(home: Path, tried: set[Run]) -> list[Run]:
    """The waiting runs, but for those that were tried and could not be taken out of the queue."""
    runs = queue.waiting(home)
    tried.intersection_update(runs)
    return [run for run in runs if run not in tried]


@contextmanager
def _meanwhile(check: Callable[[], object]) -> Iterator[None]:
    done = threading.Event()

    def repeat() -> None:
        while not done.wait(_SEARCH_SECONDS):
            check()

    threading.Thread(target=repeat, daemon=True).start()
    try:
        yield
    finally:
        done.set()


def _serve(home: Path, tried: set[Run]) -> None:
    from textcnn.training import capacity
    from textcnn.training.devices import choose_device

    cores, (device, reason) = capacity.cores(), choose_device("auto")
    at_once = capacity.runs_at_once() if device.type == "cpu" else 1
    queue.write_machine(home, queue.Machine(device.type, reason, at_once))
    warm, next_call = False, 0.0

    def call_for_help() -> None:
        nonlocal next_call
        if time.monotonic() > next_call and (waiting := sum(map(_is_for_cpu, queue.waiting(home)))):
            free = [each for each in range(1, cores) if not is_held(queue.worker_lock(home, each))]
            for number in free[: min(waiting, capacity.further_runs())]:
                with suppress(OSError):
                    queue.ensure_worker(home, number)
                next_call = time.monotonic() + queue.SECONDS_TO_START

    with _meanwhile(call_for_help):
        while True:
            seen = _last_queued(home)
            runs, served = _untried(home, tried), queue.has_server(home)
            if runs:
                # The server keeps a core, and the runs behind this one get theirs.
                with capacity.threads(min(max((cores - served) // len(runs), 1), _MOST_THREADS)):
                    if not take_turn(home, runs[0]):
                        tried.add(runs[0])
            elif not served:
                return
            elif not warm:
                with capacity.threads(1):
                    _warm_up()
                _sweep(home)
                warm = True
            else:
                _wait_for_news(home, seen)


def _help(home: Path) -> None:
    import psutil

    from textcnn.training import capacity

    # It may share a core with the server, which comes first.
    with suppress(psutil.AccessDenied):  # it is lower already
        psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", _NICENESS))
    tried: set[Run] = set()
    busy_at = time.monotonic()
    while capacity.further_runs():
        seen = _last_queued(home)
        if run := next(filter(_is_for_cpu, _untried(home, tried)), None):
            if not take_turn(home, run):
                tried.add(run)
            busy_at = time.monotonic()
        elif queue.has_server(home) and time.monotonic() < busy_at + _IDLE_SECONDS:
            _wait_for_news(home, seen)
        else:
            return


def _is_for_cpu(run: Run) -> bool:
    """A GPU trains one run at a time."""
    from textcnn.training.devices import is_on_cpu

    with suppress(UserError):
        return is_on_cpu(run.info.config.device)
    return False


def _wait_for_news(home: Path, seen: int) -> None:
    deadline = time.monotonic() + _SEARCH_SECONDS
    while _last_queued(home) == seen and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)


def _last_queued(home: Path) -> int:
    try:
        return (home / queue.LAST_QUEUED).stat().st_mtime_ns
    except OSError:
        return 0


def take_turn(home: Path, run: Run) -> bool:
    """Train a waiting run, whatever comes of it; returns False if it is stuck in the queue."""
    import torch

    # Before as well, so that the places shown are true and a crash still costs a turn.
    queue.mark_served(run)
    failed = False
    try:
        with run.lock().acquire(timeout=_POLL_SECONDS):
            if run.status.state is State.QUEUED:
                _train(home, run)
    except Timeout:  # another worker was quicker
        return True
    except Exception as error:
        failed = True
        if storage_advice(error):
            with suppress(OSError):
                (run.folder / NO_ROOM).touch()
        logging.exception("Run %s failed", run.id)
    queue.mark_served(run)
    if torch.cuda.is_initialized():
        gc.collect()
        torch.cuda.empty_cache()
    try:
        # If it waits again, a study has made a new run of the same name meanwhile.
        if run.status.state is not State.QUEUED:
            (run.folder / QUEUED).unlink(missing_ok=True)
        if {path.name for path in run.folder.glob("*")} <= {LOCK}:
            paths.remove(run.folder)  # deleted as it was claimed, and brought back by the lock
    except OSError:
        return False
    return not (failed and (run.folder / QUEUED).exists())


def _train(home: Path, run: Run) -> None:
    from textcnn.training.job import train_run

    workspace = run.folder.parent.parent
    try:
        limits = limits_of(home, workspace)
        require_own_inputs(home, workspace, run.info.config)
    except UserError as error:
        run.write_status(Status(State.FAILED, error.message))
        return
    if limits is None:
        train_run(run)
    else:
        _train_within(limits, run)


def _train_within(limits: Limits, run: Run) -> None:
    from textcnn.training.job import train_run

    too_long = Message(
        "This run reached the class's limit of {seconds} seconds. Choose fewer epochs, a smaller "
        "model or fewer texts.",
        seconds=limits.run_seconds,
    )

    def give_up() -> None:
        """Word2vec or one huge batch cannot be asked to stop. The server starts a new worker."""
        with suppress(OSError):
            run.write_status(replace(run.status, state=State.FAILED, error=too_long))
        os._exit(1)

    deadline = time.monotonic() + limits.run_seconds
    timer = threading.Timer(limits.run_seconds * _OVERTIME, give_up)
    timer.start()
    try:
        status = train_run(run, None, lambda: time.monotonic() > deadline, limits.weights)
    finally:
        timer.cancel()
    if status.state is State.STOPPED and not run.stop_requested:
        run.write_status(replace(status, error=too_long))


def _sweep(home: Path) -> None:
    for workspace in queue.workspace_folders(home):
        for pattern in ("runs", "runs/*", "datasets", "datasets/*", "upload*/*"):
            for folder in workspace.glob(pattern):
                paths.sweep(folder)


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
    main(Path(sys.argv[1]), int(sys.argv[2]))
