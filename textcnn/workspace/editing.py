"""The filters that a user has switched off in a run, and the new run made without them."""

import shutil
import time
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace

import msgspec

from textcnn.analysis.filters import switched_off
from textcnn.analysis.switching import Editor
from textcnn.classifier import Classifier
from textcnn.data.dataset import Split
from textcnn.messages import Message, UserError
from textcnn.paths import patiently, replacing
from textcnn.runs import weights
from textcnn.runs.records import State
from textcnn.runs.run import EVENTS, OWN_DATA, Run
from textcnn.training.job import score_run, split_examples
from textcnn.workspace.workspace import Workspace

_INHERITED = (weights.WORDS, weights.SPARE, weights.START, EVENTS)
_FILTERS_NAMED = 12
_SWITCHES = "switches.json"


class Switches(msgspec.Struct, frozen=True):
    """An edit that is not saved as a run yet. It changes no answer outside the Filters page."""

    off: frozenset[int] = frozenset()
    refit: bool = False


def read_switches(workspace: Workspace, run: Run) -> Switches:
    with suppress(FileNotFoundError, msgspec.DecodeError):
        stored = patiently((workspace.notes(run).folder / _SWITCHES).read_bytes)
        return msgspec.json.decode(stored, type=Switches)
    return Switches()


def write_switches(workspace: Workspace, run: Run, switches: Switches) -> None:
    workspace.notes(run).write_json(_SWITCHES, msgspec.to_builtins(switches))


def save_without(
    workspace: Workspace,
    parent: Classifier,
    off: Collection[int],
    name: str = "",
    *,
    refit: bool = False,
) -> Run:
    """The parent stays as it is. The new run is calibrated and scored like a trained one."""
    started, off = time.perf_counter(), sorted(set(off))
    _check(parent, off)
    examples = split_examples(parent.dataset, parent.corpus)
    train, dev = examples[Split.TRAIN], examples[Split.DEV]
    model = Editor(parent.pooler, parent.info.config, train, dev).without(off, refit=refit)
    name = name.strip() or f"{parent.info.name} −{len(off)}"
    info = replace(
        parent.info,
        name=workspace.unused_name(name),
        created=time.time(),
        study="",
        parent=parent.run.id,
        edit=_describe(parent.info.name, off, refit),
    )

    folder, source = workspace.new_run_folder(), parent.run.folder
    with replacing(folder) as temporary:
        draft = Run(temporary)
        draft.write_info(info)
        for inherited in _INHERITED:
            if (source / inherited).exists():
                shutil.copyfile(source / inherited, temporary / inherited)
        if not (workspace.folder / "datasets" / info.dataset).is_dir():
            parent.run.stored_dataset().shareable().save(temporary / OWN_DATA)
        weights.save_weights(draft, model)
        status = score_run(draft, parent.run.status, model, examples)
        seconds = status.seconds + time.perf_counter() - started
        draft.write_status(replace(status, state=State.FINISHED, error=None, seconds=seconds))
    return Run(folder)


def _check(parent: Classifier, off: list[int]) -> None:
    silent = switched_off(parent.model)
    if parent.run.status.state.active:
        raise UserError("This run is still training. Let it finish, or stop it, before saving.")
    if not off or off[0] < 0 or off[-1] >= len(silent):
        raise UserError("Choose filters from 0 to {last} to switch off.", last=len(silent) - 1)
    silent[off] = True
    if silent.all():
        raise UserError("With every filter off, the model cannot read. Leave at least one on.")


def _describe(parent: str, off: list[int], refit: bool) -> Message:
    filters = ", ".join(map(str, off[:_FILTERS_NAMED]))
    if len(off) > _FILTERS_NAMED:
        filters += f", … ({len(off)})"
    if refit:
        return Message(
            "Made from “{run}” without filters {filters}, with the output layer refitted.",
            run=parent,
            filters=filters,
        )
    return Message("Made from “{run}” without filters {filters}.", run=parent, filters=filters)
