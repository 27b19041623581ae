"""Trains rivals in processes of their own, on one core each, so that the server stays responsive.

Such a process prints one line of JSON at a time: how far it has come, or the message of an error.
"""

import json
import math
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from textcnn.analysis.rivals import BASELINE, RIVALS, outcome_of
from textcnn.messages import Message, UserError
from textcnn.runs.run import Run
from textcnn.runs.storage import storage_advice
from textcnn.workspace.classroom import limits
from textcnn.workspace.processes import ONE_CORE, start_module
from textcnn.workspace.workspace import Workspace

_SECONDS_BETWEEN_REPORTS = 0.2
_turns = {name: threading.Lock() for name in RIVALS}  # a class starts one of each kind at a time


def train_apart(
    workspace: Workspace,
    name: str,
    runs: Sequence[Run],
    progress: Callable[[float], object] = lambda done: None,
) -> None:
    """Make `outcome_of` each run. To stop it, raise an exception in `progress`."""
    if RIVALS[name].neural:
        limits.require_own_inputs(workspace.home, workspace.folder, runs[0].info.config)
    allowed = limits.limits_of(workspace.home, workspace.folder)
    while not _turns[name].acquire(timeout=_SECONDS_BETWEEN_REPORTS):
        progress(0)
    try:
        _watch(name, runs, progress, allowed.run_seconds * len(runs) if allowed else math.inf)
    finally:
        _turns[name].release()


def train_baselines(runs: Sequence[Run]) -> None:
    """Make each fold's `outcome_of` the baseline, here and on the other cores."""
    from textcnn.training import capacity
    from textcnn.workspace.studies.helpers import Helpers

    helpers = Helpers(partial(outcome_of, BASELINE), iter(runs), outlook=int)
    list(helpers.results(min(capacity.runs_at_once(), len(runs)) - 1))


@contextmanager
def baselines_meanwhile(cores: int) -> Iterator[Callable[[Run], object]]:
    """Gives a function that starts a run's baseline on one of these idle cores, if there is any.

    Whatever fails there is left to `train_baselines`, where an error reaches the caller.
    """
    from textcnn.workspace.studies.helpers import helper_pool

    def start(run: Run) -> None:
        with suppress(BrokenExecutor):
            pool.submit(outcome_of, BASELINE, run)

    if cores < 1:
        yield lambda run: None
        return
    pool = helper_pool(cores)
    try:
        yield start
    except BaseException:
        pool.shutdown(kill_workers=True)
        raise
    pool.shutdown()


def _watch(
    name: str, runs: Sequence[Run], progress: Callable[[float], object], most_seconds: float
) -> None:
    arguments = [name, *(run.folder for run in runs)]
    title, deadline = Message(RIVALS[name].title), time.monotonic() + most_seconds
    with start_module(__name__, arguments, ONE_CORE, stdout=subprocess.PIPE) as process:
        try:
            for said in map(json.loads, process.stdout or ()):
                if isinstance(said, dict):
                    error = Message.from_json(said)
                    raise UserError(error.template, **error.values)
                if time.monotonic() > deadline:
                    raise UserError(
                        "“{rival}” needs more than the {seconds} seconds that this class allows. "
                        "Try it on a smaller data set.",
                        rival=title,
                        seconds=most_seconds,
                    )
                progress(said)
        except BaseException:
            process.kill()
            raise
    if process.returncode:
        raise UserError("“{rival}” could not be trained. The terminal shows why.", rival=title)


def _main(name: str, *folders: str) -> None:
    parent, sys.stdout = sys.stdout.fileno(), sys.stderr  # whatever a library prints is no report
    done = 0.0

    def say(value: object) -> None:
        try:
            os.write(parent, f"{json.dumps(value)}\n".encode())
        except OSError:  # nobody waits for it any longer
            os._exit(1)

    def keep_reporting() -> None:
        while True:
            say(done)
            time.sleep(_SECONDS_BETWEEN_REPORTS)

    def advance(number: int, share: float) -> None:
        nonlocal done
        done = (number + share) / len(folders)

    threading.Thread(target=keep_reporting, daemon=True).start()
    try:
        for number, folder in enumerate(folders):
            outcome_of(name, Run(Path(folder)), partial(advance, number))
    except (UserError, OSError) as error:
        if not (advice := error.message if isinstance(error, UserError) else storage_advice(error)):
            raise
        say(advice.to_json())


if __name__ == "__main__":
    _main(*sys.argv[1:])
